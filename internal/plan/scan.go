package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/scan"
	"github.com/puregpu/puregpu/internal/kernels/scan/gen"
)

// The elements that one thread scans: few where neighbours share a line, and many where they have one each.
const (
	scannedInTeams = 8
	scannedAlone   = 256
	manyLines      = 1024
)

type cumSumOp struct{ dst, src Operand }

// CumSum sets dst to the running sums along src's last axis. dst's type is of
// src's class, and it lies apart from src or is that very view.
func CumSum(q device.Queue, dst, src Operand) error {
	op := &cumSumOp{dst, src}
	return Run(q, op, Cost{Steps: 4 * dst.Count()}, &op.dst, &op.src)
}

func (op *cumSumOp) OnHost(context.Context) error {
	host.CumSum(&op.dst.View, &op.src.View)
	return nil
}

func (op *cumSumOp) OnDevice(q device.Queue) error {
	p := scan.Plan{Dst: op.dst.Format(), Src: op.src.Format(), PerThread: scannedAlone, Lines: linesOf[[2]int](&op.dst, &op.src)}
	if op.src.hasDenseLines() || p.Lines.Count < manyLines {
		p.PerThread, p.LaneBits = scannedInTeams, laneBitsFor(ints.CeilDiv(p.Lines.Length, scannedInTeams))
	}
	parts := ints.CeilDiv(p.Lines.Length, p.PerThread<<p.LaneBits)
	grid, launch := teamGrid(p.Lines.Count, p.LaneBits, parts), ByClass(op.src.Type, gen.Float32, gen.Float64, gen.Integer, gen.Integer)
	if parts == 1 {
		return launch(q, grid, op.dst.Storage, op.src.Storage, device.Span{}, p)
	}
	var temps Temps
	defer temps.Close()
	sums, err := temps.shaped(q, ClassOf(op.src.Type).Type(), p.Lines.Count, parts)
	if err != nil {
		return err
	}
	summing := p
	summing.SumParts = true
	if err := launch(q, grid, device.Span{}, op.src.Storage, sums.Storage, summing); err != nil {
		return err
	}
	if err := CumSum(q, sums, sums); err != nil {
		return err
	}
	return launch(q, grid, op.dst.Storage, op.src.Storage, sums.Storage, p)
}
