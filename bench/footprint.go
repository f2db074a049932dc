package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark"
)

const library = "github.com/puregpu/puregpu"

// coldCUDA keeps the driver from taking compiled kernels from its cache.
const coldCUDA = "CUDA_CACHE_DISABLE"

func limit(name, title string, most float64, unit string, find func(benchmark.Settings) (float64, error)) *row {
	return &row{
		Name: name, Title: title, Unit: unit, LowerIsBetter: true, Target: target{Figure: most},
		measure: func(settings benchmark.Settings) (*measurement, error) {
			figure, err := find(settings)
			if err != nil {
				return nil, err
			}
			return newMeasurement(figure), nil
		},
	}
}

func cpuFootprint() []*row {
	return []*row{
		limit("size-quickstart", "`examples/quickstart`, stripped", 20, "MB", quickstartSize),
		limit("size-builds", "All embedded builds, compressed", 15, "MB", buildsSize),
		limit("start", "`quickstart` on two tiny files, from start to exit", 50, "ms", startTime),
		limit("memory-growth", "Growth of memory over a million operations", 1, "MB", memoryGrowth),
	}
}

func cudaFootprint() []*row {
	return []*row{
		limit("start", "Opening CUDA and a first MatMul, cold cache", 1500, "ms", startTime),
		limit("first-use", "The slowest first run of any row, less its usual time, cold cache", 3000, "ms", firstUse),
	}
}

func firstUse(benchmark.Settings) (float64, error) {
	if slowestFirstUse == 0 {
		return 0, errors.New("it needs other rows in the same run")
	}
	return 1e3 * slowestFirstUse, nil
}

// withQuickstart builds the example in a folder that lasts as long as use.
func withQuickstart(use func(program string) (float64, error)) (figure float64, err error) {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	program := filepath.Join(folder, "quickstart.exe")
	if _, err := output(exec.Command("go", "build", "-ldflags=-s -w", "-o", program, library+"/examples/quickstart"), "CGO_ENABLED=0"); err != nil {
		return 0, err
	}
	return use(program)
}

func output(command *exec.Cmd, settings ...string) (string, error) {
	var log strings.Builder
	command.Env, command.Stderr = append(os.Environ(), settings...), &log
	printed, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, &log)
	}
	return strings.TrimSpace(string(printed)), nil
}

func megabytes(paths ...string) (sum float64, err error) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return 0, err
		}
		sum += float64(info.Size()) / 1e6
	}
	return sum, nil
}

func quickstartSize(benchmark.Settings) (float64, error) {
	return withQuickstart(func(program string) (float64, error) { return megabytes(program) })
}

func buildsSize(benchmark.Settings) (float64, error) {
	const format = "{{range .EmbedFiles}}{{$.Dir}}/{{.}}\n{{end}}"
	files, err := output(exec.Command("go", "list", "-f", format, library+"/internal/kernels/..."))
	if err != nil {
		return 0, err
	}
	return megabytes(strings.FieldsFunc(files, func(r rune) bool { return r == '\n' })...)
}

func startTime(settings benchmark.Settings) (float64, error) {
	return withQuickstart(func(program string) (float64, error) {
		in, out := program+".in.npy", program+".out.npy"
		if err := withTinyMatrix(func(s *gpu.Session, x *gpu.Tensor) error { return s.Tensor().Save(in, x) }); err != nil {
			return 0, err
		}
		timings, err := benchmark.TakeTurns(settings.Budget, benchmark.Timed(func(repeats int) (err error) {
			for ; repeats > 0 && err == nil; repeats-- {
				_, err = output(exec.Command(program, in, in, out), "PUREGPU_BACKEND="+settings.Backend.String())
			}
			return err
		}))
		if err != nil {
			return 0, err
		}
		return 1e3 * benchmark.Quantile(timings[0].Seconds, 0.5), nil
	})
}

func withTinyMatrix(use func(s *gpu.Session, x *gpu.Tensor) error) error {
	s, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
	if err != nil {
		return err
	}
	x, err := gpu.FromSlice(s, []float32{1, 2, 3, 4}, 2, 2)
	if err == nil {
		err = use(s, x)
	}
	return errors.Join(err, s.Close())
}

// memoryGrowth counts Go's heap and the session's memory.
func memoryGrowth(benchmark.Settings) (growth float64, err error) {
	err = withTinyMatrix(func(s *gpu.Session, x *gpu.Tensor) error {
		var held [2]float64
		for i, operations := range []int{1000, 1_000_000} {
			for range operations {
				sum, err := s.Tensor().Add(x, x)
				if err := errors.Join(err, sum.Close()); err != nil {
					return err
				}
			}
			var heap runtime.MemStats
			runtime.GC()
			runtime.GC() // the first only empties pools and queues finalizers
			runtime.ReadMemStats(&heap)
			held[i] = float64(heap.HeapAlloc + s.Stats().BytesInUse + s.Stats().BytesPooled)
		}
		growth = max(held[1]-held[0], 0) / 1e6
		return nil
	})
	return growth, err
}
