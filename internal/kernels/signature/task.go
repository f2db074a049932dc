// Package signature holds the kernels that check a batch of signatures, one to a thread.
//
// Every scheme comes down to a sum of multiples of points. It takes three launches,
// which keeps each kernel's code small: Prepare parses and checks the input, Combine
// forms the sum, and Finish judges it.
package signature

import (
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/hash"
)

// GroupSize is the threads, and so the signatures, in a group.
const GroupSize = 128

// Scheme is a kind of check.
type Scheme int32

// The schemes.
const (
	ECDSA Scheme = iota
	Recovery
	BIP340
	Ed25519
	ZIP215
)

// Batch says what to check, and how the input lies in its buffers.
type Batch struct {
	Scheme Scheme
	// RequireLowS refuses an ECDSA s above half the group's order.
	RequireLowS bool
	// EvenV is the last byte of a recoverable signature whose point has an even y.
	EvenV    uint32
	KeyWidth int // in bytes
	// Messages locates the messages or digests, unless a table does. No other's length counts.
	Keys, Messages, Signatures hash.Rows
	// Challenge is SHA-256's state after BIP-340's tag.
	Challenge [8]uint32
}

func (b *Batch) message(table []hash.Message, i int) (start, length int) {
	if len(table) > 0 {
		return int(table[i].Start), int(table[i].Length)
	}
	return b.Messages.At(i), b.Messages.Length
}

// Task is one signature between the launches.
type Task[P any] struct {
	Terms [curve.MostTerms]curve.Term[P]
	// Fixed multiplies the generator.
	Fixed curve.Scalar
	Sum   P
	// Refused is 1 once the input has proved malformed.
	Refused uint32
}

func combine[P curve.Group[P]](tasks []Task[P], i int, terms, digits int32, multiples []P) {
	if i < len(tasks) && tasks[i].Refused == 0 {
		tasks[i].Sum = curve.Combine(tasks[i].Terms[:terms], digits, tasks[i].Fixed, multiples)
	}
}

func flag(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
