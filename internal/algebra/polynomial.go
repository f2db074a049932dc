package algebra

import (
	"context"

	"github.com/puregpu/puregpu/internal/kernels/ntt"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Each calls body on short ranges that cover [0, n), on all cores, until ctx ends.
func Each(ctx context.Context, n, grain int, body func(start, end int)) error {
	grain = max(grain, 1)
	parallel.For(n, grain, func(start, end int) {
		for ; start < end && ctx.Err() == nil; start += grain {
			body(start, min(start+grain, end))
		}
	})
	return ctx.Err()
}

// ProductCost is about the steps, as a queue counts them, of a product of two elements of a size.
func ProductCost(bytes int) int { return bytes * bytes / 2 }

// valuesOfRuns returns the value at x of each run of Grain coefficients.
func (f *Field[E]) valuesOfRuns(coefficients []E, x E) []E {
	values := make([]E, (len(coefficients)+Grain-1)/Grain)
	parallel.For(len(values), 1, func(start, end int) {
		value := new(E)
		for run := start; run < end; run++ {
			*value = *new(E)
			for i := min((run+1)*Grain, len(coefficients)) - 1; i >= run*Grain; i-- {
				f.Add(value, f.Mul(value, value, &x), &coefficients[i])
			}
			values[run] = *value
		}
	})
	return values
}

// Evaluate returns the value at x of a polynomial with at least one coefficient.
func (f *Field[E]) Evaluate(coefficients []E, x E) E {
	values := f.valuesOfRuns(coefficients, x)
	if len(values) == 1 {
		return values[0]
	}
	return f.Evaluate(values, f.Power(x, Grain))
}

// Divide sets dst[i] to the value at x of the polynomial src[i:].
func (f *Field[E]) Divide(ctx context.Context, dst, src []E, x E) error {
	var carries []E
	if len(src) > Grain {
		carries = f.valuesOfRuns(src, x)
		if err := f.Divide(ctx, carries, carries, f.Power(x, Grain)); err != nil {
			return err
		}
	}
	return Each(ctx, len(src), Grain, func(start, end int) {
		var value E
		if next := start/Grain + 1; next < len(carries) {
			value = carries[next]
		}
		for i := end - 1; i >= start; i-- {
			dst[i] = *f.Add(&value, f.Mul(&value, &value, &x), &src[i])
		}
	})
}

// Multiply sets dst to the product of two polynomials, through transforms of a size that holds it.
func (f *Field[E]) Multiply(ctx context.Context, dst, a, b []E, size int) error {
	both, transform := make([]E, 2*size), f.NewTransform(size, f.Generator)
	x, y := both[:size], both[size:]
	copy(x, a)
	copy(y, b)
	if err := transform.Run(ctx, both, both, size, ntt.Kind{ReversedOutput: true}); err != nil {
		return err
	}
	parallel.For(size, Grain, func(start, end int) { f.MulEach(x[start:end], x[start:end], y[start:end]) })
	err := transform.Run(ctx, x, x, size, ntt.Kind{Inverse: true, ReversedInput: true})
	copy(dst, x)
	return err
}

// Fold is a round of FRI on rows of the given size. The challenge has been divided by the coset's shift.
func (f *Field[E]) Fold(ctx context.Context, dst, src []E, size int, challenge E, inReverse bool) error {
	factors, half := make([]E, size/2), f.Half()
	f.FillPowers(factors, challenge, f.Inverse(f.Root(log2(size))))
	if inReverse {
		bitReverse(factors)
	}
	return Each(ctx, len(dst), Grain, func(start, end int) {
		var odd E
		for i := start; i < end; i++ {
			column := i & (size/2 - 1)
			at, distance := 2*i-column, size/2
			if inReverse {
				at, distance = 2*i, 1
			}
			x, y := &src[at], &src[at+distance]
			f.Mul(&odd, f.Sub(&odd, x, y), &factors[column])
			f.Add(&dst[i], f.Add(&dst[i], x, y), &odd)
		}
		f.ScaleEach(dst[start:end], dst[start:end], &half)
	})
}
