package lattice

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/internal/kernels/pqring/gen"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

const stepsPerCoefficient = 64

// ringOp is some steps in one ring.
type ringOp struct {
	*pqring.Tables
	steps pqring.Steps
}

func (r Ring) single(name string, steps pqring.Steps, operands ...Polynomial) (Polynomial, error) {
	results, err := r.onSlices(name, steps, operands[:1], operands[1:])
	if err != nil {
		return Polynomial{}, err
	}
	defer clear(results)
	return results[0], nil
}

func (r Ring) onSlices(name string, steps pqring.Steps, a, b []Polynomial) ([]Polynomial, error) {
	q, op := r.queue.For(name), ringOp{r.tables, steps}
	if r.tables == nil {
		return nil, unknownSet(q)
	} else if steps.UsesB() && len(b) != 1 && len(b) != len(a) {
		return nil, q.Fail(errs.BadArgument("the operands have %d and %d polynomials", len(a), len(b)))
	}
	results := make([]Polynomial, len(a))
	err := batch.Route(q, batch.Workload{Op: "ring " + strconv.Itoa(int(op.Q)<<8|int(steps)), Items: len(a)},
		func(ctx context.Context) error { return op.onHost(ctx, results, a, b) },
		func(q device.Queue) error { return op.stream(q.Secret(), results, a, b) })
	if err != nil {
		clear(results)
		return nil, err
	}
	return results, nil
}

func (op ringOp) onHost(ctx context.Context, results, a, b []Polynomial) error {
	const grain = 16
	parallel.For(len(results), grain, func(start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			var second Polynomial
			if op.steps.UsesB() {
				second = b[min(i, len(b)-1)]
			}
			results[i] = a[i]
			op.Apply((*[pq.Degree]uint32)(&results[i]), (*[pq.Degree]uint32)(&second), op.steps)
		}
	})
	return ctx.Err()
}

// stream lays out a job's input as its part of a, and then that of b.
func (op ringOp) stream(q device.Queue, results, a, b []Polynomial) error {
	return batch.Run(q, device.Bytes(results), polynomialSize, func(first int) batch.Job {
		count := min(len(a)-first, batch.JobSize/polynomialSize)
		left, right := device.Bytes(a[first:][:count]), device.Bytes(b)
		if len(b) > 1 {
			right = device.Bytes(b[first:][:count])
		}
		return batch.Job{Count: count, Size: len(left) + len(right), Launch: func(out, in device.Span) error {
			x, y := in.Range(0, len(left)), in.Range(len(left), len(right))
			if err := cmp.Or(q.Write(x, left), q.Write(y, right)); err != nil {
				return err
			}
			return op.launch(q, out, x, y)
		}}
	})
}

func (op ringOp) launch(q device.Queue, result, a, b device.Span) error {
	roots, err := batch.Upload(q, device.Bytes(op.Roots))
	if err != nil {
		return err
	}
	defer batch.Free(roots)
	type words = device.Slice[uint32]
	return gen.Apply(q.WithCost(result.Size()/wordSize*stepsPerCoefficient), device.Groups(result.Size()/polynomialSize), words(result), words(a), words(b), words(roots.Span()), op.Ring, op.steps)
}

// ringTensorOp has contiguous operands.
type ringTensorOp struct {
	ringOp
	result   plan.Operand
	operands [2]plan.Operand
}

func (r Ring) onTensors(name string, steps pqring.Steps, operands ...*device.Tensor) (*device.Tensor, error) {
	q, op := r.queue.For(name).Secret(), &ringTensorOp{ringOp: ringOp{r.tables, steps}}
	if r.tables == nil {
		return nil, unknownSet(q)
	}
	for i, t := range operands {
		if err := q.Check(t); err != nil {
			return nil, err
		} else if t.DType() != dtype.Uint32 {
			return nil, q.Fail(errs.BadArgument("an operand is %s, not uint32", t.Describe()))
		} else if shape := t.Shape(); len(shape) == 0 || shape[len(shape)-1] != pq.Degree {
			return nil, q.Fail(errs.BadShape("an operand is %s, whose last axis is not %d", t.Describe(), pq.Degree))
		} else if op.operands[i] = plan.Of(t); op.operands[i].Count() != pq.Degree && !slices.Equal(shape, operands[0].Shape()) {
			return nil, q.Fail(errs.BadShape("the operands are %s and %s", operands[0].Describe(), t.Describe()))
		}
	}
	return plan.Produce(q, dtype.Uint32, &op.operands[0].Layout, func(result plan.Operand) (err error) {
		var temps plan.Temps
		defer temps.Close()
		for i := range operands {
			if o := &op.operands[i]; !o.IsContiguous() {
				if *o, err = temps.Packed(q, dtype.Uint32, *o); err != nil {
					return err
				}
			}
		}
		op.result = result
		return plan.Run(q, op, plan.Cost{Steps: result.Count() * stepsPerCoefficient}, &op.result, &op.operands[0], &op.operands[1])
	})
}

// elementsOf returns the elements of a contiguous operand, which may be absent.
func elementsOf(o *plan.Operand) device.Span {
	if o.Rank == 0 {
		return device.Span{}
	}
	return o.Storage.Range(o.Offset*wordSize, o.Count()*wordSize)
}

func (op *ringTensorOp) OnHost(ctx context.Context) error {
	of := func(o *plan.Operand) []Polynomial {
		if o.Rank == 0 {
			return nil
		}
		return device.Elements[Polynomial](o.Data[o.Offset*wordSize:][:o.Count()*wordSize])
	}
	return op.onHost(ctx, of(&op.result), of(&op.operands[0]), of(&op.operands[1]))
}

func (op *ringTensorOp) OnDevice(q device.Queue) error {
	return op.launch(q, elementsOf(&op.result), elementsOf(&op.operands[0]), elementsOf(&op.operands[1]))
}
