// Package order holds the kernels that sort lines and find their extremes. They
// compare integer keys, so one kernel serves every element type.
package order

import (
	"math"

	"github.com/puregpu/puregpu/kernels/dtype"
)

// Entry is an element's key and its index. No two of a line are equal, which makes any sort stable.
type Entry struct {
	Key   uint64
	Index int
}

// Before reports whether e sorts before other.
func (e Entry) Before(other Entry) bool {
	return e.Key < other.Key || e.Key == other.Key && e.Index < other.Index
}

// last sorts after every element.
func last() Entry { return Entry{math.MaxUint64, math.MaxInt64} }

// Keying maps the bits of an element to a key that rises in the wanted order.
type Keying struct {
	sign     uint64 // the sign's bit, or 0 for an unsigned type
	infinity uint64 // the greatest magnitude that is a number, or 0 for an integer type
	nan      uint64
	flip     uint64
	isBool   bool
}

// NewKeying returns the order of a type. A NaN is greater than any number, or with nanFirst comes first in either direction.
func NewKeying(t dtype.Type, descending, nanFirst bool) Keying {
	k := Keying{isBool: t == dtype.Bool}
	if t.IsSigned() || t.IsFloat() {
		k.sign = 1 << (8*t.Size() - 1)
	}
	if t.IsFloat() {
		k.infinity = dtype.Convert(t, dtype.Float64, math.Float64bits(math.Inf(1)))
	}
	if descending {
		k.flip = math.MaxUint64
	} else if !nanFirst {
		k.nan = math.MaxUint64
	}
	return k
}

// Key returns the key of an element. The two zeros of a float have the same one.
func (k *Keying) Key(bits uint64) uint64 {
	magnitude := bits &^ k.sign
	switch {
	case k.isBool:
		return min(bits, 1) ^ k.flip
	case k.infinity == 0:
		return bits ^ k.sign ^ k.flip
	case magnitude > k.infinity:
		return k.nan
	case bits&k.sign != 0:
		return (k.sign - magnitude) ^ k.flip
	}
	return (k.sign + magnitude) ^ k.flip
}
