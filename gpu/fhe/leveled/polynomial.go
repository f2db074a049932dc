package leveled

import (
	"math/bits"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/rns"
)

// Polynomial returns Σ coefficients[i]·xⁱ in each slot, with the scale of x. A degree below 2^d
// takes d rescalings, which it makes itself, and about √(2·degree) products. BFV keeps its level.
func (e *Evaluator[V]) Polynomial(x *Ciphertext, coefficients []V) (*Ciphertext, error) {
	return e.run("Polynomial", func(c call[V]) value { return c.series(x.object.value, coefficients, false) }, x)
}

// Chebyshev is Polynomial for Σ coefficients[i]·Tᵢ(x), which stays accurate at high degrees. It is for CKKS, on values from −1 to 1.
func (e *Evaluator[V]) Chebyshev(x *Ciphertext, coefficients []V) (*Ciphertext, error) {
	return e.run("Chebyshev", func(c call[V]) value {
		if c.scheme.isExact() {
			c.Fail(errs.Unsupported("Chebyshev polynomials of integers"))
		}
		return c.series(x.object.value, coefficients, true)
	}, x)
}

// series evaluates by baby and giant steps. It hands each part the level and the scale that it
// must end with, and chooses the scales of the constants to suit, so that every sum is of equal scales.
type series[V Slot] struct {
	call[V]
	chebyshev bool
	top       int
	babies    int
	powers    map[int]value
}

func (c call[V]) series(x value, coefficients []V, chebyshev bool) value {
	c.Fail(c.scheme.checkSize(x.meta.Scale, x.level, coefficients...))
	coefficients = trimmed(coefficients)
	depth := bits.Len(uint(len(coefficients) - 1))
	s := series[V]{c, chebyshev, x.level, 1 << (depth / 2), map[int]value{1: x}}
	if !c.isLinear(x) || !c.hasLevels(x, x.level-s.level(depth)) {
		return value{}
	} else if depth == 0 {
		return c.affine(x, zero, c.scheme.term(coefficients[0], x.meta.Scale))
	}
	return s.rescaled(coefficients, depth, x.meta.Scale)
}

// trimmed drops zeros from the end, and leaves at least one coefficient.
func trimmed[V Slot](coefficients []V) []V {
	for len(coefficients) > 0 && coefficients[len(coefficients)-1] == 0 {
		coefficients = coefficients[:len(coefficients)-1]
	}
	if len(coefficients) == 0 {
		return []V{0}
	}
	return coefficients
}

// level returns that of a result of the given depth of products.
func (s *series[V]) level(depth int) int {
	if s.scheme.invariant != nil {
		return s.top
	}
	return s.top - depth*s.scheme.rescaleLevels
}

// settle relinearises and rescales a product, where it needs that.
func (s *series[V]) settle(x value) value {
	if x.Count == 3 {
		defer x.Free()
		x = s.relinearize(x)
	}
	if s.scheme.invariant != nil {
		return x
	}
	defer x.Free()
	return s.rescale(x)
}

// power returns xⁿ or Tₙ(x), whose depth is the log of n, rounded up.
func (s *series[V]) power(n int) value {
	if _, known := s.powers[n]; !known {
		high := 1 << (bits.Len(uint(n-1)) - 1)
		product := s.multiply(s.power(high), s.power(n-high))
		if s.chebyshev && !s.Failed() { // T(a+b) = 2·T(a)·T(b) − T(a−b)
			defer product.Free()
			product = s.affine(product, rns.Integer(2), zero)
			product = s.addTerm(product, any(complex128(-1)).(V), 2*high-n)
		}
		s.powers[n] = s.settle(product)
	}
	return s.powers[n]
}

// addTerm adds coefficient times a power to a sum, which it uses up, at the sum's scale and level.
func (s *series[V]) addTerm(sum value, coefficient V, n int) value {
	if coefficient == 0 || s.Failed() {
		return sum
	}
	defer sum.Free()
	if n == 0 {
		return s.affine(sum, one, s.scheme.term(coefficient, sum.meta.Scale))
	}
	power := s.power(n)
	if s.Failed() {
		return sum
	}
	// The coefficient is rounded at this scale, which shrinks where that of x is above the primes.
	scale, full := sum.meta.Scale.Div(power.meta.Scale), min(s.powers[1].meta.Scale.Log2(), s.scheme.parameters.DefaultScale().Log2())
	if !s.require(s.scheme.isExact() || scale.Log2() >= full/2, fhe.ErrScale, "that of x is too far above the primes: rescale it first") {
		return sum
	}
	result := s.weighted(power, s.scheme.factor(coefficient, scale), sum, one, zero)
	result.meta = sum.meta
	return result
}

// rescaled returns a polynomial of a degree below 2^depth, at that depth and with the given scale.
func (s *series[V]) rescaled(coefficients []V, depth int, scale rlwe.Scale) value {
	before := scale
	if s.scheme.invariant == nil {
		before = scale.Mul(s.scheme.dropped(s.level(depth - 1)))
	}
	if !s.hasRoom(before, s.level(depth-1)) {
		return value{}
	}
	nothing := value{level: s.level(depth - 1), meta: s.powers[1].withScale(before)}
	result := s.settle(s.addAll(nothing, coefficients, depth-1))
	result.meta.Scale = scale
	return result
}

// addAll adds a polynomial of a degree below 2^(depth+1) to a sum at that depth.
func (s *series[V]) addAll(sum value, coefficients []V, depth int) value {
	coefficients = trimmed(coefficients)
	degree := len(coefficients) - 1
	if degree <= min(s.babies, 1<<depth) {
		for n, coefficient := range slices.Backward(coefficients) {
			sum = s.addTerm(sum, coefficient, n)
		}
		return sum
	}
	split := 1 << (bits.Len(uint(degree)) - 1)
	low, high := slices.Clone(coefficients[:split]), slices.Clone(coefficients[split:])
	for n := 1; n < len(high) && s.chebyshev; n++ {
		low[split-n], high[n] = low[split-n]-high[n], 2*high[n]
	}
	if giant := s.power(split); s.Failed() {
		return sum
	} else if degree == split {
		sum = s.addTerm(sum, high[0], split)
	} else {
		scale := sum.meta.Scale.Div(s.scheme.productScale(giant.meta.Scale, s.scheme.parameters.NewScale(1), sum.level))
		before, product := sum, s.multiply(s.rescaled(high, depth, scale), giant)
		sum = s.weighted(before, one, product, one, zero)
		before.Free()
		product.Free()
	}
	return s.addAll(sum, low, depth)
}
