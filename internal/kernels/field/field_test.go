package field

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/kernels/simt"
)

// samples returns numbers below R: those round 0, p and R, and others whose words make long carries.
func samples[L simt.Limbs](p *big.Int) (all []L) {
	for delta := int64(-2); delta <= 2; delta++ {
		for _, base := range []*big.Int{new(big.Int), p, new(big.Int).Rsh(p, 1)} {
			all = append(all, FromBig[L](new(big.Int).Add(base, big.NewInt(delta))))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		var n L
		for i := range len(n) {
			n[i] = []uint32{0, 1, 1<<32 - 1, 1<<32 - 1, 1 << 31, random.Uint32(), random.Uint32()}[random.IntN(7)]
		}
		all = append(all, n)
	}
	return all
}

func agreesWithBig[P Prime[L], L simt.Limbs](_ Element[P, L]) func(t *testing.T) {
	return func(t *testing.T) {
		var zero Element[P, L]
		p := ToBig(zero.Modulus())
		expect := func(what string, got Element[P, L], want *big.Int) {
			t.Helper()
			if want = new(big.Int).Mod(want, p); !Less(got.Montgomery, zero.Modulus()) || ToBig(got.Integer()).Cmp(want) != 0 {
				t.Fatalf("%s is %x, held as %x; want %x", what, ToBig(got.Integer()), got.Montgomery, want)
			}
		}
		all := samples[L](p)
		// The samples serve as Montgomery forms, since those are what the carries see.
		element := func(n L) (Element[P, L], *big.Int) {
			x := zero.FromMontgomery(FromBig[L](new(big.Int).Mod(ToBig(n), p)))
			return x, ToBig(x.Integer())
		}
		expect("one", zero.One(), big.NewInt(1))
		for i, m := range all {
			x, a := element(m)
			expect("a conversion", zero.FromInteger(m), ToBig(m))
			expect("a negation", x.Neg(), new(big.Int).Neg(a))
			expect("an inverse", x.Inverse(), new(big.Int).Exp(a, new(big.Int).Sub(p, big.NewInt(2)), p))
			expect("a power", x.Pow(all[len(all)-1-i]), new(big.Int).Exp(a, ToBig(all[len(all)-1-i]), p))
			if root := x.Mul(x).SqrtCandidate(); p.Bit(1) == 1 && root != x && root != x.Neg() {
				t.Fatalf("the root of %x squared is %x", a, root.Integer())
			}
			for _, n := range all {
				y, b := element(n)
				expect("a sum", x.Add(y), new(big.Int).Add(a, b))
				expect("a difference", x.Sub(y), new(big.Int).Sub(a, b))
				expect("a product", x.Mul(y), new(big.Int).Mul(a, b))
				expect("a product with an integer", zero.FromInteger(x.TimesInteger(n)), new(big.Int).Mul(a, ToBig(n)))
				low, high := MulWide(m, n)
				if whole := new(big.Int).Mul(ToBig(m), ToBig(n)); low != FromBig[L](whole) || high != FromBig[L](whole.Rsh(whole, uint(32*len(m)))) {
					t.Fatalf("%x times %x is %x, %x", m, n, low, high)
				}
			}
		}
	}
}

func TestEveryFieldAgreesWithBig(t *testing.T) {
	t.Run("secp256k1", agreesWithBig(Secp256k1Base{}))
	t.Run("secp256k1 scalars", agreesWithBig(Secp256k1Scalar{}))
	t.Run("P-256", agreesWithBig(P256Base{}))
	t.Run("P-256 scalars", agreesWithBig(P256Scalar{}))
	t.Run("edwards25519", agreesWithBig(Ed25519Base{}))
	t.Run("edwards25519 scalars", agreesWithBig(Ed25519Scalar{}))
	t.Run("BN254", agreesWithBig(BN254Base{}))
	t.Run("BN254 scalars", agreesWithBig(BN254Scalar{}))
	t.Run("BLS12-381", agreesWithBig(BLS12381Base{}))
	t.Run("BLS12-381 scalars", agreesWithBig(BLS12381Scalar{}))
}
