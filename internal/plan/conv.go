package plan

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/layout"
)

// Convolution is checked arguments, in PyTorch's layouts. Dst lies apart from the others, and Bias may be absent.
type Convolution struct {
	Dst, X, Weight, Bias Operand
	Groups               int
	Slides               []Slide
}

// The leading axes of a grouped operand. The axes that the window slides along follow.
const (
	groupAxis = iota
	outerAxis // the rows of dst and the weight, and the batch of x
	innerAxis // the batch of dst, and the channels of x and the weight
	firstSlidingAxis
)

// grouped cuts one of the first two axes of o into groups, which become the first axis.
func grouped(o Operand, axis, groups int) Operand {
	o.Dims[axis] /= groups
	o.Insert(groupAxis, groups, o.Dims[axis]*o.Strides[axis])
	return o
}

// swapped exchanges the outer and inner axes of a grouped operand.
func swapped(o Operand) Operand {
	o.Dims[outerAxis], o.Dims[innerAxis] = o.Dims[innerAxis], o.Dims[outerAxis]
	o.Strides[outerAxis], o.Strides[innerAxis] = o.Strides[innerAxis], o.Strides[outerAxis]
	return o
}

// correlation is the one computation behind all three convolutions, on grouped operands:
//
//	dst[g, row, n, stop] = bias[g, row] + Σ weight[g, row, c, tap] · x[g, n, c, slide(stop, tap)]
type correlation struct {
	dst, x, weight, bias Operand
	slides               []Slide
}

func (c *Convolution) correlation(weight Operand) correlation {
	r := correlation{dst: swapped(grouped(c.Dst, 1, c.Groups)), x: grouped(c.X, 1, c.Groups), weight: weight, slides: c.Slides}
	if c.Bias.Type != 0 {
		r.bias = grouped(c.Bias, 0, c.Groups)
	}
	return r
}

// Conv queues the convolution.
func Conv(q device.Queue, c *Convolution) error {
	r := c.correlation(grouped(c.Weight, 0, c.Groups))
	return r.queue(q)
}

// ConvGradWeight sets c.Weight, which lies apart from the others, to its gradient, given that of the result in c.Dst.
// That gradient slides over the input, with the batch as its channels.
func ConvGradWeight(q device.Queue, c *Convolution) error {
	r := c.correlation(grouped(c.Weight, 0, c.Groups))
	r.dst, r.x, r.weight, r.slides = r.weight, swapped(r.x), r.dst, nil
	for _, s := range c.Slides {
		r.slides = append(r.slides, Slide{Stride: s.Dilation, Dilation: s.Stride, Padding: s.Padding})
	}
	return r.queue(q)
}

// ConvTranspose queues the transposed convolution. Results that lie a stride
// apart, a phase, take the same taps, so each phase is a correlation and nothing
// is multiplied by the zeros between the input's elements.
func ConvTranspose(q device.Queue, c *Convolution) error {
	r := c.correlation(swapped(grouped(c.Weight, 0, c.Groups)))
	if r.isEmpty() {
		return r.storeBias(q)
	}
	for i, s := range r.slides {
		if period := s.Stride / gcd(s.Stride, s.Dilation); min(period, r.weight.Dims[firstSlidingAxis+i]) < s.Stride {
			if err := r.storeBias(q); err != nil { // for the phases that have no taps
				return err
			}
			break
		}
	}
	var temps Temps
	defer temps.Close()
	if channels := r.x.Dims[innerAxis]; channels == wholeChunks(channels) && r.variant(q) != nil {
		var err error
		if r.x, err = temps.channelsLast(q, r.x); err != nil { // once, and not for each phase
			return err
		}
	}
	return r.queuePhases(q, 0)
}

