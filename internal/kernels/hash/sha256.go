// Package hash holds the kernels that hash a batch of messages, one to a thread.
package hash

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads, and so the messages, in a group.
const GroupSize = 128

const sha256BlockSize = 64

// The constants of FIPS 180-4, sections 5.3.3 and 4.2.2.
var (
	sha256Initial = [8]uint32{
		0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
	}
	sha256Constants = [64]uint32{
		0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
		0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
		0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
		0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
		0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
		0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
		0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
		0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
	}
)

// SHA256Padding is the expanded block that follows a message of whole blocks,
// with the round constants added. All messages of one length share it.
type SHA256Padding [64]uint32

// NewSHA256Padding expands the padding for a length that is a multiple of 64.
func NewSHA256Padding(length int) (padding SHA256Padding) {
	window := [16]uint32{0: 1 << 31, 14: uint32(length >> 29), 15: uint32(length << 3)}
	for round := range padding {
		padding[round] = sha256Word(&window, round) + sha256Constants[round]
	}
	return padding
}

// NoPrefix stands for the absence of a byte before each message.
const NoPrefix = -1

// SHA256 hashes a batch, each message after the byte prefix.
//
//simt:kernel group=128
func SHA256(t *simt.Thread, digests [][8]uint32, data []byte, table []Message, batch Batch, prefix int32) {
	i := t.GlobalX()
	if i >= batch.Count {
		return
	}
	start, length, _ := batch.locate(table, i)
	state, padded := sha256Initial, length+8
	if prefix != NoPrefix {
		padded++
	}
	sha256Absorb(&state, prefix, data, start, length, 0, padded/sha256BlockSize+1)
	simt.Store(digests, i, bigEndian(state))
}

// SHA256Rows hashes messages of one length that are evenly spaced in data.
//
//simt:kernel group=128
func SHA256Rows(t *simt.Thread, digests [][8]uint32, data []byte, rows Rows, padding SHA256Padding) {
	i := t.GlobalX()
	if i >= len(digests) {
		return
	}
	state, whole := sha256Initial, rows.Length%sha256BlockSize == 0
	blocks := (rows.Length+8)/sha256BlockSize + 1
	if whole {
		blocks--
	}
	sha256Absorb(&state, NoPrefix, data, rows.At(i), rows.Length, 0, blocks)
	if whole {
		working := state
		//simt:unroll
		for round := range 64 {
			sha256Round(&working, padding[round])
		}
		addState(&state, working)
	}
	simt.Store(digests, i, bigEndian(state))
}

// SHA256Start returns the state after one block of big-endian words.
func SHA256Start(block [16]uint32) [8]uint32 {
	state := sha256Initial
	SHA256Compress(&state, block)
	return state
}

// SHA256Finish returns the last state, as big-endian words, for a message that
// follows whole blocks of before bytes, which led to state.
func SHA256Finish(state [8]uint32, before int, data []byte, start, length int) [8]uint32 {
	sha256Absorb(&state, NoPrefix, data, start, length, before, (length+8)/sha256BlockSize+1)
	return state
}

// sha256Absorb compresses the first blocks of a padded message.
func sha256Absorb(state *[8]uint32, prefix int32, data []byte, start, length, before, blocks int) {
	aligned, carried := start%16 == 0, uint32(prefix)
	if prefix != NoPrefix {
		before++
	}
	for block := range blocks {
		left := int32(min(length-block*sha256BlockSize, sha256BlockSize))
		var window [16]uint32
		//simt:unroll
		for part := range int32(4) {
			words := loadPadded(data, start+block*sha256BlockSize+int(16*part), left-16*part, aligned, 0x80)
			//simt:unroll
			for i := range int32(4) {
				window[4*part+i] = bits.ReverseBytes32(words[i])
			}
		}
		if prefix != NoPrefix { // moving the words along by a byte keeps the loads aligned
			//simt:unroll
			for i := range int32(len(window)) {
				window[i], carried = carried<<24|window[i]>>8, window[i]
			}
			left++
		}
		if left < sha256BlockSize-8 {
			window[14], window[15] = uint32((before+length)>>29), uint32((before+length)<<3)
		}
		SHA256Compress(state, window)
	}
}

// SHA256Compress takes in one block of big-endian words.
func SHA256Compress(state *[8]uint32, window [16]uint32) {
	working := *state
	//simt:unroll
	for round := range 64 {
		sha256Round(&working, sha256Word(&window, round)+sha256Constants[round])
	}
	addState(state, working)
}

// sha256Word returns a round's word of the schedule, of which window keeps the last 16.
func sha256Word(window *[16]uint32, round int) uint32 {
	if round >= 16 {
		early, late := window[(round+1)&15], window[(round+14)&15]
		window[round&15] += window[(round+9)&15] +
			(rotateRight(early, 7) ^ rotateRight(early, 18) ^ early>>3) +
			(rotateRight(late, 17) ^ rotateRight(late, 19) ^ late>>10)
	}
	return window[round&15]
}

func sha256Round(s *[8]uint32, input uint32) {
	a, e := s[0], s[4]
	choice, majority := e&s[5]^^e&s[6], a&s[1]^a&s[2]^s[1]&s[2]
	mixed := s[7] + input + choice + (rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25))
	top := mixed + majority + (rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22))
	*s = [8]uint32{top, a, s[1], s[2], s[3] + mixed, e, s[5], s[6]}
}

func rotateRight(x uint32, count int) uint32 { return bits.RotateLeft32(x, -count) }

func addState(state *[8]uint32, working [8]uint32) {
	//simt:unroll
	for i, word := range working {
		state[i] += word
	}
}

func bigEndian(words [8]uint32) [8]uint32 {
	//simt:unroll
	for i, word := range words {
		words[i] = bits.ReverseBytes32(word)
	}
	return words
}
