// Command plugin draws a histogram with kernels that it was not compiled with,
// and checks it against a plain loop.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/gpu"
)

//go:generate go run github.com/puregpu/puregpu/cmd/puregpu build -plugin ./stats

// shipped stands in for a download, so that the example runs from any folder.
//
//go:embed stats.pgpu
var shipped []byte

const bins, sides = 16, 256

func main() {
	path := flag.String("plugin", "", "a file or a name to load, in place of the example's own plugin")
	untrusted := flag.Bool("untrusted", false, "run it on the CPU, where it can be stopped at any point")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*path, *untrusted); err != nil {
		log.Fatal(err)
	}
}

func run(path string, untrusted bool) (err error) {
	if err := load(path, gpu.PluginOptions{Untrusted: untrusted}); err != nil {
		return err
	}
	backend := gpu.Auto
	if untrusted {
		backend = gpu.CPU
	}
	s, err := gpu.NewSession(gpu.WithBackend(backend))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	throws, want := make([]float32, 100_000), make([]uint32, bins)
	for i := range throws {
		sum := rand.IntN(sides) + rand.IntN(sides)
		throws[i] = float32(sum) + 0.5 // clear of the bins' edges, however a device rounds
		want[sum*bins/(2*sides)]++
	}
	counts, err := histogram(s, throws, 0, 2*sides)
	if err != nil {
		return err
	}
	if !slices.Equal(counts, want) {
		return fmt.Errorf("%s counted %v, and a plain loop %v", s.Device(), counts, want)
	}
	for _, count := range counts {
		fmt.Printf("%6d %s\n", count, strings.Repeat("#", int(count)/250))
	}
	fmt.Printf("ran %v on %s, result checked\n", gpu.PluginKernels(), s.Device())
	return nil
}

func load(path string, options gpu.PluginOptions) error {
	if path == "" {
		dir, err := os.MkdirTemp("", "plugin")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }() // a loaded plugin needs its file no more
		path = filepath.Join(dir, "stats.pgpu")
		if err := os.WriteFile(path, shipped, 0o600); err != nil {
			return err
		}
	}
	return gpu.LoadPluginWith(path, options)
}

func histogram(s *gpu.Session, values []float32, low, high float32) ([]uint32, error) {
	x, err := gpu.FromSlice(s, values, len(values))
	if err != nil {
		return nil, err
	}
	counts, err := s.Tensor().Zeros(gpu.Uint32, bins)
	if err != nil {
		return nil, err
	}
	if err := launch(s, "stats.Rescale", len(values), x, low, high); err != nil {
		return nil, err
	}
	if err := launch(s, "stats.Histogram", len(values), counts, x); err != nil {
		return nil, err
	}
	return gpu.ToSlice[uint32](counts)
}

func launch(s *gpu.Session, name string, threads int, args ...any) error {
	kernel, err := gpu.LookupKernel(name)
	if err != nil {
		return err
	}
	return s.Launch(kernel, gpu.Cover(threads, kernel.GroupSize()[0]), args...)
}