// queuePhases cuts the sliding axes, from the given one, into their phases.
func (r *correlation) queuePhases(q device.Queue, from int) error {
	if from == len(r.slides) {
		return r.queue(q)
	}
	axis, s := firstSlidingAxis+from, r.slides[from]
	common := gcd(s.Stride, s.Dilation)
	period := s.Stride / common // between the taps of a phase
	for tap := range min(period, r.weight.Dims[axis]) {
		reached := tap*s.Dilation - s.Padding // from the input's first element
		first := (reached%s.Stride + s.Stride) % s.Stride
		if first >= r.dst.Dims[axis] {
			continue
		}
		phase := *r
		keepEvery(&phase.dst.Layout, axis, first, s.Stride)
		keepEvery(&phase.weight.Layout, axis, tap, period)
		phase.slides = append([]Slide(nil), r.slides...)
		phase.slides[from] = Slide{Stride: 1, Dilation: -s.Dilation / common, Padding: (reached - first) / s.Stride}
		if err := phase.queuePhases(q, from+1); err != nil {
			return err
		}
	}
	return nil
}

func keepEvery(l *layout.Layout, axis, first, step int) {
	l.Offset += first * l.Strides[axis]
	l.Dims[axis], l.Strides[axis] = ints.CeilDiv(l.Dims[axis]-first, step), l.Strides[axis]*step
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// isEmpty reports whether there is nothing to multiply.
func (r *correlation) isEmpty() bool { return min(r.dst.Count(), r.x.Count(), r.weight.Count()) == 0 }

// storeBias sets dst to the result of an empty sum.
func (r *correlation) storeBias(q device.Queue) error {
	if r.bias.Type == 0 {
		return Fill(q, r.dst, 0)
	}
	return Copy(q, r.dst, r.spreadBias())
}

// spreadBias returns the bias in the shape of dst.
func (r *correlation) spreadBias() Operand {
	bias := r.bias
	for _, dim := range r.dst.Shape()[innerAxis:] {
		bias.Append(dim, 0)
	}
	return bias
}

func (r *correlation) queue(q device.Queue) error {
	if r.isEmpty() {
		return r.storeBias(q)
	}
	if product, ok := r.asProduct(); ok {
		return FusedMatMul(q, product.dst, product.a, product.b, &product.Epilogue)
	}
	if v := r.variant(q); v != nil {
		return v.queue(q, *r)
	}
	return r.portably(q)
}

// asProduct returns the plain matrix product that a window of one element is, where the layouts allow.
func (r *correlation) asProduct() (p matMulOp, ok bool) {
	if r.dst.Dims[groupAxis] > 1 || r.weight.Count() != r.weight.Dims[outerAxis]*r.weight.Dims[innerAxis] {
		return p, false
	}
	_, stops := r.dst.SplitLast(len(r.slides))
	_, plane := r.x.SplitLast(len(r.slides))
	_, taps := r.weight.SplitLast(len(r.slides))
	s := newSweep(&stops, &plane, &taps, r.slides)
	followInput(&s.Stops)
	if s.Bounds.Origin != 0 || s.Stops[0].Rank > 1 {
		return p, false
	}
	batch, rows, channels, columns := r.dst.Dims[innerAxis], r.dst.Dims[outerAxis], r.x.Dims[innerAxis], stops.Count()
	matrices := func(o Operand, m, n int, strides ...int) Operand {
		o.Layout = layout.Layout{Offset: o.Offset}
		for i, dim := range [...]int{batch, m, n} {
			o.Append(dim, strides[i])
		}
		return o
	}
	p.dst = matrices(r.dst, rows, columns, r.dst.Strides[innerAxis], r.dst.Strides[outerAxis], s.Stops[0].Strides[0])
	p.a = matrices(r.weight, rows, channels, 0, r.weight.Strides[outerAxis], r.weight.Strides[innerAxis])
	p.b = matrices(r.x, channels, columns, r.x.Strides[outerAxis], r.x.Strides[innerAxis], s.Stops[1].Strides[0])
	p.b.Offset += s.Stops[1].Offset
	if p.Alpha, p.Beta = 1, 1; r.bias.Type != 0 {
		p.Bias = matrices(r.bias, rows, columns, 0, r.bias.Strides[outerAxis], 0)
	}
	return p, true
}
