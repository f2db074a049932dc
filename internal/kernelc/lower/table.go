package lower

import (
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// table returns a package-level variable as a constant.
func (f *function) table(v *types.Var) place {
	if f.tables[v] == nil {
		t := f.irType(v.Type())
		initialiser, err := f.program.TableValue(v)
		if err != nil {
			panic(err)
		}
		scope := f.scopeOf(v)
		scope.initialising = v
		var contents ir.Expr
		if initialiser == nil {
			contents = scope.zero(t)
		} else {
			contents = scope.expr(initialiser).expr
		}
		if contents = literal(contents); len(scope.block) > 0 || contents == nil {
			scope.refuseInitialiser()
		}
		f.tables[v] = &ir.Var{Name: f.globalNames.fresh("g", v.Name()), T: t, Space: ir.Table, Init: contents}
	}
	return place{typ: v.Type(), lvalue: f.tables[v]}
}

func (f *function) refuseInitialiser() {
	f.refuse("a kernel uses %s, so its value must be made of constants", f.initialising.Name())
}

// literal spells e out in constants, or returns nil if it cannot.
func literal(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case ir.Const:
		return e
	case *ir.Var, ir.Element, ir.Field:
		return initialValue(e)
	case ir.Composite:
		spelt := ir.Composite{T: e.T, Members: make([]ir.Expr, len(e.Members))}
		for i, member := range e.Members {
			if spelt.Members[i] = literal(member); spelt.Members[i] == nil {
				return nil
			}
		}
		return spelt
	}
	return nil
}

// tableConstant returns the number that lvalue names if that is known, and
// otherwise lvalue. A compiler that folded it might do so at another precision.
func tableConstant(lvalue ir.Expr) ir.Expr {
	if c, ok := initialValue(lvalue).(ir.Const); ok {
		return c
	}
	return lvalue
}

func initialValue(lvalue ir.Expr) ir.Expr {
	switch e := lvalue.(type) {
	case ir.Field:
		if whole := initialValue(e.X); whole != nil {
			return ir.Member(whole, e.N)
		}
	case ir.Element:
		n, known := ir.IntValue(e.Index)
		if whole := initialValue(e.X); whole != nil && known {
			return ir.Member(whole, int(n))
		}
	case *ir.Var:
		return e.Init
	}
	return nil
}

// stringTable returns a constant string as an array of bytes, to be indexed.
func (f *function) stringTable(text string) place {
	typ := types.NewArray(types.Typ[types.Uint8], int64(len(text)))
	if f.tables[text] == nil {
		contents := ir.Composite{T: f.irType(typ)}
		for _, b := range []byte(text) {
			contents.Members = append(contents.Members, ir.Int(ir.Uint32, int64(b)))
		}
		f.tables[text] = &ir.Var{Name: f.globalNames.fresh("g", "text"), T: contents.T, Space: ir.Table, Init: contents}
	}
	return place{typ: typ, lvalue: f.tables[text]}
}
