package tfhe

import (
	"math"
	"math/big"
	"sync"

	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/simd"
)

// order is that of the root of unity whose powers fill a table. Its power Points is i.
const order = 2 * torus.Degree

// rootTable returns a table as package torus describes it.
func rootTable[V any](scale V, power func(exponent int) V) []V {
	roots, exponents := make([]V, torus.Roots), [torus.Points]int{1: torus.Points / 2}
	roots[0] = scale
	for split := 1; split < torus.Points; split++ {
		if split > 1 {
			exponents[split] = (exponents[split/2] + split%2*order/2) / 2
		}
		roots[split], roots[torus.Points+split] = power(exponents[split]), power(order-exponents[split])
	}
	return roots
}

var floatRoots = sync.OnceValue(func() []torus.Complex {
	return rootTable(torus.Complex{Re: 1.0 / torus.Points}, func(exponent int) torus.Complex {
		sin, cos := math.Sincos(2 * math.Pi * float64(exponent) / order)
		return torus.Complex{Re: cos, Im: sin}
	})
})

var hostRoots = sync.OnceValue(func() *simd.Roots {
	roots := new(simd.Roots)
	for i, root := range floatRoots() {
		roots[i].Re, roots[i].Im, roots[i].MinusIm = root.Re, root.Im, -root.Im
	}
	return roots
})

// exactRoots are times 2³², which their products take out again.
var exactRoots = sync.OnceValue(func() []torus.Residues {
	p, q := rootPowers(torus.P, torus.RootP), rootPowers(torus.Q, torus.RootQ)
	// A key passes through two products, and what comes back from it is Degree times too large.
	const scale = 1 << 64 / torus.Degree
	return rootTable(torus.Residues{scale % torus.P, scale % torus.P, scale % torus.Q, scale % torus.Q}, func(exponent int) torus.Residues {
		return torus.Residues{p[exponent], p[order-exponent], q[exponent], q[order-exponent]}
	})
})

// rootPowers returns 2³² times each power of a root of unity whose power Points is i.
func rootPowers(prime, i int64) (powers [order]uint32) {
	root := big.NewInt(i)
	for n := 1; n < torus.Points; n *= 2 {
		root.ModSqrt(root, big.NewInt(prime))
	}
	power := 1 << 32 % prime
	for n := range powers {
		powers[n], power = uint32(power), power*root.Int64()%prime
	}
	return powers
}
