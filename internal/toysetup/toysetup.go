// Package toysetup writes a trusted setup whose secret is known, for tests and benchmarks.
package toysetup

import (
	"fmt"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"
	"github.com/consensys/gnark-crypto/utils"
)

// Secret is the number whose powers the setup holds.
const Secret = 0x1234567

// Text returns a file with so many points in G1, a power of two, and in G2.
func Text(inG1, inG2 int) []byte {
	powers := make([]fr.Element, max(inG1, inG2))
	powers[0].SetOne()
	for i := 1; i < len(powers); i++ {
		powers[i].Mul(&powers[i-1], new(fr.NewElement(Secret)))
	}
	lagrange := append([]fr.Element{}, powers[:inG1]...)
	fft.NewDomain(uint64(inG1)).FFTInverse(lagrange, fft.DIF)
	utils.BitReverse(lagrange)

	_, _, g1, g2 := bls12381.Generators()
	text := fmt.Appendf(nil, "%d\n%d\n", inG1, inG2)
	for _, p := range bls12381.BatchScalarMultiplicationG1(&g1, lagrange) {
		text = fmt.Appendf(text, "%x\n", p.Bytes())
	}
	for _, p := range bls12381.BatchScalarMultiplicationG2(&g2, powers[:inG2]) {
		text = fmt.Appendf(text, "%x\n", p.Bytes())
	}
	for _, p := range bls12381.BatchScalarMultiplicationG1(&g1, powers[:inG1]) {
		text = fmt.Appendf(text, "%x\n", p.Bytes())
	}
	return text
}
