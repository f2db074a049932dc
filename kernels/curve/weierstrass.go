// Package curve is arithmetic on elliptic curves, for kernels. Its additions are
// complete: one formula, without a branch, also doubles and takes the identity.
package curve

import "github.com/puregpu/puregpu/kernels/field"

// Shape names a curve y² = x³ + a·x + b over E, of odd order, where a is 0 or -3.
type Shape[E any] interface {
	comparable
	aIsZero() bool
	timesB(E) E
}

// Point is (X/Z, Y/Z), or the identity where Z is 0.
type Point[C Shape[E], E field.Arithmetic[E]] struct{ X, Y, Z E }

// Identity returns the point at infinity.
func (p Point[C, E]) Identity() Point[C, E] { return Point[C, E]{Y: p.Y.One()} }

// Neg returns -p.
func (p Point[C, E]) Neg() Point[C, E] { return Point[C, E]{p.X, p.Y.Neg(), p.Z} }

// Add returns p + q, in 12 products and two by b (Renes, Costello and Batina, 2016).
func (p Point[C, E]) Add(q Point[C, E]) Point[C, E] {
	var shape C
	xx, yy, zz := p.X.Mul(q.X), p.Y.Mul(q.Y), p.Z.Mul(q.Z)
	xy := p.X.Add(p.Y).Mul(q.X.Add(q.Y)).Sub(xx.Add(yy))
	yz := p.Y.Add(p.Z).Mul(q.Y.Add(q.Z)).Sub(yy.Add(zz))
	xz := p.X.Add(p.Z).Mul(q.X.Add(q.Z)).Sub(xx.Add(zz))

	// A third each of a·xz + 3b·zz, of a·xx + 3b·xz - a²·zz, and of 3·xx + a·zz.
	offset, cross, slope := shape.timesB(zz), shape.timesB(xz), xx
	if !shape.aIsZero() {
		offset, cross, slope = offset.Sub(xz), cross.Sub(xx).Sub(triple(zz)), slope.Sub(zz)
	}
	offset, cross, slope = triple(offset), triple(cross), triple(slope)
	above, below := yy.Add(offset), yy.Sub(offset)
	return Point[C, E]{
		xy.Mul(below).Sub(yz.Mul(cross)),
		slope.Mul(cross).Add(above.Mul(below)),
		yz.Mul(above).Add(xy.Mul(slope)),
	}
}

func triple[E field.Arithmetic[E]](x E) E { return x.Double().Add(x) }

// SquareOfY returns x³ + a·x + b.
func (Point[C, E]) SquareOfY(x E) E {
	var shape C
	factor := x.Mul(x)
	if !shape.aIsZero() {
		factor = factor.Sub(triple(x.One()))
	}
	return factor.Mul(x).Add(shape.timesB(x.One()))
}
