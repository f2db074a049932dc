// Package window tells the elements of a padded tensor from its padding, for
// operations that slide a window over it.
//
// A place is an element's coordinates along the padded axes, packed into the bit
// fields of one number. Like a position in storage it is linear in every index,
// so walks carry it as one more operand, and one test covers all the axes.
package window

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
)

// PlaceBits is the room for the fields of a place.
const PlaceBits = 63

// Bounds has a field for each padded axis. The zero Bounds contains every place.
type Bounds struct {
	Sizes int
	// Origin is the place of the first element: the top bit of each field, which a negative coordinate clears.
	Origin int
}

// FieldBits returns the width of a field whose coordinates lie within reach of both ends of the axis.
func FieldBits(reach int) int { return bits.Len(uint(reach)) + 1 }

// AddAxis adds a field, and returns what one step along the axis adds to a place.
func (b *Bounds) AddAxis(size, reach int) (step int) {
	step = 1 << bits.Len(uint(b.Origin))
	b.Sizes += size * step
	b.Origin += step << (FieldBits(reach) - 1)
	return step
}

// Contains reports whether a place is an element, and not padding.
func (b Bounds) Contains(place int) bool { return Within(b, place) }

// Within is Contains for a place of any type that has room for the fields.
func Within[P int | uint32](b Bounds, place P) bool {
	return place&^(place-P(b.Sizes))&P(b.Origin) == P(b.Origin)
}

// Taps is the elements of a window, as lines along its innermost axis.
type Taps[P strided.Positions] struct {
	Lines   strided.Walk[P]
	Length  int
	Strides P
}

// Load reads a run whose places start at place and lie step apart. Padding reads
// as zero. The other elements, which are neighbours, are those from first up to end.
func Load[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	codec C, src []byte, f strided.Format, run strided.Run, b Bounds, place, step int,
) (x [4]V, first, end int32) {
	first = 4
	//simt:unroll
	for i := range int32(4) {
		if i < run.Count && b.Contains(place+int(i)*step) {
			first, end = min(first, i), i+1
		}
	}
	run.Position, run.Count = run.Position+int(first)*run.Stride, max(end-first, 0)
	x = codec.Decode(f, codec.Fetch(src, f, run))
	if first&1 != 0 {
		x = [4]V{0, x[0], x[1], x[2]}
	}
	if first&2 != 0 {
		x = [4]V{0, 0, x[0], x[1]}
	}
	return x, first, end
}
