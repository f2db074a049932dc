package crypto

import (
	"cmp"
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// HashTensor hashes along the last axis of a Uint8 tensor, without leaving the
// device. The result has the size of a digest in place of that axis.
//
// On a GPU, a row over 4 MiB is a host step, except under BLAKE3, and so is a digest over 4 MiB.
func (o Ops) HashTensor(h Hash, messages *device.Tensor) (*device.Tensor, error) {
	q := h.queue(o.queue.For("HashTensor"))
	if err := cmp.Or(h.check(), checkBytes(q, messages, 1)); err != nil {
		return nil, q.Fail(err)
	}
	outer := messages.Shape()[:messages.Rank()-1]
	return produceFromRows(q, messages, append(outer, h.size), func(dst plan.Operand, src tensorRows) error {
		op := &hashOp{&h, dst, src}
		return plan.Run(q, op, plan.Cost{Steps: 16 * (src.Count() + dst.Count())}, &op.dst, &op.src.Operand)
	})
}

func checkBytes(q device.Queue, t *device.Tensor, rank int) error {
	if err := q.Check(t); err != nil {
		return err
	}
	if t.DType() != dtype.Uint8 || t.Rank() < rank {
		return errs.BadArgument("it takes uint8 of rank %d or more, not %s", rank, t.Describe())
	}
	return nil
}

// tensorRows is the messages along a tensor's last axis.
type tensorRows struct {
	plan.Operand
	rows  hash.Rows
	count int
}

func (r *tensorRows) onHost() host.Messages {
	return host.Messages{Count: r.count, Data: r.Data, Start: r.rows.Start, Length: r.rows.Length, Stride: r.rows.Stride}
}

func (r *tensorRows) onDevice() hashInput {
	return hashInput{Batch: hash.Batch{Rows: r.rows, Count: r.count}, data: r.Storage}
}

// produceFromRows returns a new Uint8 tensor, which fill computes from the rows of t.
func produceFromRows(q device.Queue, t *device.Tensor, shape []int, fill func(dst plan.Operand, src tensorRows) error) (*device.Tensor, error) {
	dense, err := layout.Dense(shape...)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, dtype.Uint8, &dense, func(dst plan.Operand) (err error) {
		var temps plan.Temps
		defer temps.Close()
		src := tensorRows{Operand: plan.Of(t)}
		outer, _ := src.SplitLast(1)
		src.count = outer.Count()
		if src.Operand, src.rows, err = asRows(q, &temps, src.Operand); err != nil {
			return err
		}
		return fill(dst, src)
	})
}

// asRows returns src as evenly spaced, dense rows, copying it if it is not.
func asRows(q device.Queue, temps *plan.Temps, src plan.Operand) (plan.Operand, hash.Rows, error) {
	outer, row := src.SplitLast(1)
	if src.Count() == 0 {
		return src, hash.Rows{}, nil
	}
	if layout.Coalesce(&outer); outer.Rank == 1 && row.IsContiguous() {
		return src, hash.Rows{Start: src.Offset, Length: row.Dims[0], Stride: outer.Strides[0]}, nil
	}
	packed, err := temps.Packed(q, src.Type, src)
	return packed, hash.Rows{Length: row.Dims[0], Stride: row.Dims[0]}, err
}

type hashOp struct {
	*Hash
	dst plan.Operand
	src tensorRows
}

func (op *hashOp) OnHost(ctx context.Context) error {
	return op.onHost(ctx, op.dst.Data[:op.dst.Count()], op.src.onHost())
}

func (op *hashOp) OnDevice(q device.Queue) error {
	return op.launchRows(q, op.dst.Storage, op.src.onDevice())
}

// launchRows hashes rows of any length.
func (h *Hash) launchRows(q device.Queue, digests device.Span, in hashInput) error {
	const few = 1 << 12
	if in.Size = h.size; h.splitter != nil && in.Length > h.threadLimit(in.Count, few) {
		return h.splitter.hashRows(q, digests, in)
	}
	if max(in.Length, h.size) > batch.MaxDeviceRow && in.Cut == 0 && in.table.Size() == 0 {
		return h.rowsOnHost(q, digests, in)
	}
	return h.launch(q, digests, in)
}

// rowsOnHost is the host step for rows that would keep a GPU's thread busy until its watchdog ends the device.
func (h *Hash) rowsOnHost(q device.Queue, digests device.Span, in hashInput) (err error) {
	if err := batch.CheckResultSize(1, in.Length); err != nil {
		return err
	}
	message, digest := make([]byte, in.Length), make([]byte, h.size)
	defer func() { clear(message); clear(digest) }()
	for i := 0; i < in.Count && err == nil; i++ {
		if err = q.Read(message, in.data.Range(in.At(i), in.Length)); err == nil {
			err = q.CallHost(func(ctx context.Context) error { return h.onHost(ctx, digest, List([][]byte{message}).batch) })
		}
		if err == nil {
			err = q.Write(digests.Range(i*h.size, h.size), digest)
		}
	}
	return err
}
