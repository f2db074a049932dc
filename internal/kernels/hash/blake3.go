package hash

import (
	"math/bits"

	"github.com/puregpu/puregpu/kernels/simt"
)

// The sizes of BLAKE3, in bytes.
const (
	BLAKE3BlockSize = 64
	BLAKE3ChunkSize = 1024
	// BLAKE3MaxMessage is the most that one thread can hash.
	BLAKE3MaxMessage = BLAKE3ChunkSize << blake3Depth
)

const blake3Depth = 8

// The flags of a compression.
const (
	BLAKE3ChunkStart = 1 << iota
	BLAKE3ChunkEnd
	BLAKE3Parent
	BLAKE3Root
	BLAKE3Keyed
	BLAKE3Context
	BLAKE3Material
)

// BLAKE3Initial returns the key of the plain hash.
func BLAKE3Initial() [8]uint32 { return sha256Initial }

// BLAKE3Params says what a launch computes.
type BLAKE3Params struct {
	// Key applies unless the launch has a secret one.
	Key [8]uint32
	// Flags holds the mode. With BLAKE3Parent, each message is two chaining values. With
	// BLAKE3Root, the result is output; without, it is a chaining value.
	Flags uint32
	// FirstChunk is the counter of the first message in a row, where messages are the chunks of a longer one.
	FirstChunk int
}

// BLAKE3 hashes a batch. A secret key comes in a buffer, since arguments pass through memory that nobody wipes.
//
//simt:kernel group=128
func BLAKE3(t *simt.Thread, digests, data []byte, table []Message, secretKey [][8]uint32, batch Batch, params BLAKE3Params) {
	i := t.GlobalX()
	if i >= batch.Count {
		return
	}
	start, length, part := batch.locate(table, i)
	w := blake3Walk{key: params.Key, mode: params.Flags &^ BLAKE3Root, length: int32(length)}
	if len(secretKey) > 0 {
		w.key = secretKey[0]
	}
	if params.Flags&(BLAKE3Root|BLAKE3Parent) == 0 {
		w.firstChunk = uint64(params.FirstChunk + part)
	}
	w.chain = w.key
	for written, last := 0, false; written < batch.Size; {
		if !last {
			if last = w.next(data, start); last {
				w.flags |= params.Flags
			}
		}
		words := BLAKE3Compress(w.chain, w.block, w.counter, w.size, w.flags)
		if !last {
			w.take(words)
			continue
		}
		left := int32(min(batch.Size-written, BLAKE3BlockSize))
		//simt:unroll
		for lane := range int32(8) {
			if 8*lane < left {
				storeLane(digests, i*batch.Size+written+int(8*lane), left-8*lane, batch.Size%8 == 0, uint64(words[2*lane+1])<<32|uint64(words[2*lane]))
			}
		}
		written += BLAKE3BlockSize
		w.counter++
	}
}

// blake3Walk visits the compressions of one message in order, so that they share one site in the code.
type blake3Walk struct {
	key        [8]uint32
	mode       uint32
	firstChunk uint64
	at, length int32
	// stack holds the finished subtrees, the latest first. It moves as a whole, and so stays in registers.
	stack [blake3Depth][8]uint32
	// merges is how many of them are due to be joined with chain.
	merges int32

	// The inputs of the next compression.
	chain       [8]uint32
	block       [16]uint32
	counter     uint64
	size, flags uint32
}

// next prepares a compression, and reports whether it is the last.
func (w *blake3Walk) next(data []byte, start int) bool {
	if w.merges > 0 {
		w.nextParent()
	} else {
		w.nextBlock(data, start)
	}
	return w.at >= w.length && w.merges == 0
}

func (w *blake3Walk) nextParent() {
	//simt:unroll
	for i := range int32(8) {
		w.block[i], w.block[8+i] = w.stack[0][i], w.chain[i]
	}
	//simt:unroll
	for level := range int32(blake3Depth - 1) {
		w.stack[level] = w.stack[level+1]
	}
	w.chain, w.counter, w.size, w.flags = w.key, 0, BLAKE3BlockSize, w.mode|BLAKE3Parent
	w.merges--
}

