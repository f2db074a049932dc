package plan

import (
	"context"
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/order"
	"github.com/puregpu/puregpu/internal/kernels/order/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// searchedPerThread is the most elements that one thread looks through for an extreme.
const searchedPerThread = 32

// entryWords is the int64s that an order.Entry takes.
const entryWords = 2

type orderOp struct {
	dst, src Operand
	keying   order.Keying
}

// Order writes along dst's last axis the int64 indices that sort src's, as many as dst has room for.
func Order(q device.Queue, dst, src Operand, keying order.Keying) error {
	op := &orderOp{dst, src, keying}
	return Run(q, op, Cost{Steps: 16 * src.Count()}, &op.dst, &op.src)
}

func (op *orderOp) OnHost(ctx context.Context) error {
	return host.Order(ctx, &op.dst.View, &op.src.View, op.keying)
}

func (op *orderOp) OnDevice(q device.Queue) error {
	var temps Temps
	defer temps.Close()
	if op.dst.length() == 1 {
		return op.findFirst(q, &temps, op.src, false)
	}
	sorted, err := op.sortBlocks(q, &temps)
	if err == nil && op.src.length() > order.BlockSize {
		sorted, err = op.mergeBlocks(q, &temps, sorted)
	}
	if err != nil {
		return err
	}
	sorted.Offset, sorted.Strides[sorted.Rank-1] = 1, entryWords
	return Copy(q, op.dst, sorted.Part(0, op.dst.length()))
}

// newEntries returns room for so many entries for each line.
func (op *orderOp) newEntries(q device.Queue, temps *Temps, length int) (Operand, error) {
	return temps.Resized(q, dtype.Int64, op.src, entryWords*length)
}

func (op *orderOp) sortBlocks(q device.Queue, temps *Temps) (Operand, error) {
	length := op.src.length()
	entries, err := op.newEntries(q, temps, length)
	if err != nil {
		return Operand{}, err
	}
	p := order.BlockPlan{Format: op.src.Format(), Keying: op.keying, Lines: linesOf[[1]int](&op.src)}
	p.RunBits = uint32(bits.Len(uint(min(length, order.BlockSize) - 1)))
	p.Runs = strided.NewDivisor(ints.CeilDiv(length, 1<<p.RunBits))
	grid := device.Cover(p.Lines.Count*p.Runs.Value<<p.RunBits, order.BlockSize)
	return entries, gen.SortBlocks(q, grid, device.Slice[order.Entry](entries.Storage), op.src.Storage, p)
}

func (op *orderOp) mergeBlocks(q device.Queue, temps *Temps, from Operand) (Operand, error) {
	p := order.MergePlan{Length: op.src.length(), Lines: op.src.Count() / op.src.length(), Keep: op.dst.length()}
	to, err := op.newEntries(q, temps, p.Length)
	for p.Run = order.BlockSize; p.Run < p.Length && err == nil; p.Run *= 2 {
		p.Threads = strided.NewDivisor(ints.CeilDiv(min(2*p.Run, p.Keep), order.MergedPerThread))
		p.Pairs = strided.NewDivisor(ints.CeilDiv(p.Length, 2*p.Run))
		grid := device.Cover(p.Lines*p.Pairs.Value*p.Threads.Value, order.GroupSize)
		err = gen.Merge(q, grid, device.Slice[order.Entry](to.Storage), device.Slice[order.Entry](from.Storage), p)
		from, to = to, from
	}
	return from, err
}

// findFirst searches src, which holds elements or the entries of an earlier pass.
func (op *orderOp) findFirst(q device.Queue, temps *Temps, src Operand, fromEntries bool) (err error) {
	p := order.FirstPlan{Format: op.src.Format(), Keying: op.keying, Lines: linesOf[[2]int](&op.dst, &src), FromEntries: fromEntries}
	p.PartLength = scannedAlone
	if src.hasDenseLines() || p.Lines.Count < manyLines {
		p.LaneBits = laneBitsFor(ints.CeilDiv(p.Lines.Length, searchedPerThread/4))
		p.PartLength = searchedPerThread << p.LaneBits
	}
	parts := ints.CeilDiv(p.Lines.Length, p.PartLength)
	var partial Operand
	if parts > 1 {
		if partial, err = op.newEntries(q, temps, parts); err != nil {
			return err
		}
	}
	grid := teamGrid(p.Lines.Count, p.LaneBits, parts)
	err = gen.First(q, grid, device.Slice[int](op.dst.Storage), device.Slice[order.Entry](partial.Storage), src.Storage, p)
	if err != nil || parts == 1 {
		return err
	}
	partial.Dims[partial.Rank-1] = parts
	return op.findFirst(q, temps, partial.With(partial.Packed()), true)
}
