package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// expr translates an expression. Calls are emitted as statements, in order, and
// what remains has no effects.
func (f *function) expr(e ast.Expr) value {
	defer f.at(e)()
	if known := f.info.Types[e].Value; known != nil {
		return f.constant(f.typeOf(e), known)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		if bound, ok := f.bindings[f.info.Uses[e]]; ok && bound.value.typ != nil {
			return bound.value
		}
		return f.load(f.place(e))
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		return f.load(f.place(e))
	case *ast.SliceExpr:
		return f.sliceExpr(e)
	case *ast.CompositeLit:
		return f.compositeLit(e)
	case *ast.CallExpr:
		return f.call(e)
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			// Go orders these among calls, so the result cannot be left for later.
			return value{typ: f.typeOf(e), expr: f.snapshot(f.condition(e))}
		}
		x := f.expr(e.X)
		result := f.binary(e.Op, x, f.rightOperand(e.Op, e.Y))
		result.typ = f.typeOf(e)
		return result
	case *ast.FuncLit:
		f.refuse("a kernel has no function literals")
	}
	f.refuse("a kernel has no interfaces or function values")
	return value{}
}

// rightOperand is expr, but for a constant shift count, which keeps any type that it was written in.
func (f *function) rightOperand(op token.Token, e ast.Expr) value {
	if known := f.info.Types[e].Value; known != nil && (op == token.SHL || op == token.SHR) {
		return f.constant(types.Typ[types.Uint], known)
	}
	return f.expr(e)
}

// condition translates a bool that is used at once.
func (f *function) condition(e ast.Expr) ir.Expr {
	logical, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || logical.Op != token.LAND && logical.Op != token.LOR {
		return f.expr(e).expr
	}
	return f.shortCircuit(ir.Op(logical.Op.String()), f.condition(logical.X), func() ir.Expr { return f.condition(logical.Y) })
}

// shortCircuit runs what lowerRight emits only when left does not decide the result.
func (f *function) shortCircuit(op ir.Op, left ir.Expr, lowerRight func() ir.Expr) ir.Expr {
	isAnd := op == ir.LogicalAnd
	if n, known := ir.IntValue(left); known && (n == 0) == isAnd {
		return left
	}
	var right ir.Expr
	steps := f.nested(func() { right = lowerRight() })
	if len(steps) == 0 {
		return ir.Apply(op, left, right)
	}
	result := f.declare("cond", left)
	f.emit(ir.If{
		Cond: pick(isAnd, ir.Expr(result), ir.Invert(result)),
		Then: append(steps, ir.Assign{Target: result, Value: right}),
	})
	return result
}

func (f *function) constant(typ types.Type, known constant.Value) value {
	c := ir.Const{T: f.irType(typ)}
	switch {
	case c.T == ir.Bool:
		c = ir.Truth(constant.BoolVal(known))
	case c.T == ir.Float32:
		x, _ := constant.Float32Val(known)
		c.Bits = uint64(math.Float32bits(x + 0))
	case c.T == ir.Float64:
		x, _ := constant.Float64Val(known)
		c.Bits = math.Float64bits(x + 0)
	case c.T.IsSigned():
		n, _ := constant.Int64Val(constant.ToInt(known))
		c = ir.Int(c.T, n)
	default:
		c.Bits, _ = constant.Uint64Val(constant.ToInt(known))
	}
	return value{typ: typ, expr: c}
}

