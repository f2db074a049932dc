package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// onAllCores times work that is cut evenly among the cores.
func onAllCores(items int, work func(start, end int) error) benchmark.Timer {
	failures := make([]error, runtime.GOMAXPROCS(0))
	return benchmark.Timed(func(repeats int) (err error) {
		for ; repeats > 0 && err == nil; repeats-- {
			var running sync.WaitGroup
			for core := range failures {
				running.Go(func() { failures[core] = work(items*core/len(failures), items*(core+1)/len(failures)) })
			}
			running.Wait()
			err = errors.Join(failures...)
		}
		return err
	})
}

func written(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i) // untouched pages would all be one cached page of zeros
	}
	return data
}

// goCopy counts a byte as moved twice, once read and once written.
var goCopy = peer{"copy", func(_ contest, use func(rival) error) error {
	const size = 256 << 20
	dst, src := written(size), written(size)
	return use(rival{amount: 2 * size, time: onAllCores(size, func(start, end int) error {
		copy(dst[start:end], src[start:end])
		return nil
	})})
}}

// ourBackend is the same row on another of our backends.
func ourBackend(backend gpu.Backend, name string) peer {
	return peer{name, func(c contest, use func(rival) error) error {
		if c.Backend = backend; backend == gpu.CPU {
			c.Device = 0
		}
		err := c.prepareAnew(c.row, "", use)
		if errors.Is(err, gpu.ErrBackendNotAvail) {
			return fmt.Errorf("%w: %w", errPeerMissing, err)
		}
		return err
	}}
}

// twin is the row's own form without the library. The module, if any, gives its version.
func twin(name, module string) peer {
	return peer{name, func(c contest, use func(rival) error) error {
		work, exists := c.row.Twin()
		if !exists {
			return errors.New("the row has no twin")
		}
		return c.prepareAnew(work, versionOf(module), use)
	}}
}

func (c contest) prepareAnew(work benchmark.Row, version string, use func(rival) error) error {
	return withOwnSession(c.Settings, work, func(p benchmark.Prepared) error { return use(rival{p.Amount, p.Time, version}) })
}

func versionOf(module string) string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, dependency := range build.Deps {
			if dependency.Path == module {
				return strings.TrimPrefix(dependency.Version, "v")
			}
		}
	}
	return ""
}

var (
	ourCUDA = ourBackend(gpu.CUDA, "our CUDA")
	ourCPU  = ourBackend(gpu.CPU, "our CPU")

	byHand      = twin("by hand", "")
	plainCopy   = twin("copy", "")
	uniformMSM  = twin("uniform scalars", "")
	standard    = twin("standard library", "")
	xCrypto     = twin("x/crypto", "golang.org/x/crypto")
	zeebo       = twin("zeebo/blake3", "github.com/zeebo/blake3")
	dcrd        = twin("dcrd", "github.com/decred/dcrd/dcrec/secp256k1/v4")
	gnarkCrypto = twin("gnark-crypto", "github.com/consensys/gnark-crypto")
	gnarkProver = twin("gnark", "github.com/consensys/gnark")
	circl       = twin("CIRCL", "github.com/cloudflare/circl")
	lattigo     = twin("Lattigo", "github.com/tuneinsight/lattigo/v6")
	uint256     = twin("uint256", "github.com/holiman/uint256")
)
