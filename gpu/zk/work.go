package zk

import (
	"iter"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/ntt"
	nttgen "github.com/puregpu/puregpu/internal/kernels/ntt/gen"
	"github.com/puregpu/puregpu/internal/kernels/vector"
	vectorgen "github.com/puregpu/puregpu/internal/kernels/vector/gen"
	"github.com/puregpu/puregpu/internal/plan"
)

// work is the steps of one call in a field.
//
// Each launch picks its kernel by a switch on a constant, so that a program links only the widths that it uses.
type work[E comparable] struct {
	*batch.Steps
	field *algebra.Field[E]
}

type words = device.Slice[uint32]

func newWork[E comparable](q device.Queue, field *algebra.Field[E]) *work[E] {
	return &work[E]{batch.Begin(q), field}
}

// multiplying returns q for work of so many products in a field.
func multiplying[E any](q device.Queue, products int) device.Queue {
	return q.WithCost(plan.Times(products, algebra.ProductCost(sizeOf[E]())))
}

// launchProducts keeps the indices of a launch within 32 bits, and its work bounded.
const launchProducts = 1 << 28

// launches cuts n items, of so many products each, into the ranges that one launch takes.
func launches(n, products int) iter.Seq2[int, int] {
	step := max(launchProducts/max(products, 1), 1)
	return func(yield func(first, end int) bool) {
		for first := 0; first < n; first += step {
			if !yield(first, min(first+step, n)) {
				return
			}
		}
	}
}

func (w *work[E]) scratch(n int) device.Span { return w.Scratch(n * sizeOf[E]()) }

func (w *work[E]) upload(values []E) device.Span { return w.Upload(device.Bytes(values)) }

func (w *work[E]) copy(dst, src device.Span) {
	if dst != src {
		w.Do(func(q device.Queue) error { return q.Copy(dst, src) })
	}
}

func (w *work[E]) apply(dst, a, b device.Span, formula vector.Formula) {
	var launch func(device.Queue, device.Grid, words, words, words, vector.Formula, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = vectorgen.Apply32
	case 8:
		launch = vectorgen.Apply64
	default:
		launch = vectorgen.Apply256
	}
	w.Do(func(q device.Queue) error {
		q = multiplying[E](q, lenOf[E](dst)*max(2*int(formula.ExponentBits), 1))
		return launch(q, device.Cover(lenOf[E](dst), vector.GroupSize), words(dst), words(a), words(b), formula, w.field.Modulus)
	})
}

func (w *work[E]) invertHalf(dst, src, prefixes, totals device.Span, unwind bool) {
	var launch func(device.Queue, device.Grid, words, words, words, words, bool, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = vectorgen.Invert32
	case 8:
		launch = vectorgen.Invert64
	default:
		launch = vectorgen.Invert256
	}
	w.Do(func(q device.Queue) error {
		grid := device.Cover(lenOf[E](totals), vector.GroupSize)
		return launch(multiplying[E](q, 2*lenOf[E](src)), grid, words(dst), words(src), words(prefixes), words(totals), unwind, w.field.Modulus)
	})
}

func (w *work[E]) horner(dst, src, points, carries device.Span, runs vector.Runs) {
	var launch func(device.Queue, device.Grid, words, words, words, words, vector.Runs, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = vectorgen.Horner32
	case 8:
		launch = vectorgen.Horner64
	default:
		launch = vectorgen.Horner256
	}
	w.Do(func(q device.Queue) error {
		grid := device.Cover(lenOf[E](points)*runs.Count, vector.GroupSize)
		q = multiplying[E](q, lenOf[E](points)*runs.Coefficients)
		return launch(q, grid, words(dst), words(src), words(points), words(carries), runs, w.field.Modulus)
	})
}

func (w *work[E]) transform(dst, src, table device.Span, layout ntt.Table, kind ntt.Kind) {
	var launch func(device.Queue, device.Grid, words, words, words, ntt.Pass, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = nttgen.Transform32
	case 8:
		launch = nttgen.Transform64
	default:
		launch = nttgen.Transform256
	}
	w.passes(dst, src, layout, kind, func(q device.Queue, grid device.Grid, to, from words, p ntt.Pass) error {
		return launch(q, grid, to, from, words(table), p, w.field.Modulus)
	})
}

func (w *work[E]) passes(dst, src device.Span, layout ntt.Table, kind ntt.Kind, launch func(q device.Queue, grid device.Grid, to, from words, p ntt.Pass) error) {
	passes, between := layout.Passes(kind, sizeOf[E]()), dst
	if len(passes) > 1 && kind.ReversedInput == kind.ReversedOutput {
		between = w.scratch(lenOf[E](dst))
	}
	for i, p := range passes {
		if i == len(passes)-1 {
			between = dst
		}
		w.Do(func(q device.Queue) error {
			q = multiplying[E](q, lenOf[E](dst)*(int(p.TileBits)/2+2)) // butterflies, and twiddles
			return launch(q, device.Cover(lenOf[E](dst), 1<<p.TileBits), words(between), words(src), p)
		})
		src = between
	}
}

func (w *work[E]) fold(dst, src, table device.Span, folding ntt.Folding) {
	var launch func(device.Queue, device.Grid, words, words, words, ntt.Folding, field.Modulus) error
	switch unsafe.Sizeof(*new(E)) {
	case 4:
		launch = nttgen.Fold32
	case 8:
		launch = nttgen.Fold64
	default:
		launch = nttgen.Fold256
	}
	w.Do(func(q device.Queue) error {
		return launch(multiplying[E](q, 4*lenOf[E](dst)), device.Cover(lenOf[E](dst), ntt.GroupSize), words(dst), words(src), words(table), folding, w.field.Modulus)
	})
}
