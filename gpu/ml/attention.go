package ml

import (
	"cmp"
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// AttentionOptions says which keys each query attends to, and how strongly.
// A query that is left with no key gives zeros.
type AttentionOptions struct {
	// Mask broadcasts to [batch, heads, length, keys]. A bool mask is true where a query
	// attends. A float one is added to the scores, and has the queries' type, or
	// float32 if that is narrow.
	Mask *Tensor
	// Causal hides later keys, with the last query lined up with the last key that counts.
	Causal bool
	// Scale multiplies the dot products; 0 means 1/√size.
	Scale float64
	// Lengths holds how many keys count, in any integer type: one number, or one for each
	// sequence. Keys and values past that may hold anything. It is read on the device, so a
	// graph can replay the call while a cache fills. A length that is negative or more than
	// the keys fails with ErrKernelFailed by the next wait.
	Lengths *Tensor
}

// Attention returns softmax(q·kᵀ·scale + mask)·v, as [batch, heads, length, valueSize].
// q is [batch, heads, length, size], k is [batch, keyHeads, keys, size] and v is
// [batch, keyHeads, keys, valueSize]. With fewer key heads, neighbouring query heads share one.
//
// The scores are never stored, so memory grows linearly with the lengths. An input is read in
// place if its last axis is dense and, on a GPU, if its size, offset and other strides are
// multiples of 4; any other is copied first.
func (o Ops) Attention(q, k, v *Tensor, options AttentionOptions) (*Tensor, error) {
	queue := o.queue.For("Attention")
	op, shape, err := newAttention(queue, q, k, v, options)
	if err != nil {
		return nil, err
	}
	return plan.Produce(queue, op.Q.Type, &shape, func(dst plan.Operand) error {
		op.Dst = dst
		return op.Queue(queue)
	})
}

// AttentionInto sets dst to the result of Attention. dst may be any view, such as
// the Transpose of a tensor of shape [batch, length, heads, valueSize].
func (o Ops) AttentionInto(dst, q, k, v *Tensor, options AttentionOptions) error {
	queue := o.queue.For("AttentionInto").InPlace()
	op, shape, err := newAttention(queue, q, k, v, options)
	if err != nil {
		return err
	}
	if err := plan.CheckResult(queue, dst, op.Q.Type, &shape); err != nil {
		return err
	}
	return queue.Fail(attendInto(queue, plan.Of(dst), &op))
}

// attendInto goes through a result of its own if dst overlaps an input.
func attendInto(queue device.Queue, dst plan.Operand, op *plan.Attention) (err error) {
	overlaps := false
	for _, o := range []*plan.Operand{&op.Q, &op.K, &op.V, &op.Mask, &op.Lengths} {
		overlaps = overlaps || dst.Overlaps(o)
	}
	if op.Dst = dst; !overlaps {
		return op.Queue(queue)
	}
	var temps plan.Temps
	defer temps.Close()
	if op.Dst, err = temps.New(queue, dst.Type, &dst.Layout); err != nil {
		return err
	}
	if err := op.Queue(queue); err != nil {
		return err
	}
	return plan.Copy(queue, dst, op.Dst)
}

// newAttention returns the checked operation, but for its destination, and the shape of that.
func newAttention(queue device.Queue, q, k, v *Tensor, options AttentionOptions) (op plan.Attention, shape layout.Layout, err error) {
	if err := plan.Check(queue, plan.Floats, q, k, v); err != nil {
		return op, shape, err
	}
	op.Q, op.K, op.V = plan.Of(q), plan.Of(k), plan.Of(v)
	qs, ks, vs := &op.Q.Dims, &op.K.Dims, &op.V.Dims
	switch {
	case op.Q.Rank != 4 || op.K.Rank != 4 || op.V.Rank != 4 || qs[0] != ks[0] || qs[3] != ks[3] || [3]int(ks[:]) != [3]int(vs[:]):
		err = errs.BadShape("q %v, k %v and v %v are not [batch, heads, length, size], [batch, keyHeads, keys, size] and [batch, keyHeads, keys, valueSize]",
			op.Q.Layout, op.K.Layout, op.V.Layout)
	case qs[1] != 0 && (ks[1] == 0 || qs[1]%ks[1] != 0):
		err = errs.BadShape("the heads of q %v are no multiple of those of k %v", op.Q.Layout, op.K.Layout)
	default:
		shape, err = layout.Dense(qs[0], qs[1], qs[2], vs[3])
	}
	if err != nil {
		return op, shape, queue.Fail(err)
	}
	err = options.apply(queue, &op)
	return op, shape, err
}

// apply checks the options against the shapes and the type of op's Q and K, and adds them to it.
func (options AttentionOptions) apply(queue device.Queue, op *plan.Attention) (err error) {
	computed := plan.ClassOf(op.Q.Type).Type()
	if !(math.Abs(options.Scale) <= math.MaxFloat32 || computed == dtype.Float64 && math.Abs(options.Scale) <= math.MaxFloat64) {
		return queue.Fail(errs.BadArgument("the scale %v is not finite in %s", options.Scale, computed))
	}
	op.Causal, op.Scale = options.Causal, cmp.Or(options.Scale, 1/math.Sqrt(float64(max(op.Q.Dims[3], 1))))
	if options.Mask != nil {
		if err := queue.Check(options.Mask); err != nil {
			return err
		}
		if op.Mask = plan.Of(options.Mask); op.Mask.Type != dtype.Bool && op.Mask.Type != op.Q.Type && op.Mask.Type != computed {
			return queue.Fail(errs.BadArgument("a mask of %s does not go with queries of %s; use Cast", op.Mask.Type, op.Q.Type))
		}
		scores, err := layout.Dense(op.Q.Dims[0], op.Q.Dims[1], op.Q.Dims[2], op.K.Dims[2])
		if err != nil {
			return queue.Fail(err)
		}
		if op.Mask.Layout, err = op.Mask.BroadcastTo(&scores); err != nil {
			return queue.Fail(err)
		}
	}
	if options.Lengths == nil {
		return nil
	}
	if err := plan.Check(queue, plan.Integers, options.Lengths); err != nil {
		return err
	}
	if op.Lengths = plan.Of(options.Lengths); op.Lengths.Count() == 1 {
		op.Lengths.Layout = layout.Layout{Offset: op.Lengths.Offset}
	}
	batch, _ := op.Q.SplitLast(3)
	op.Lengths.Layout, err = op.Lengths.BroadcastTo(&batch)
	return queue.Fail(err)
}
