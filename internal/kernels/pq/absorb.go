package pq

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
)

// Source is the input of a hash, which is gathered a word at a time.
type Source interface {
	// Size returns the number of bytes.
	Size() uint32
	// Word returns four of them. Those past the end may be anything.
	Word(memory []uint32, i uint32) uint32
}

// padded returns word i of a source that is followed by marker and then zeros.
func padded[S Source](memory []uint32, source S, i, marker uint32) (word uint32) {
	size := source.Size()
	if 4*i < size {
		word = source.Word(memory, i)
	}
	if used := size & 3 * 8; i == size/4 {
		word = word&(1<<used-1) | marker<<used
	}
	return word
}

// Block is the words that a sponge takes or gives at once. Unlike the state, it may be indexed freely.
type Block [keccak.Rate128 / 4]uint32

// Absorb adds to state the block of a source that starts at byte at, padded if it is the last.
func Absorb[S Source](state *keccak.State, memory []uint32, source S, at, rate, suffix uint32) {
	var block Block
	for i := uint32(0); i < rate/4 && at+4*i <= source.Size(); i++ {
		block[i] = padded(memory, source, at/4+i, suffix)
	}
	if at+rate > source.Size() {
		block[rate/4-1] ^= keccak.LastBit >> 32
	}
	//simt:unroll
	for lane := range int32(len(block) / 2) {
		state[lane] ^= uint64(block[2*lane]) | uint64(block[2*lane+1])<<32
	}
}

// Squeeze copies out the words of a state that can be output.
func Squeeze(block *Block, state *keccak.State) {
	//simt:unroll
	for lane := range int32(len(block) / 2) {
		block[2*lane], block[2*lane+1] = uint32(state[lane]), uint32(state[lane]>>32)
	}
}

// Digest is the start of a hash's output, as little-endian words.
type Digest [16]uint32

// SumSHAKE256 returns the first 64 bytes of SHAKE256.
func SumSHAKE256[S Source](memory []uint32, source S) (digest Digest) {
	var state keccak.State
	for at := uint32(0); at <= source.Size(); at += keccak.Rate256 {
		Absorb(&state, memory, source, at, keccak.Rate256, keccak.SHAKESuffix)
		state.Permute()
	}
	//simt:unroll
	for lane := range int32(len(digest) / 2) {
		digest[2*lane], digest[2*lane+1] = uint32(state[lane]), uint32(state[lane]>>32)
	}
	return digest
}

// The words in a block of each function.
const (
	SHA256Words = 16
	SHA512Words = 32
)

const sha2Marker = 0x80

// SumSHA256 returns the 32 bytes of SHA-256.
func SumSHA256[S Source](memory []uint32, source S) (digest Digest) {
	state, last := hash.SHA256Initial(), (source.Size()+8)/(4*SHA256Words)
	for n := range last + 1 {
		var block [SHA256Words]uint32
		for i := uint32(0); i < SHA256Words && 4*(n*SHA256Words+i) <= source.Size(); i++ {
			block[i] = bits.ReverseBytes32(padded(memory, source, n*SHA256Words+i, sha2Marker))
		}
		if n == last {
			block[SHA256Words-1] = 8 * source.Size()
		}
		hash.SHA256Compress(&state, block)
	}
	//simt:unroll
	for i := range int32(len(state)) {
		digest[i] = bits.ReverseBytes32(state[i])
	}
	return digest
}

// SumSHA512 returns the 64 bytes of SHA-512.
func SumSHA512[S Source](memory []uint32, source S) (digest Digest) {
	state, last := hash.SHA512Initial(), (source.Size()+16)/(4*SHA512Words)
	for n := range last + 1 {
		var block [SHA512Words / 2]uint64
		for i := uint32(0); i < SHA512Words && 4*(n*SHA512Words+i) <= source.Size(); i++ {
			block[i/2] |= uint64(bits.ReverseBytes32(padded(memory, source, n*SHA512Words+i, sha2Marker))) << (^i & 1 * 32)
		}
		if n == last {
			block[len(block)-1] = uint64(8 * source.Size())
		}
		hash.SHA512Compress(&state, block)
	}
	//simt:unroll
	for i := range int32(len(state)) {
		digest[2*i], digest[2*i+1] = bits.ReverseBytes32(uint32(state[i]>>32)), bits.ReverseBytes32(uint32(state[i]))
	}
	return digest
}

// Store writes the first words of the digest.
func (d *Digest) Store(memory []uint32, at, words uint32) {
	//simt:unroll
	for i := range uint32(len(d)) {
		if i < words {
			memory[at+i] = d[i]
		}
	}
}
