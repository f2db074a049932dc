package zk

import (
	"iter"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/kernels/field"
	"github.com/puregpu/puregpu/kernels/ntt"
	nttgen "github.com/puregpu/puregpu/kernels/ntt/gen"
	"github.com/puregpu/puregpu/kernels/vector"
	vectorgen "github.com/puregpu/puregpu/kernels/vector/gen"
)

// work is the steps of one call on a device. It owns their scratch memory, and skips all after one that fails.
//
// Each launch picks its kernel by a switch on a constant, so that a program links only the widths that it uses.
type work[E comparable] struct {
	queue device.Queue
	field *algebra.Field[E]
	scope *device.Scope
	err   error
}

type words = device.Slice[uint32]

func newWork[E comparable](q device.Queue, field *algebra.Field[E]) *work[E] {
	scope := device.NewScope(nil)
	return &work[E]{queue: q.WithScope(scope), field: field, scope: scope}
}

// launchProducts keeps a launch well within a desktop's GPU watchdog.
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

func (w *work[E]) do(step func(q device.Queue) error) {
	if w.err == nil {
		w.err = step(w.queue)
	}
}

func (w *work[E]) scratch(n int) device.Span {
	var buffer *device.Buffer
	if w.err == nil {
		buffer, w.err = w.queue.Scratch(n * sizeOf[E]())
	}
	return buffer.Span()
}

func (w *work[E]) upload(values []E) device.Span {
	span := w.scratch(len(values))
	w.do(func(q device.Queue) error { return q.Write(span, device.Bytes(values)) })
	return span
}

func (w *work[E]) copy(dst, src device.Span) {
	if dst != src {
		w.do(func(q device.Queue) error { return q.Copy(dst, src) })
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
	w.do(func(q device.Queue) error {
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
	w.do(func(q device.Queue) error {
		grid := device.Cover(lenOf[E](totals), vector.GroupSize)
		return launch(q, grid, words(dst), words(src), words(prefixes), words(totals), unwind, w.field.Modulus)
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
	w.do(func(q device.Queue) error {
		grid := device.Cover(lenOf[E](points)*runs.Count, vector.GroupSize)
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
	w.passes(dst, src, layout, kind, func(grid device.Grid, to, from words, p ntt.Pass) error {
		return launch(w.queue, grid, to, from, words(table), p, w.field.Modulus)
	})
}

func (w *work[E]) passes(dst, src device.Span, layout ntt.Table, kind ntt.Kind, launch func(grid device.Grid, to, from words, p ntt.Pass) error) {
	passes, between := layout.Passes(kind, sizeOf[E]()), dst
	if len(passes) > 1 && kind.ReversedInput == kind.ReversedOutput {
		between = w.scratch(lenOf[E](dst))
	}
	for i, p := range passes {
		if i == len(passes)-1 {
			between = dst
		}
		w.do(func(device.Queue) error {
			return launch(device.Cover(lenOf[E](dst), 1<<p.TileBits), words(between), words(src), p)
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
	w.do(func(q device.Queue) error {
		return launch(q, device.Cover(lenOf[E](dst), ntt.GroupSize), words(dst), words(src), words(table), folding, w.field.Modulus)
	})
}
