// Package bls holds the kernels for the keys (in G1) and signatures (in G2) of BLS12-381.
//
// Each group has two. Decode decompresses points, and Combine does all that takes
// additions: the test for the subgroup, sums, and products with weights.
package bls

import (
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads, and so the points or tasks, in a group.
const GroupSize = 128

// The bytes in a compressed point.
const (
	G1Size = 48
	G2Size = 2 * G1Size
)

// Status is what an encoding has proved to be.
type Status uint32

// The statuses.
const (
	Finite Status = iota
	Infinity
	Malformed // no canonical encoding of a point on the curve
	OutsideSubgroup
)

// The flags in an encoding's top three bits.
const (
	largerYFlag = 1 << iota
	infinityFlag
	compressedFlag

	flagShift = 32 - 3
)

type number = [12]uint32

// DecodeG1 decompresses n points into the first half of points, and writes their
// images under the endomorphism into the second. What is not Finite becomes the identity.
//
//simt:kernel group=128
func DecodeG1(t *simt.Thread, points []curve.BLS12381G1, statuses []Status, encodings []byte) {
	if i := t.GlobalX(); i < len(statuses) {
		x, flags, canonical := readPart(encodings, i*G1Size)
		decompress(points, statuses, i, x, flags, canonical)
	}
}

// DecodeG2 is DecodeG1 for G2.
//
//simt:kernel group=128
func DecodeG2(t *simt.Thread, points []curve.BLS12381G2, statuses []Status, encodings []byte) {
	i := t.GlobalX()
	if i >= len(statuses) {
		return
	}
	var x field.BLS12381Quadratic
	flags, canonical := uint32(0), true
	for part := range 2 {
		value, top, reduced := readPart(encodings, i*G2Size+part*G1Size)
		x.A1, x.A0 = x.A0, value
		flags, canonical = flags|top, canonical && reduced && (part == 0 || top == 0)
	}
	decompress(points, statuses, i, x, flags, canonical)
}

func readPart(encodings []byte, at int) (x field.BLS12381Base, flags uint32, reduced bool) {
	n := field.FromBigEndian[number](encodings, at)
	flags = n[len(n)-1] >> flagShift
	n[len(n)-1] &= 1<<flagShift - 1
	return x.FromInteger(n), flags, field.Less(n, x.Modulus())
}

type coordinate[E any] interface {
	field.Arithmetic[E]
	SqrtCandidate() E
	ExceedsNegative() bool
}

func decompress[C curve.SubgroupShape[E], E coordinate[E]](points []curve.Point[C, E], statuses []Status, i int, x E, flags uint32, canonical bool) {
	var shape C
	point := curve.Point[C, E]{}.Identity()
	image, status := point, Malformed
	square := point.SquareOfY(x)
	y := square.SqrtCandidate()
	switch {
	case !canonical:
	case flags == compressedFlag|infinityFlag && x.IsZero():
		status = Infinity
	case flags&^largerYFlag == compressedFlag && y.Mul(y) == square:
		if y.ExceedsNegative() != (flags&largerYFlag != 0) {
			y = y.Neg()
		}
		point, status = curve.Point[C, E]{X: x, Y: y, Z: x.One()}, Finite
		image.X, image.Y = shape.Endomorphism(x, y)
		image.Z = point.Z
	}
	points[i], points[len(statuses)+i], statuses[i] = point, image, status
}
