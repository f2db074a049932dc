package gpu

import (
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// DType is the type of a tensor's elements.
type DType = dtype.Type

// The element types. Package simt has the Go types of the narrow floats; the
// 8-bit ones are for storage and casts.
const (
	Bool       = dtype.Bool
	Int8       = dtype.Int8
	Int16      = dtype.Int16
	Int32      = dtype.Int32
	Int64      = dtype.Int64
	Uint8      = dtype.Uint8
	Uint16     = dtype.Uint16
	Uint32     = dtype.Uint32
	Uint64     = dtype.Uint64
	Float8E4M3 = dtype.Float8E4M3
	Float8E5M2 = dtype.Float8E5M2
	Float16    = dtype.Float16
	BFloat16   = dtype.BFloat16
	Float32    = dtype.Float32
	Float64    = dtype.Float64
)

// Element is a Go type that a tensor can hold.
type Element = tensor.Element

// FromSlice returns a tensor with a copy of data, in row-major order. With no
// sizes it has one axis.
func FromSlice[T Element](s *Session, data []T, shape ...int) (*Tensor, error) {
	return tensor.FromSlice(s.Tensor(), data, shape...)
}

// ToSlice waits for a tensor and returns its elements in row-major order.
func ToSlice[T Element](t *Tensor) ([]T, error) { return tensor.ToSlice[T](t) }

// ReadSlice is ToSlice into a slice of the tensor's length. Its wait ends with the context of s.
func ReadSlice[T Element](s *Session, dst []T, t *Tensor) error {
	return tensor.ReadSlice(s.Tensor(), dst, t)
}
