package zk

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/plan"
)

// call is an operation with its two bodies. Neither is given an empty dst.
type call[E comparable] struct {
	// names has one for each input.
	names []string
	// rows is how many independent, equal parts every operand has, or 0 for one.
	rows int
	// products is about how many multiplications there are for each element of the first input.
	products int
	inPlace  bool
	host     func(ctx context.Context, dst []E, in [][]E) error
	device   func(w *work[E], dst device.Span, in []device.Span)
}

func length[E comparable, V Data[E]](data V) int {
	if values, ok := any(data).([]E); ok {
		return len(values)
	}
	return any(data).(*Vector[E]).Len()
}

// run checks the operands, and that nothing else was found wrong with the call, and picks a body.
func (f Field[E, V]) run(q device.Queue, c call[E], wrong error, dst V, in ...V) error {
	if values, ok := any(dst).([]E); ok {
		inputs := any(in).([][]E)
		for i, input := range inputs {
			if wrong == nil {
				wrong = cmp.Or(c.checkAlias(i, slicesOverlap(values, input), sameSlice(values, input)), f.checkRange(c.names[i], input...))
			}
		}
		if wrong != nil || len(values) == 0 {
			return q.Fail(wrong)
		}
		return c.onSlices(q, f.field(), values, inputs)
	}
	result, spans := any(dst).(*Vector[E]), make([]device.Span, len(in))
	err := f.checkVector("dst", result)
	for i, input := range any(in).([]*Vector[E]) {
		if err = cmp.Or(err, f.checkVector(c.names[i], input)); err == nil {
			spans[i] = input.span
			err = c.checkAlias(i, result.span.Overlaps(input.span), result.span == input.span)
		}
	}
	if err = cmp.Or(err, wrong); err != nil || result.Len() == 0 {
		return q.Fail(err)
	}
	return c.onSpans(q.InPlace(), f.field(), result.span, spans)
}

func (c *call[E]) checkAlias(input int, overlaps, same bool) error {
	if overlaps && (!same || !c.inPlace) {
		return errs.BadArgument("dst overlaps %s", c.names[input])
	}
	return nil
}

func sameSlice[E any](a, b []E) bool {
	return len(a) == len(b) && unsafe.SliceData(a) == unsafe.SliceData(b)
}

func slicesOverlap[E any](a, b []E) bool {
	at := func(x *E) uintptr { return uintptr(unsafe.Pointer(x)) }
	return len(a) > 0 && len(b) > 0 && at(&a[0]) <= at(&b[len(b)-1]) && at(&b[0]) <= at(&a[len(a)-1])
}

func (c *call[E]) onSpans(q device.Queue, field *algebra.Field[E], dst device.Span, in []device.Span) error {
	if !q.OnHost() {
		w := newWork(q, field)
		defer w.End()
		c.device(w, dst, in)
		return w.Err
	}
	host := c.host
	return multiplying[E](q, plan.Times(lenOf[E](in[0]), c.products)).RunHost(device.HostTask{Run: func(ctx context.Context) error {
		inputs := make([][]E, len(in))
		for i, span := range in {
			inputs[i] = device.Elements[E](span.HostBytes())
		}
		return host(ctx, device.Elements[E](dst.HostBytes()), inputs)
	}}, []device.Span{dst}, in...)
}
