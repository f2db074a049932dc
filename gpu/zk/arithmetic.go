package zk

import (
	"cmp"
	"context"
	"math/big"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/vector"
)

// Add sets dst[i] to a[i] + b[i]. It works in place.
func (f Field[E, V]) Add(dst, a, b V) error { return f.binary("Add", vector.Add, dst, a, b) }

// Sub sets dst[i] to a[i] - b[i]. It works in place.
func (f Field[E, V]) Sub(dst, a, b V) error { return f.binary("Sub", vector.Sub, dst, a, b) }

// Mul sets dst[i] to a[i]·b[i]. It works in place.
func (f Field[E, V]) Mul(dst, a, b V) error { return f.binary("Mul", vector.Mul, dst, a, b) }

func (f Field[E, V]) binary(name string, op vector.Op, dst, a, b V) error {
	q, err := f.begin(name)
	if err != nil {
		return err
	}
	n := length[E](a)
	if n != length[E](b) {
		err = errs.BadShape("a has %d elements and b %d", n, length[E](b))
	}
	each := [...]func(dst, a, b []E){vector.Add: f.field().AddEach, vector.Sub: f.field().SubEach, vector.Mul: f.field().MulEach}[op]
	return f.run(q, call[E]{
		names: []string{"a", "b"}, rows: n, products: 1, inPlace: true,
		host: func(ctx context.Context, dst []E, in [][]E) error {
			return algebra.Each(ctx, len(dst), algebra.Grain, func(i, end int) { each(dst[i:end], in[0][i:end], in[1][i:end]) })
		},
		device: func(w *work[E], dst device.Span, in []device.Span) {
			w.apply(dst, in[0], in[1], vector.Formula{Op: op})
		},
	}, cmp.Or(err, sameLength(length[E](dst), n)), dst, a, b)
}

// unary runs an operation on each element. host gets a short range.
func (f Field[E, V]) unary(q device.Queue, dst, a V, products int, host func(dst, a []E), onDevice func(w *work[E], dst, a device.Span)) error {
	return f.run(q, call[E]{
		names: []string{"a"}, rows: length[E](a), products: products, inPlace: true,
		host: func(ctx context.Context, dst []E, in [][]E) error {
			return algebra.Each(ctx, len(dst), 4*algebra.Grain/(products+1), func(i, end int) { host(dst[i:end], in[0][i:end]) })
		},
		device: func(w *work[E], dst device.Span, in []device.Span) { onDevice(w, dst, in[0]) },
	}, sameLength(length[E](dst), length[E](a)), dst, a)
}

// Copy sets dst[i] to a[i].
func (f Field[E, V]) Copy(dst, a V) error {
	q, err := f.begin("Copy")
	if err != nil {
		return err
	}
	return f.unary(q, dst, a, 0, func(dst, a []E) { copy(dst, a) }, (*work[E]).copy)
}

// Scale sets dst[i] to a[i]·factor. It works in place.
func (f Field[E, V]) Scale(dst, a V, factor E) error {
	q, err := f.begin("Scale")
	if err != nil {
		return err
	}
	if err := f.checkRange("the factor", factor); err != nil {
		return q.Fail(err)
	}
	return f.unary(q, dst, a, 1, func(dst, a []E) { f.field().ScaleEach(dst, a, &factor) }, func(w *work[E], dst, a device.Span) {
		w.apply(dst, a, device.Span{}, vector.Formula{Op: vector.Scale, Constant: algebra.Words(factor)})
	})
}

// Pow sets dst[i] to a[i] to any power. 0⁰ is 1, and every other power of 0 is 0. It works in place.
func (f Field[E, V]) Pow(dst, a V, exponent *big.Int) error {
	q, err := f.begin("Pow")
	if err != nil {
		return err
	}
	if exponent == nil {
		return q.Fail(errs.BadArgument("the exponent is nil"))
	}
	reduced := new(big.Int).Mod(exponent, f.field().Order())
	if reduced.Sign() == 0 && exponent.Sign() != 0 {
		reduced = f.field().Order()
	}
	return f.unary(q, dst, a, reduced.BitLen(), func(dst, a []E) {
		for i, x := range a {
			f.field().Exp(&dst[i], x, reduced)
		}
	}, func(w *work[E], dst, a device.Span) { w.pow(dst, a, reduced) })
}

func (w *work[E]) pow(dst, a device.Span, exponent *big.Int) {
	bits := exponent.BitLen()
	topped := field.FromBig[field.Words](new(big.Int).Lsh(exponent, uint(32*len(field.Words{})-bits)))
	formula := vector.Formula{Op: vector.Pow, Constant: topped, ExponentBits: int32(bits)}
	for first, end := range launches(lenOf[E](dst), 2*bits) {
		w.apply(part[E](dst, first, end), part[E](a, first, end), device.Span{}, formula)
	}
}

// Inverse sets dst[i] to 1/a[i], or to 0 for 0, with about three products for each. It works in place.
func (f Field[E, V]) Inverse(dst, a V) error {
	q, err := f.begin("Inverse")
	if err != nil {
		return err
	}
	return f.unary(q, dst, a, 3, func(dst, a []E) { copy(dst, f.field().InvertEach(a)) }, (*work[E]).invert)
}

const (
	// invertedTogether is the elements whose product one thread forms.
	invertedTogether = 16
	// invertedSingly is few enough that a GPU raises all to a power as soon as one.
	invertedSingly = 1024
)

func (w *work[E]) invert(dst, a device.Span) {
	n := lenOf[E](a)
	if n <= invertedSingly {
		w.pow(dst, a, new(big.Int).Sub(w.field.Prime, big.NewInt(2)))
		return
	}
	prefixes, totals := w.scratch(n), w.scratch(ints.CeilDiv(n, invertedTogether))
	w.invertHalf(device.Span{}, a, prefixes, totals, false)
	w.invert(totals, totals)
	w.invertHalf(dst, a, prefixes, totals, true)
}
