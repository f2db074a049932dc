// Package dtype names the element types of tensors, and defines how they
// convert. Kernels and host code share it, so both round alike.
package dtype

import "strconv"

// Type is the type of a tensor's elements.
type Type uint32

// The element types. The zero Type is invalid.
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float8E4M3
	Float8E5M2
	Float16
	BFloat16
	Float32
	Float64
)

var names = [...]string{
	Bool: "bool",
	Int8: "int8", Int16: "int16", Int32: "int32", Int64: "int64",
	Uint8: "uint8", Uint16: "uint16", Uint32: "uint32", Uint64: "uint64",
	Float8E4M3: "float8e4m3", Float8E5M2: "float8e5m2",
	Float16: "float16", BFloat16: "bfloat16", Float32: "float32", Float64: "float64",
}

// Parse returns the type whose String is name.
func Parse(name string) (t Type, ok bool) {
	for t := Bool; t <= Float64; t++ {
		if names[t] == name {
			return t, true
		}
	}
	return 0, false
}

// String returns the type's name, such as "float32".
func (t Type) String() string {
	if !t.IsValid() {
		return "dtype(" + strconv.Itoa(int(t)) + ")"
	}
	return names[t]
}

// Size returns the bytes in one element, or 0 for an invalid type.
func (t Type) Size() int {
	switch t {
	case Bool, Int8, Uint8, Float8E4M3, Float8E5M2:
		return 1
	case Int16, Uint16, Float16, BFloat16:
		return 2
	case Int32, Uint32, Float32:
		return 4
	case Int64, Uint64, Float64:
		return 8
	}
	return 0
}

// IsValid reports whether t is one of the element types.
func (t Type) IsValid() bool { return t >= Bool && t <= Float64 }

// IsSigned reports whether t is a signed integer type.
func (t Type) IsSigned() bool { return t >= Int8 && t <= Int64 }

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return t >= Int8 && t <= Uint64 }

// IsFloat reports whether t is a floating-point type of any width.
func (t Type) IsFloat() bool { return t >= Float8E4M3 && t <= Float64 }

// IsArithmetic reports whether t supports arithmetic, which bool and the 8-bit floats do not.
func (t Type) IsArithmetic() bool { return t.IsInteger() || t >= Float16 && t <= Float64 }
