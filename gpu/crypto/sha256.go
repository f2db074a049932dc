package crypto

import (
	"context"
	"crypto/sha256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/hash"
	"github.com/puregpu/puregpu/kernels/hash/gen"
)

// SHA256 returns the digest of each message. A message over 256 KiB is a host
// step: it is one serial chain, which a GPU thread would take far too long over.
func (o Ops) SHA256(messages [][]byte) ([][32]byte, error) {
	digests := make([][32]byte, len(messages))
	err := route(o.queue.For("SHA256"), workload{op: "SHA256", items: len(messages), bytes: totalSize(messages)},
		func(ctx context.Context) error {
			return host.SHA256(ctx, digests, func(i int) []byte { return messages[i] })
		},
		func(q device.Queue) error { return sha256Ragged(q, digests, messages) })
	if err != nil {
		return nil, err
	}
	return digests, nil
}

// SHA256Flat is SHA256 for messages of one length that follow each other in data.
func (o Ops) SHA256Flat(data []byte, length int) ([][32]byte, error) {
	q := o.queue.For("SHA256Flat")
	if length <= 0 || len(data)%length != 0 {
		return nil, q.Fail(plan.BadArgument("%d bytes are not whole messages of %d", len(data), length))
	}
	digests := make([][32]byte, len(data)/length)
	if err := sha256Flat(q, digests, data, length); err != nil {
		return nil, err
	}
	return digests, nil
}

// SHA256FlatInto is SHA256Flat for as many messages as there are digests.
func (o Ops) SHA256FlatInto(digests [][32]byte, data []byte) error {
	q := o.queue.For("SHA256FlatInto")
	length := len(data) / max(len(digests), 1)
	if length*len(digests) != len(data) {
		return q.Fail(plan.BadArgument("%d bytes are not %d messages of one length", len(data), len(digests)))
	}
	return sha256Flat(q, digests, data, length)
}

func sha256Flat(q device.Queue, digests [][32]byte, data []byte, length int) error {
	onHost := func(ctx context.Context) error {
		return host.SHA256(ctx, digests, func(i int) []byte { return data[i*length:][:length] })
	}
	if length > maxDeviceMessage {
		return q.CallHost(onHost)
	}
	return route(q, workload{op: "SHA256Flat", items: len(digests), bytes: len(data)}, onHost, func(q device.Queue) error {
		perJob := jobSize / max(length, sha256.Size)
		return runJobs(q, device.Bytes(digests), sha256.Size, func(first int) job {
			count := min(perJob, len(digests)-first)
			return job{
				count: count, size: count * length,
				upload: func(in device.Span) error { return q.Write(in, data[first*length:][:count*length]) },
				launch: func(out, in device.Span) error {
					return launchSHA256Rows(q, out, in, hash.Rows{Length: length, Stride: length})
				},
			}
		})
	})
}

func launchSHA256Rows(q device.Queue, digests, data device.Span, rows hash.Rows) error {
	out := device.Slice[[8]uint32](digests)
	return gen.SHA256Rows(q, device.Cover(out.Len(), hash.GroupSize), out, data, rows, hash.NewSHA256Padding(rows.Length))
}

func sha256Ragged(q device.Queue, digests [][32]byte, messages [][]byte) error {
	var packer packer
	err := runJobs(q, device.Bytes(digests), sha256.Size, func(first int) job {
		next := packer.plan(q, messages, first, sha256.Size)
		tableSize := next.count * messageEntrySize
		next.launch = func(out, in device.Span) error {
			return gen.SHA256(q, device.Cover(next.count, hash.GroupSize),
				device.Slice[[8]uint32](out), in, device.Slice[hash.Message](in.Range(0, tableSize)))
		}
		return next
	})
	if err != nil || len(packer.tooLong) == 0 {
		return err
	}
	return q.CallHost(func(ctx context.Context) error {
		long := make([][32]byte, len(packer.tooLong))
		err := host.SHA256(ctx, long, func(i int) []byte { return messages[packer.tooLong[i]] })
		for i, index := range packer.tooLong {
			digests[index] = long[i]
		}
		return err
	})
}

// SHA256Tensor hashes along the last axis of a Uint8 tensor, without leaving the
// device. The result has 32 in place of that axis.
func (o Ops) SHA256Tensor(messages *device.Tensor) (*device.Tensor, error) {
	q := o.queue.For("SHA256Tensor")
	if err := q.Check(messages); err != nil {
		return nil, err
	}
	src := plan.Of(messages)
	if src.Type != dtype.Uint8 || src.Rank == 0 {
		return nil, q.Fail(plan.BadArgument("it takes uint8 with at least one axis, not %s", messages.Describe()))
	}
	batch, _ := src.SplitLast(1)
	shape, err := layout.Dense(append(batch.Shape(), sha256.Size)...)
	if err != nil {
		return nil, q.Fail(err)
	}
	return plan.Produce(q, dtype.Uint8, &shape, func(dst plan.Operand) error {
		var temps plan.Temps
		defer temps.Close()
		op := &sha256RowsOp{dst: dst}
		if op.src, op.rows, err = asRows(q, &temps, src); err != nil {
			return err
		}
		return plan.Run(q, op, plan.Cost{Steps: 16 * (src.Count() + dst.Count())}, &op.dst, &op.src)
	})
}

// asRows returns src as evenly spaced, dense rows, copying it if it is not.
func asRows(q device.Queue, temps *plan.Temps, src plan.Operand) (plan.Operand, hash.Rows, error) {
	batch, row := src.SplitLast(1)
	if src.Count() == 0 {
		return src, hash.Rows{}, nil
	}
	if layout.Coalesce(&batch); batch.Rank == 1 && row.IsContiguous() {
		return src, hash.Rows{Start: src.Offset, Length: row.Dims[0], Stride: batch.Strides[0]}, nil
	}
	packed, err := temps.Packed(q, src.Type, src)
	return packed, hash.Rows{Length: row.Dims[0], Stride: row.Dims[0]}, err
}

type sha256RowsOp struct {
	dst, src plan.Operand
	rows     hash.Rows
}

func (op *sha256RowsOp) OnHost(ctx context.Context) error {
	return host.SHA256(ctx, device.Elements[[32]byte](op.dst.Data), func(i int) []byte {
		return op.src.Data[op.rows.Start+i*op.rows.Stride:][:op.rows.Length]
	})
}

func (op *sha256RowsOp) OnDevice(q device.Queue) error {
	return launchSHA256Rows(q, op.dst.Storage, op.src.Storage, op.rows)
}
