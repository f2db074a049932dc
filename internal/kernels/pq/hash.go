package pq

import (
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Hashing describes a launch with a thread for each hash. Its input is Parts, and then a message or a nonce.
type Hashing struct {
	// Each of Count items has Each hashes, whose outputs share Out evenly.
	Count, Each uint32
	Out         Field
	Parts       [3]Field
	// Messages is a table of hash.Message, whose starts count from its own.
	Messages Field
	// An item's hash n ends in NonceSize bytes of Nonce + n×NonceStep, plus the item's word of Nonces.
	NonceSize, Nonce, NonceStep uint32
	Nonces                      Field
	// KeyWords, if not 0, makes the first part a key of HMAC: filled with zeros to that many words, and masked with KeyPad.
	KeyWords, KeyPad uint32
}

// Text is the input of one hash. Its words up to ends[p] are at starts[p]+i.
type Text struct {
	starts, ends          [4]uint32
	keyEnd, keyPad, nonce uint32
	size                  uint32
}

// Seeded returns the text of a seed and the low bytes of a nonce.
func Seeded(at, words, nonce, nonceSize uint32) Text {
	return Text{starts: [4]uint32{at}, ends: [4]uint32{words}, keyEnd: words, nonce: nonce, size: 4*words + nonceSize}
}

// Size returns the number of bytes.
func (x Text) Size() uint32 { return x.size }

// Word returns four bytes.
func (x Text) Word(memory []uint32, i uint32) uint32 {
	start, pad := x.starts[3], uint32(0)
	switch {
	case i < x.ends[0]:
		start, pad = x.starts[0], x.keyPad
	case i < x.keyEnd:
		return x.keyPad
	case i < x.ends[1]:
		start = x.starts[1]
	case i < x.ends[2]:
		start = x.starts[2]
	case i >= x.ends[3]:
		return x.nonce
	}
	return memory[start+i] ^ pad
}

// locate returns a hash's input, and the place and length of its output.
func (h *Hashing) locate(memory []uint32, index uint32) (x Text, out, words uint32) {
	item, n, end := index/h.Each, index%h.Each, uint32(0)
	//simt:unroll
	for p := range int32(len(h.Parts)) {
		x.starts[p], x.ends[p] = h.Parts[p].At(memory, item)-end, end+h.Parts[p].Words
		end = max(x.ends[p], h.KeyWords)
	}
	x.keyEnd, x.keyPad, x.nonce, x.size = h.KeyWords, h.KeyPad, h.Nonce+n*h.NonceStep, 4*end+h.NonceSize
	if h.Nonces.Words != 0 {
		x.nonce += memory[h.Nonces.At(memory, item)]
	}
	if entry := h.Messages.Start + 2*item; h.Messages.Words != 0 {
		x.size += memory[entry+1]
		x.starts[3], x.ends[3] = h.Messages.Start+memory[entry]/4-end, (x.size+3)/4
	}
	words = h.Out.Words / h.Each
	return x, h.Out.At(memory, item) + n*words, words
}

// Sponge is SHA3 or SHAKE, by the constants of package keccak.
//
//simt:kernel group=128
func Sponge(t *simt.Thread, memory []uint32, h Hashing, rate, suffix uint32) {
	if uint32(t.GlobalX()) >= h.Count*h.Each {
		return
	}
	text, out, left := h.locate(memory, uint32(t.GlobalX()))
	var state keccak.State
	var block Block
	for at := uint32(0); left > 0; at += rate {
		if at <= text.size {
			Absorb(&state, memory, text, at, rate, suffix)
		}
		if state.Permute(); at+rate > text.size {
			Squeeze(&block, &state)
			words := min(left, rate/4)
			for i := uint32(0); i < words; i += 2 {
				simt.Store(memory, int(out+i), [2]uint32{block[i], block[i+1]})
			}
			out, left = out+words, left-words
		}
	}
}

// SHA256 is the function of that name, cut to the output's length.
//
//simt:kernel group=128
func SHA256(t *simt.Thread, memory []uint32, h Hashing) {
	if uint32(t.GlobalX()) < h.Count*h.Each {
		text, out, words := h.locate(memory, uint32(t.GlobalX()))
		digest := SumSHA256(memory, text)
		digest.Store(memory, out, words)
	}
}

// SHA512 is the function of that name, cut to the output's length.
//
//simt:kernel group=128
func SHA512(t *simt.Thread, memory []uint32, h Hashing) {
	if uint32(t.GlobalX()) < h.Count*h.Each {
		text, out, words := h.locate(memory, uint32(t.GlobalX()))
		digest := SumSHA512(memory, text)
		digest.Store(memory, out, words)
	}
}
