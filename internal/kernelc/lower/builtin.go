package lower

import (
	"go/ast"
	"go/constant"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// builtin translates a call of one of Go's predeclared functions.
func (f *function) builtin(e *ast.CallExpr) value {
	switch name := typeutil.Callee(f.info, e).Name(); name {
	case "len":
		return value{typ: intType, expr: f.sliceable(e.Args[0]).ref.length}
	case "min", "max":
		operands := f.expressions(e.Args)
		best := operands[0].expr
		for _, operand := range operands[1:] {
			best = f.extreme(name == "max", best, operand.expr)
		}
		return f.frozen(value{typ: f.typeOf(e), expr: best}) // Go orders it among calls
	case "new":
		if !f.info.Types[e.Args[0]].IsType() {
			return f.pointerTo(f.spill(f.expr(e.Args[0])))
		}
		typ := f.typeOf(e.Args[0])
		return f.pointerTo(place{typ: typ, lvalue: f.declareZero("new", f.irType(typ))})
	case "Sizeof": // of a type parameter; any other is a constant
		return value{typ: f.typeOf(e), expr: ir.Int(ir.Uint64, int64(sizeOf(f.typeOf(e.Args[0]))))}
	case "panic":
		f.reportFault(f.panicReason(e.Args[0]))
		f.unwind()
		return value{}
	default:
		f.refuse("a kernel cannot call %s", name)
		return value{}
	}
}

func (f *function) panicReason(arg ast.Expr) string {
	if known := f.info.Types[arg].Value; known != nil && known.Kind() == constant.String {
		return constant.StringVal(known)
	}
	return "panic: " + types.ExprString(arg)
}
