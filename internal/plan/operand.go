package plan

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Operand is a tensor as a plain value, whose layout can be changed at no cost.
// It owns nothing. The zero Operand stands for an optional one that is absent.
type Operand struct {
	host.View // Data is nil on a GPU
	Storage   device.Span
}

// Of returns a tensor's operand, or the zero one for nil.
func Of(t *device.Tensor) (o Operand) {
	if t != nil {
		o.set(t)
	}
	return o
}

func (o *Operand) set(t *device.Tensor) {
	o.Storage = t.Storage()
	o.Data, o.Type = o.Storage.HostBytes(), t.DType()
	*(*device.Layout)(&o.Layout) = t.Layout()
}

// With returns o under another layout of the same storage.
func (o Operand) With(l layout.Layout) Operand {
	o.Layout = l
	return o
}

// Format tells kernels how to read and write o.
func (o *Operand) Format() strided.Format { return strided.NewFormat(o.Type) }

// Overlaps reports whether o and other may share an element.
func (o *Operand) Overlaps(other *Operand) bool {
	return o.Storage.Overlaps(other.Storage) && o.extent().Overlaps(other.extent())
}

func (o *Operand) extent() device.Span {
	start, end := o.Extent()
	return o.Storage.Range(start*o.Type.Size(), (end-start)*o.Type.Size())
}

// Class is a family of element types that one kernel serves.
type Class int

// The classes, named for the type that they are computed in.
const (
	Float32s Class = iota
	Float64s
	Int64s
	Uint64s
)

// ClassOf returns the class of an arithmetic type or Bool.
func ClassOf(t dtype.Type) Class {
	switch {
	case t == dtype.Float64:
		return Float64s
	case t.IsFloat():
		return Float32s
	case t == dtype.Uint64:
		return Uint64s
	}
	return Int64s
}

// Type returns the type that the class is computed in.
func (c Class) Type() dtype.Type {
	return [...]dtype.Type{dtype.Float32, dtype.Float64, dtype.Int64, dtype.Uint64}[c]
}

// ByClass picks among choices that are listed in the order of the classes.
func ByClass[T any](t dtype.Type, choices ...T) T { return choices[ClassOf(t)] }

// Temps owns the intermediate tensors of one operation.
type Temps []*device.Tensor

// New returns a row-major intermediate in the shape of l, with undefined contents.
func (ts *Temps) New(q device.Queue, t dtype.Type, l *layout.Layout) (Operand, error) {
	temp, err := Uninitialized(q.WithScope(nil), t, l)
	if err != nil {
		return Operand{}, err
	}
	*ts = append(*ts, temp)
	return Of(temp), nil
}

// Packed returns a row-major copy of o, in type t.
func (ts *Temps) Packed(q device.Queue, t dtype.Type, o Operand) (Operand, error) {
	packed, err := ts.New(q, t, &o.Layout)
	if err != nil {
		return Operand{}, err
	}
	return packed, Copy(q, packed, o)
}

// Apart returns o, or a copy of it if writing dst could change it.
func (ts *Temps) Apart(q device.Queue, dst *Operand, o Operand) (Operand, error) {
	if !dst.Overlaps(&o) {
		return o, nil
	}
	return ts.Packed(q, o.Type, o)
}

// Elementwise returns o in the shape of dst, safe to read while each element of dst is written in any order.
func (ts *Temps) Elementwise(q device.Queue, dst *Operand, o Operand) (_ Operand, err error) {
	if o.Layout != dst.Layout || o.Type != dst.Type {
		if o, err = ts.Apart(q, dst, o); err != nil {
			return Operand{}, err
		}
	}
	o.Layout, err = o.BroadcastTo(&dst.Layout)
	return o, err
}

// Close frees the intermediates, after the work that is queued on them.
func (ts *Temps) Close() {
	for _, temp := range *ts {
		Free(temp)
	}
}

// Free closes a tensor, which cannot fail.
func Free(t *device.Tensor) { _ = t.Close() }

// Produce returns a new row-major tensor in the shape of l, which fill queues the writing of.
func Produce(q device.Queue, t dtype.Type, l *layout.Layout, fill func(dst Operand) error) (*device.Tensor, error) {
	return ProduceTensor(q, t, l, func(dst *device.Tensor) error { return fill(Of(dst)) })
}

// ProduceTensor is Produce for a fill that takes the tensor itself.
func ProduceTensor(q device.Queue, t dtype.Type, l *layout.Layout, fill func(dst *device.Tensor) error) (*device.Tensor, error) {
	result, err := Uninitialized(q, t, l)
	if err != nil {
		return nil, err
	}
	if err := fill(result); err != nil {
		Free(result)
		return nil, q.Fail(err)
	}
	return result, nil
}
