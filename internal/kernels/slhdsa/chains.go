package slhdsa

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// value is a seed or a hash, as little-endian words. A parameter set uses the first 4, 6 or 8.
type value [8]uint32

func load(memory []uint32, at, words uint32) (v value) {
	//simt:unroll
	for i := range uint32(len(v)) {
		if i < words {
			v[i] = memory[at+i]
		}
	}
	return v
}

func (v *value) store(memory []uint32, at, words uint32) {
	//simt:unroll
	for i := range uint32(len(v)) {
		if i < words {
			memory[at+i] = v[i]
		}
	}
}

// link is the functions F and PRF, which are nearly all of the work and so stay in registers.
type link interface {
	// prepare returns what next needs of the public seed.
	prepare(seed value) value
	next(prepared *value, a *address, v *value, words uint32) value
}

type shakeLink struct{}

func (shakeLink) prepare(seed value) value { return seed }

func lanes(v *value) (_, _, _, _ uint64) {
	return uint64(v[0]) | uint64(v[1])<<32, uint64(v[2]) | uint64(v[3])<<32, uint64(v[4]) | uint64(v[5])<<32, uint64(v[6]) | uint64(v[7])<<32
}

func (shakeLink) next(seed *value, a *address, v *value, words uint32) (out value) {
	tweak := a.full()
	s0, s1, s2, s3 := lanes(seed)
	a0, a1, a2, a3 := lanes(&tweak)
	v0, v1, v2, v3 := lanes(v)
	var state keccak.State
	switch words {
	case 4:
		state = keccak.State{s0, s1, a0, a1, a2, a3, v0, v1, keccak.SHAKESuffix}
	case 6:
		state = keccak.State{s0, s1, s2, a0, a1, a2, a3, v0, v1, v2, keccak.SHAKESuffix}
	default:
		state = keccak.State{s0, s1, s2, s3, a0, a1, a2, a3, v0, v1, v2, v3, keccak.SHAKESuffix}
	}
	state[keccak.Rate256/8-1] = keccak.LastBit
	state.Permute()
	//simt:unroll
	for lane := range int32(len(out) / 2) {
		out[2*lane], out[2*lane+1] = uint32(state[lane]), uint32(state[lane]>>32)
	}
	return out
}

type sha256Link struct{}

// prepare returns the state after the seed's block.
func (sha256Link) prepare(seed value) value {
	s := reversed(seed)
	return hash.SHA256Start([16]uint32{s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]})
}

func (sha256Link) next(prepared *value, a *address, v *value, words uint32) value {
	c, state := a.compressed(), [8]uint32(*prepared)
	block := [16]uint32{c[0], c[1], c[2], c[3], c[4], c[5], 15: 8 * (4*pq.SHA256Words + compressedSize + 4*words)}
	//simt:unroll
	for i := range uint32(len(v) + 1) {
		var word uint32
		if i < words {
			word = bits.ReverseBytes32(v[i%uint32(len(v))])
		} else if i == words {
			word = 1 << 31
		}
		block[5+i] |= word >> 16
		block[6+i] = word << 16
	}
	hash.SHA256Compress(&state, block)
	return reversed(state)
}

func reversed(v value) value {
	//simt:unroll
	for i := range int32(len(v)) {
		v[i] = bits.ReverseBytes32(v[i])
	}
	return v
}

// full returns the 32 bytes that SHAKE takes.
func (a *address) full() value {
	return reversed(value{a.layer, 0, a.treeHigh, a.treeLow, a.kind, a.keyPair, a.major, a.minor})
}

const compressedSize = 22

// compressed returns the bytes that SHA-2 takes, as big-endian words.
func (a *address) compressed() value {
	return value{
		a.layer<<24 | a.treeHigh>>8, a.treeHigh<<24 | a.treeLow>>8, a.treeLow<<24 | a.kind<<16 | a.keyPair>>16,
		a.keyPair<<16 | a.major>>16, a.major<<16 | a.minor>>16, a.minor << 16,
	}
}

// digit returns how far along a chain of WOTS+ the signature of a value lies.
func (p *Params) digit(memory []uint32, signed, chain uint32) uint32 {
	digits := 8 * p.Words
	if chain < digits {
		return pq.Byte(memory, signed, chain/2) >> (^chain & 1 * 4) & lastDigit
	}
	checksum := digits * lastDigit
	for i := range p.Words {
		word := memory[signed+i]
		checksum -= (word&0x0f0f0f0f + word>>4&0x0f0f0f0f) * 0x01010101 >> 24
	}
	return checksum >> (4 * (digits + checksumDigits - 1 - chain)) & lastDigit
}

func chains[L link](t *simt.Thread, memory []uint32, p *Plan) {
	item, n := uint32(t.GlobalX())/p.Each, uint32(t.GlobalX())%p.Each
	if item >= p.Count {
		return
	}
	leaf, chain := n/p.Width(), n%p.Width()
	treeIndex, from, to := leaf>>p.LeafBits, p.SecretSeed.At(memory, item), p.Values.At(memory, item)+n*p.Words
	if p.Step == Reveal {
		treeIndex = leaf
	}
	tree := p.tree(memory, item, treeIndex)
	if leaf &= 1<<p.LeafBits - 1; p.Step != Grow {
		leaf = tree.leaf
	}
	// Step -1 makes the secret.
	a, secretKind, first, end, digit := tree.address, uint32(forsSecret), int32(-1), int32(1), int32(0)
	if a.minor = tree.firstLeaf + leaf; !p.FORS {
		a.kind, a.keyPair, a.major, secretKind, end = wotsHash, leaf, chain, wotsSecret, lastDigit
	}
	if signed := p.Signed.At(memory, item); !p.FORS && p.Step != Grow {
		if treeIndex > 0 {
			signed = p.leafAt(memory, item, (treeIndex-1)<<p.LeafBits)
		}
		digit = int32(p.digit(memory, signed, chain))
	}
	switch p.Step {
	case Reveal:
		to, end = tree.revealed+chain*p.Words, digit
	case Complete:
		from, first = tree.revealed+chain*p.Words, digit
	}
	var l L
	prepared, v := l.prepare(load(memory, p.PublicSeed.At(memory, item), p.Words)), load(memory, from, p.Words)
	for step := first; step < end; step++ {
		tweak := a
		if step < 0 {
			tweak.kind = secretKind
		}
		if !p.FORS {
			tweak.minor = uint32(max(step, 0))
		}
		v = l.next(&prepared, &tweak, &v, p.Words)
	}
	v.store(memory, to, p.Words)
}

// ChainsSHAKE has a thread for each chain.
//
//simt:kernel group=128
func ChainsSHAKE(t *simt.Thread, memory []uint32, p Plan) { chains[shakeLink](t, memory, &p) }

// ChainsSHA256 has a thread for each chain, in all the sets of SHA-2.
//
//simt:kernel group=128
func ChainsSHA256(t *simt.Thread, memory []uint32, p Plan) { chains[sha256Link](t, memory, &p) }
