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
	// HostSide rows ignore the session's device, and run over a driver that does nothing.
	HostSide bool
	prepare  func(b *bench) Work
	// prepareTwin, if set, is the same work without the library: written by hand, or by the usual Go library.
	prepareTwin func(b *bench) Work
}

// Twin returns the row's work as done without the library, if it has such a form.
func (row Row) Twin() (twin Row, exists bool) {
	row.prepare = row.prepareTwin
	return row, row.prepare != nil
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

// Rows returns the workloads of all devices.
func Rows() []Row {
	return slices.Concat(
		matMulRows, convRows, memoryRows, mlRows, attentionRows, decodingRows,
		hashRows(), signatureRows(), blsRows(), zkRows(), msmRows(), blobRows(),
		latticeRows(), fheRows(), dexRows(), userKernelRows, pluginRows, hostSideRows,
	)
}

// AppliesTo reports whether the row is measured on a backend.
func (row Row) AppliesTo(backend gpu.Backend) bool {
	if backend == gpu.CPU {
		return !row.GPUOnly
	}
	return !row.HostSide
}

// Prepared is work that is ready to be timed.
type Prepared struct {
	Shape  []int
	Amount float64
	Time   Timer
}

// With prepares a row, lets use time it, and checks what it computed.
func (row Row) With(s *gpu.Session, use func(Prepared) error) (err error) {
	if row.HostSide {
		if s, err = newIdleSession(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.Close()) }()
	}
	err = s.Scope(func(s *gpu.Session) error {
		return catch(func() {
			work := row.prepare(newBench(s))
			ok(s.Sync())
			ok(use(Prepared{work.Shape, work.Amount, Timed(func(repeats int) error {
				return catch(func() {
					for range repeats {
						work.run()
					}
					ok(s.Sync())
				})
			})}))
			work.check()
		})
	})
	return errors.Join(err, s.Trim())
}

// Measure times a row alone for about budget.
func (row Row) Measure(s *gpu.Session, budget time.Duration) (result Result, err error) {
	err = row.With(s, func(p Prepared) error {
		timings, err := TakeTurns(budget, p.Time)
		if err == nil {
			result = row.Result(p, Quantile(timings[0].Seconds, 0.5))
		}
		return err
	})
	if err != nil {
		return Result{}, fmt.Errorf("%s: %w", row.Name, err)
	}
	return result, nil
}

// Result describes a run of the row that took the given seconds.
func (row Row) Result(p Prepared, seconds float64) Result {
	return Result{row.Name, p.Shape, p.Amount, seconds, row.Unit.Figure(p.Amount, seconds), row.Unit.Name}
}
