package curve

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// SplitDigits is how many digits the scalars of Split have.
const SplitDigits = 33

// Split returns two terms with scalars of half the length that add up to k·p, for
// k below the group's order n.
//
// Multiplying x by a cube root of one, β, multiplies a point by another, λ. Both
// (a, -b) and (c, a) solve u + v·λ = 0 modulo n, so k may lose any multiple of either.
// As n is nearly 2²⁵⁶, the high half of a product stands in for a division by n,
// and falls short of it by less than 2.2. Each scalar is then below 3·2¹²⁸.
func Split(p Secp256k1, k Scalar) [2]Term[Secp256k1] {
	a := Scalar{0x9284eb15, 0xe86c90e4, 0xa7d46bcd, 0x3086d221}
	b := Scalar{0x0abfe4c3, 0x6f547fa9, 0x010e8828, 0xe4437ed6}
	c, _ := simt.AddChain(a, b)
	beta := p.X.FromMontgomery([8]uint32{0x8e81894e, 0x58a4361c, 0x1c4b80af, 0x03fde163, 0xd02e3905, 0xf8e98978, 0xbcbb3d53, 0x7a4a36ae})

	_, first := field.MulWide(k, a)
	_, second := field.MulWide(k, b)
	u := minusProduct(minusProduct(k, first, a), second, c)
	v, _ := field.MulWide(first, b)
	v = minusProduct(v, second, a)
	return [2]Term[Secp256k1]{signedTerm(p, u), signedTerm(Secp256k1{p.X.Mul(beta), p.Y, p.Z}, v)}
}

func minusProduct(from, x, y Scalar) Scalar {
	product, _ := field.MulWide(x, y)
	difference, _ := simt.SubChain(from, product)
	return difference
}

// signedTerm takes k in two's complement.
func signedTerm(p Secp256k1, k Scalar) Term[Secp256k1] {
	if k[len(k)-1]>>31 != 0 {
		k, _ = simt.SubChain(Scalar{}, k)
		p = p.Neg()
	}
	return NewTerm(p, k)
}
