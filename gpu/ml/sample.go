package ml

import (
	"cmp"
	"math"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/generate"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Dropout zeroes each element with probability p, and scales the others by
// 1/(1-p). A seed drops the same elements on every backend.
func (o Ops) Dropout(x *Tensor, p float64, seed uint64) (*Tensor, error) {
	q := o.queue.For("Dropout")
	if err := plan.Check(q, plan.Floats, x); err != nil {
		return nil, err
	}
	if !(p >= 0 && p <= 1) {
		return nil, q.Fail(errs.BadArgument("%v is no probability", p))
	}
	var temps plan.Temps
	defer temps.Close()
	shape := plan.LayoutOf(x)
	draws, err := temps.New(q, dtype.Float32, &shape)
	if err == nil {
		err = plan.Sequence{Kind: generate.Uniform, Seed: seed}.Queue(q, draws)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	kept, err := plan.Eval(q.WithScope(nil), plan.Combine(arith.GreaterEqual, &draws, p))
	if temps = append(temps, kept); err != nil {
		return nil, err
	}
	return plan.Eval(q, plan.Where(kept, plan.Combine(arith.Mul, x, 1/(1-p)), 0))
}

// SampleOptions adjusts Sample.
type SampleOptions struct {
	// Temperature divides the logits; 0 means 1. For greedy decoding use TensorOps.ArgMax.
	Temperature float64
	// TopK, if not 0, allows only that many of the likeliest indices.
	TopK int
	// TopP, if not 0, then allows only the fewest likeliest whose probabilities reach it.
	TopP float64
	Seed uint64
	// Step, if not nil, is one integer that is read on the device and varies the
	// draw, so that each replay of a graph can make a new one.
	Step *Tensor
}

// Sample draws one int64 index from the softmax of each run of logits along the last axis.
func (o Ops) Sample(logits *Tensor, options SampleOptions) (*Tensor, error) {
	q := o.queue.For("Sample")
	src, last, err := plan.CheckAxis(q, plan.Floats, logits, -1)
	if err == nil && options.Step != nil {
		err = plan.Check(q, plan.Kinds{Name: "an integer as the step", Include: plan.Integers.Include}, options.Step)
	}
	if err = cmp.Or(err, q.Fail(options.check(logits))); err != nil {
		return nil, err
	}
	draws, _ := src.SplitLast(1)
	return plan.Produce(q, dtype.Int64, &draws, func(dst plan.Operand) error {
		if dst.Count() == 0 {
			return nil
		}
		var temps plan.Temps
		defer temps.Close()
		wide, err := temps.Packed(q, dtype.Float32, src)
		if err == nil && cmp.Or(options.Temperature, 1) != 1 {
			err = plan.EvalInto(q, temps[0], plan.Combine(arith.Div, &wide, options.Temperature))
		}
		if err != nil {
			return err
		}
		candidates := min(cmp.Or(options.TopK, src.Dims[last]), src.Dims[last])
		return plan.Draw{Logits: wide, Candidates: candidates, Mass: cmp.Or(options.TopP, 1), Seed: options.Seed, Step: plan.Of(options.Step)}.Queue(q, dst)
	})
}

func (options SampleOptions) check(logits *Tensor) error {
	shape := logits.Shape()
	switch {
	case len(shape) == 0 || shape[len(shape)-1] == 0:
		return errs.BadShape("logits of shape %v leave nothing to draw", shape)
	case options.Step != nil && options.Step.Len() != 1:
		return errs.BadShape("the step has shape %v, not one element", options.Step.Shape())
	case !(options.Temperature >= 0 && options.Temperature < math.Inf(1)) || options.TopK < 0 || !(options.TopP >= 0 && options.TopP <= 1):
		return errs.BadArgument("temperature %v, top-k %d or top-p %v is out of range", options.Temperature, options.TopK, options.TopP)
	}
	return nil
}