// place returns where an expression's data is kept, giving it a place if it has none.
func (f *function) place(e ast.Expr) place {
	defer f.at(e)()
	if known := f.info.Types[e].Value; known != nil {
		if known.Kind() == constant.String {
			return f.stringTable(constant.StringVal(known))
		}
		return f.spill(f.expr(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.place(e.X)
	case *ast.Ident:
		return f.variable(f.info.Uses[e])
	case *ast.StarExpr:
		return f.pointee(f.expr(e.X))
	case *ast.SelectorExpr:
		selection := f.info.Selections[e]
		if selection == nil {
			return f.variable(f.info.Uses[e.Sel])
		}
		if selection.Kind() != types.FieldVal {
			f.refuse("a kernel has no method values")
		}
		return f.fieldPath(f.operand(e.X), selection.Index())
	case *ast.IndexExpr:
		if _, isFunc := f.info.TypeOf(e).(*types.Signature); isFunc {
			f.refuse("a kernel has no function values")
		}
		slice := f.sliceable(e.X)
		return f.element(slice.ref, f.expr(e.Index).expr)
	}
	return f.spill(f.expr(e))
}

func (f *function) variable(obj types.Object) place {
	if bound, ok := f.bindings[obj]; ok {
		if bound.value.typ != nil {
			f.refuse("a kernel has no pointers to a %s", bound.value.typ)
		}
		return bound.place
	}
	switch obj := obj.(type) {
	case *types.Var:
		return f.table(obj)
	case *types.Nil:
		f.refuse("a kernel has no nil")
	}
	f.refuse("a kernel has no function values")
	return place{}
}

func (f *function) pointee(pointer value) place {
	if pointer.ref == nil {
		f.refuse("a simt.Thread cannot be copied")
	}
	return pointer.ref.place
}

// operand returns the place of e or, if e is a pointer, the one that it points to.
func (f *function) operand(e ast.Expr) place {
	if _, ok := f.typeOf(e).Underlying().(*types.Pointer); ok {
		return f.pointee(f.expr(e))
	}
	return f.place(e)
}

func (f *function) fieldPath(p place, path []int) place {
	for _, n := range path {
		p = f.field(p, n)
	}
	return p
}

// sliceable returns a slice, an array or a pointer to an array as a slice.
func (f *function) sliceable(e ast.Expr) value {
	if _, ok := f.typeOf(e).Underlying().(*types.Slice); ok {
		return f.expr(e)
	}
	array := f.operand(e)
	if _, ok := array.typ.Underlying().(*types.Array); !ok {
		f.refuse("a kernel cannot index a %s", array.typ)
	}
	return f.arraySlice(array)
}

func (f *function) sliceExpr(e *ast.SliceExpr) value {
	if e.Slice3 || is(f.typeOf(e), types.IsString) {
		f.refuse("a kernel slices only arrays and slices, with at most two bounds")
	}
	slice := f.sliceable(e.X).ref
	low, high := ir.Expr(ir.Int(ir.Int64, 0)), slice.length
	if e.Low != nil {
		low = f.expr(e.Low).expr
	}
	if e.High != nil {
		high = f.expr(e.High).expr
	}
	return value{typ: f.typeOf(e), ref: f.reslice(slice, low, high)}
}

func (f *function) compositeLit(e *ast.CompositeLit) value {
	typ := f.typeOf(e)
	t := f.irType(typ)
	if len(e.Elts) == 0 {
		return value{typ: typ, expr: f.zero(t)}
	}
	members, next := make([]ir.Expr, t.Members()), 0
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			next, element = f.memberIndex(typ, pair.Key), pair.Value
		}
		members[next] = f.expr(element).expr
		next++
	}
	zeros := map[*ir.Type]ir.Expr{}
	for i, given := range members {
		if memberType := t.Member(i); given == nil {
			if zeros[memberType] == nil {
				zeros[memberType] = f.zero(memberType)
			}
			members[i] = zeros[memberType]
		}
	}
	return value{typ: typ, expr: ir.Composite{T: t, Members: members}}
}

func (f *function) memberIndex(typ types.Type, key ast.Expr) int {
	if fields, ok := typ.Underlying().(*types.Struct); ok {
		for i := range fields.NumFields() {
			if fields.Field(i).Name() == key.(*ast.Ident).Name {
				return i
			}
		}
	}
	index, _ := constant.Int64Val(constant.ToInt(f.info.Types[key].Value))
	return int(index)
}
