package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/arith"
	"github.com/puregpu/puregpu/kernels/elementwise"
	"github.com/puregpu/puregpu/kernels/elementwise/gen"
)

type binaryOp struct {
	op        arith.Binary
	dst, a, b Operand
}

// Binary sets dst to a op b. The three have one shape and type, and each input
// lies apart from dst or is that very view.
func Binary(q device.Queue, operation arith.Binary, dst, a, b Operand) error {
	op := &binaryOp{operation, dst, a, b}
	return Run(q, op, Cost{Steps: dst.Count()}, &op.dst, &op.a, &op.b)
}

func (op *binaryOp) OnHost(context.Context) error {
	host.Binary(op.op, &op.dst.View, &op.a.View, &op.b.View)
	return nil
}

func (op *binaryOp) OnDevice(q device.Queue) error {
	dst, a, b := &op.dst, &op.a, &op.b
	layout.Simplify(&dst.Layout, &a.Layout, &b.Layout)
	p := elementwise.BinaryPlan{Op: op.op, Quads: Quads[[3]int](&dst.Layout, &a.Layout, &b.Layout)}
	p.Formats[0], p.Formats[1], p.Formats[2] = dst.Format(), a.Format(), b.Format()
	launch := ByClass(dst.Type, gen.BinaryFloat32, gen.BinaryFloat64, gen.BinaryInt64, gen.BinaryUint64)
	return launch(q, device.Cover(p.Quads.Count, elementwise.GroupSize), dst.Storage, a.Storage, b.Storage, p)
}
