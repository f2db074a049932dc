package babybear

import (
	"github.com/consensys/gnark-crypto/field/babybear"
	"github.com/consensys/gnark-crypto/field/babybear/poseidon2"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Hasher is a permutation with its parameters.
type Hasher = zk.Hasher[babybear.Element]

// Poseidon2 returns gnark-crypto's permutation of width 16 or 24. Its default is (16, 8, 13).
func Poseidon2(width, fullRounds, partialRounds int) (*Hasher, error) {
	if err := algebra.CheckPoseidon2(width, fullRounds, partialRounds, 16, 24); err != nil {
		return nil, err
	}
	diagonal, err := field().Poseidon2Diagonal(width, poseidon2.DegreeSBox(), poseidon2.NewParameters(width, 0, 1).RoundKeys[0][0],
		poseidon2.NewPermutation(width, 0, 0).Permutation, poseidon2.NewPermutation(width, 0, 1).Permutation)
	if err != nil {
		return nil, err
	}
	keys, permutation := poseidon2.NewParameters(width, fullRounds, partialRounds).RoundKeys, poseidon2.NewPermutation(width, fullRounds, partialRounds)
	p := algebra.NewPoseidon2(field(), poseidon2.DegreeSBox(), fullRounds, keys, diagonal, permutation.Permutation)
	p.Circulant = true
	return (*Hasher)(sealed.NewHasher(p)), nil
}
