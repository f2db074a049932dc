package ntt_test

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/ntt"
)

// prime has roots of unity for the largest transform, and fits a word, so that it serves for any tile.
const prime = 3<<30 + 1

// sparse is a ring whose nil buffers are vast, and zero but for what the maps hold.
type sparse struct {
	field.Mod64
	size     int
	src, dst map[int]uint64
}

func (s *sparse) Len([]uint32) int { return s.size }

func (s *sparse) Load(memory []uint32, i int) uint64 {
	if memory == nil {
		return s.src[i]
	}
	return uint64(memory[i])
}

func (s *sparse) Store(memory []uint32, i int, x uint64) {
	if memory != nil {
		memory[i] = uint32(x)
	} else if x != 0 {
		s.dst[i] = x
	}
}

// One chain of tiles joins an input to an output. Following it checks sizes that no test could hold in memory.
func TestAnImpulseCrossesTheLargestTransforms(t *testing.T) {
	f, _ := algebra.NewPrime(prime)
	m, random := f.Modulus.Mod64(), rand.New(rand.NewPCG(1, 2))
	for logSize := uint32(20); logSize <= 30; logSize++ {
		layout, size := ntt.Table{LogSize: logSize}, 1<<logSize
		indexAt := func(address int, reversed bool) int {
			if reversed {
				return int(bits.Reverse32(uint32(address)) >> (32 - logSize))
			}
			return address
		}
		for _, inverse := range []bool{false, true} {
			var table []uint32
			for _, x := range f.Table(layout, f.Generator, inverse) {
				table = append(table, uint32(x))
			}
			for choice := range 8 * 3 {
				kind := ntt.Kind{Inverse: inverse, Coset: choice&1 != 0, ReversedInput: choice&2 != 0, ReversedOutput: choice&4 != 0}
				elementSize, start := []int{4, 8, 32}[choice/8], random.IntN(size)
				outputs := map[int]uint64{start: 1}
				for _, pass := range layout.Passes(kind, elementSize) {
					address := slices.Sorted(maps.Keys(outputs))[random.IntN(len(outputs))]
					ring := &sparse{m, size, map[int]uint64{address: outputs[address]}, map[int]uint64{}}
					if err := pass.RunTileAt(address, ring, table); err != nil || len(ring.dst) != 1<<pass.Stages {
						t.Fatalf("%+v gave %d values, and %v", pass, len(ring.dst), err)
					}
					outputs = ring.dst
				}
				for address, got := range outputs {
					j, k := indexAt(start, kind.ReversedInput), indexAt(address, kind.ReversedOutput)
					if want := matrixEntry(f, logSize, kind, j, k); got != want || address >= size {
						t.Fatalf("2^%d elements of %d bytes, %+v: input %d gives %d at %d, want %d", logSize, elementSize, kind, j, got, k, want)
					}
				}
			}
		}
	}
}

// matrixEntry is the weight of input j in output k, by the transform's definition.
func matrixEntry(f *algebra.Field[uint64], logSize uint32, kind ntt.Kind, j, k int) uint64 {
	m, shift := f.Modulus.Mod64(), f.One
	if kind.Coset {
		shift = f.Generator
	}
	twiddle := f.Power(f.Root(logSize), j*k%(1<<logSize))
	if kind.Inverse {
		return f.Inverse(m.Mul(m.Mul(twiddle, f.Power(shift, k)), 1<<logSize))
	}
	return m.Mul(twiddle, f.Power(shift, j))
}
