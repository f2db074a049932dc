package host

import (
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/simd"
)

// Track is three layouts of one shape: in some tensor, in the input of a sliding
// window, and in that input's places.
type Track [3]layout.Layout

// Sweep is a window's passage over its input. An element of the input lies at the sum of a stop and a tap.
type Sweep struct {
	// Stops is the positions of the window, and starts with the result's layout.
	Stops Track
	// Taps is the elements of the window, and starts with the weight's layout if there is one.
	Taps   Track
	Bounds window.Bounds
}

// stretch is neighbours along a track's innermost axis.
type stretch struct {
	at     [3]int
	length int
}

func (t *Track) count() int { return t[0].Count() }

func (t *Track) innerLength() int { return t[0].Dims[t[0].Rank-1] }

func (t *Track) innerStrides() [3]int {
	last := t[0].Rank - 1
	return [3]int{t[0].Strides[last], t[1].Strides[last], t[2].Strides[last]}
}

// cut appends the stretches that hold count steps, from the given one.
func (t *Track) cut(stretches []stretch, first, count int) []stretch {
	for length := t.innerLength(); count > 0; {
		s := stretch{[3]int{t[0].Position(first), t[1].Position(first), t[2].Position(first)}, min(length-first%length, count)}
		stretches, first, count = append(stretches, s), first+s.length, count-s.length
	}
	return stretches
}

// clip returns the range of a stretch that is not padding.
func clip(b window.Bounds, place, step, length int) (first, end int) {
	for end = length; end > 0 && !b.Contains(place+(end-1)*step); {
		end--
	}
	for first < end && !b.Contains(place+first*step) {
		first++
	}
	return first, end
}

// unfolding copies elements of a window's input side by side.
type unfolding struct {
	x       *View
	bounds  window.Bounds
	strides [3]int // within a stretch
	padding []byte // one element
}

// row fills the start of dst with the stretches, each moved by a position and a place.
func (u *unfolding) row(dst []byte, stretches []stretch, position, place int) {
	switch u.x.Type.Size() {
	case 1:
		unfoldRow(u, dst, stretches, position, place)
	case 2:
		unfoldRow(u, elements[uint16](dst), stretches, position, place)
	case 4:
		unfoldRow(u, elements[uint32](dst), stretches, position, place)
	default:
		unfoldRow(u, elements[uint64](dst), stretches, position, place)
	}
}

func unfoldRow[E simd.Number](u *unfolding, dst []E, stretches []stretch, position, place int) {
	x, padding, stride := elements[E](u.x.Data), elements[E](u.padding)[0], u.strides[1]
	for i := range stretches {
		s := &stretches[i]
		first, end := clip(u.bounds, place+s.at[2], u.strides[2], s.length)
		for j := range first {
			dst[j] = padding
		}
		if from, inside := position+s.at[1]+first*stride, dst[first:end]; stride == 1 && first < end {
			copy(inside, x[from:])
		} else {
			for j := range inside {
				inside[j] = x[from+j*stride]
			}
		}
		for j := end; j < s.length; j++ {
			dst[j] = padding
		}
		dst = dst[s.length:]
	}
}

// scatterColumns copies the columns of src to stretches of dst, whose colStride is the one within a stretch.
func scatterColumns(dst, src matrix, rows int, stretches []stretch) {
	for _, s := range stretches {
		copyMatrix(dst.shifted(s.at[0]), src, rows, s.length)
		src = src.from(0, s.length)
	}
}

// stretchLists holds room for the stops and the taps of a block.
var stretchLists pool[[2][]stretch]
