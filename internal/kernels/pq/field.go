// Package pq holds what the kernels of ML-KEM, ML-DSA and SLH-DSA share. A batch lives in one
// buffer of little-endian words, and passes through a series of small kernels that name its fields.
package pq

import "github.com/puregpu/puregpu/kernels/simt"

// GroupSize is the threads in a group of this package's kernels.
const GroupSize = 128

// Field locates a run of words for each item. The zero Field is absent.
type Field struct {
	// Stride is 0 for a field that all items share.
	Start, Stride, Words uint32
	// Via, if not 0, is the start of a table that says whose run each item uses.
	Via uint32
}

// At returns the index of an item's first word.
func (f Field) At(memory []uint32, item uint32) uint32 {
	if f.Via != 0 {
		item = memory[f.Via+item]
	}
	return f.Start + item*f.Stride
}

// Part returns size bytes of the field from offset on. Both are whole words.
func (f Field) Part(offset, size int) Field {
	f.Start, f.Words = f.Start+uint32(offset/4), uint32(size/4)
	return f
}

// Through returns the field as seen through a table of items.
func (f Field) Through(table Field) Field {
	f.Via = table.Start
	return f
}

// Byte returns byte i of the run that starts at a word.
func Byte(memory []uint32, at, i uint32) uint32 { return memory[at+i>>2] >> (i & 3 * 8) & 0xff }

// IsNonzero returns 1 or 0, without a branch.
func IsNonzero(x uint32) uint32 { return (x | -x) >> 31 }

// Move copies a field, a word to a thread. If when is present, items for which it
// is zero keep what they had, and the accesses do not show which those are.
//
//simt:kernel group=128
func Move(t *simt.Thread, memory []uint32, to, from, when Field, count uint32) {
	item, word := uint32(t.GlobalX())/from.Words, uint32(t.GlobalX())%from.Words
	if item >= count {
		return
	}
	at, value := to.At(memory, item)+word, memory[from.At(memory, item)+word]
	if when.Words != 0 {
		value ^= (value ^ memory[at]) & (IsNonzero(memory[when.At(memory, item)]) - 1)
	}
	memory[at] = value
}

// CompareThreads is the threads that Compare has for an item. Together they read whole sectors.
const CompareThreads = 8

// Compare sets bits in each item's word of differs if a and b do, in a time that does not tell.
//
//simt:kernel group=128
func Compare(t *simt.Thread, memory []uint32, differs, a, b Field, count uint32) {
	item := uint32(t.GlobalX()) / CompareThreads
	if item >= count {
		return
	}
	left, right, difference := a.At(memory, item), b.At(memory, item), uint32(0)
	for word := uint32(t.GlobalX()) % CompareThreads; word < a.Words; word += CompareThreads {
		difference |= memory[left+word] ^ memory[right+word]
	}
	simt.AtomicOr(&memory[differs.At(memory, item)], difference)
}
