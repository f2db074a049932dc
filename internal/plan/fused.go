package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/kernels/elementwise/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// pass computes part of an expression into an intermediate.
type pass struct {
	term
	result *input
}

// detach gives t a pass of its own, and makes it read the result. Narrow floats
// stay in float32, so that where an expression is cut does not change its value.
func (c *compiler) detach(t *term) {
	result := new(input)
	result.Type = computedIn(t.typ)
	c.passes = append(c.passes, pass{*t, result})
	t.fragment = loadOf(result)
}

// run queues the passes and then root, freeing each intermediate after its last reader.
func (c *compiler) run(q device.Queue, dst Operand, root *term) (err error) {
	if dst.Count() == 0 {
		return q.Err()
	}
	root.addReader()
	for i := range c.passes {
		c.passes[i].addReader()
	}
	defer func() {
		for i := range c.passes {
			c.passes[i].result.free()
		}
	}()
	for i := range c.passes {
		p := &c.passes[i]
		if p.result.Operand, err = p.result.owner.New(q, p.result.Type, &p.shape); err != nil {
			return err
		}
		if err := p.queue(q, p.result.Operand); err != nil {
			return err
		}
	}
	return root.queue(q, dst)
}

func (f *fragment) addReader() {
	for _, in := range f.inputs {
		in.readers++
	}
}

func (in *input) free() {
	in.owner.Close()
	in.owner = nil
}

func (f *fragment) queue(q device.Queue, dst Operand) (err error) {
	var temps Temps
	defer temps.Close()
	op := &fusedOp{steps: f.program(), numbers: f.numbers, dst: dst, inputs: make([]Operand, len(f.inputs))}
	if op.numbers == dtype.Bool {
		op.numbers = dtype.Uint8
	}
	reads := make([]*Operand, 0, elementwise.MaxInputs)
	for i, in := range f.inputs {
		if op.inputs[i], err = temps.Elementwise(q, &dst, in.Operand); err != nil {
			return err
		}
		reads = append(reads, &op.inputs[i])
	}
	err = Run(q, op, Cost{Steps: dst.Count() * 4 * len(f.code)}, &op.dst, reads...)
	for _, in := range f.inputs {
		if in.readers--; in.readers == 0 {
			in.free()
		}
	}
	return err
}

// fusedOp runs a program on inputs that have the shape of dst.
type fusedOp struct {
	steps   []elementwise.Step
	numbers dtype.Type
	dst     Operand
	inputs  []Operand
}

func (op *fusedOp) OnHost(context.Context) error {
	views := append(make([]*host.View, 0, 1+elementwise.MaxInputs), &op.dst.View)
	for i := range op.inputs {
		views = append(views, &op.inputs[i].View)
	}
	host.Fused(op.steps, op.numbers, views...)
	return nil
}

func (op *fusedOp) OnDevice(q device.Queue) error {
	p := elementwise.FusedPlan{Inputs: int32(len(op.inputs)), Length: int32(len(op.steps)), UnusedBits: uint32(64 - 8*op.numbers.Size())}
	copy(p.Steps[:], op.steps)
	p.Formats[0] = op.dst.Format()
	layouts := append(make([]*layout.Layout, 0, 1+elementwise.MaxInputs), &op.dst.Layout)
	first := op.inputs[0].Storage
	in := [elementwise.MaxInputs]device.Span{first, first, first, first} // the unused must be bound too
	for i := range op.inputs {
		o := &op.inputs[i]
		layouts, in[i], p.Formats[1+i] = append(layouts, &o.Layout), o.Storage, o.Format()
	}
	layout.Simplify(layouts...)
	p.Quads = Quads[[1 + elementwise.MaxInputs]int](layouts...)
	if op.dst.Rank <= 2 {
		p.Rows = elementwise.Rows{Quads: strided.NewDivisor(ints.CeilDiv(p.Quads.Length, 4)), Strides: strides[[1 + elementwise.MaxInputs]int](layouts, 0)}
	}

	launch := gen.FusedUnsigned
	switch {
	case op.numbers == dtype.Float32 && len(op.inputs) == 1:
		return gen.MapFloat32(q, device.Cover(p.Quads.Count, elementwise.MapQuads*elementwise.GroupSize), op.dst.Storage, first, p)
	case op.numbers == dtype.Float32:
		launch = gen.FusedFloat32
	case op.numbers == dtype.Float64:
		launch = gen.FusedFloat64
	case op.numbers.IsSigned():
		launch = gen.FusedSigned
	}
	return launch(q, device.Cover(p.Quads.Count, elementwise.GroupSize), op.dst.Storage, in[0], in[1], in[2], in[3], p)
}
