package main

import (
	"crypto/sha256"
	"errors"
	"runtime"
	"sync"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

// onAllCores times work that is cut evenly among the cores.
func onAllCores(settings benchmark.Settings, items int, work func(start, end int)) float64 {
	cores := runtime.GOMAXPROCS(0)
	return benchmark.Median(settings.Budget, func(repeats int) {
		for range repeats {
			var running sync.WaitGroup
			for core := range cores {
				running.Go(func() { work(items*core/cores, items*(core+1)/cores) })
			}
			running.Wait()
		}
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
var goCopy = peer{"copy", func(_ benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	const size = 256 << 20
	dst, src := written(size), written(size)
	seconds := onAllCores(settings, size, func(start, end int) { copy(dst[start:end], src[start:end]) })
	return seconds * ours.Amount / (2 * size), nil
}}

var goSHA256 = peer{"crypto/sha256", func(_ benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	count, length := ours.Shape[0], ours.Shape[1]
	data, digests := written(count*length), make([][32]byte, count)
	return onAllCores(settings, count, func(start, end int) {
		for i := start; i < end; i++ {
			digests[i] = sha256.Sum256(data[i*length:][:length])
		}
	}), nil
}}

var ourCUDA = peer{"our CUDA", func(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	settings.Backend = gpu.CUDA
	return measureAnew(row, ours, settings)
}}

var ourCPU = peer{"our CPU", func(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	settings.Backend, settings.Device = gpu.CPU, 0
	return measureAnew(row, ours, settings)
}}

var (
	byHand    = peer{"by hand", measureTwin}
	goLibrary = peer{"Go library", measureTwin}
	// plainMSM is the library's own sum of uniform scalars, without multiples of the bases.
	plainMSM = peer{"uniform, plain", measureTwin}
)

func measureTwin(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	return measureAnew(row.Twin(), ours, settings)
}

func measureAnew(row benchmark.Row, ours benchmark.Result, settings benchmark.Settings) (float64, error) {
	s, err := gpu.NewSession(gpu.WithBackend(settings.Backend), gpu.WithDevice(settings.Device))
	if err != nil {
		return 0, err
	}
	result, err := row.Measure(s, settings.Budget)
	return result.Seconds * ours.Amount / result.Amount, errors.Join(err, s.Close())
}
