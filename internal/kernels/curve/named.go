package curve

import "github.com/puregpu/puregpu/internal/kernels/field"

type (
	// Secp256k1 is a point of Bitcoin's and Ethereum's curve.
	Secp256k1 = Point[Secp256k1Shape, field.Secp256k1Base]
	// P256 is a point of NIST's P-256.
	P256 = Point[P256Shape, field.P256Base]
)

// Secp256k1Shape is y² = x³ + 7.
type Secp256k1Shape struct{}

func (Secp256k1Shape) aIsZero() bool { return true }

func (Secp256k1Shape) timesB(x field.Secp256k1Base) field.Secp256k1Base {
	return x.Double().Double().Double().Sub(x)
}

// P256Shape is y² = x³ - 3x + b, from FIPS 186.
type P256Shape struct{}

func (P256Shape) aIsZero() bool { return false }

func (P256Shape) timesB(x field.P256Base) field.P256Base {
	return x.Mul(x.FromMontgomery([8]uint32{0x29c4bddf, 0xd89cdf62, 0x78843090, 0xacf005cd, 0xf7212ed6, 0xe5a220ab, 0x04874834, 0xdc30061d}))
}
