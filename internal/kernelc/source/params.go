package source

import (
	"go/types"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

// Param is a kernel's parameter, with its place in a launch's arguments.
type Param struct {
	*types.Var
	// Elem is a buffer's element type, and nil for a value.
	Elem types.Type
	// Offset is where the value, or a buffer's length as an int, lies.
	Offset int
}

// Params lays out a kernel's parameters, after the thread, as the fields of a Go
// struct that starts with a driver.GridHeader. size is a multiple of 8.
func (p *Program) Params(k *Kernel) (params []Param, size int, err error) {
	all := k.Signature.Params()
	if all.Len() == 0 || !IsThread(all.At(0).Type()) {
		return nil, 0, p.Errorf(k.Object.Pos(), "a kernel's first parameter is a *simt.Thread")
	}
	size = int(unsafe.Sizeof(driver.GridHeader{}))
	buffers := 0
	for i := 1; i < all.Len(); i++ {
		param := Param{Var: all.At(i)}
		stored, data := param.Type(), param.Type()
		if slice, ok := stored.Underlying().(*types.Slice); ok {
			param.Elem, stored, data = slice.Elem(), types.Typ[types.Int], slice.Elem()
			buffers++
		}
		if !IsData(data) || Sizes.Sizeof(data) <= 0 {
			return nil, 0, p.Errorf(param.Pos(), "a kernel cannot take a parameter of type %s", param.Type())
		}
		if !isExported(data) {
			return nil, 0, p.Errorf(param.Pos(), "the launcher is in another package, so it cannot name %s", data)
		}
		param.Offset = ints.RoundUp(size, int(Sizes.Alignof(stored)))
		size = param.Offset + int(Sizes.Sizeof(stored))
		params = append(params, param)
	}
	if buffers > MaxBuffers {
		return nil, 0, p.Errorf(k.Object.Pos(), "%d buffers are over the limit of %d", buffers, MaxBuffers)
	}
	if size > driver.MaxArgsSize {
		return nil, 0, p.Errorf(k.Object.Pos(), "%d bytes of arguments are over the limit of %d", size, driver.MaxArgsSize)
	}
	return params, ints.RoundUp(size, 8), nil
}

// isExported reports whether any package can spell the type t of some data.
func isExported(t types.Type) bool {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		return t.Obj().Exported() && !slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isHidden)
	case *types.Array:
		return isExported(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !field.Exported() || isHidden(field.Type()) {
				return false
			}
		}
	}
	return true
}

func isHidden(t types.Type) bool { return !isExported(t) }

// IsThread reports whether t is *simt.Thread.
func IsThread(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	if !ok {
		return false
	}
	named, ok := types.Unalias(pointer.Elem()).(*types.Named)
	return ok && named.Obj().Name() == "Thread" && named.Obj().Pkg().Path() == SimtPath
}

// IsData reports whether t is made of numbers and bools alone.
func IsData(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Info()&(types.IsBoolean|types.IsInteger|types.IsFloat) != 0
	case *types.Array:
		return t.Len() > 0 && IsData(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if !IsData(field.Type()) {
				return false
			}
		}
		return true
	}
	return false
}
