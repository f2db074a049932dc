package leveled

import (
	"math"
	"math/big"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/rns"
)

var zero, one = rns.Scalar{}, rns.Integer(1)

// Add returns a + b. Under CKKS their scales must agree; under BGV and BFV they are made to, which adds noise.
func (e *Evaluator[V]) Add(a, b *Ciphertext) (*Ciphertext, error) { return e.sum("Add", a, b, 1) }

// Sub returns a − b, as Add.
func (e *Evaluator[V]) Sub(a, b *Ciphertext) (*Ciphertext, error) { return e.sum("Sub", a, b, -1) }

// AddPlain returns a + b, as Add.
func (e *Evaluator[V]) AddPlain(a *Ciphertext, b *Plaintext) (*Ciphertext, error) {
	return e.sum("AddPlain", a, b, 1)
}

// SubPlain returns a − b, as Add.
func (e *Evaluator[V]) SubPlain(a *Ciphertext, b *Plaintext) (*Ciphertext, error) {
	return e.sum("SubPlain", a, b, -1)
}

func (e *Evaluator[V]) sum(op string, a, b operand, sign int64) (*Ciphertext, error) {
	return e.run(op, func(c call[V]) value { return c.add(a.base().value, b.base().value, sign) }, a, b)
}

// AddConstant adds a value to every slot.
func (e *Evaluator[V]) AddConstant(x *Ciphertext, constant V) (*Ciphertext, error) {
	return e.run("AddConstant", func(c call[V]) value {
		if c.Fail(c.scheme.checkSize(x.object.meta.Scale, x.Level(), constant)); c.Failed() {
			return value{}
		}
		return c.affine(x.object.value, one, c.scheme.term(constant, x.object.meta.Scale))
	}, x)
}

// MulInteger returns n·x, with the scale of x. With −1 it negates.
func (e *Evaluator[V]) MulInteger(x *Ciphertext, n int64) (*Ciphertext, error) {
	return e.run("MulInteger", func(c call[V]) value {
		factor := rns.Integer(n)
		if t := int64(c.scheme.plainModulus); t != 0 {
			factor = c.scheme.factor(any(uint64(n%t+t)).(V), rlwe.NewScale(1))
		}
		return c.affine(x.object.value, factor, zero)
	}, x)
}

// MulConstant multiplies every slot by a value. Under CKKS a Rescale then brings the product back to the scale of x.
func (e *Evaluator[V]) MulConstant(x *Ciphertext, constant V) (*Ciphertext, error) {
	return e.run("MulConstant", func(c call[V]) value {
		scale := c.scheme.factorScale(x.Level())
		c.hasRoom(x.object.meta.Scale.Mul(scale), x.Level())
		if c.Fail(c.scheme.checkSize(scale, x.Level(), constant)); c.Failed() {
			return value{}
		}
		product := c.affine(x.object.value, c.scheme.factor(constant, scale), zero)
		product.meta.Scale = product.meta.Scale.Mul(scale)
		return product
	}, x)
}

// affine returns factor·x + constant.
func (c call[V]) affine(x value, factor, constant rns.Scalar) value {
	result, basis := c.newValue(int(x.Count), x.level, x.meta), c.basis(x.level)
	c.Combine(result.Polys, basis, rns.Sum{A: x.Polys, Weights: c.Weights(basis, factor, zero, constant)})
	return result
}

// merged returns the metadata of a result of a and b, with the scale of a.
func (c call[V]) merged(a, b value) rlwe.MetaData {
	c.require(a.meta.IsBatched == b.meta.IsBatched && a.meta.IsBitReversed == b.meta.IsBitReversed, fhe.ErrMismatch, "they are encoded differently")
	a.meta.LogDimensions.Cols = max(a.meta.LogDimensions.Cols, b.meta.LogDimensions.Cols)
	return a.meta
}

// weighted returns ofA·a + ofB·b + constant, with the scale of a.
func (c call[V]) weighted(a value, ofA rns.Scalar, b value, ofB, constant rns.Scalar) value {
	result := c.newValue(int(max(a.Count, b.Count)), min(a.level, b.level), c.merged(a, b))
	basis := c.basis(result.level)
	c.Combine(result.Polys, basis, rns.Sum{A: a.Polys, B: b.Polys, Weights: c.Weights(basis, ofA, ofB, constant)})
	return result
}

func (c call[V]) add(a, b value, sign int64) value {
	if c.Failed() {
		return value{}
	}
	ofA, ofB := int64(1), int64(1)
	if c.scheme.isExact() {
		ofA, ofB = smallRatio(b.meta.Scale.Div(a.meta.Scale).BigInt().Int64(), int64(c.scheme.plainModulus))
	} else {
		// A smaller difference changes a value of size 1 by less than the last place of a fresh ciphertext.
		difference, _ := new(big.Float).Sub(new(b.meta.Scale.Div(a.meta.Scale).Value), big.NewFloat(1)).Float64()
		c.require(math.Abs(difference)*c.scheme.parameters.DefaultScale().Float64() <= 1, fhe.ErrScale,
			"they are 2^%.9f and 2^%.9f: see Rescale and MatchScale", a.meta.Scale.Log2(), b.meta.Scale.Log2())
	}
	result := c.weighted(a, rns.Integer(ofA), b, rns.Integer(sign*ofB), zero)
	result.meta.Scale = a.meta.Scale.Mul(rlwe.NewScale(ofA))
	return result
}

// smallRatio returns a positive numerator, and a denominator, of ratio modulo a prime, that are no larger than its square root.
func smallRatio(ratio, prime int64) (numerator, denominator int64) {
	numerator, denominator = ratio, 1
	for before, below := prime, int64(0); numerator > prime/numerator; {
		quotient := before / numerator
		before, numerator = numerator, before-quotient*numerator
		below, denominator = denominator, below-quotient*denominator
	}
	return numerator, denominator
}
