package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Element is a Go type that a tensor can hold. int and uint are Int64 and Uint64.
type Element interface {
	bool | int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | float32 | float64 |
		simt.Float16 | simt.BFloat16 | simt.Float8E4M3 | simt.Float8E5M2
}

// TypeOf returns the element type that holds a T.
func TypeOf[T Element]() DType {
	switch any(*new(T)).(type) {
	case bool:
		return dtype.Bool
	case int8:
		return dtype.Int8
	case int16:
		return dtype.Int16
	case int32:
		return dtype.Int32
	case int, int64:
		return dtype.Int64
	case uint8:
		return dtype.Uint8
	case uint16:
		return dtype.Uint16
	case uint32:
		return dtype.Uint32
	case uint, uint64:
		return dtype.Uint64
	case simt.Float8E4M3:
		return dtype.Float8E4M3
	case simt.Float8E5M2:
		return dtype.Float8E5M2
	case simt.Float16:
		return dtype.Float16
	case simt.BFloat16:
		return dtype.BFloat16
	case float32:
		return dtype.Float32
	}
	return dtype.Float64
}

// FromSlice returns a tensor with a copy of data, in row-major order. With no
// sizes it has one axis.
func FromSlice[T Element](o Ops, data []T, shape ...int) (*Tensor, error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	return fromBytes(o.queue.For("FromSlice"), TypeOf[T](), device.Bytes(data), shape)
}

// ToSlice waits for a tensor and returns its elements in row-major order.
func ToSlice[T Element](t *Tensor) (elements []T, err error) {
	err = t.OnOwnQueue(func(q device.Queue) (err error) {
		elements, err = toSlice[T](q.For("ToSlice"), t)
		return err
	})
	return elements, err
}

func toSlice[T Element](q device.Queue, t *Tensor) ([]T, error) {
	if err := checkElement[T](q, t); err != nil {
		return nil, err
	}
	// Packing comes first, so that a huge broadcast view fails before Go allocates.
	var temps plan.Temps
	defer temps.Close()
	span, err := packedSpan(q, &temps, t)
	if err != nil {
		return nil, err
	}
	elements := make([]T, t.Len())
	if err := readElements(q, device.Bytes(elements), span, t.DType()); err != nil {
		return nil, err
	}
	return elements, nil
}

// ReadSlice is ToSlice into a slice of the tensor's length, under the context and on the stream of o.
func ReadSlice[T Element](o Ops, dst []T, t *Tensor) error {
	q := o.queue.For("ReadSlice")
	if err := checkElement[T](q, t); err != nil {
		return err
	}
	return readBytes(q, device.Bytes(dst), t)
}

// ReadBytes waits for a tensor and copies its elements to dst, in row-major order, little-endian.
func (o Ops) ReadBytes(dst []byte, t *Tensor) error {
	return readBytes(o.queue.For("ReadBytes"), dst, t)
}

func checkElement[T Element](q device.Queue, t *Tensor) error {
	if err := q.Check(t); err != nil || t.DType() == TypeOf[T]() {
		return err
	}
	return q.Fail(errs.BadArgument("the tensor holds %s, not %s; use Cast", t.DType(), TypeOf[T]()))
}

func readBytes(q device.Queue, dst []byte, t *Tensor) error {
	if err := q.Check(t); err != nil {
		return err
	}
	if size := t.Len() * t.DType().Size(); size != len(dst) {
		return q.Fail(errs.BadShape("%v has %d bytes and the destination %d", t.Describe(), size, len(dst)))
	}
	var temps plan.Temps
	defer temps.Close()
	span, err := packedSpan(q, &temps, t)
	if err != nil {
		return err
	}
	return readElements(q, dst, span, t.DType())
}

func readElements(q device.Queue, dst []byte, src device.Span, t DType) error {
	err := q.Read(dst, src)
	if t == dtype.Bool { // raw memory may hold bytes that are no Go bool
		for i, b := range dst {
			dst[i] = min(b, 1)
		}
	}
	return err
}

// packedSpan returns t's elements in row-major order, copying them if they are not.
func packedSpan(q device.Queue, temps *plan.Temps, t *Tensor) (device.Span, error) {
	if t.IsContiguous() {
		return t.Span(), nil
	}
	packed, err := temps.Packed(q, t.DType(), plan.Of(t))
	return packed.Storage, err
}

// Move returns a copy of a tensor of any session on this one's device. Between
// sessions it passes through the host, in pieces, and waits for the tensor.
func (o Ops) Move(t *Tensor) (moved *Tensor, err error) {
	err = t.OnOwnQueue(func(source device.Queue) (err error) {
		moved, err = move(o.queue.For("Move"), source.For("Move").WithContext(o.queue.Context()), t)
		return err
	})
	return moved, err
}

func move(q, source device.Queue, t *Tensor) (*Tensor, error) {
	if source.Device() == q.Device() {
		return cast(q, t, t.DType())
	}
	if err := source.Check(t); err != nil {
		return nil, err
	}
	var temps plan.Temps
	defer temps.Close()
	span, err := packedSpan(source, &temps, t)
	if err != nil {
		return nil, err
	}
	return create(q, t.DType(), t.Shape(), func(dst plan.Operand) error {
		return source.ReadFunc(span, func(piece []byte, offset int) error {
			return q.Write(dst.Storage.Range(offset, len(piece)), piece)
		})
	})
}
