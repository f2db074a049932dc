package bls12381

import (
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/poseidon2"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Hasher is a permutation with its parameters.
type Hasher = zk.Hasher[fr.Element]

// Poseidon2 returns gnark-crypto's permutation of width 2 or 3. Its default is (2, 6, 50).
func Poseidon2(width, fullRounds, partialRounds int) (*Hasher, error) {
	if err := algebra.CheckPoseidon2(width, fullRounds, partialRounds, 2, 3); err != nil {
		return nil, err
	}
	p, permutation := poseidon2.NewParameters(width, fullRounds, partialRounds), poseidon2.NewPermutation(width, fullRounds, partialRounds)
	return (*Hasher)(sealed.NewHasher(algebra.NewPoseidon2(field(), poseidon2.DegreeSBox(), fullRounds, p.RoundKeys, nil, permutation.Permutation))), nil
}
