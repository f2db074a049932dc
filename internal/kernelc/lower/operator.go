package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// wrap brings a widened 8- or 16-bit integer back into the range of t.
func wrap(t types.Type, e ir.Expr) ir.Expr {
	spare := int64(32 - 8*sizeOf(t))
	switch {
	case spare <= 0:
		return e
	case e.Type().IsSigned():
		return ir.ApplyInt(ir.Shr, ir.ApplyInt(ir.Shl, e, spare), spare)
	}
	return lowBytes(e, sizeOf(t))
}

func (f *function) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return f.pointerTo(f.place(e.X))
	}
	x := f.expr(e.X)
	result := value{typ: x.typ}
	switch e.Op {
	case token.ADD:
		result.expr = x.expr
	case token.SUB:
		result.expr = wrap(x.typ, ir.Unary{Op: ir.Negate, X: x.expr})
	case token.XOR:
		result.expr = wrap(x.typ, ir.Unary{Op: ir.Complement, X: x.expr})
	case token.NOT:
		result.expr = ir.Invert(x.expr)
	default:
		f.refuse("a kernel has no operator %s", e.Op)
	}
	return result
}

func (f *function) binary(op token.Token, x, y value) value {
	if x.expr == nil || y.expr == nil {
		f.refuse("a kernel cannot compare pointers or slices")
	}
	result := value{typ: x.typ}
	switch irOp := ir.Op(op.String()); {
	case !x.expr.Type().IsScalar():
		f.copySize(x.typ)
		same := equal(x.typ, f.hold(x.expr), f.hold(y.expr))
		result = value{typ: boolType, expr: pick(op == token.EQL, same, ir.Invert(same))}
	case irOp.IsComparison():
		result = value{typ: boolType, expr: ir.Apply(irOp, x.expr, y.expr)}
	case x.expr.Type().IsFloat():
		result.expr, result.fusable = floatArithmetic(irOp, x, y), op == token.MUL
	case op == token.SHL || op == token.SHR:
		result.expr = wrap(x.typ, f.shift(irOp, x.expr, y.expr))
	case op == token.QUO || op == token.REM:
		result.expr = wrap(x.typ, f.divide(irOp, x.expr, y.expr))
	case op == token.AND_NOT:
		result.expr = ir.Apply(ir.And, x.expr, ir.Unary{Op: ir.Complement, X: y.expr})
	case op == token.AND || op == token.OR || op == token.XOR:
		result.expr = ir.Apply(irOp, x.expr, y.expr)
	default:
		result.expr = wrap(x.typ, ir.Apply(irOp, x.expr, y.expr))
	}
	return result
}

func equal(t types.Type, x, y ir.Expr) ir.Expr {
	members, ok := membersOf(t)
	if !ok {
		return ir.Apply(ir.Eq, x, y)
	}
	var terms []ir.Expr
	for i, m := range members {
		if !m.blank {
			terms = append(terms, equal(m.typ, ir.Member(x, i), ir.Member(y, i)))
		}
	}
	return conjunction(terms)
}

// conjunction balances its tree, since compilers limit the depth of brackets.
func conjunction(terms []ir.Expr) ir.Expr {
	switch len(terms) {
	case 0:
		return ir.Truth(true)
	case 1:
		return terms[0]
	}
	return ir.Apply(ir.LogicalAnd, conjunction(terms[:len(terms)/2]), conjunction(terms[len(terms)/2:]))
}

// floatArithmetic fuses a product into the sum that uses it. Doing that here,
// and forbidding it to the vendors' compilers, lets a conversion prevent it, as in Go.
func floatArithmetic(op ir.Op, x, y value) ir.Expr {
	signed := func(e ir.Expr) ir.Expr { return pick[ir.Expr](op == ir.Sub, ir.Unary{Op: ir.Negate, X: e}, e) }
	if op == ir.Add || op == ir.Sub {
		if product, ok := y.expr.(ir.Binary); ok && y.fusable {
			return ir.MulAdd{X: signed(product.X), Y: product.Y, Z: x.expr}
		}
		if product, ok := x.expr.(ir.Binary); ok && x.fusable {
			return ir.MulAdd{X: product.X, Y: product.Y, Z: signed(y.expr)}
		}
	}
	return ir.Binary{Op: op, X: x.expr, Y: y.expr}
}

