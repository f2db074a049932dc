package plan

import (
	"context"
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/kernels/elementwise/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
)

type binaryOp struct {
	op        arith.Binary
	dst, a, b Operand
}

// spareBinaryOps holds those that a device is done with. The commonest operation
// is often so small that allocating and copying its operands would be much of its time.
var spareBinaryOps = sync.Pool{New: func() any { return new(binaryOp) }}

// Binary sets dst to a op b. The three have one type, and the inputs broadcast to dst.
func Binary(q device.Queue, operation arith.Binary, dst, a, b *device.Tensor) (err error) {
	var temps Temps
	defer temps.Close()
	op := spareBinaryOps.Get().(*binaryOp)
	op.op = operation
	op.dst.set(dst)
	op.a.set(a)
	op.b.set(b)
	for _, input := range []*Operand{&op.a, &op.b} {
		if input.Layout != op.dst.Layout {
			if *input, err = temps.Elementwise(q, &op.dst, *input); err != nil {
				return err
			}
		}
	}
	err = Run(q, op, Cost{Steps: op.dst.Count()}, &op.dst, &op.a, &op.b)
	if !q.OnHost() { // where the task keeps it
		op.dst.Storage, op.a.Storage, op.b.Storage = device.Span{}, device.Span{}, device.Span{}
		spareBinaryOps.Put(op)
	}
	return err
}

func (op *binaryOp) OnHost(context.Context) error {
	host.Binary(op.op, &op.dst.View, &op.a.View, &op.b.View)
	return nil
}

func (op *binaryOp) OnDevice(q device.Queue) error {
	dst, a, b := &op.dst, &op.a, &op.b
	layout.Simplify(&dst.Layout, &a.Layout, &b.Layout)
	format := dst.Format()
	p := elementwise.BinaryPlan{Op: op.op, Formats: [3]strided.Format{format, format, format}}
	startQuads(&p.Quads, &dst.Layout, &a.Layout, &b.Layout)
	launch := ByClass(dst.Type, gen.BinaryFloat32, gen.BinaryFloat64, gen.BinaryInt64, gen.BinaryUint64)
	return launch(q, device.Cover(p.Quads.Count, elementwise.GroupSize), dst.Storage, a.Storage, b.Storage, p)
}
