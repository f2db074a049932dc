package ml

import (
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/window"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// The axes of a channels-first tensor.
const (
	channelAxis      = 1
	firstSpatialAxis = 2
	maxSpatialAxes   = 3
)

// maxReach keeps the arithmetic on a window's coordinates far from overflow.
const maxReach = 1 << 58

// sliding is the checked geometry of a window.
type sliding struct {
	input, kernel []int
	slides        []plan.Slide
}

// perAxis expands an option, which has no values, one for all axes, or one for each.
func perAxis(name string, given []int, axes, usual, least int) (values [maxSpatialAxes]int, err error) {
	if len(given) > 1 && len(given) != axes {
		return values, errs.BadArgument("the %s %v is not for %d spatial axes", name, given, axes)
	}
	for i := range axes {
		if values[i] = usual; len(given) > 0 {
			values[i] = given[min(i, len(given)-1)]
		}
		if values[i] < least || values[i] > maxReach {
			return values, errs.BadArgument("the %s %v is out of range: the least is %d", name, given, least)
		}
	}
	return values, nil
}

func newSliding(x *layout.Layout, kernel, stride, padding, dilation []int) (s sliding, err error) {
	axes := x.Rank - firstSpatialAxis
	if axes < 1 || axes > maxSpatialAxes {
		return s, errs.BadShape("the input %v is not [batch, channels] and 1 to 3 spatial axes", *x)
	}
	var values [4][maxSpatialAxes]int
	for i, option := range [...]struct {
		name         string
		given        []int
		usual, least int
	}{{"kernel", kernel, 0, 1}, {"stride", stride, 1, 1}, {"padding", padding, 0, 0}, {"dilation", dilation, 1, 1}} {
		if values[i], err = perAxis(option.name, option.given, axes, option.usual, option.least); err != nil {
			return s, err
		}
	}
	s.input, s.kernel = x.Shape()[firstSpatialAxis:], values[0][:axes]
	for i := range axes {
		s.slides = append(s.slides, plan.Slide{Stride: values[1][i], Padding: values[2][i], Dilation: values[3][i]})
		if s.kernel[i]-1 > maxReach/s.slides[i].Dilation {
			return s, s.tooLarge()
		}
	}
	return s, nil
}

func (s *sliding) tooLarge() error {
	return errs.BadShape("the kernel %v with %+v reaches too far round the input's sizes %v", s.kernel, s.slides, s.input)
}

// span returns how many elements the window stretches over along an axis.
func (s *sliding) span(axis int) int { return (s.kernel[axis]-1)*s.slides[axis].Dilation + 1 }

// shape returns that of a result, given a function for its size along each spatial axis.
func (s *sliding) shape(batch, channels int, size func(axis int) int) (layout.Layout, error) {
	dims, placeBits := []int{batch, channels}, 0
	for axis, slide := range s.slides {
		if dims = append(dims, size(axis)); size(axis) < 1 {
			return layout.Layout{}, errs.BadShape("the kernel %v with %+v leaves no result of the input's sizes %v", s.kernel, s.slides, s.input)
		}
		placeBits += window.FieldBits(max(s.input[axis], size(axis)) + 2*slide.Padding + s.span(axis))
	}
	if placeBits > window.PlaceBits {
		return layout.Layout{}, s.tooLarge()
	}
	return layout.Dense(dims...)
}

// stops returns how many positions the window has along an axis.
func (s *sliding) stops(axis int) int {
	slide := s.slides[axis]
	return (s.input[axis] + 2*slide.Padding - s.span(axis) + slide.Stride) / slide.Stride
}
