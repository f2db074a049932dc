// Package benchmark holds the workloads whose speed the project reports, and
// how they are timed. The command puregpu and the module bench both run them.
package benchmark

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/puregpu/puregpu/gpu"
)

// Row is one workload.
type Row struct {
	Name string
	Unit Unit
	// GPUOnly leaves the row out on the CPU.
	GPUOnly bool
	prepare func(b *bench) Work
	// prepareTwin, if set, is the same work without the library: written by hand, or by the usual Go library.
	prepareTwin func(b *bench) Work
}

// Twin returns the row's work as done without the library. Not every row has one.
func (row Row) Twin() Row {
	row.prepare = row.prepareTwin
	return row
}

// Unit turns an amount of work and its time into a figure.
type Unit struct {
	Name  string
	scale float64 // of the amount, or of the time if IsTime
	// IsTime marks a figure that is better when it is lower.
	IsTime bool
}

// The units.
var (
	GFLOPS        = Unit{Name: "GFLOP/s", scale: 1e9}
	GBPerSecond   = Unit{Name: "GB/s", scale: 1e9}
	MillionsPerS  = Unit{Name: "M/s", scale: 1e6}
	ThousandsPerS = Unit{Name: "k/s", scale: 1e3}
	PerSecond     = Unit{Name: "/s", scale: 1}
	TokensPerS    = Unit{Name: "tokens/s", scale: 1}
	Milliseconds  = Unit{Name: "ms", scale: 1e-3, IsTime: true}
	Microseconds  = Unit{Name: "µs", scale: 1e-6, IsTime: true}
)

// Figure returns the figure for an amount of work that took the given seconds.
func (u Unit) Figure(amount, seconds float64) float64 {
	if u.IsTime {
		return seconds / amount / u.scale
	}
	return amount / seconds / u.scale
}

// Work is a prepared workload.
type Work struct {
	// Shape holds the sizes, which depend on the device.
	Shape []int
	// Amount is the operations, bytes or items in one run.
	Amount float64
	run    func()
	check  func()
}

// Result is a measured row.
type Result struct {
	Name    string  `json:"name"`
	Shape   []int   `json:"shape"`
	Amount  float64 `json:"amount"`
	Seconds float64 `json:"seconds"`
	Figure  float64 `json:"figure"`
	Unit    string  `json:"unit"`
}

// Rows returns the workloads that apply to a device.
func Rows(device gpu.Device) []Row {
	rows := slices.Concat(
		matMulRows, convRows, memoryRows, mlRows, attentionRows, decodingRows,
		hashRows(), signatureRows(), blsRows(), zkRows(), msmRows(), blobRows(),
		latticeRows(), fheRows(), dexRows(), userKernelRows, pluginRows,
	)
	return slices.DeleteFunc(rows, func(row Row) bool { return row.GPUOnly && device.Backend == gpu.CPU })
}

// Measure prepares a row, times it for about budget, and checks what it computed.
func (row Row) Measure(s *gpu.Session, budget time.Duration) (result Result, err error) {
	err = s.Scope(func(s *gpu.Session) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				failed, ok := cause.(failure)
				if !ok {
					panic(cause)
				}
				err = failed.error
			}
		}()
		work := row.prepare(newBench(s))
		seconds := Median(budget, func(repeats int) {
			for range repeats {
				work.run()
			}
			ok(s.Sync())
		})
		work.check()
		result = Result{row.Name, work.Shape, work.Amount, seconds, row.Unit.Figure(work.Amount, seconds), row.Unit.Name}
		return nil
	})
	if err = errors.Join(err, s.Trim()); err != nil {
		return Result{}, fmt.Errorf("%s: %w", row.Name, err)
	}
	return result, nil
}

const samples = 9

// Median returns the median seconds of one repeat, after a warm-up. A sample
// holds enough repeats for the wait at its end not to count.
func Median(budget time.Duration, run func(repeats int)) float64 {
	timed := func(repeats int) time.Duration {
		start := time.Now()
		run(repeats)
		return time.Since(start)
	}
	run(1)
	repeats := 1
	for timed(repeats) < budget/(2*samples) {
		repeats *= 2
	}
	seconds := make([]float64, samples)
	for i := range seconds {
		seconds[i] = timed(repeats).Seconds() / float64(repeats)
	}
	slices.Sort(seconds)
	return seconds[samples/2]
}
