package curves

import (
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/msm"
	"github.com/puregpu/puregpu/internal/plan"
)

type (
	entries = device.Slice[msm.Entry]
	words   = device.Slice[uint32]
	numbers = device.Slice[field.Words]
)

// Kernels is the launchers of one group, on untyped memory.
type Kernels struct {
	pointSize int
	// weight is about the cost of an addition, in those of BN254's G1.
	weight     int
	accumulate func(q device.Queue, sums, bases, sorted, starts device.Span, l msm.Layout) error
	reduce     func(q device.Queue, sums, sorted, starts device.Span, s msm.Step) error
	multiply   func(q device.Queue, results, points, addends, scalars device.Span, common field.Words) error
}

// KernelsOf takes the launchers for points A and sums S.
func KernelsOf[A, S any](
	weight int,
	accumulate func(device.Queue, device.Grid, device.Slice[S], device.Slice[A], entries, words, msm.Layout) error,
	reduce func(device.Queue, device.Grid, device.Slice[S], entries, words, msm.Step) error,
	multiply func(device.Queue, device.Grid, device.Slice[A], device.Slice[A], device.Slice[A], numbers, field.Words) error,
) Kernels {
	return Kernels{
		pointSize: sizeOf[A](), weight: weight,
		accumulate: func(q device.Queue, sums, bases, sorted, starts device.Span, l msm.Layout) error {
			q = adding(q, weight, entries(sorted).Len())
			return accumulate(q, device.Cover(int(l.Threads), msm.GroupSize), device.Slice[S](sums), device.Slice[A](bases), entries(sorted), words(starts), l)
		},
		reduce: func(q device.Queue, sums, sorted, starts device.Span, s msm.Step) error {
			additions := msm.FanIn
			if s.Stage == msm.Weigh || s.Stage == msm.Collect {
				additions = 2 * int(s.SetBits+1) * max(int(s.Span), 1) // with their doublings
			}
			q = adding(q, weight, int(s.Tasks)*additions)
			return reduce(q, device.Cover(int(s.Tasks), msm.GroupSize), device.Slice[S](sums), entries(sorted), words(starts), s)
		},
		multiply: func(q device.Queue, results, points, addends, scalars device.Span, common field.Words) error {
			count := device.Slice[A](results).Len()
			const additions = 2 * 8 * scalarSize
			return multiply(adding(q, weight, count*additions), device.Cover(count, msm.GroupSize), device.Slice[A](results), device.Slice[A](points), device.Slice[A](addends), numbers(scalars), common)
		},
	}
}

// adding returns q for work of so many additions in a group of a weight.
func adding(q device.Queue, weight, additions int) device.Queue {
	return q.WithCost(plan.Times(additions, weight*entryCost*algebra.ProductCost(scalarSize)))
}

func (k *Kernels) sumSize() int { return 2 * k.pointSize }

const (
	scalarSize  = int(unsafe.Sizeof(field.Words{}))
	entrySize   = int(unsafe.Sizeof(msm.Entry{}))
	counterSize = 4
)

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// computeUnits scales the threads and the length of a launch, which keeps far from a desktop's GPU watchdog.
func computeUnits(q device.Queue) int {
	if q.Device().Info().IsSoftware {
		return 1
	}
	return plan.ComputeUnits(q)
}

func largestBuffer(q device.Queue) int {
	return int(min(q.Device().Info().Capabilities.MaxBufferSize, 1<<36))
}
