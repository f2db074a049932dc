// Package poseidon holds the kernels of the Poseidon and Poseidon2 permutations, one state to a thread.
package poseidon

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group.
const GroupSize = 128

// MaxWidth is the most elements in a state.
const MaxWidth = 24

// Shape describes a permutation. Its constants are the round keys in the order of
// their use, and from MatrixAt on Poseidon's matrix by rows, or Poseidon2's diagonal.
type Shape struct {
	Width, FullRounds, PartialRounds, MatrixAt int32
	Degree                                     int32 // of the S-box: 5 or 7
	// Second selects Poseidon2, and Circulant its 4×4 matrix with the first row 2 3 1 1 in place of the paper's.
	Second, Circulant bool
}

// Digest returns how many elements a hash takes and gives. Poseidon puts a zero before its inputs, and
// gives the first element. Poseidon2 gives the second half of the state, plus what it was before.
func (s Shape) Digest() (inputs, outputs int32) {
	if s.Second {
		return s.Width, s.Width / 2
	}
	return s.Width - 1, 1
}

// IsFull reports whether every element passes through the S-box in a round.
func (s Shape) IsFull(round int32) bool {
	return round < s.FullRounds/2 || round >= s.FullRounds/2+s.PartialRounds
}

// permute permutes each state in src or, with digest, hashes each row of inputs.
func permute[E any, F field.Finite[E]](t *simt.Thread, f F, dst, src, constants []uint32, shape Shape, digest bool) {
	inputs, outputs := shape.Width, shape.Width
	if digest {
		inputs, outputs = shape.Digest()
	}
	from, to := t.GlobalX()*int(inputs), t.GlobalX()*int(outputs)
	if from >= f.Len(src) {
		return
	}
	var x [MaxWidth]E
	for i := range inputs {
		x[shape.Width-inputs+i] = f.Load(src, from+int(i))
	}
	rounds(f, &x, constants, shape)
	for i := range outputs {
		result := x[i]
		if digest && shape.Second {
			result = f.Add(x[outputs+i], f.Load(src, from+int(outputs+i)))
		}
		f.Store(dst, to+int(i), result)
	}
}

func rounds[E any, F field.Finite[E]](f F, x *[MaxWidth]E, constants []uint32, shape Shape) {
	var spare [MaxWidth]E
	key, round := 0, int32(0)
	if shape.Second {
		round = -1 // which only mixes
	}
	for ; round < shape.FullRounds+shape.PartialRounds; round++ {
		full := shape.IsFull(round)
		for i := int32(0); round >= 0 && i < shape.Width && (full || i == 0 || !shape.Second); i++ {
			keyed := f.Add(x[i], f.Load(constants, key))
			if key++; full || i == 0 {
				keyed = sBox(f, keyed, shape.Degree)
			}
			x[i] = keyed
		}
		switch {
		case !shape.Second:
			mixDense(f, x, &spare, constants, shape)
		case full && shape.Width >= 4:
			mixBlocks(f, x, shape)
		default:
			mixDiagonal(f, x, constants, shape, full)
		}
	}
}

// sBox goes through the powers 2, 4, 5 or 2, 3, 6, 7, with one product's code.
func sBox[E any, F field.Finite[E]](f F, x E, degree int32) E {
	power := x
	for reached := int32(1); reached < degree; {
		factor := x
		if reached == degree>>1 || reached == 1 {
			factor, reached = power, 2*reached
		} else {
			reached++
		}
		power = f.Mul(power, factor)
	}
	return power
}

// Permute256 is permute on 32-byte elements.
//
//simt:kernel group=128
func Permute256(t *simt.Thread, dst, src, constants []uint32, shape Shape, digest bool, m field.Modulus) {
	permute[field.Words](t, m.Mod256(), dst, src, constants, shape, digest)
}

// Permute64 is permute on 8-byte elements.
//
//simt:kernel group=128
func Permute64(t *simt.Thread, dst, src, constants []uint32, shape Shape, digest bool, m field.Modulus) {
	permute[uint64](t, m.Mod64(), dst, src, constants, shape, digest)
}

// Permute32 is permute on 4-byte elements.
//
//simt:kernel group=128
func Permute32(t *simt.Thread, dst, src, constants []uint32, shape Shape, digest bool, m field.Modulus) {
	permute[uint32](t, m.Mod32(), dst, src, constants, shape, digest)
}
