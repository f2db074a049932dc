package algebra

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/poseidon"
)

// Permutation is Poseidon or Poseidon2, with the constants that its shape describes.
type Permutation[E comparable] struct {
	poseidon.Shape
	Field     *Field[E]
	Constants []E
	// Permute works in place. It may overwrite spare, which is as long as the state.
	Permute func(state, spare []E) error
}

// Products returns about how many multiplications one permutation takes.
func (p *Permutation[E]) Products() int {
	mixing := p.Width * p.Width
	if p.Second {
		mixing = p.Width
	}
	return int(3*(p.FullRounds*p.Width+p.PartialRounds) + (p.FullRounds+p.PartialRounds)*mixing)
}

// Run permutes each state in src or, with digest, hashes each row of inputs.
func (p *Permutation[E]) Run(ctx context.Context, dst, src []E, digest bool) error {
	in, out := p.Width, p.Width
	if digest {
		in, out = p.Digest()
	}
	inputs, outputs, width := int(in), int(out), int(p.Width)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	_ = Each(ctx, len(src)/inputs, Grain/p.Products(), func(start, end int) { // the cause says more
		state, spare := make([]E, width), make([]E, width)
		for row := start; row < end; row++ {
			from, to := src[row*inputs:][:inputs], dst[row*outputs:][:outputs]
			state[0] = *new(E)
			copy(state[width-inputs:], from)
			if err := p.Permute(state, spare); err != nil {
				fail(err)
			} else if digest && p.Second {
				p.Field.AddEach(to, state[outputs:], from[outputs:])
			} else {
				copy(to, state)
			}
		}
	})
	return context.Cause(ctx)
}

// NewPoseidon returns Poseidon with the S-box x⁵, and the constants that the paper's generator gives.
func NewPoseidon[E comparable](f *Field[E], width, fullRounds, partialRounds int, fromBig func(*big.Int) E) *Permutation[E] {
	p := &Permutation[E]{Field: f, Shape: poseidon.Shape{
		Width: int32(width), FullRounds: int32(fullRounds), PartialRounds: int32(partialRounds),
		MatrixAt: int32(width * (fullRounds + partialRounds)), Degree: 5,
	}}
	g := newGrain(f.Prime.BitLen(), width, fullRounds, partialRounds)
	for len(p.Constants) < int(p.MatrixAt) {
		if key := g.number(f.Prime.BitLen()); key.Cmp(f.Prime) < 0 {
			p.Constants = append(p.Constants, fromBig(key))
		}
	}
	points, sums := make([]E, 2*width), make([]E, width*width)
	for i := range points {
		point := g.number(f.Prime.BitLen())
		points[i] = fromBig(point.Mod(point, f.Prime))
	}
	for i := range sums {
		f.Add(&sums[i], &points[i/width], &points[width+i%width])
	}
	p.Constants = append(p.Constants, f.InvertEach(sums)...) // a Cauchy matrix
	p.Permute = p.permuteFirst
	return p
}

func (p *Permutation[E]) permuteFirst(state, spare []E) error {
	f, keys, matrix, term := p.Field, p.Constants, p.Constants[p.MatrixAt:], new(E)
	for round := range p.FullRounds + p.PartialRounds {
		for i := range state {
			if x := f.Add(&spare[i], &state[i], &keys[i]); i == 0 || p.IsFull(round) {
				f.Mul(term, x, x)
				f.Mul(x, x, f.Mul(term, term, term))
			}
		}
		keys = keys[len(state):]
		for i := range state {
			row := matrix[i*len(state):]
			sum := f.Mul(&state[i], &row[0], &spare[0])
			for j := 1; j < len(state); j++ {
				f.Add(sum, sum, f.Mul(term, &row[j], &spare[j]))
			}
		}
	}
	return nil
}

// NewPoseidon2 adapts a permutation of gnark-crypto. Below a width of 4 it needs no diagonal.
func NewPoseidon2[E comparable](f *Field[E], degree, fullRounds int, keys [][]E, diagonal []E, permute func([]E) error) *Permutation[E] {
	var constants []E
	for round, row := range keys {
		if round >= fullRounds/2 && round < len(keys)-fullRounds/2 {
			row = row[:1] // some of gnark-crypto's tables pad a partial round with zeros
		}
		constants = append(constants, row...)
	}
	return &Permutation[E]{
		Shape: poseidon.Shape{
			Width: int32(len(keys[0])), FullRounds: int32(fullRounds), PartialRounds: int32(len(keys) - fullRounds),
			MatrixAt: int32(len(constants)), Degree: int32(degree), Second: true,
		},
		Field: f, Constants: append(constants, diagonal...),
		Permute: func(state, _ []E) error { return permute(state) },
	}
}

// Poseidon2Diagonal solves for the internal diagonal where gnark-crypto does not export it, from the
// permutations with no round and with one partial round, whose key is given.
func (f *Field[E]) Poseidon2Diagonal(width, degree int, key E, noRound, oneRound func([]E) error) ([]E, error) {
	before, after := make([]E, width), make([]E, width)
	before[0], after[0] = f.One, f.One
	if err := noRound(before); err != nil {
		return nil, err
	}
	if err := oneRound(after); err != nil {
		return nil, err
	}
	before[0] = f.Power(*f.Add(new(E), &before[0], &key), degree)
	for i := range after {
		for j := range before {
			f.Sub(&after[i], &after[i], &before[j])
		}
	}
	f.MulEach(after, after, f.InvertEach(before))
	return after, nil
}

// CheckPoseidon2 refuses parameters on which gnark-crypto would panic, or which make no sense.
func CheckPoseidon2(width, fullRounds, partialRounds int, widths ...int) error {
	const maxRounds = 256
	switch {
	case !slices.Contains(widths, width):
		return BadParameters("Poseidon2", "the width %d is not one of %v", width, widths)
	case fullRounds < 2 || fullRounds%2 != 0 || fullRounds > maxRounds:
		return BadParameters("Poseidon2", "%d full rounds are not an even number from 2 to %d", fullRounds, maxRounds)
	case partialRounds < 0 || partialRounds > maxRounds:
		return BadParameters("Poseidon2", "%d partial rounds are not from 0 to %d", partialRounds, maxRounds)
	}
	return nil
}

// BadParameters returns the error of a hasher's constructor.
func BadParameters(op, format string, args ...any) error {
	return &driver.Error{Op: op, Err: errs.BadArgument("%s", fmt.Sprintf(format, args...))}
}
