// Package simd holds the vector routines that the CPU's operations are built
// from, for AVX-512, AVX2 and NEON, each with a twin in plain Go. It serves
// puregpu's own packages, and its API may change in any release.
//
// Assembly handles whole vectors only. The methods here check bounds, panicking
// as an index would, and give what is left over to the twin. All of them run on
// the calling goroutine and cannot be preempted, so callers keep calls short.
package simd

//go:generate go run -C ../../tools ./simdgen -dir ../internal/simd

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/arith"
)

// Set is the routines of one instruction set.
type Set struct {
	Name              string // "avx512", "avx2", "neon" or "go"
	Float32           Ops[float32]
	Float64           Ops[float64]
	Float16, BFloat16 Narrow
	Uint16            Ops[uint16] // has assembly for Copy alone
	SHA256            SHA2[uint32]
	SHA512            SHA2[uint64]

	q8, q4 blockKernels
	keccak func(state, spare, constants *uint64)
	blake3 func(chain, tail, words *uint32, upcoming uintptr)
	torus  *torusKernels
}

// Number is a type that routines compute in.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// Ops is the routines for one type. The zero Ops is plain Go.
type Ops[T Number] struct {
	lanes int

	// The kernels take strides in bytes.

	// binary maps lines of lineBytes each.
	binary [arith.Minimum + 1]func(dst, a, b *T, lines int, aIsScalar, bIsScalar, bypassCache bool)
	// fold reduces rowGroup runs of vectors, and extra ones after the last: at least one in all.
	fold [arith.Minimum + 1]func(m *T, stride, vectors, extra int) T
	// tile holds a kernel for each width, from one vector up.
	tile []func(c *T, cRow int, a *T, aRow, aCol int, b *T, bRow, rows, depth, upcoming int, add bool)
	// transpose moves squares of side elements, from down src to along dst.
	transpose func(dst *T, dstRow int, src *T, srcRow, squares int)
	side      int
	rowKernels[T, T]
	floatKernels[T]
}

// Lanes returns the elements in one vector.
func (o *Ops[T]) Lanes() int { return max(o.lanes, 1) }

// lineBytes is the size of a cache line, and a multiple of every vector's.
const lineBytes = 64

func sizeOf[T Number]() int { return int(unsafe.Sizeof(T(0))) }

// Supported returns the sets that this processor and build can run, fastest
// first. The last is plain Go.
func Supported() []*Set {
	sets := append(assemblySets(), &Set{Name: "go"})
	for _, set := range sets {
		set.BFloat16.isBFloat16 = true
	}
	return sets
}

// Selected returns the fastest supported set that is no wider than the one named
// by PUREGPU_CPU_ISA, which is read once. With an unknown name it returns an
// error, and plain Go.
func Selected() (*Set, error) { return selected() }

var selected = sync.OnceValues(func() (*Set, error) { return choose(Supported(), os.Getenv("PUREGPU_CPU_ISA")) })

var widestFirst = []string{"avx512", "avx2", "neon", "go"}

func choose(sets []*Set, limit string) (*Set, error) {
	name := strings.ToLower(strings.TrimSpace(limit))
	if name == "" {
		return sets[0], nil
	}
	rank := slices.Index(widestFirst, name)
	if rank < 0 {
		return sets[len(sets)-1], fmt.Errorf("PUREGPU_CPU_ISA is %q, want one of %s", limit, strings.Join(widestFirst, ", "))
	}
	return sets[slices.IndexFunc(sets, func(s *Set) bool { return slices.Contains(widestFirst[rank:], s.Name) })], nil
}

// Matrix is a strided matrix within Data. Offset and strides count elements, and
// a stride may be zero or negative. Its size comes from the call.
type Matrix[T Number] struct {
	Data                         []T
	Offset, RowStride, ColStride int
}

// row returns the start of a row whose elements are adjacent.
func (m *Matrix[T]) row(i, cols int) []T {
	start := m.Offset + i*m.RowStride
	return m.Data[start:][:cols]
}

// check panics unless m has room for the given positive size.
func (m *Matrix[T]) check(rows, cols int) {
	down, across := (rows-1)*m.RowStride, (cols-1)*m.ColStride
	_, _ = m.Data[m.Offset+min(down, 0)+min(across, 0)], m.Data[m.Offset+max(down, 0)+max(across, 0)]
}

// checkRows is check for a matrix whose rows must have no gaps.
func (m *Matrix[T]) checkRows(rows, cols int) {
	if m.ColStride != 1 && cols > 1 {
		panic("simd: the elements of a row are not adjacent")
	}
	m.check(rows, cols)
}
