package ml

import (
	"cmp"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// ConvOptions describes a convolution. Each slice has one value for all spatial axes, or one for each.
type ConvOptions struct {
	// Bias has one value for each channel of the result. ConvGradWeight does not depend on it.
	Bias *Tensor
	// Stride is the distance between the window's positions, and 1 if empty.
	Stride []int
	// Padding is the zeros that are added at both ends.
	Padding []int
	// Dilation is the distance between the window's elements, and 1 if empty.
	Dilation []int
	// Groups cuts the channels into that many independent convolutions, and is 1 if 0.
	// With a group for each channel of the input, the convolution is depthwise.
	Groups int
	// OutputPadding, for ConvTranspose alone, lengthens the result at its end. It is below the stride or the dilation.
	OutputPadding []int
}

// Conv returns the cross-correlation of x [batch, in, 1 to 3 spatial axes] with
// weight [out, in/groups, kernel...], as [batch, out, sizes...]. Each size is
//
//	(size + 2·padding - dilation·(kernel-1) - 1) / stride + 1
//
// For channels-last data, pass a Transpose of it, and likewise of ConvInto's destination.
func (o Ops) Conv(x, weight *Tensor, options ConvOptions) (*Tensor, error) {
	q := o.queue.For("Conv")
	c, err := newConvolution(q, x, weight, &options, (*convolution).checkForward)
	if err != nil {
		return nil, err
	}
	return c.produce(q, &c.Dst, plan.Conv)
}

// ConvInto sets dst to the result of Conv.
func (o Ops) ConvInto(dst, x, weight *Tensor, options ConvOptions) error {
	q := o.queue.For("ConvInto").InPlace()
	c, err := newConvolution(q, x, weight, &options, (*convolution).checkForward)
	if err != nil {
		return err
	}
	if err := plan.CheckResult(q, dst, c.X.Type, &c.shape); err != nil {
		return err
	}
	var temps plan.Temps
	defer temps.Close()
	c.Dst = plan.Of(dst)
	for _, input := range []*plan.Operand{&c.X, &c.Weight, &c.Bias} {
		if *input, err = temps.Apart(q, &c.Dst, *input); err != nil {
			return q.Fail(err)
		}
	}
	return q.Fail(plan.Conv(q, &c.Convolution))
}

// ConvTranspose returns the transposed convolution of x [batch, in, 1 to 3 spatial
// axes] with weight [in, out/groups, kernel...], as [batch, out, sizes...]. It is
// also the gradient of Conv's input, given that of its result. Each size is
//
//	(size-1)·stride - 2·padding + dilation·(kernel-1) + outputPadding + 1
func (o Ops) ConvTranspose(x, weight *Tensor, options ConvOptions) (*Tensor, error) {
	q := o.queue.For("ConvTranspose")
	c, err := newConvolution(q, x, weight, &options, (*convolution).checkTransposed)
	if err != nil {
		return nil, err
	}
	return c.produce(q, &c.Dst, plan.ConvTranspose)
}

// ConvGradWeight returns the gradient of Conv's weight, [out, in/groups, kernel...],
// given its input x and the gradient of its result. The kernel has one size for all
// spatial axes, or one for each. The sum is in a fixed order, so results repeat.
func (o Ops) ConvGradWeight(x, gradient *Tensor, kernel []int, options ConvOptions) (*Tensor, error) {
	q := o.queue.For("ConvGradWeight")
	options.Bias = nil
	c, err := newConvolution(q, x, gradient, &options, func(c *convolution, gradient plan.Operand) error {
		return c.checkGradient(gradient, kernel)
	})
	if err != nil {
		return nil, err
	}
	return c.produce(q, &c.Weight, plan.ConvGradWeight)
}

// convolution is checked arguments, and the shape of their result.
type convolution struct {
	plan.Convolution
	options *ConvOptions
	shape   layout.Layout
}

// newConvolution checks what all forms share, and leaves the second tensor to complete.
func newConvolution(q device.Queue, x, second *Tensor, options *ConvOptions, complete func(*convolution, plan.Operand) error) (*convolution, error) {
	tensors := []*Tensor{x, second}
	if options.Bias != nil {
		tensors = append(tensors, options.Bias)
	}
	if err := plan.Check(q, plan.Floats, tensors...); err != nil {
		return nil, err
	}
	c, other := &convolution{options: options}, plan.Of(second)
	c.X, c.Bias, c.Groups = plan.Of(x), plan.Of(options.Bias), cmp.Or(options.Groups, 1)
	switch {
	case c.X.Rank != other.Rank || c.X.Rank <= firstSpatialAxis:
		return nil, q.Fail(errs.BadShape("%v and %v do not both have two axes and then the same 1 to 3 spatial ones", c.X.Layout, other.Layout))
	case c.Groups < 1 || c.X.Dims[channelAxis]%c.Groups != 0:
		return nil, q.Fail(errs.BadArgument("the channels of the input %v do not make %d groups", c.X.Layout, c.Groups))
	}
	if err := complete(c, other); err != nil {
		return nil, q.Fail(err)
	}
	if options.Bias != nil && (c.Bias.Rank != 1 || c.Bias.Dims[0] != c.shape.Dims[channelAxis]) {
		return nil, q.Fail(errs.BadShape("the bias %v does not match the channels of the result %v", c.Bias.Layout, c.shape))
	}
	return c, nil
}

func (c *convolution) slide(kernel []int) (sliding, error) {
	s, err := newSliding(&c.X.Layout, kernel, c.options.Stride, c.options.Padding, c.options.Dilation)
	c.Slides = s.slides
	return s, err
}

// forwardShape returns the shape of Conv's result.
func (c *convolution) forwardShape(channels int, kernel []int) (s sliding, shape layout.Layout, err error) {
	switch {
	case len(c.options.OutputPadding) > 0:
		err = errs.BadArgument("the output padding %v is for ConvTranspose alone", c.options.OutputPadding)
	case channels%c.Groups != 0:
		err = errs.BadShape("%d output channels do not make %d groups", channels, c.Groups)
	default:
		s, err = c.slide(kernel)
	}
	if err == nil {
		shape, err = s.shape(c.X.Dims[0], channels, s.stops)
	}
	return s, shape, err
}

func (c *convolution) checkForward(weight plan.Operand) (err error) {
	if c.Weight = weight; weight.Dims[1] != c.X.Dims[channelAxis]/c.Groups {
		return errs.BadShape("the input %v and the weight %v are not [batch, in, ...] and [out, in/%d, ...]", c.X.Layout, weight.Layout, c.Groups)
	}
	_, c.shape, err = c.forwardShape(weight.Dims[0], weight.Shape()[firstSpatialAxis:])
	return err
}

func (c *convolution) checkGradient(gradient plan.Operand, kernel []int) error {
	s, result, err := c.forwardShape(gradient.Dims[channelAxis], kernel)
	if err != nil {
		return err
	}
	if c.Dst = gradient; !slices.Equal(gradient.Shape(), result.Shape()) {
		return errs.BadShape("the gradient has shape %v, and the convolution of %v has %v", gradient.Layout, c.X.Layout, result)
	}
	c.shape, err = layout.Dense(append([]int{gradient.Dims[channelAxis], c.X.Dims[channelAxis] / c.Groups}, s.kernel...)...)
	return err
}

func (c *convolution) checkTransposed(weight plan.Operand) error {
	if c.Weight = weight; weight.Dims[0] != c.X.Dims[channelAxis] || weight.Dims[1] > maxReach/c.Groups {
		return errs.BadShape("the input %v and the weight %v are not [batch, in, ...] and [in, out/%d, ...]", c.X.Layout, weight.Layout, c.Groups)
	}
	s, err := c.slide(weight.Shape()[firstSpatialAxis:])
	if err != nil {
		return err
	}
	extra, err := perAxis("output padding", c.options.OutputPadding, len(s.slides), 0, 0)
	if err != nil {
		return err
	}
	for axis, slide := range s.slides {
		if extra[axis] >= max(slide.Stride, slide.Dilation) {
			return errs.BadArgument("the output padding %v is not below the stride or the dilation in %+v", c.options.OutputPadding, s.slides)
		}
		if s.input[axis]-1 > maxReach/slide.Stride {
			return s.tooLarge()
		}
	}
	c.shape, err = s.shape(c.X.Dims[0], weight.Dims[1]*c.Groups, func(axis int) int {
		return (s.input[axis]-1)*s.slides[axis].Stride - 2*s.slides[axis].Padding + s.span(axis) + extra[axis]
	})
	return err
}

// produce makes the operand that is the result, and queues its computation.
func (c *convolution) produce(q device.Queue, result *plan.Operand, queue func(device.Queue, *plan.Convolution) error) (*Tensor, error) {
	return plan.Produce(q, c.X.Type, &c.shape, func(dst plan.Operand) error {
		*result = dst
		return queue(q, &c.Convolution)
	})
}
