package msm

import "github.com/puregpu/puregpu/internal/kernels/field"

// Affine is a point of a curve y² = x³ + b of odd order, as gnark-crypto holds it.
// No such point has a Y of 0, which stands for infinity.
type Affine[E field.Arithmetic[E]] struct{ X, Y E }

// Sum is the point (X/ZZ, Y/ZZZ), where ZZ³ = ZZZ², or infinity where ZZ is 0.
type Sum[E field.Arithmetic[E]] struct{ X, Y, ZZ, ZZZ E }

// products makes independent products. The formulas take it as a type.
type products[E any] interface {
	Two(a, x, b, y E) (ax, by E)
	Three(a, x, b, y, c, z E) (ax, by, cz E)
}

// straight writes each product out, which is the fastest way in a prime field.
type straight[E field.Arithmetic[E]] struct{}

func (straight[E]) Two(a, x, b, y E) (ax, by E) { return a.Mul(x), b.Mul(y) }

func (straight[E]) Three(a, x, b, y, c, z E) (ax, by, cz E) { return a.Mul(x), b.Mul(y), c.Mul(z) }

// looped has one copy of the product. In a quadratic field the moves cost little, and compiling takes half as long.
type looped[E field.Arithmetic[E]] struct{}

func (looped[E]) Two(a, x, b, y E) (ax, by E) {
	for range int32(2) {
		a, x, b = b, y, a.Mul(x)
	}
	return a, b
}

func (looped[E]) Three(a, x, b, y, c, z E) (ax, by, cz E) {
	for range int32(3) {
		a, x, b, y, c = b, y, c, z, a.Mul(x)
	}
	return a, b, c
}

// addAffine returns p + q in ten products or, if asked, 2p in nine.
func addAffine[M products[E], E field.Arithmetic[E]](p Sum[E], q Affine[E], double bool) Sum[E] {
	var m M
	if !double {
		if q.Y.IsZero() {
			return p
		} else if p.ZZ.IsZero() {
			return Sum[E]{q.X, q.Y, q.X.One(), q.X.One()}
		}
		q.X, q.Y = m.Two(q.X, p.ZZ, q.Y, p.ZZZ)
	}
	return addAligned[M](p, q.X, q.Y, double)
}

// add returns p + q in fourteen products or, if asked, 2p in nine.
func add[M products[E], E field.Arithmetic[E]](p, q Sum[E], double bool) Sum[E] {
	var m M
	if !double {
		if q.ZZ.IsZero() {
			return p
		} else if p.ZZ.IsZero() {
			return q
		}
		// The two rounds are alike, one for X and one for Y.
		for range int32(2) {
			ofP, ofQ, denominator := m.Three(p.X, q.ZZ, q.X, p.ZZ, p.ZZ, q.ZZ)
			p, q = Sum[E]{p.Y, ofP, p.ZZZ, denominator}, Sum[E]{X: q.Y, Y: ofQ, ZZ: q.ZZZ}
		}
	}
	return addAligned[M](p, q.X, q.Y, double)
}

// addAligned adds the point that has p's denominators and the given numerators. The chord and the
// tangent differ only in their slope and in one term, so they share a copy of all other products.
// Opposite points have a run of 0, which makes the sum infinity.
func addAligned[M products[E], E field.Arithmetic[E]](p Sum[E], x, y E, double bool) Sum[E] {
	var m M
	run, rise := x.Sub(p.X), y.Sub(p.Y)
	if double = double || run.IsZero() && rise.IsZero(); double {
		xx := p.X.Mul(p.X)
		run, rise = p.Y.Double(), xx.Double().Add(xx)
	}
	square, x := m.Two(run, run, rise, rise)
	scaledX, zz, cube := m.Three(p.X, square, p.ZZ, square, run, square)
	if x = x.Sub(scaledX.Double()); !double {
		x = x.Sub(cube)
	}
	y, scaledY, zzz := m.Three(rise, scaledX.Sub(x), p.Y, cube, p.ZZZ, cube)
	return Sum[E]{x, y.Sub(scaledY), zz, zzz}
}

// affine divides, with one copy of the products around the inverse.
func (p Sum[E]) affine() (q Affine[E]) {
	if p.ZZ.IsZero() {
		return q
	}
	inverse := p.ZZZ.Inverse()
	left, right := p.Y, inverse
	for step := range int32(4) {
		q.X = left.Mul(right)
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
