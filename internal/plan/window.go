package plan

import (
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/internal/layout"
)

// Slide is how a window moves along one axis: tap k of stop i is element i·Stride + k·Dilation - Padding.
type Slide struct{ Stride, Dilation, Padding int }

// newSweep describes a window that moves over the last axes of x, which stops
// and taps end with too. The other axes of x are those of stops, then those of taps.
func newSweep(stops, x, taps *layout.Layout, slides []Slide) host.Sweep {
	s := host.Sweep{Stops: host.Track{*stops}, Taps: host.Track{*taps}}
	extend := func(t *host.Track, stride, step int) {
		dim := t[0].Dims[t[1].Rank]
		t[1].Append(dim, stride)
		t[2].Append(dim, step)
	}
	first := x.Rank - len(slides)
	for axis := range first {
		if axis < stops.Rank-len(slides) {
			extend(&s.Stops, x.Strides[axis], 0)
		} else {
			extend(&s.Taps, x.Strides[axis], 0)
		}
	}
	s.Stops[1].Offset = x.Offset
	for i, slide := range slides {
		size, stride, step := x.Dims[first+i], x.Strides[first+i], 0
		travel, span := (stops.Dims[s.Stops[1].Rank]-1)*slide.Stride, (taps.Dims[s.Taps[1].Rank]-1)*slide.Dilation
		if low, high := min(span, 0)-slide.Padding, travel+max(span, 0)-slide.Padding; low < 0 || high >= size {
			step = s.Bounds.AddAxis(size, max(size-min(low, 0), high))
		}
		extend(&s.Stops, stride*slide.Stride, step*slide.Stride)
		extend(&s.Taps, stride*slide.Dilation, step*slide.Dilation)
		s.Stops[1].Offset -= stride * slide.Padding
		s.Stops[2].Offset -= step * slide.Padding
	}
	s.Stops[2].Offset += s.Bounds.Origin
	return s
}

// followInput orders the axes of tracks by the input, each element of which is read many times.
func followInput(tracks ...*host.Track) {
	for _, t := range tracks {
		layout.Simplify(&t[1], &t[0], &t[2])
	}
}

func walkTrack(t *host.Track) strided.Walk[[3]int] { return Walk[[3]int](&t[0], &t[1], &t[2]) }

func tapsOf(t *host.Track) window.Taps[[3]int] {
	layouts, last := []*layout.Layout{&t[0], &t[1], &t[2]}, t[0].Rank-1
	taps := window.Taps[[3]int]{Lines: strided.NewWalk(offsets[[3]int](layouts)), Length: t[0].Dims[last], Strides: strides[[3]int](layouts, last)}
	addAxes(&taps.Lines, layouts, last)
	return taps
}
