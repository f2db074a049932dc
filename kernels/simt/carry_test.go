package simt_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/kernels/simt"
)

type limbs = [6]uint32

func number(words limbs, top uint32) *big.Int {
	n := big.NewInt(int64(top))
	for i := range words {
		n.Lsh(n, 32).Add(n, big.NewInt(int64(words[len(words)-1-i])))
	}
	return n
}

func TestChainsAgreeWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		word := func() uint32 { return []uint32{1<<32 - 1, 0, 1, random.Uint32()}[random.IntN(1+round%4)] }
		var x, y limbs
		for i := range x {
			x[i], y[i] = word(), word()
		}
		expect := func(name string, got, want *big.Int) {
			if got.Cmp(want) != 0 {
				t.Fatalf("%s of %x and %x is %x, want %x", name, x, y, got, want)
			}
		}
		expect("AddChain", number(simt.AddChain(x, y)), new(big.Int).Add(number(x, 0), number(y, 0)))

		difference, borrow := simt.SubChain(x, y)
		expect("SubChain", number(difference, 0), new(big.Int).Sub(number(x, borrow), number(y, 0)))

		product := number(limbs{y[0], 0, y[2], 0, y[4], 0}, 0)
		product.Mul(product, big.NewInt(int64(y[1])))
		expect("MulAddChain", number(simt.MulAddChain(x, y, y[1])), product.Add(product, number(x, 0)))
	}
}