func (f *function) shift(op ir.Op, x, count ir.Expr) ir.Expr {
	count = f.hold(count)
	if f.options.Checked && count.Type().IsSigned() {
		f.require(ir.ApplyInt(ir.Ge, count, 0), "negative shift amount")
	}
	t := x.Type()
	width := int64(8 * t.Size())
	inRange := ir.ApplyInt(ir.Lt, ir.To(count.Type().Unsigned(), count), width)
	count = ir.To(ir.Uint32, count)
	if op == ir.Shr && t.IsSigned() {
		return ir.Apply(op, x, ir.Choose(inRange, count, ir.Int(ir.Uint32, width-1)))
	}
	return ir.Choose(inRange, ir.Apply(op, x, count), ir.Int(t, 0))
}

func (f *function) divide(op ir.Op, x, y ir.Expr) ir.Expr {
	t := x.Type()
	y = f.hold(y)
	if f.options.Checked {
		y = f.snapshot(ir.Choose(f.require(ir.ApplyInt(ir.Ne, y, 0), "integer divide by zero"), y, ir.Int(t, 1)))
	}
	if !t.IsSigned() {
		return ir.Apply(op, x, y)
	}
	x = f.hold(x)
	quotient := ir.Choose(ir.ApplyInt(ir.Eq, y, -1), ir.Unary{Op: ir.Negate, X: x}, ir.Apply(ir.Div, x, y))
	if op == ir.Div {
		return quotient
	}
	return ir.Apply(ir.Sub, x, ir.Apply(ir.Mul, quotient, y))
}

// extreme is Go's min or max of two values: a NaN wins, and -0 is below +0.
func (f *function) extreme(isMax bool, x, y ir.Expr) ir.Expr {
	x, y = f.hold(x), f.hold(y)
	beats, t := pick(isMax, ir.Gt, ir.Lt), x.Type()
	if !t.IsFloat() {
		return ir.Choose(ir.Apply(beats, x, y), x, y)
	}
	xBits, yBits := ir.Reinterpret(t.Unsigned(), x), ir.Reinterpret(t.Unsigned(), y)
	// Or-ing the bits keeps a NaN a NaN, and picks -0 of two zeros.
	merged := ir.Apply(ir.Or, xBits, yBits)
	if isMax {
		merged = ir.Choose(ir.Apply(ir.Eq, x, y), ir.Apply(ir.And, xBits, yBits), merged)
	}
	return ir.Choose(ir.Apply(beats, x, y), x, ir.Choose(ir.Apply(beats, y, x), y, ir.Reinterpret(t, merged)))
}

func (f *function) convert(to types.Type, x value) value {
	switch {
	case x.expr != nil && is(to, types.IsInteger|types.IsFloat):
		t := f.irType(to)
		if t.IsInteger() {
			return value{typ: to, expr: wrap(to, ir.To(t, x.expr))}
		}
		return value{typ: to, expr: ir.To(t, x.expr)}
	case x.expr != nil && f.irType(to) == x.expr.Type():
		return value{typ: to, expr: x.expr}
	case x.ref != nil && types.IdenticalIgnoreTags(to.Underlying(), x.typ.Underlying()):
		return value{typ: to, ref: x.ref}
	case x.ref != nil && x.ref.length == nil && isReference(to):
		pointee := x.ref.place
		pointee.typ = to.Underlying().(*types.Pointer).Elem()
		return value{typ: to, ref: &reference{place: pointee}}
	}
	f.refuse("a kernel cannot convert %s to %s", x.typ, to)
	return value{}
}
