package zk

import (
	"cmp"
	"context"
	"math/big"
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/ntt"
	"github.com/puregpu/puregpu/internal/kernels/vector"
)

// Product multiplies two polynomials, whose coefficients start with the constant. dst has len(a)+len(b)-1
// of them, or none if a or b has none. The field needs a root of unity for the next power of two.
func (f Field[E, V]) Product(dst, a, b V) error {
	q, err := f.begin("Product")
	if err != nil {
		return err
	}
	n := length[E](a) + length[E](b) - 1
	if length[E](a) == 0 || length[E](b) == 0 {
		n = 0
	}
	size := 1 << bits.Len(uint(max(n, 1)-1))
	layout, err := f.layoutOf(size)
	return f.run(q, call[E]{
		names: []string{"a", "b"}, products: 3 * int(layout.LogSize),
		host: func(ctx context.Context, dst []E, in [][]E) error {
			return f.field().Multiply(ctx, dst, in[0], in[1], size)
		},
		device: func(w *work[E], dst device.Span, in []device.Span) {
			both := w.scratch(2 * size)
			x, y := part[E](both, 0, size), part[E](both, size, 2*size)
			w.Do(func(q device.Queue) error { return q.Zero(both) })
			w.copy(x.Range(0, in[0].Size()), in[0])
			w.copy(y.Range(0, in[1].Size()), in[1])
			w.transform(both, both, w.upload(f.field().Table(layout, f.field().One, false)), layout, ntt.Kind{ReversedOutput: true})
			w.apply(x, x, y, vector.Formula{Op: vector.Mul})
			w.transform(x, x, w.upload(f.field().Table(layout, f.field().One, true)), layout, ntt.Kind{Inverse: true, ReversedInput: true})
			w.copy(dst, part[E](x, 0, n))
		},
	}, cmp.Or(sameLength(length[E](dst), n), err), dst, a, b)
}

// Evaluate sets dst[i] to the value of a polynomial at points[i], with a product for each pair of coefficient and point.
func (f Field[E, V]) Evaluate(dst, coefficients, points V) error {
	q, err := f.begin("Evaluate")
	if err != nil {
		return err
	}
	return f.run(q, call[E]{
		names: []string{"coefficients", "points"}, products: length[E](points),
		host: func(ctx context.Context, dst []E, in [][]E) error {
			if len(in[0]) == 0 {
				clear(dst)
				return nil
			}
			return algebra.Each(ctx, len(dst), algebra.Grain/len(in[0]), func(start, end int) {
				for i := start; i < end; i++ {
					dst[i] = f.field().Evaluate(in[0], in[1][i])
				}
			})
		},
		device: func(w *work[E], dst device.Span, in []device.Span) { w.evaluate(dst, in[0], in[1]) },
	}, sameLength(length[E](dst), length[E](points)), dst, coefficients, points)
}

const (
	// A thread takes at least shortestRun coefficients, and more once there are busyThreads.
	shortestRun = 32
	busyThreads = 1 << 18
)

func (w *work[E]) evaluate(dst, coefficients, points device.Span) {
	n := lenOf[E](coefficients)
	for first, end := range launches(lenOf[E](points), n) {
		if w.Err != nil {
			return
		}
		inner := newWork(w.Queue, w.field)
		inner.evaluateRuns(part[E](dst, first, end), coefficients, part[E](points, first, end), n, 0)
		inner.End()
		w.Err = inner.Err
	}
}

// evaluateRuns evaluates polynomials of n coefficients that are stride apart.
func (w *work[E]) evaluateRuns(dst, src, points device.Span, n, stride int) {
	runs := vector.Runs{Coefficients: n, Length: max(n*lenOf[E](points)/busyThreads, shortestRun), Stride: stride}
	if runs.Count = max(ints.CeilDiv(n, runs.Length), 1); runs.Count == 1 {
		w.horner(dst, src, points, device.Span{}, runs)
		return
	}
	values, powers := w.scratch(runs.Count*lenOf[E](points)), w.scratch(lenOf[E](points))
	w.horner(values, src, points, device.Span{}, runs)
	w.pow(powers, points, big.NewInt(int64(runs.Length)))
	w.evaluateRuns(dst, values, powers, runs.Count, runs.Count)
}

// DivideByLinear divides a polynomial by X - point. dst has its length: first the remainder,
// which is the value at the point, and then the quotient. It works in place.
func (f Field[E, V]) DivideByLinear(dst, coefficients V, point E) error {
	q, err := f.begin("DivideByLinear")
	if err != nil {
		return err
	}
	return f.run(q, call[E]{
		names: []string{"coefficients"}, products: 2, inPlace: true,
		host:   func(ctx context.Context, dst []E, in [][]E) error { return f.field().Divide(ctx, dst, in[0], point) },
		device: func(w *work[E], dst device.Span, in []device.Span) { w.divide(dst, in[0], point) },
	}, cmp.Or(sameLength(length[E](dst), length[E](coefficients)), f.checkRange("the point", point)), dst, coefficients)
}

func (w *work[E]) divide(dst, src device.Span, point E) {
	n, points := lenOf[E](src), w.upload([]E{point})
	runs := vector.Runs{Coefficients: n, Length: shortestRun, Count: ints.CeilDiv(n, shortestRun)}
	var carries device.Span
	if runs.Count > 1 {
		carries = w.scratch(runs.Count)
		w.horner(carries, src, points, device.Span{}, runs)
		w.divide(carries, carries, w.field.Power(point, runs.Length))
	}
	runs.Sweep = true
	w.horner(dst, src, points, carries, runs)
}

// FoldOptions says which points values are on, and in which order.
type FoldOptions struct {
	// Coset takes the values to be on the domain's coset, and so the result on that of the shift's square.
	Coset bool
	// Reversed selects bit-reversed order for the values and the result.
	Reversed bool
}

// Fold is a round of FRI. From each row of values of e(X²) + X·o(X²) on the domain,
// it gives those of e + challenge·o on the squares of its points, which are half as many.
func (f Field[E, V]) Fold(dst, values V, d *Domain[E], challenge E, options FoldOptions) error {
	q, rows, err := f.beginOn("Fold", d, values)
	if err != nil {
		return err
	}
	if d.Size() == 1 {
		err = errs.BadShape("a domain of size 1 does not fold")
	}
	if err := cmp.Or(err, f.checkRange("the challenge", challenge)); err != nil {
		return q.Fail(err)
	}
	if options.Coset {
		f.field().Mul(&challenge, &challenge, new(f.field().Inverse(d.shift)))
	}
	return f.run(q, call[E]{
		names: []string{"values"}, rows: rows, products: 2,
		host: func(ctx context.Context, dst []E, in [][]E) error {
			return f.field().Fold(ctx, dst, in[0], d.Size(), challenge, options.Reversed)
		},
		device: func(w *work[E], dst device.Span, in []device.Span) {
			w.fold(dst, in[0], d.table(true), ntt.Folding{
				LogHalf: d.layout.LogSize - 1, Roots: d.layout.Twiddles(),
				Challenge: algebra.Words(challenge), Half: algebra.Words(f.field().Half()), Reversed: options.Reversed,
			})
		},
	}, sameLength(length[E](dst), length[E](values)/2), dst, values)
}
