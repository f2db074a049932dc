// Package curve is arithmetic on elliptic curves, for kernels. Its additions are
// complete: one formula, without a branch, also doubles and takes the identity.
package curve

import "github.com/puregpu/puregpu/internal/kernels/field"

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
	left, right := secondFactors[C](pairwise(p.firstFactors(), q.firstFactors()))
	return fromProducts[C](pairwise(left, right))
}

// An addition is two rounds of so many independent products.
const perRound = 6

func pairwise[E field.Arithmetic[E]](x, y [perRound]E) [perRound]E {
	return [perRound]E{x[0].Mul(y[0]), x[1].Mul(y[1]), x[2].Mul(y[2]), x[3].Mul(y[3]), x[4].Mul(y[4]), x[5].Mul(y[5])}
}

func (p Point[C, E]) firstFactors() [perRound]E {
	return [perRound]E{p.X, p.Y, p.Z, p.X.Add(p.Y), p.Y.Add(p.Z), p.X.Add(p.Z)}
}

func secondFactors[C Shape[E], E field.Arithmetic[E]](first [perRound]E) (left, right [perRound]E) {
	var shape C
	xx, yy, zz := first[0], first[1], first[2]
	xy, yz, xz := first[3].Sub(xx.Add(yy)), first[4].Sub(yy.Add(zz)), first[5].Sub(xx.Add(zz))
	// A third each of a·xz + 3b·zz, of a·xx + 3b·xz - a²·zz, and of 3·xx + a·zz.
	offset, cross, slope := shape.timesB(zz), shape.timesB(xz), xx
	if !shape.aIsZero() {
		offset, cross, slope = offset.Sub(xz), cross.Sub(xx).Sub(triple(zz)), slope.Sub(zz)
	}
	offset, cross, slope = triple(offset), triple(cross), triple(slope)
	above, below := yy.Add(offset), yy.Sub(offset)
	return [perRound]E{xy, yz, slope, above, yz, xy}, [perRound]E{below, cross, cross, below, above, slope}
}

func fromProducts[C Shape[E], E field.Arithmetic[E]](second [perRound]E) Point[C, E] {
	return Point[C, E]{second[0].Sub(second[1]), second[2].Add(second[3]), second[4].Add(second[5])}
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
