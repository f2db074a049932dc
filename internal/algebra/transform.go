package algebra

import (
	"context"
	"math"
	"math/bits"
	"math/cmplx"

	"github.com/puregpu/puregpu/internal/kernels/ntt"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Transform transforms values in place on at most tasks cores. It ignores
// k.ReversedOutput: the result is in the order that the input is not.
type Transform[E any] func(values []E, k ntt.Kind, tasks int)

// Run transforms each row of src, of the given size, into dst.
func (t Transform[E]) Run(ctx context.Context, dst, src []E, size int, k ntt.Kind) error {
	rows, tasks := len(src)/size, 1
	if size >= Grain {
		tasks = (parallel.Workers() + rows - 1) / rows
	}
	parallel.For(rows, Grain/size, func(start, end int) {
		for row := start; row < end && ctx.Err() == nil; row++ {
			values := dst[row*size:][:size]
			copy(values, src[row*size:])
			if t(values, k, tasks); k.ReversedInput == k.ReversedOutput {
				bitReverse(values)
			}
		}
	})
	return ctx.Err()
}

type gnarkDomain[E, D, O any] interface {
	FFT(values []E, decimation D, options ...O)
	FFTInverse(values []E, decimation D, options ...O)
}

// GnarkTransform adapts a domain of gnark-crypto, given the names of its package.
func GnarkTransform[E, D, O any](domain gnarkDomain[E, D, O], dif, dit D, onCoset func() O, withTasks func(int) O) Transform[E] {
	return func(values []E, k ntt.Kind, tasks int) {
		decimation, options := dif, []O{withTasks(tasks)}
		if k.ReversedInput {
			decimation = dit
		}
		if k.Coset {
			options = append(options, onCoset())
		}
		if k.Inverse {
			domain.FFTInverse(values, decimation, options...)
		} else {
			domain.FFT(values, decimation, options...)
		}
	}
}

func log2(size int) uint32 { return uint32(bits.TrailingZeros(uint(size))) }

// reversed mirrors an index below size.
func reversed(i, size int) int { return int(bits.Reverse64(uint64(i)) >> (64 - log2(size))) }

func bitReverse[E any](values []E) {
	parallel.For(len(values), 4*Grain, func(start, end int) {
		for i := start; i < end; i++ {
			if j := reversed(i, len(values)); i < j {
				values[i], values[j] = values[j], values[i]
			}
		}
	})
}

// radix2 transforms from natural to bit-reversed order, or back. butterflies
// sets x[i], y[i] to their sum, and their difference times the root to the power i·step+first.
func radix2[E any](values []E, fromReversed bool, butterflies func(x, y []E, first, step int)) {
	if fromReversed {
		bitReverse(values)
		defer bitReverse(values)
	}
	for half := len(values) / 2; half > 0; half /= 2 {
		step := len(values) / 2 / half
		parallel.For(len(values)/2, Grain, func(pair, end int) {
			for pair < end {
				offset := pair & (half - 1)
				at, count := 2*pair-offset, min(half-offset, end-pair)
				butterflies(values[at:][:count], values[at+half:][:count], offset*step, step)
				pair += count
			}
		})
	}
}

func newPrimeTransform(f *Field[uint64], size int, shift uint64) Transform[uint64] {
	m, root, scale := f.Modulus.Mod64(), f.Root(log2(size)), f.Inverse(uint64(size))
	roots, inverseRoots := make([]uint64, size/2), make([]uint64, size/2)
	f.FillPowers(roots, 1, root)
	f.FillPowers(inverseRoots, 1, f.Inverse(root))
	twist := func(values []uint64, inReverse bool, first, ratio uint64) {
		parallel.For(size, Grain, func(start, end int) {
			factor := m.Mul(first, power(m, ratio, uint64(start)))
			for i := start; i < end; i, factor = i+1, m.Mul(factor, ratio) {
				at := i
				if inReverse {
					at = reversed(i, size)
				}
				values[at] = m.Mul(values[at], factor)
			}
		})
	}
	inverseShift := f.Inverse(shift)
	return func(values []uint64, k ntt.Kind, _ int) {
		table := roots
		if k.Inverse {
			table = inverseRoots
		} else if k.Coset {
			twist(values, k.ReversedInput, 1, shift)
		}
		radix2(values, k.ReversedInput, func(x, y []uint64, first, step int) {
			for i := range x {
				x[i], y[i] = m.Add(x[i], y[i]), m.Mul(m.Sub(x[i], y[i]), table[first+i*step])
			}
		})
		if k.Inverse && k.Coset {
			twist(values, !k.ReversedInput, scale, inverseShift)
		} else if k.Inverse {
			twist(values, false, scale, 1)
		}
	}
}

// Table returns the constants that kernels need for one direction of a transform.
func (f *Field[E]) Table(layout ntt.Table, shift E, inverse bool) []E {
	root, scale := f.Root(layout.LogSize), f.One
	if inverse {
		root, shift, scale = f.Inverse(root), f.Inverse(shift), f.Power(f.Half(), int(layout.LogSize))
	}
	table := make([]E, layout.Len())
	fill := func(p ntt.Powers, first, ratio E) {
		count := 1 << p.Bits
		f.FillPowers(table[p.At:][:count], first, ratio)
		f.FillPowers(table[int(p.At)+count:][:count], f.One, f.Power(ratio, count))
	}
	f.FillPowers(table[:layout.Twiddles().At], f.One, f.Power(root, 1<<(layout.LogSize-layout.LogRoots())))
	fill(layout.Twiddles(), f.One, root)
	fill(layout.Shifts(), scale, shift)
	return table
}

// fillComplexRoots sets dst[i] to the root of unity of the given order to the power i, each rounded once.
func fillComplexRoots(dst []complex64, order float64, inverse bool) {
	angle := -2 * math.Pi / order
	if inverse {
		angle = -angle
	}
	parallel.For(len(dst), Grain, func(start, end int) {
		for i := start; i < end; i++ {
			dst[i] = complex64(cmplx.Rect(1, angle*float64(i)))
		}
	})
}

// ComplexTable is [Field.Table] for the Fourier transform, which has no cosets.
func ComplexTable(layout ntt.Table, inverse bool) []complex64 {
	table, size, twiddles := make([]complex64, layout.Len()), 1<<layout.LogSize, layout.Twiddles()
	count := 1 << twiddles.Bits
	fillComplexRoots(table[:twiddles.At], float64(2*twiddles.At), inverse)
	fillComplexRoots(table[twiddles.At:][:count], float64(size), inverse)
	fillComplexRoots(table[int(twiddles.At)+count:][:count], float64(size/count), inverse)
	table[layout.Shifts().At] = complex(1/float32(size), 0)
	return table
}

// ComplexTransform returns one direction of the Fourier transform.
func ComplexTransform(size int, inverse bool) Transform[complex64] {
	roots, scale := make([]complex64, size/2), 1/float32(size)
	fillComplexRoots(roots, float64(size), inverse)
	return func(values []complex64, k ntt.Kind, _ int) {
		radix2(values, k.ReversedInput, func(x, y []complex64, first, step int) {
			for i := range x {
				x[i], y[i] = x[i]+y[i], (x[i]-y[i])*roots[first+i*step]
			}
		})
		if inverse {
			for i, x := range values {
				values[i] = complex(real(x)*scale, imag(x)*scale)
			}
		}
	}
}
