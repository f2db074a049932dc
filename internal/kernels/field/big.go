package field

import (
	"math/big"

	"github.com/puregpu/puregpu/kernels/simt"
)

// FromBig returns n modulo R. It is for the host, which derives constants.
func FromBig[L simt.Limbs](n *big.Int) (limbs L) {
	r := new(big.Int).Lsh(big.NewInt(1), uint(32*len(limbs)))
	return FromBigEndian[L](new(big.Int).Mod(n, r).FillBytes(make([]byte, 4*len(limbs))), 0)
}

// ToBig undoes FromBig.
func ToBig[L simt.Limbs](n L) *big.Int {
	encoded := make([]byte, 4*len(n))
	PutBigEndian(encoded, 0, n)
	return new(big.Int).SetBytes(encoded)
}
