// Package ir is the small typed form between Go and the GPU languages. It has
// no pointers, slices or narrow integers, its expressions have no effects, and
// each operation means the same in every target.
package ir

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/ints"
)

// Kind is the class of a type.
type Kind int

// The kinds.
const (
	KindBool Kind = iota
	KindInt32
	KindUint32
	KindInt64
	KindUint64
	KindFloat32
	KindFloat64
	KindArray
	KindStruct
)

// Type is a value type. Equal types are one pointer.
type Type struct {
	Kind   Kind
	Elem   *Type   // of an array
	Len    int     // of an array
	Fields []*Type // of a struct; at least one
	// Name is a short identifier, unique within a kernel.
	Name string
}

// The scalar types.
var (
	Bool    = &Type{Kind: KindBool, Name: "bool"}
	Int32   = &Type{Kind: KindInt32, Name: "i32"}
	Uint32  = &Type{Kind: KindUint32, Name: "u32"}
	Int64   = &Type{Kind: KindInt64, Name: "i64"}
	Uint64  = &Type{Kind: KindUint64, Name: "u64"}
	Float32 = &Type{Kind: KindFloat32, Name: "f32"}
	Float64 = &Type{Kind: KindFloat64, Name: "f64"}
)

// IsScalar reports whether t is neither an array nor a struct.
func (t *Type) IsScalar() bool { return t.Kind < KindArray }

// IsInteger reports whether t is a signed or unsigned integer.
func (t *Type) IsInteger() bool { return t.Kind >= KindInt32 && t.Kind <= KindUint64 }

// IsSigned reports whether t is a signed integer.
func (t *Type) IsSigned() bool { return t == Int32 || t == Int64 }

// IsFloat reports whether t is a floating-point type.
func (t *Type) IsFloat() bool { return t == Float32 || t == Float64 }

// Unsigned returns the unsigned integer type as wide as the scalar t.
func (t *Type) Unsigned() *Type {
	if t.Size() == 8 {
		return Uint64
	}
	return Uint32
}

// Member returns the type of an array's or struct's i-th member.
func (t *Type) Member(i int) *Type {
	if t.Kind == KindArray {
		return t.Elem
	}
	return t.Fields[i]
}

// Members returns the number of elements or fields.
func (t *Type) Members() int { return t.Len + len(t.Fields) }

// Size returns the most bytes that a target needs for a value.
func (t *Type) Size() int {
	switch t.Kind {
	case KindInt64, KindUint64, KindFloat64:
		return 8
	case KindArray:
		return t.Len * t.Elem.Size()
	case KindStruct:
		size := 0
		for _, field := range t.Fields {
			size = ints.RoundUp(size, field.Align()) + field.Size()
		}
		return ints.RoundUp(size, t.Align())
	}
	return 4
}

// Align returns the alignment of a value. Arrays of scalars get that of a
// vector, so that a copy in shared memory is one wide access.
func (t *Type) Align() int {
	switch t.Kind {
	case KindArray:
		if size := t.Size(); t.Elem.IsScalar() && t.Elem != Bool {
			return min(size&-size, 16)
		}
		return t.Elem.Align()
	case KindStruct:
		align := 4
		for _, field := range t.Fields {
			align = max(align, field.Align())
		}
		return align
	}
	return t.Size()
}

// Types makes the arrays and structs of one kernel.
type Types struct {
	byShape map[string]*Type
	structs int
}

// Array returns the type of length elements.
func (ts *Types) Array(elem *Type, length int) *Type {
	name := fmt.Sprintf("%sx%d", elem.Name, length)
	return ts.intern(name, &Type{Kind: KindArray, Elem: elem, Len: length, Name: name})
}

// Struct returns the type with the given fields.
func (ts *Types) Struct(fields ...*Type) *Type {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	t := ts.intern("{"+strings.Join(names, ",")+"}", &Type{Kind: KindStruct, Fields: fields})
	if t.Name == "" {
		t.Name = fmt.Sprintf("Struct%d", ts.structs)
		ts.structs++
	}
	return t
}

func (ts *Types) intern(shape string, t *Type) *Type {
	if existing := ts.byShape[shape]; existing != nil {
		return existing
	}
	if ts.byShape == nil {
		ts.byShape = map[string]*Type{}
	}
	ts.byShape[shape] = t
	return t
}
