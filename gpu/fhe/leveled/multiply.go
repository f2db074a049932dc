package leveled

import (
	"math/big"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/fhe"
	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
	"github.com/puregpu/puregpu/internal/rns"
)

// Mul returns a·b with degree 2. Such products can be added up before one Relinearize.
func (e *Evaluator[V]) Mul(a, b *Ciphertext) (*Ciphertext, error) {
	return e.run("Mul", func(c call[V]) value { return c.multiply(a.object.value, b.object.value) }, a, b)
}

// MulRelin returns a·b, relinearised. Its scale is the product of theirs.
func (e *Evaluator[V]) MulRelin(a, b *Ciphertext) (*Ciphertext, error) {
	return e.run("MulRelin", func(c call[V]) value { return c.relinearize(c.multiply(a.object.value, b.object.value)) }, a, b)
}

// Relinearize returns x with degree 1.
func (e *Evaluator[V]) Relinearize(x *Ciphertext) (*Ciphertext, error) {
	return e.run("Relinearize", func(c call[V]) value { return c.relinearize(x.object.value) }, x)
}

// MulPlain returns a·b. Its scale is the product of theirs.
func (e *Evaluator[V]) MulPlain(a *Ciphertext, b *Plaintext) (*Ciphertext, error) {
	return e.run("MulPlain", func(c call[V]) value {
		a, b := a.object.value, b.object.value
		result := c.newValue(int(a.Count), min(a.level, b.level), c.merged(a, b))
		result.meta.Scale = a.meta.Scale.Mul(b.meta.Scale)
		c.hasRoom(result.meta.Scale, result.level)
		terms := []kernel.Term{{A: 0}, {A: 1}, {A: 2}}[:a.Count]
		c.Multiply(result.Polys, c.basis(result.level), rns.Products{A: a.Polys, B: b.Polys, Terms: terms, Factor: c.scheme.productFactor()})
		return result
	}, a, b)
}

// hasRoom refuses a CKKS scale at which not even a value of size 1 fits the modulus.
func (c call[V]) hasRoom(scale rlwe.Scale, level int) bool {
	modulus := c.scheme.parameters.RingQ().ModulusAtLevel[level]
	return c.require(c.scheme.isExact() || scale.Value.MantExp(nil) < modulus.BitLen()-1, fhe.ErrNoLevel,
		"the scale would have %d bits, and the modulus at level %d has %d", scale.Value.MantExp(nil), level, modulus.BitLen())
}

func (c call[V]) isLinear(x value) bool {
	return c.require(x.Count == 2, driver.ErrInvalidArgument, "a ciphertext has degree 2: relinearise it first")
}

var tensorTerms = []kernel.Term{{A: 0, B: 0}, {A: -1}, {A: 0, B: 1}, {A: 1, B: 0}, {A: 1, B: 1}, {A: -1}}

func (c call[V]) multiply(a, b value) value {
	if !c.isLinear(a) || !c.isLinear(b) {
		return value{}
	}
	result := c.newValue(3, min(a.level, b.level), c.merged(a, b))
	result.meta.Scale = c.scheme.productScale(a.meta.Scale, b.meta.Scale, result.level)
	if c.hasRoom(result.meta.Scale, result.level); c.scheme.invariant != nil {
		c.multiplyInvariant(result, a.Polys, b.Polys)
	} else {
		c.Multiply(result.Polys, c.basis(result.level), rns.Products{A: a.Polys, B: b.Polys, Terms: tensorTerms, Factor: c.scheme.productFactor()})
	}
	return result
}

// multiplyInvariant multiplies as integers, with the help of more primes, and divides by Q.
func (c call[V]) multiplyInvariant(result value, a, b rns.Polys) {
	defer c.Block()()
	p, q := c.scheme.parameters, c.basis(result.level)
	wide, needed := rns.Run(p.QPCount(), 1), c.Product(q).BitLen()+p.LogN()
	for c.Product(wide).BitLen() < needed && int(wide.Limbs) < c.scheme.widening.ModuliChainLength() {
		wide = rns.Run(p.QPCount(), int(wide.Limbs)+1)
	}
	widen := func(x rns.Polys) rns.Polys {
		widened := c.New(2, int(wide.Limbs))
		c.Convert(widened, x, q, wide)
		return widened
	}
	overQ, overWide := c.New(3, int(q.Limbs)), c.New(3, int(wide.Limbs))
	c.Multiply(overQ, q, rns.Products{A: a, B: b, Terms: tensorTerms, Factor: 1})
	c.Multiply(overWide, wide, rns.Products{A: widen(a), B: widen(b), Terms: tensorTerms, Factor: 1})
	c.DivideInPlace(overQ, overWide, q, wide)
	t := rns.Scalar{Re: new(big.Int).SetUint64(c.scheme.plainModulus)}
	c.Combine(result.Polys, q, rns.Sum{A: overQ, Weights: c.Weights(q, t, zero, zero)})
}

func (c call[V]) relinearize(x value) value {
	if c.Failed() {
		return value{}
	} else if x.Count == 2 {
		return c.affine(x, one, zero)
	}
	key := c.key(relinearization, x.level, "relinearisation")
	result := c.newValue(2, x.level, x.meta)
	defer c.Block()()
	c.divideByP(result, c.ApplyKey(c.digitsOf(x, 2), key, c.extended(x.level)), x.Part(0, 2), 1)
	return result
}

func (c call[V]) key(galois uint64, level int, purpose string) rns.Polys {
	key, ok := c.keys[galois]
	if c.require(ok, fhe.ErrMissingKey, "that for %s", purpose) {
		c.require(key.Limbs >= c.extended(level).Limbs, fhe.ErrMissingKey, "that for %s does not reach level %d", purpose, level)
	}
	return key
}

func (c call[V]) digitsOf(x value, polynomial int) rns.Polys {
	return c.Digits(x.Part(polynomial, 1), c.basis(x.level), c.auxiliary())
}

// divideByP ends a key switch: it sets dst to the image of extended/P + addend.
func (c call[V]) divideByP(dst value, extended, addend rns.Polys, galois uint64) {
	c.Divide(dst.Polys, rns.Division{
		Kept: extended, KeptBasis: c.basis(dst.level), Addend: addend, Galois: galois,
		Dropped: extended.Rows(dst.level+1, int(c.auxiliary().Limbs)), DroppedBasis: c.auxiliary(),
	})
}
