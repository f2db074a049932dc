package device

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Param describes a kernel's parameter: a value, or a buffer of elements.
type Param struct {
	Name     string `json:"name,omitempty"`
	IsBuffer bool   `json:"isBuffer,omitempty"`
	Writes   bool   `json:"writes,omitempty"`
	// Type spells the value or an element by its structure alone, as in "float32",
	// "[4]uint8" or "{int64,bfloat16}". int, uint and uintptr have 64 bits.
	Type  string `json:"type"`
	Size  int    `json:"size"`
	Align int    `json:"align"`
}

// ParamOf describes a value of type T. Its Type is empty unless T is made of numbers and bools.
func ParamOf[T any](name string) Param {
	t := reflect.TypeFor[T]()
	return Param{Name: name, Type: structureOf(t), Size: int(t.Size()), Align: t.Align()}
}

var narrowFloats = reflect.TypeFor[simt.Float16]().PkgPath()

func structureOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		if element := structureOf(t.Elem()); element != "" {
			return fmt.Sprintf("[%d]%s", t.Len(), element)
		}
	case kind == reflect.Struct:
		fields := make([]string, t.NumField())
		for i := range fields {
			if fields[i] = structureOf(t.Field(i).Type); fields[i] == "" {
				return ""
			}
		}
		return "{" + strings.Join(fields, ",") + "}"
	case t.PkgPath() == narrowFloats:
		return strings.ToLower(t.Name())
	case kind == reflect.Int:
		return "int64"
	case kind == reflect.Uint || kind == reflect.Uintptr:
		return "uint64"
	case kind >= reflect.Bool && kind <= reflect.Float64:
		return kind.String()
	}
	return ""
}

func (p Param) check() error {
	if p.Type == "" || p.Size <= 0 || p.Align <= 0 || p.Align > 8 || p.Align&(p.Align-1) != 0 || p.Size%p.Align != 0 {
		return errs.BadArgument("the parameter %q is not made of numbers and bools", p.Name)
	}
	return nil
}

// Data is device memory that a kernel can take: a *Tensor, a *Buffer or a Span.
type Data interface {
	// asElements returns the bytes, which fail on use if they are known to hold another type.
	asElements(structure string) Span
}

func (s Span) asElements(string) Span { return s }

func (b *Buffer) asElements(string) Span { return b.Span() }

// A kernel's bytes and structs may view any tensor, and its arrays one of their element's type.
func (t *Tensor) asElements(structure string) Span {
	scalar := structure[strings.LastIndexByte(structure, ']')+1:]
	if t != nil && structure != "uint8" && !strings.HasSuffix(structure, "}") && scalar != t.dtype.String() {
		return Span{err: errs.BadArgument("the tensor is %s, and the kernel takes %s", t.Describe(), scalar)}
	}
	return t.Span()
}

// Bind returns data as the buffer that p describes. If it is not, the span fails on use.
func (p Param) Bind(data Data) Span {
	if data == nil {
		return Span{err: errs.BadArgument("the buffer %s is nil", p.Name)}
	} else if p.Size < 1 || p.Align < 1 {
		return Span{err: p.check()}
	}
	s := data.asElements(p.Type)
	if s.size%p.Size != 0 || s.offset%p.Align != 0 {
		s.err = cmp.Or(s.err, errs.BadArgument("%d bytes at offset %d are not whole, aligned elements of %s", s.size, s.offset, p.Type))
	}
	if s.err != nil {
		return Span{err: fmt.Errorf("%s: %w", p.Name, s.err)}
	}
	return s
}
