package algebra

import (
	"fmt"
	"math/big"

	"github.com/puregpu/puregpu/internal/kernels/field"
)

// NewPrime describes the field of plain numbers below p, or reports that p is no odd prime.
func NewPrime(p uint64) (_ *Field[uint64], ok bool) {
	prime := new(big.Int).SetUint64(p)
	if p%2 == 0 || !prime.ProbablyPrime(0) { // which is exact below 2⁶⁴
		return nil, false
	}
	f := &Field[uint64]{Name: fmt.Sprintf("GF(%d)", p), Prime: prime, Modulus: field.NewModulus(prime, 0), One: 1, Generator: 2}
	for big.Jacobi(new(big.Int).SetUint64(f.Generator), prime) >= 0 {
		f.Generator++
	}
	m := f.Modulus.Mod64()
	f.Add, f.AddEach = formsOf(m.Add)
	f.Sub, f.SubEach = formsOf(m.Sub)
	f.Mul, f.MulEach = formsOf(m.Mul)
	f.Exp = func(z *uint64, x uint64, exponent *big.Int) *uint64 {
		*z = power(m, x, exponent.Uint64())
		return z
	}
	f.ScaleEach = func(dst, a []uint64, factor *uint64) {
		for i, x := range a {
			dst[i] = m.Mul(x, *factor)
		}
	}
	f.InvertEach = func(a []uint64) []uint64 { return invertEach(m, p, a) }
	f.NewTransform = func(size int, shift uint64) Transform[uint64] { return newPrimeTransform(f, size, shift) }
	return f, true
}

func formsOf(op func(x, y uint64) uint64) (single func(z, x, y *uint64) *uint64, each func(dst, a, b []uint64)) {
	single = func(z, x, y *uint64) *uint64 {
		*z = op(*x, *y)
		return z
	}
	return single, func(dst, a, b []uint64) {
		for i := range dst {
			dst[i] = op(a[i], b[i])
		}
	}
}

func power(m field.Mod64, x, exponent uint64) uint64 {
	result := m.One()
	for ; exponent != 0; exponent, x = exponent>>1, m.Mul(x, x) {
		if exponent&1 != 0 {
			result = m.Mul(result, x)
		}
	}
	return result
}

func invertEach(m field.Mod64, p uint64, a []uint64) []uint64 {
	inverses, running := make([]uint64, len(a)), m.One()
	for i, x := range a {
		if x != 0 {
			inverses[i], running = running, m.Mul(running, x)
		}
	}
	running = power(m, running, p-2)
	for i := len(a) - 1; i >= 0; i-- {
		if a[i] != 0 {
			inverses[i], running = m.Mul(inverses[i], running), m.Mul(running, a[i])
		}
	}
	return inverses
}
