package lower

import (
	"go/ast"
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

var (
	intType  = types.Typ[types.Int]
	boolType = types.Typ[types.Bool]
)

func (f *function) typeOf(e ast.Expr) types.Type {
	return types.Default(f.substitute(f.info.TypeOf(e)))
}

// substitute replaces the function's type parameters in t by their arguments.
func (f *function) substitute(t types.Type) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return f.typeArgs[t]
	case *types.Pointer:
		return types.NewPointer(f.substitute(t.Elem()))
	case *types.Slice:
		return types.NewSlice(f.substitute(t.Elem()))
	case *types.Array:
		return types.NewArray(f.substitute(t.Elem()), t.Len())
	case *types.Struct:
		var fields []*types.Var
		for v := range t.Fields() {
			fields = append(fields, types.NewField(v.Pos(), v.Pkg(), v.Name(), f.substitute(v.Type()), v.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		if t.TypeArgs() == nil {
			return t
		}
		instance, err := types.Instantiate(nil, t.Origin(), f.substituteAll(t.TypeArgs()), false)
		if err != nil {
			f.refuse("%v", err)
		}
		return instance
	default:
		return t
	}
}

func (f *function) substituteAll(list *types.TypeList) []types.Type {
	var all []types.Type
	for t := range list.Types() {
		all = append(all, f.substitute(t))
	}
	return all
}

// maxValueBytes bounds a variable or a table. Vendors' compilers give up on larger ones.
const maxValueBytes = 256 << 10

// irType returns the type that holds a Go value. Narrow integers are widened.
func (f *function) irType(t types.Type) *ir.Type {
	if !source.IsData(t) {
		f.refuse("a kernel has no values of type %s", t)
	}
	if size := sizeOf(t); size < 0 || size > maxValueBytes {
		f.refuse("a %s is over the limit of %d bytes for one value; use a buffer", t, maxValueBytes)
	}
	switch t := t.Underlying().(type) {
	case *types.Array:
		return f.irTypes.Array(f.irType(t.Elem()), int(t.Len()))
	case *types.Struct:
		if t.NumFields() == 0 {
			return f.irTypes.Struct(ir.Uint32) // some targets have no empty struct
		}
		var fields []*ir.Type
		for field := range t.Fields() {
			fields = append(fields, f.irType(field.Type()))
		}
		return f.irTypes.Struct(fields...)
	}
	wide := sizeOf(t) == 8
	switch {
	case is(t, types.IsBoolean):
		return ir.Bool
	case is(t, types.IsFloat):
		f.kernel.UsesFloat64 = f.kernel.UsesFloat64 || wide
		return pick(wide, ir.Float64, ir.Float32)
	case is(t, types.IsUnsigned):
		return pick(wide, ir.Uint64, ir.Uint32)
	}
	return pick(wide, ir.Int64, ir.Int32)
}

func pick[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}

// typeID numbers types, so that identical ones get one number.
func (u *unit) typeID(t types.Type) int {
	if id, ok := u.typeIDs.At(t).(int); ok {
		return id
	}
	id := u.typeIDs.Len()
	u.typeIDs.Set(t, id)
	return id
}

func is(t types.Type, property types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&property != 0
}

func isReference(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice:
		return true
	}
	return false
}

func sizeOf(t types.Type) int { return int(source.Sizes.Sizeof(t)) }

// member is an element or a field, with its offset in Go's layout.
type member struct {
	typ    types.Type
	offset int
	blank  bool
}

// membersOf lists what an array or a struct is made of. ok is false for a scalar.
func membersOf(t types.Type) (members []member, ok bool) {
	switch t := t.Underlying().(type) {
	case *types.Array:
		for i := range int(t.Len()) {
			members = append(members, member{typ: t.Elem(), offset: i * sizeOf(t.Elem())})
		}
		return members, true
	case *types.Struct:
		var fields []*types.Var
		for field := range t.Fields() {
			fields = append(fields, field)
		}
		for i, offset := range source.Sizes.Offsetsof(fields) {
			members = append(members, member{fields[i].Type(), int(offset), fields[i].Name() == "_"})
		}
		return members, true
	}
	return nil, false
}
