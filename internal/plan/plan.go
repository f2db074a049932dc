// Package plan queues operations whose arguments have been checked. Each has
// one body for the host and one for devices, and [Run] alone chooses between them.
package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Op is an operation with its operands.
type Op interface {
	// OnHost computes the result, on the stream's turn.
	OnHost(ctx context.Context) error
	// OnDevice picks kernels and launches them.
	OnDevice(q device.Queue) error
}

// Cost describes an operation to the host's scheduler.
type Cost struct {
	// Steps is roughly how many additions it is worth.
	Steps int
	// Fallible says that the data, such as an index, can make it fail.
	Fallible bool
}

// briefSteps is about the work that costs as much as handing it to another goroutine.
const briefSteps = 1 << 15

// Run queues op, which writes dst and reads the others. With an empty dst there is nothing to do.
func Run(q device.Queue, op Op, cost Cost, dst *Operand, reads ...*Operand) error {
	return RunMany(q, op, cost, []*Operand{dst}, reads...)
}

// RunMany is Run for an operation with several results.
func RunMany(q device.Queue, op Op, cost Cost, writes []*Operand, reads ...*Operand) error {
	if writes[0].Count() == 0 {
		return q.Err()
	}
	if !q.OnHost() {
		return op.OnDevice(q)
	}
	spans := make([]device.Span, 0, 8)
	for _, operands := range [][]*Operand{writes, reads} {
		for _, o := range operands {
			spans = append(spans, o.Storage)
		}
	}
	task := device.HostTask{Run: op.OnHost, Brief: cost.Steps <= briefSteps, Fallible: cost.Fallible}
	return q.WithCost(cost.Steps).RunHost(task, spans[:len(writes)], spans[len(writes):]...)
}

// Times multiplies counts of steps, and stops short of overflow.
func Times(a, b int) int { return int(min(float64(a)*float64(b), 1<<62)) }

// multiplying returns q for a launch of so many multiply-adds of a type.
func multiplying(q device.Queue, t dtype.Type, products int) device.Queue {
	// Most desktop cards are slow at float64, and have no instruction for 64-bit integers.
	return q.WithCost(Times(products, ByClass(t, 1, 16, 8, 8)))
}

// tensorCoreSpeedup is at most what the weakest tensor cores gain over a portable kernel.
const tensorCoreSpeedup = 4

// untiledCost is the steps of a product whose factor comes from memory, or the cache, each time.
const untiledCost = 8
