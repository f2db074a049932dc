package lattice

import (
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pq/gen"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	ringgen "github.com/puregpu/puregpu/internal/kernels/pqring/gen"
)

func threads(count int, each uint32) device.Grid { return device.Cover(count*int(each), pq.GroupSize) }

func groups(count int, each uint32) device.Grid { return device.Groups(count * int(each)) }

// permutationCost is about the steps of Keccak's permutation, the costliest block of any hash here.
const permutationCost = 1 << 13

// hashOf describes one hash for each of count items.
func hashOf(count int, out pq.Field, parts ...pq.Field) pq.Hashing {
	h := pq.Hashing{Count: uint32(count), Each: 1, Out: out}
	copy(h.Parts[:], parts)
	return h
}

// numbered makes h several hashes an item, which end in consecutive numbers of size bytes.
func numbered(h pq.Hashing, each, first, size uint32) pq.Hashing {
	h.Each, h.Nonce, h.NonceStep, h.NonceSize = each, first, 1, size
	return h
}

// withMessage ends h with the item's message.
func (w *workspace) withMessage(h pq.Hashing) pq.Hashing {
	h.Messages = w.messages
	return h
}

func (w *workspace) sponge(h pq.Hashing, rate, suffix uint32) {
	w.try(func() error { return gen.Sponge(w.q, threads(int(h.Count), h.Each), w.memory, h, rate, suffix) })
}

func (w *workspace) sha3x256(h pq.Hashing) { w.sponge(h, keccak.Rate256, keccak.SHA3Suffix) }

func (w *workspace) sha3x512(h pq.Hashing) { w.sponge(h, keccak.Rate512, keccak.SHA3Suffix) }

func (w *workspace) shake256(h pq.Hashing) { w.sponge(h, keccak.Rate256, keccak.SHAKESuffix) }

func (w *workspace) move(count int, to, from pq.Field) { w.moveWhen(count, to, from, pq.Field{}) }

func (w *workspace) moveWhen(count int, to, from, when pq.Field) {
	w.try(func() error {
		return gen.Move(w.q, threads(count, from.Words), w.memory, to, from, when, uint32(count))
	})
}

func (w *workspace) compare(count int, differs, a, b pq.Field) {
	w.try(func() error {
		return gen.Compare(w.q, threads(count, pq.CompareThreads), w.memory, differs, a, b, uint32(count))
	})
}

func (w *workspace) sample(s pq.Sampling) {
	w.try(func() error { return gen.Sample(w.q, threads(int(s.Count), s.Rows*s.Columns), w.memory, s) })
}

// sampleMatrix draws a matrix of the pipeline's ring, in the transformed form.
func (w *workspace) sampleMatrix(count int, out, seed pq.Field, rows, columns uint32, transposed bool) {
	width := uint32(bits.Len32(w.ring.Q))
	w.sample(pq.Sampling{
		Count: uint32(count), Rows: rows, Columns: columns, Out: out, Seed: seed, Transposed: transposed,
		Rate: keccak.Rate128, Bits: (width + 3) &^ 3, Mask: 1<<width - 1, Bound: w.ring.Q, OutBits: 8 * wordSize,
	})
}

func (w *workspace) expand(count int, e pqring.Expansion) {
	w.try(func() error {
		return ringgen.Expand(w.q, groups(count, e.To.Words/pq.Degree), w.memory, w.roots, w.ring.Ring, e)
	})
}

// polynomials returns the size of n that are not packed.
func polynomials(n uint32) int { return int(n) * polynomialSize }

// packed returns the size of n polynomials whose coefficients have a width.
func packed(n, width uint32) int { return int(n*width) * pq.Degree / 8 }

// split cuts the start of a field into parts of the given sizes.
func split(f pq.Field, sizes ...int) (parts []pq.Field) {
	offset := 0
	for _, size := range sizes {
		parts, offset = append(parts, f.Part(offset, size)), offset+size
	}
	return parts
}
