// Package keccak holds the Keccak-f[1600] permutation of FIPS 202, for kernels to build sponges on.
package keccak

import "math/bits"

// State is the 25 lanes. Byte i of a block is byte i%8, from the lowest, of lane i/8.
// It stays in registers as long as every index into it is a constant, or that of an unrolled loop.
type State [25]uint64

// The bytes that a sponge absorbs or squeezes between two permutations.
const (
	Rate128 = 168 // SHAKE128
	Rate256 = 136 // SHAKE256, SHA3-256 and Keccak-256
	Rate512 = 72  // SHA3-512
)

// The byte that follows a message.
const (
	LegacySuffix = 0x01
	SHA3Suffix   = 0x06
	SHAKESuffix  = 0x1f
)

// LastBit ends the padding. It goes into the last lane of the rate.
const LastBit = 1 << 63

var roundConstants = [24]uint64{
	0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
	0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
	0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
	0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
	0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
	0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
}

// RoundConstants returns what each round adds to the first lane.
func RoundConstants() [24]uint64 { return roundConstants }

// Permute applies the 24 rounds. They are a loop, so a call site costs the code of one.
func (s *State) Permute() {
	for round := range int32(len(roundConstants)) {
		a := *s
		c0, c1, c2, c3, c4 := parity(&a, 0), parity(&a, 1), parity(&a, 2), parity(&a, 3), parity(&a, 4)
		// A GPU joins three terms in one instruction, so sharing each c^r would cost more.
		r0, r1, r2, r3, r4 := rotate(c0, 1), rotate(c1, 1), rotate(c2, 1), rotate(c3, 1), rotate(c4, 1)
		s[0], s[1], s[2], s[3], s[4] = chi(a[0]^c4^r1, rotate(a[6]^c0^r2, 44), rotate(a[12]^c1^r3, 43), rotate(a[18]^c2^r4, 21), rotate(a[24]^c3^r0, 14))
		s[5], s[6], s[7], s[8], s[9] = chi(rotate(a[3]^c2^r4, 28), rotate(a[9]^c3^r0, 20), rotate(a[10]^c4^r1, 3), rotate(a[16]^c0^r2, 45), rotate(a[22]^c1^r3, 61))
		s[10], s[11], s[12], s[13], s[14] = chi(rotate(a[1]^c0^r2, 1), rotate(a[7]^c1^r3, 6), rotate(a[13]^c2^r4, 25), rotate(a[19]^c3^r0, 8), rotate(a[20]^c4^r1, 18))
		s[15], s[16], s[17], s[18], s[19] = chi(rotate(a[4]^c3^r0, 27), rotate(a[5]^c4^r1, 36), rotate(a[11]^c0^r2, 10), rotate(a[17]^c1^r3, 15), rotate(a[23]^c2^r4, 56))
		s[20], s[21], s[22], s[23], s[24] = chi(rotate(a[2]^c1^r3, 62), rotate(a[8]^c2^r4, 55), rotate(a[14]^c3^r0, 39), rotate(a[15]^c4^r1, 41), rotate(a[21]^c0^r2, 2))
		s[0] ^= roundConstants[round]
	}
}

func parity(a *State, x int32) uint64 { return a[x] ^ a[x+5] ^ a[x+10] ^ a[x+15] ^ a[x+20] }

func rotate(x uint64, count int) uint64 { return bits.RotateLeft64(x, count) }

func chi(a, b, c, d, e uint64) (_, _, _, _, _ uint64) {
	return a ^ c&^b, b ^ d&^c, c ^ e&^d, d ^ a&^e, e ^ b&^a
}
