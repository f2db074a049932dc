package curve

import "github.com/puregpu/puregpu/internal/kernels/field"

// Edwards is a point of edwards25519, -x² + y² = 1 + d·x²·y², with x = X/Z, y = Y/Z and x·y = T/Z.
type Edwards struct{ X, Y, Z, T field.Ed25519Base }

// The Montgomery forms of d = -121665/121666, and of a square root of -1.
var (
	edwardsD       = field.Ed25519Base{Montgomery: [8]uint32{0xdf47e9fa, 0x80ed8bfe, 0xafc62973, 0x10a18777, 0xbc188690, 0xe5939207, 0x729fc526, 0x2c822b5a}}
	rootOfMinusOne = field.Ed25519Base{Montgomery: [8]uint32{0xfe2bdb04, 0x3b5807d4, 0xb51be9ed, 0x03f590fd, 0x336202d1, 0x6d6e16bf, 0xd6c71ba8, 0x75776b0b}}
)

// Identity returns the neutral point.
func (p Edwards) Identity() Edwards { return Edwards{Y: p.Y.One(), Z: p.Y.One()} }

// Neg returns -p.
func (p Edwards) Neg() Edwards { return Edwards{p.X.Neg(), p.Y, p.Z, p.T.Neg()} }

// Add returns p + q for any two points, in 9 products (Hisil, Wong, Carter and Dawson, 2008).
func (p Edwards) Add(q Edwards) Edwards {
	differences, sums := p.Y.Sub(p.X).Mul(q.Y.Sub(q.X)), p.Y.Add(p.X).Mul(q.Y.Add(q.X))
	twist, zz := p.T.Mul(q.T).Mul(edwardsD), p.Z.Mul(q.Z)
	xAbove, yAbove := sums.Sub(differences), sums.Add(differences)
	xBelow, yBelow := zz.Add(twist).Double(), zz.Sub(twist).Double()
	return Edwards{xAbove.Mul(yBelow), yAbove.Mul(xBelow), xBelow.Mul(yBelow), xAbove.Mul(yAbove)}
}

// DecodeEdwards reads RFC 8032's encoding as a little-endian number. Like Go's
// library and ZIP-215, it takes a y past the modulus, and a sign on an x of zero.
func DecodeEdwards(encoded [8]uint32) (p Edwards, onCurve bool) {
	sign := encoded[7] >> 31
	encoded[7] &= 1<<31 - 1
	y, one := p.Y.FromInteger(encoded), p.Y.One()
	yy := y.Mul(y)
	above, below := yy.Sub(one), yy.Mul(edwardsD).Add(one)
	// This is a root of above/below, or of its negative, if either has one.
	x := above.Mul(above.Mul(below).Pow(field.ShiftRight(y.Modulus(), 3)))
	check := x.Mul(x).Mul(below)
	if check != above {
		x = x.Mul(rootOfMinusOne)
	}
	if x.Integer()[0]&1 != sign {
		x = x.Neg()
	}
	return Edwards{x, y, one, x.Mul(y)}, check == above || check == above.Neg()
}

// Encode returns the canonical encoding, as a little-endian number.
func (p Edwards) Encode() [8]uint32 {
	scale := p.Z.Inverse()
	encoded := scale.TimesInteger(p.Y.Integer())
	encoded[7] |= scale.TimesInteger(p.X.Integer())[0] << 31
	return encoded
}

// HasSmallOrder reports whether 8p is the identity: then x is 0, y is 0, or doubling makes y 0.
func (p Edwards) HasSmallOrder() bool {
	return p.X.IsZero() || p.Y.IsZero() || p.X.Mul(p.X).Add(p.Y.Mul(p.Y)).IsZero()
}