func (w *blake3Walk) nextBlock(data []byte, start int) {
	left, chunk := w.length-w.at, uint32(w.at)/BLAKE3ChunkSize
	//simt:unroll
	for part := range int32(4) {
		words := loadPadded(data, start+int(w.at+16*part), left-16*part, start%16 == 0, 0)
		w.block[4*part], w.block[4*part+1], w.block[4*part+2], w.block[4*part+3] = words[0], words[1], words[2], words[3]
	}
	w.counter, w.size, w.flags = w.firstChunk+uint64(chunk), uint32(min(left, BLAKE3BlockSize)), BLAKE3ChunkEnd
	switch {
	case left <= BLAKE3BlockSize:
		w.merges = int32(bits.OnesCount32(chunk))
	case (w.at+BLAKE3BlockSize)%BLAKE3ChunkSize == 0:
		w.merges = int32(bits.TrailingZeros32(chunk + 1))
	default:
		w.flags = 0
	}
	if w.at%BLAKE3ChunkSize == 0 {
		w.flags |= BLAKE3ChunkStart
	}
	if w.flags |= w.mode; w.mode&BLAKE3Parent != 0 {
		w.flags = w.mode
	}
	w.at += BLAKE3BlockSize
}

// take goes on from a compression's result.
func (w *blake3Walk) take(words [16]uint32) {
	//simt:unroll
	for i := range int32(8) {
		w.chain[i] = words[i]
	}
	if w.at%BLAKE3ChunkSize == 0 && w.merges == 0 {
		//simt:unroll
		for level := int32(blake3Depth - 1); level > 0; level-- {
			w.stack[level] = w.stack[level-1]
		}
		w.stack[0], w.chain = w.chain, w.key
	}
}

// BLAKE3Compress returns 64 bytes of output, of which the first half is the next chaining value.
func BLAKE3Compress(chain [8]uint32, m [16]uint32, counter uint64, size, flags uint32) [16]uint32 {
	v := [16]uint32{
		chain[0], chain[1], chain[2], chain[3], chain[4], chain[5], chain[6], chain[7],
		sha256Initial[0], sha256Initial[1], sha256Initial[2], sha256Initial[3], uint32(counter), uint32(counter >> 32), size, flags,
	}
	//simt:unroll
	for range 7 {
		v[0], v[4], v[8], v[12] = blake3Mix(v[0], v[4], v[8], v[12], m[0], m[1])
		v[1], v[5], v[9], v[13] = blake3Mix(v[1], v[5], v[9], v[13], m[2], m[3])
		v[2], v[6], v[10], v[14] = blake3Mix(v[2], v[6], v[10], v[14], m[4], m[5])
		v[3], v[7], v[11], v[15] = blake3Mix(v[3], v[7], v[11], v[15], m[6], m[7])
		v[0], v[5], v[10], v[15] = blake3Mix(v[0], v[5], v[10], v[15], m[8], m[9])
		v[1], v[6], v[11], v[12] = blake3Mix(v[1], v[6], v[11], v[12], m[10], m[11])
		v[2], v[7], v[8], v[13] = blake3Mix(v[2], v[7], v[8], v[13], m[12], m[13])
		v[3], v[4], v[9], v[14] = blake3Mix(v[3], v[4], v[9], v[14], m[14], m[15])
		m = [16]uint32{m[2], m[6], m[3], m[10], m[7], m[0], m[4], m[13], m[1], m[11], m[12], m[5], m[9], m[14], m[15], m[8]}
	}
	//simt:unroll
	for i := range int32(8) {
		v[i], v[i+8] = v[i]^v[i+8], v[i+8]^chain[i]
	}
	return v
}

func blake3Mix(a, b, c, d, x, y uint32) (_, _, _, _ uint32) {
	a += b + x
	d = rotateRight(d^a, 16)
	c += d
	b = rotateRight(b^c, 12)
	a += b + y
	d = rotateRight(d^a, 8)
	c += d
	return a, rotateRight(b^c, 7), c, d
}
