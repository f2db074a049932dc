// Package ntt holds the kernels of the number-theoretic and the complex Fourier transform.
//
// A transform decimates in frequency, in passes. Each pass takes some bits of the position, from the
// top down: a group brings a tile that spans them into shared memory, transforms along them, and
// multiplies by the twiddles that join it to the next pass. Input in bit-reversed order takes the
// same steps at mirrored addresses, and so comes out in natural order.
package ntt

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group.
const GroupSize = 256

const tileBytes = 16 << 10

type tile [tileBytes / 4]uint32

// Powers locates the powers of a number in a table: 2^Bits of its own, and then as many of its 2^Bits-th power.
type Powers struct {
	At, Bits uint32
	// Factors is 2, or 1 where every exponent is below 2^Bits, or 0 to multiply by nothing.
	Factors uint32
}

func timesPower[E any, R field.Ring[E]](r R, x E, table []uint32, p Powers, exponent uint32) E {
	for factor := range p.Factors {
		x = r.Mul(x, r.Load(table, int(p.At+factor<<p.Bits+exponent&(1<<p.Bits-1))))
		exponent >>= p.Bits
	}
	return x
}

// Pass is one launch of a transform.
type Pass struct {
	LogSize uint32
	// The pass works on Stages bits of the position, with Below more under them.
	Stages, Below uint32
	// A tile spans TileBits bits of the address: the lowest LowBits, and the rest from HighAt up.
	// Those that the pass works on start at bit StagesAt of the index within the tile.
	TileBits, LowBits, HighAt, StagesAt uint32
	// The table starts with the first half of the 2^LogRoots-th roots of unity.
	LogRoots uint32
	// Before is raised to the position. After is raised to the twiddle's exponent or, in the
	// last pass, to the bits of the result's index that are in ResultMask.
	Before, After Powers
	ResultMask    uint32
	// Mirrored says that an address is its position reversed. Flip reverses addresses on the way out.
	Mirrored, Flip bool
}

// reverse mirrors the low bits of x, and drops the rest.
func reverse(x, count uint32) uint32 { return bits.Reverse32(x) >> (32 - count) }

func (p *Pass) address(group int, slot uint32) int {
	gap := p.HighAt - p.LowBits
	origin := group&(1<<gap-1)<<p.LowBits | group>>gap<<(gap+p.TileBits)
	return origin | int(slot&(1<<p.LowBits-1)) | int(slot>>p.LowBits)<<p.HighAt
}

func (p *Pass) position(address int) uint32 {
	if p.Mirrored {
		return reverse(uint32(address), p.LogSize)
	}
	return uint32(address) & (1<<p.LogSize - 1)
}

func (p *Pass) exponentAfter(position uint32) uint32 {
	frequency := reverse(position>>p.Below, p.Stages)
	if p.Below == 0 {
		return reverse(position, p.LogSize) & p.ResultMask
	}
	return frequency * (position & (1<<p.Below - 1)) << (p.LogSize - p.Below - p.Stages)
}

func transform[E any, R field.Ring[E]](t *simt.Thread, r R, dst, src, table []uint32, p Pass) {
	shared := simt.Shared[tile](t)
	thread, slots := uint32(t.LocalX()), uint32(1)<<p.TileBits
	for slot := thread; slot < slots; slot += GroupSize {
		var x E
		if address := p.address(t.GroupX(), slot); address < r.Len(src) {
			x = timesPower(r, r.Load(src, address), table, p.Before, p.position(address))
		}
		r.Store(shared[:], int(slot), x)
	}
	t.Barrier()
	for stage := range p.Stages {
		for pair := thread; pair < slots/2; pair += GroupSize {
			butterfly[E](r, shared[:], table, &p, stage, pair)
		}
		t.Barrier()
	}
	for turn := thread; turn < slots; turn += GroupSize {
		slot := turn
		if p.Flip && p.LogSize >= p.TileBits {
			slot = reverse(turn, p.TileBits) // so that neighbouring threads write neighbours
		}
		if address := p.address(t.GroupX(), slot); address < r.Len(src) {
			x := timesPower(r, r.Load(shared[:], int(slot)), table, p.After, p.exponentAfter(p.position(address)))
			if p.Flip {
				address = address>>p.LogSize<<p.LogSize | int(reverse(uint32(address), p.LogSize))
			}
			r.Store(dst, address, x)
		}
	}
}

func butterfly[E any, R field.Ring[E]](r R, shared, table []uint32, p *Pass, stage, pair uint32) {
	bit := p.Stages - 1 - stage
	distance := uint32(1) << (p.StagesAt + bit)
	if p.Mirrored {
		distance = 1 << (p.StagesAt + stage)
	}
	slot := pair + pair&-distance
	row := slot >> p.StagesAt
	if p.Mirrored {
		row = reverse(row, p.Stages)
	}
	x, y := r.Load(shared, int(slot)), r.Load(shared, int(slot+distance))
	r.Store(shared, int(slot), r.Add(x, y))
	difference := r.Sub(x, y)
	if bit > 0 {
		difference = r.Mul(difference, r.Load(table, int(row&(1<<bit-1)<<(p.LogRoots-1-bit))))
	}
	r.Store(shared, int(slot+distance), difference)
}

// Transform256 is transform on 32-byte elements.
//
//simt:kernel group=256
func Transform256(t *simt.Thread, dst, src, table []uint32, p Pass, m field.Modulus) {
	transform[field.Words](t, m.Mod256(), dst, src, table, p)
}

// Transform64 is transform on 8-byte elements.
//
//simt:kernel group=256
func Transform64(t *simt.Thread, dst, src, table []uint32, p Pass, m field.Modulus) {
	transform[uint64](t, m.Mod64(), dst, src, table, p)
}

// Transform32 is transform on 4-byte elements.
//
//simt:kernel group=256
func Transform32(t *simt.Thread, dst, src, table []uint32, p Pass, m field.Modulus) {
	transform[uint32](t, m.Mod32(), dst, src, table, p)
}
