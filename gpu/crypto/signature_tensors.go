package crypto

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// byteRows is an operand with the place of each of its rows.
type byteRows struct {
	plan.Operand
	hash.Rows
}

func (r *byteRows) row(i int) []byte { return r.Data[r.At(i):][:r.Length] }

// from returns the rows from first on.
func (r *byteRows) from(first int) hash.Rows {
	return hash.Rows{Start: r.At(first), Length: r.Length, Stride: r.Stride}
}

type signatureOp struct {
	*scheme
	results                    plan.Operand
	keys, messages, signatures byteRows
}

func (s *scheme) onTensors(q device.Queue, keys, messages, signatures *device.Tensor) (*device.Tensor, error) {
	op := &signatureOp{scheme: s}
	const anyWidth = -1
	inputs := []struct {
		name   string
		tensor *device.Tensor
		width  int
		rows   *byteRows
	}{{"signatures", signatures, s.signatureWidth, &op.signatures}, {"digests", messages, numberSize, &op.messages}, {"keys", keys, s.KeyWidth, &op.keys}}
	if s.hashes {
		inputs[1].name, inputs[1].width = "messages", anyWidth
	} else if s.KeyWidth == 0 {
		inputs = inputs[:2]
	}
	count := signatures.Layout().Dims[0]
	for _, in := range inputs {
		if err := cmp.Or(q.Fail(s.err), q.Check(in.tensor)); err != nil {
			return nil, err
		} else if in.tensor.DType() != dtype.Uint8 {
			return nil, q.Fail(errs.BadArgument("the %s are %s, not uint8", in.name, in.tensor.Describe()))
		} else if shape := in.tensor.Shape(); len(shape) != 2 || shape[0] != count {
			return nil, q.Fail(errs.BadArgument("the %s are %s, not %d rows", in.name, in.tensor.Describe(), count))
		} else if in.width != anyWidth && shape[1] != in.width {
			return nil, q.Fail(errs.BadArgument("the %s are %s, not rows of %d", in.name, in.tensor.Describe(), in.width))
		}
	}
	if err := batch.CheckRowLength(q, messages.Shape()[1]); err != nil {
		return nil, q.Fail(err)
	}
	resultType, sizes := dtype.Bool, []int{count}
	if s.resultSize > 1 {
		resultType, sizes = dtype.Uint8, []int{count, s.resultSize}
	}
	shape, err := layout.Dense(sizes...)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, resultType, &shape, func(dst plan.Operand) (err error) {
		var temps plan.Temps
		defer temps.Close()
		for _, in := range inputs {
			if in.rows.Operand, in.rows.Rows, err = asRows(q, &temps, plan.Of(in.tensor)); err != nil {
				return err
			}
		}
		op.results = dst
		const stepsPerCheck = 1 << 18
		return plan.Run(q, op, plan.Cost{Steps: plan.Times(count, stepsPerCheck+hashedByteCost*op.messages.Length)}, &op.results, &op.keys.Operand, &op.messages.Operand, &op.signatures.Operand)
	})
}

func (op *signatureOp) OnHost(ctx context.Context) error {
	parallel.For(op.results.Dims[0], 1, func(start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			op.check(op.results.Data[i*op.resultSize:][:op.resultSize], op.keys.row(i), op.messages.row(i), op.signatures.row(i))
		}
	})
	return ctx.Err()
}

func (op *signatureOp) OnDevice(q device.Queue) error {
	multiples, err := op.kernels.uploadMultiples(q)
	if err != nil {
		return err
	}
	defer batch.Free(multiples)
	input := schemeInput{Batch: op.Batch, keys: op.keys.Storage, data: op.messages.Storage, signatures: op.signatures.Storage}
	for first, count := 0, op.results.Dims[0]; first < count && err == nil; first += input.count {
		input.count = min(count-first, signaturesPerLaunch(q))
		input.hashedBytes = input.count * op.messages.Length
		input.Keys, input.Messages, input.Signatures = op.keys.from(first), op.messages.from(first), op.signatures.from(first)
		err = op.kernels.launch(q, op.results.Storage.Range(first*op.resultSize, input.count*op.resultSize), &input, multiples.Span())
	}
	return err
}
