package msm

import "github.com/puregpu/puregpu/kernels/field"

// Affine is a point of a curve y² = x³ + b of odd order, as gnark-crypto holds it.
// No such point has a Y of 0, which stands for infinity.
type Affine[E field.Arithmetic[E]] struct{ X, Y E }

// Sum is the point (X/ZZ, Y/ZZZ), where ZZ³ = ZZZ², or infinity where ZZ is 0.
type Sum[E field.Arithmetic[E]] struct{ X, Y, ZZ, ZZZ E }

// addAffine returns p + q in ten products or, if asked, 2p in nine.
func (p Sum[E]) addAffine(q Affine[E], double bool) Sum[E] {
	if !double {
		if q.Y.IsZero() {
			return p
		} else if p.ZZ.IsZero() {
			return Sum[E]{q.X, q.Y, q.X.One(), q.X.One()}
		}
		q = Affine[E]{times(q.X, p.ZZ), times(q.Y, p.ZZZ)}
	}
	return p.addAligned(q.X, q.Y, double)
}

// add returns p + q in fourteen products or, if asked, 2p in nine.
func (p Sum[E]) add(q Sum[E], double bool) Sum[E] {
	if !double {
		if q.ZZ.IsZero() {
			return p
		} else if p.ZZ.IsZero() {
			return q
		}
		// The two rounds are alike, one for X and one for Y.
		for range int32(2) {
			p, q = Sum[E]{p.Y, times(p.X, q.ZZ), p.ZZZ, times(p.ZZ, q.ZZ)}, Sum[E]{X: q.Y, Y: times(q.X, p.ZZ), ZZ: q.ZZZ}
		}
	}
	return p.addAligned(q.X, q.Y, double)
}

// addAligned adds the point that has p's denominators and the given numerators. The chord and the
// tangent differ only in their slope and in one term, so they share a copy of all other products.
// Opposite points have a run of 0, which makes the sum infinity.
func (p Sum[E]) addAligned(x, y E, double bool) Sum[E] {
	run, rise := x.Sub(p.X), y.Sub(p.Y)
	if double = double || run.IsZero() && rise.IsZero(); double {
		xx := times(p.X, p.X)
		run, rise = p.Y.Double(), xx.Double().Add(xx)
	}
	square := times(run, run)
	p.X, p.ZZ = times(p.X, square), times(p.ZZ, square)
	cube := times(run, square)
	p.Y, p.ZZZ = times(p.Y, cube), times(p.ZZZ, cube)
	x = times(rise, rise).Sub(p.X.Double())
	if !double {
		x = x.Sub(cube)
	}
	return Sum[E]{x, times(rise, p.X.Sub(x)).Sub(p.Y), p.ZZ, p.ZZZ}
}

func times[E field.Arithmetic[E]](x, y E) E { return x.Mul(y) }

// affine divides, with one copy of the products around the inverse.
func (p Sum[E]) affine() (q Affine[E]) {
	if p.ZZ.IsZero() {
		return q
	}
	inverse := p.ZZZ.Inverse()
	left, right := p.Y, inverse
	for step := range int32(4) {
		q.X = times(left, right)
		switch step {
		case 0:
			q.Y, left = q.X, p.ZZ
		case 1: // ZZ/ZZZ, whose square is 1/ZZ
			left, right = q.X, q.X
		default:
			left, right = p.X, q.X
		}
	}
	return q
}
