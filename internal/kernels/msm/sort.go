// Package msm holds the kernels of multi-scalar multiplication, by Pippenger's buckets.
//
// [Sort] cuts scalars into signed digits and orders them by bucket. Accumulate gives every thread the
// same number of those entries, whatever the buckets' sizes. Reduce joins the pieces of buckets that
// several threads shared, and weighs the buckets of each window. Multiply works on points one by one.
package msm

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// The threads in a group.
const (
	SortGroupSize = 256
	GroupSize     = 128
)

// Entry asks for a base to be added to a bucket.
type Entry struct {
	Bucket uint32
	Base   uint32 // twice its index, plus 1 to subtract it
}

// Digits says how rows of scalars become entries. Window w of a row goes to that row's
// set of buckets w%Sets, and takes copy w/Sets of the base.
type Digits struct {
	Bits, Windows, Sets uint32
	RowLength           uint32
	// RowStride and CopyStride count bases.
	RowStride, CopyStride uint32
}

// tally pools a group's claims on a bucket, so that equal digits do not queue at one global counter.
// Buckets that meet in a slot leave it to one of them.
type tally struct {
	bucket, claims, first [SortGroupSize]uint32
}

// Sort runs twice. Without entries it adds each bucket's size to its counter. Given counters
// that say where the buckets end, it writes the entries, and leaves where they start.
//
//simt:kernel group=256
func Sort(t *simt.Thread, counters []uint32, entries []Entry, scalars []field.Words, d Digits, order field.Modulus) {
	i, pool := uint32(t.GlobalX()), simt.Shared[tally](t)
	var k field.Words
	if int(i) < len(scalars) {
		k = order.Mod256().Mul(simt.Load[field.Words](scalars, int(i)), field.Words{1})
	}
	// The smaller of k and -k leaves room for the last carry, and makes -1 as cheap as 1.
	opposite, _ := simt.SubChain(order.P, k)
	negated := field.Less(opposite, k)
	k = field.Select(negated, opposite, k)

	row, half := i/d.RowLength, uint32(1)<<(d.Bits-1)
	base, set, carry := row*d.RowStride+i%d.RowLength, uint32(0), uint32(0)
	for range d.Windows {
		digit := k[0]&(2*half-1) + carry
		if k, carry = field.ShiftRight(k, d.Bits), 0; digit > half {
			digit, carry = 2*half-digit, 1
		}
		entry := Entry{(row*d.Sets+set)*half + digit - 1, 2*base + carry}
		if negated {
			entry.Base ^= 1
		}
		if at := claim(t, pool, counters, entry.Bucket, digit != 0, len(entries) > 0); digit != 0 && len(entries) > 0 {
			simt.Store(entries, int(at), entry)
		}
		if set++; set == d.Sets {
			set, base = 0, base+d.CopyStride
		}
	}
}

// claim moves a bucket's counter by one if wanted. Going down, it returns a place that no other claim gets.
func claim(t *simt.Thread, pool *tally, counters []uint32, bucket uint32, wanted, down bool) uint32 {
	slot := bucket % SortGroupSize
	if simt.AtomicSwap(&pool.claims[t.LocalX()], 0); wanted {
		simt.AtomicSwap(&pool.bucket[slot], bucket)
	}
	t.Barrier()
	pooled := wanted && pool.bucket[slot] == bucket
	var rank, first uint32
	if pooled {
		rank = simt.AtomicAdd(&pool.claims[slot], 1)
	}
	t.Barrier()
	if wanted && rank == 0 {
		change := uint32(1)
		if pooled {
			change = pool.claims[slot]
		}
		if down {
			change = -change
		}
		if first = simt.AtomicAdd(&counters[bucket], change) + change; pooled {
			pool.first[slot] = first
		}
	}
	t.Barrier()
	if pooled {
		first = pool.first[slot]
	}
	return first + rank
}
