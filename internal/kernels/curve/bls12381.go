package curve

import "github.com/puregpu/puregpu/internal/kernels/field"

// BLS12381G1 is a point of the curve that holds G1. Its order is odd, so additions
// are complete outside the subgroup too.
type BLS12381G1 = Point[BLS12381G1Shape, field.BLS12381Base]

// BLS12381G2 is the same for G2.
type BLS12381G2 = Point[BLS12381G2Shape, field.BLS12381Quadratic]

// SubgroupShape is a curve with a short test for its subgroup of prime order: P lies
// in it just if SubgroupScalar·P + Endomorphism(P) is the identity (Scott, 2021).
type SubgroupShape[E any] interface {
	Shape[E]
	SubgroupScalar() ShortScalar
	// Endomorphism maps an affine point.
	Endomorphism(x, y E) (E, E)
}

// BLS12381G1Shape is y² = x³ + 4.
type BLS12381G1Shape struct{}

func (BLS12381G1Shape) aIsZero() bool { return true }

func (BLS12381G1Shape) timesB(x field.BLS12381Base) field.BLS12381Base { return x.Double().Double() }

// SubgroupScalar returns the square of the curve's seed.
func (BLS12381G1Shape) SubgroupScalar() ShortScalar {
	return ShortScalar{0x00000000, 0x00000001, 0x0001a402, 0xac45a401}
}

// Endomorphism multiplies x by a cube root of one.
func (BLS12381G1Shape) Endomorphism(x, y field.BLS12381Base) (field.BLS12381Base, field.BLS12381Base) {
	return x.Mul(x.FromMontgomery([12]uint32{0x798a64e8, 0x30f1361b, 0x7ece5a2a, 0xf3b8ddab, 0xc61577f7, 0x16a8ca3a, 0x74fd029b, 0xc26a2ff8, 0x60701c6e, 0x3636b766, 0x241b6160, 0x051ba4ab})), y
}

// BLS12381G2Shape is y² = x³ + 4(1 + u).
type BLS12381G2Shape struct{}

func (BLS12381G2Shape) aIsZero() bool { return true }

func (BLS12381G2Shape) timesB(x field.BLS12381Quadratic) field.BLS12381Quadratic {
	return field.BLS12381Quadratic{A0: x.A0.Sub(x.A1), A1: x.A0.Add(x.A1)}.Double().Double()
}

// SubgroupScalar returns the negative of the curve's seed.
func (BLS12381G2Shape) SubgroupScalar() ShortScalar { return ShortScalar{0x00010000, 0xd2010000} }

// Endomorphism is Frobenius's, through the twist: it conjugates x and y, and divides
// them by 1 + u to the powers (p-1)/3 and (p-1)/2.
func (BLS12381G2Shape) Endomorphism(x, y field.BLS12381Quadratic) (field.BLS12381Quadratic, field.BLS12381Quadratic) {
	var factor field.BLS12381Quadratic
	factor.A1.Montgomery = [12]uint32{0x867545c3, 0x890dc9e4, 0x3285a5d5, 0x2af32253, 0x309b7e2c, 0x50880866, 0x7e881024, 0xa20d1b8c, 0xe2db9068, 0x14e4f04f, 0x1564853a, 0x14e56d3f}
	for range int32(2) {
		x, y = y, x.Conjugate().Mul(factor)
		factor.A0.Montgomery = [12]uint32{0xa55c9ad1, 0x3e2f585d, 0x86c18183, 0x4294213d, 0x8b623732, 0x382844c8, 0x19103e18, 0x92ad2afd, 0xac7cf0b9, 0x1d794e4f, 0x7d825ec8, 0x0bd592fc}
		factor.A1.Montgomery = [12]uint32{0x5aa30fda, 0x7bcfa7a2, 0x2a927e7c, 0xdc17dec1, 0x6b4ebef1, 0x2f088dd8, 0xda74d4a7, 0xd1ca2087, 0x96cebc1d, 0x2da25966, 0xbbfd87d2, 0x0e2b7eed}
	}
	return x, y
}
