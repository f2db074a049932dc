package leveled

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/rns"
)

// Rescale divides a ciphertext and its scale by its last prime, or two under CKKS with a scale above 2⁶⁴.
// Under BGV and BFV that is a modulus switch, which shrinks the noise. CKKS refuses to go below a scale of N.
func (e *Evaluator[V]) Rescale(x *Ciphertext) (*Ciphertext, error) {
	return e.run("Rescale", func(c call[V]) value { return c.rescale(x.object.value) }, x)
}

func (c call[V]) hasLevels(x value, levels int) bool {
	return c.require(x.level >= levels, fhe.ErrNoLevel, "it takes %d, and the ciphertext is at level %d", levels, x.level)
}

func (c call[V]) rescale(x value) value {
	levels := c.scheme.rescaleLevels
	if !c.hasLevels(x, levels) {
		return value{}
	}
	scale := x.meta.Scale.Div(c.scheme.dropped(x.level))
	// Rounding leaves an error of up to about N in a slot.
	if !c.require(c.scheme.isExact() || scale.Value.MantExp(nil) > c.scheme.parameters.LogN(), fhe.ErrScale,
		"a rescaling would leave %d bits of that of x, which its rounding drowns", scale.Value.MantExp(nil)) {
		return value{}
	}
	result := c.newValue(int(x.Count), x.level-levels, x.withScale(scale))
	c.Divide(result.Polys, rns.Division{
		Kept: x.Polys, KeptBasis: c.basis(result.level), Dropped: x.Rows(result.level+1, levels), DroppedBasis: rns.Run(result.level+1, levels),
	})
	return result
}

// DropTo returns x at a level no higher than its own, with the same scale and noise.
func (e *Evaluator[V]) DropTo(x *Ciphertext, level int) (*Ciphertext, error) {
	return e.run("DropTo", func(c call[V]) value {
		if !c.require(level >= 0 && level <= x.Level(), driver.ErrInvalidArgument, "level %d is not from 0 to %d", level, x.Level()) || !c.hasRoom(x.object.meta.Scale, level) {
			return value{}
		}
		return c.affine(x.object.at(level), one, zero)
	}, x)
}

func (v value) at(level int) value {
	v.level = level
	return v
}

// MatchScale returns x with just the scale of like, so that CKKS can add the two. It costs x a rescaling.
func (e *Evaluator[V]) MatchScale(x, like *Ciphertext) (*Ciphertext, error) {
	return e.run("MatchScale", func(c call[V]) value {
		x, target := x.object.value, like.object.meta.Scale
		before := target.Mul(c.scheme.dropped(x.level))
		ratio := before.Div(x.meta.Scale)
		// The ratio is rounded to an integer, which must keep nearly all of a fresh ciphertext's precision.
		const lostBits = 8
		precise := c.scheme.isExact() || ratio.Log2() >= c.scheme.parameters.DefaultScale().Log2()-lostBits
		if !c.hasLevels(x, c.scheme.rescaleLevels) || !c.hasRoom(before, x.level) || !c.require(precise, fhe.ErrScale, "that of x is too far above the other: rescale it first") {
			return value{}
		}
		scaled := c.affine(x, c.scheme.factor(1, ratio), zero)
		scaled.meta.Scale = before
		result := c.rescale(scaled)
		result.meta.Scale = target
		return result
	}, x, like)
}
