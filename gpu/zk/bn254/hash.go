package bn254

import (
	"math/big"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/poseidon2"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Hasher is a permutation with its parameters.
type Hasher = zk.Hasher[fr.Element]

// circomPartialRounds has an entry for each number of inputs.
var circomPartialRounds = [...]int{56, 57, 56, 60, 60, 63, 64, 63, 60, 66, 60, 65, 70, 60, 64, 68}

// Poseidon returns circomlib's hash of 1 to 16 inputs. Deriving its constants takes milliseconds, so keep it.
func Poseidon(inputs int) (*Hasher, error) {
	if inputs < 1 || inputs > len(circomPartialRounds) {
		return nil, algebra.BadParameters("Poseidon", "it takes 1 to %d inputs, not %d", len(circomPartialRounds), inputs)
	}
	fromBig := func(n *big.Int) fr.Element { return *new(fr.Element).SetBigInt(n) }
	return (*Hasher)(sealed.NewHasher(algebra.NewPoseidon(field(), inputs+1, 8, circomPartialRounds[inputs-1], fromBig))), nil
}

// Poseidon2 returns gnark-crypto's permutation of width 2, 3, 4, 8, 12 or 16. Its default is (2, 6, 50).
// From width 4 on it has 8 full rounds, and 56 partial ones at that width and 57 above.
func Poseidon2(width, fullRounds, partialRounds int) (*Hasher, error) {
	if err := algebra.CheckPoseidon2(width, fullRounds, partialRounds, 2, 3, 4, 8, 12, 16); err != nil {
		return nil, err
	}
	fixed := 57
	if width == 4 {
		fixed = 56
	}
	if width >= 4 && (fullRounds != 8 || partialRounds != fixed) {
		return nil, algebra.BadParameters("Poseidon2", "width %d has 8 full and %d partial rounds, not %d and %d", width, fixed, fullRounds, partialRounds)
	}
	p, permutation := poseidon2.NewParameters(width, fullRounds, partialRounds), poseidon2.NewPermutation(width, fullRounds, partialRounds)
	return (*Hasher)(sealed.NewHasher(algebra.NewPoseidon2(field(), poseidon2.DegreeSBox(), fullRounds, p.RoundKeys, p.DiagM1, permutation.Permutation))), nil
}
