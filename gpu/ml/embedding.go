package ml

import (
	"cmp"
	"math"
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// Embedding returns the rows of a matrix that indices name, in the indices' shape
// with the rows' axis last. An index out of range gives ErrKernelFailed at the
// next wait or when the result is read.
func (o Ops) Embedding(indices, weight *Tensor) (*Tensor, error) {
	q := o.queue.For("Embedding")
	if err := q.Check(weight); err != nil || weight.Rank() != 2 {
		return nil, cmp.Or(err, q.Fail(errs.BadShape("the weight of shape %v is no matrix", weight.Shape())))
	}
	return plan.Select(q, weight, 0, indices)
}

// RotaryOptions adjusts Rotary.
type RotaryOptions struct {
	// Positions holds integers and broadcasts to the input's shape without its last
	// axis. If it is nil, positions count along the axis before the last.
	Positions *Tensor
	// Offset is added to each position.
	Offset int
	// Size is how much of the last axis is turned; 0 means all of it.
	Size int
	// Interleaved pairs element 2i with 2i+1, as GPT-J does, and not i with i+Size/2, as Llama does.
	Interleaved bool
	// Base makes pair i turn by Base**(-2i/Size) radians for each position; 0 means 10000.
	Base float64
	// Frequencies, if not nil, gives those Size/2 angles itself.
	Frequencies []float64
}

// Rotary applies rotary position embedding along the last axis. Angles stay accurate at any position.
func (o Ops) Rotary(x *Tensor, options RotaryOptions) (*Tensor, error) {
	q := o.queue.For("Rotary")
	src, last, err := plan.CheckAxis(q, plan.Floats, x, -1)
	if err == nil && options.Positions != nil {
		err = plan.Check(q, plan.Kinds{Name: "integers as positions", Include: plan.Integers.Include}, options.Positions)
	}
	if err != nil {
		return nil, err
	}
	size := cmp.Or(options.Size, src.Dims[last])
	op := plan.Rotary{Offset: options.Offset, Interleaved: options.Interleaved}
	if op.Frequency, err = options.frequencies(size, &src.Layout); err == nil {
		op.Positions, err = options.positions(&src.Layout)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, src.Type, &src.Layout, func(dst plan.Operand) error {
		op.Dst, op.Src = dst.Part(0, size), src.Part(0, size)
		rest := src.Dims[last] - size
		return cmp.Or(op.Queue(q), plan.Copy(q, dst.Part(size, rest), src.Part(size, rest)))
	})
}

func (options RotaryOptions) frequencies(size int, shape *layout.Layout) (func(pair int) float64, error) {
	base := cmp.Or(options.Base, 10000)
	isWild := func(x float64) bool { return !(math.Abs(x) < math.Inf(1)) }
	switch {
	case size < 0 || size%2 != 0 || size > shape.Dims[shape.Rank-1]:
		return nil, errs.BadShape("%d is not an even part of the last axis of %v", size, *shape)
	case options.Frequencies == nil && (base < 0 || isWild(base)):
		return nil, errs.BadArgument("the base is %v", base)
	case options.Frequencies == nil:
		return func(pair int) float64 { return math.Pow(base, -2*float64(pair)/float64(size)) }, nil
	case len(options.Frequencies) != size/2 || slices.ContainsFunc(options.Frequencies, isWild):
		return nil, errs.BadArgument("the %d frequencies are not %d finite numbers", len(options.Frequencies), size/2)
	}
	return func(pair int) float64 { return options.Frequencies[pair] }, nil
}

func (options RotaryOptions) positions(shape *layout.Layout) (positions plan.Operand, err error) {
	vectors, _ := shape.SplitLast(1)
	if positions = plan.Of(options.Positions); options.Positions == nil && vectors.Rank > 0 {
		positions.Append(vectors.Dims[vectors.Rank-1], 1)
	}
	if positions.Layout, err = positions.BroadcastTo(&vectors); err != nil {
		return positions, err
	}
	positions.Append(shape.Dims[shape.Rank-1], 0)
	return positions, nil
}
