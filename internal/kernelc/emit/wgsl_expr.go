package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

var (
	wgslSuffixes = suffixes{ir.Int32: "i", ir.Uint32: "u", ir.Uint64: "lu", ir.Float32: "f", ir.Float64: "lf"}
	// wgslWideOps names the prelude's functions on 64-bit integers: unsigned, and signed.
	wgslWideOps = map[ir.Op][2]string{
		ir.Add: {"add64", "add64"}, ir.Sub: {"sub64", "sub64"}, ir.Mul: {"mul64", "mul64"},
		ir.Div: {"div64", "signed_div64"}, ir.Rem: {"rem64"},
		ir.Shl: {"shl64", "shl64"}, ir.Shr: {"shr64", "signed_shr64"},
		ir.Eq: {"eq64", "eq64"}, ir.Lt: {"less64", "signed_less64"},
	}
)

func isWide(t *ir.Type) bool { return t == ir.Int64 || t == ir.Uint64 }

// isConstant reports whether e is printed as a const-expression. No arithmetic is.
func isConstant(e ir.Expr) bool {
	switch e.(type) {
	case ir.Const:
		return true
	case ir.Composite, ir.Element, ir.Field, ir.Select:
		return allConstant(ir.Operands(e))
	}
	return false
}

func allConstant(list []ir.Expr) bool {
	return !slices.ContainsFunc(list, func(e ir.Expr) bool { return !isConstant(e) })
}

// spelt stands for text that is already printed.
func spelt(t *ir.Type, text string) ir.Expr { return &ir.Var{Name: text, T: t} }

// opaque passes a scalar through an identity that no compiler can see through. WGSL
// has no other way to forbid the fusing, reordering or cancelling of float operations.
func (w *wgsl) opaque(t *ir.Type, text string) string {
	return fmt.Sprintf("opaque_%s(%s)", strings.ToLower(w.typeName(t)), text)
}

// veiled is a second such identity, so that x - x and x == x have operands that differ.
func (w *wgsl) veiled(e ir.Expr) string { return w.apply("veiled_"+e.Type().Name, e) }

// operands spells them so that the operation happens at run time, where overflow is no error.
func (w *wgsl) operands(list ...ir.Expr) []string {
	texts := w.exprs(list)
	if last := len(list) - 1; allConstant(list) {
		texts[last] = w.opaque(list[last].Type(), texts[last])
	}
	return texts
}

// literal spells a constant, or a table's value.
func (w *wgsl) literal(e ir.Expr) string {
	if composite, ok := e.(ir.Composite); ok {
		members := make([]string, len(composite.Members))
		for i, member := range composite.Members {
			members[i] = w.literal(member)
		}
		return composite.T.Name + "(" + strings.Join(members, ", ") + ")"
	}
	switch c := e.(ir.Const); c.T {
	case ir.Bool:
		return fmt.Sprint(c.Bits != 0)
	case ir.Int64:
		return number(ir.Const{T: ir.Uint64, Bits: c.Bits}, wgslSuffixes)
	default:
		return number(c, wgslSuffixes)
	}
}

func (w *wgsl) expr(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		if e.Space == ir.Reference {
			return "(*" + e.Name + ")"
		}
	case ir.Const:
		if e.T.IsFloat() && e.Bits == 0 { // compilers take x*0 for 0, and x+0 for x
			return w.opaque(e.T, w.literal(e))
		}
		return w.literal(e)
	case ir.Element:
		return fmt.Sprintf("%s[%s]", w.printer.expr(e.X), w.printer.expr(e.Index))
	case ir.Unary:
		if e.Op == ir.Negate && e.Type().IsInteger() {
			return w.binary(ir.Binary{Op: ir.Sub, X: ir.Const{T: e.Type()}, Y: e.X})
		}
		return fmt.Sprintf("(%s%s)", e.Op, w.operands(e.X)[0])
	case ir.Binary:
		return w.binary(e)
	case ir.MulAdd:
		return "fma(" + strings.Join(w.operands(e.X, e.Y, e.Z), ", ") + ")"
	case ir.Convert:
		return w.convert(e.T, e.X)
	case ir.BitCast:
		return fmt.Sprintf("bitcast<%s>(%s)", e.T.Name, w.operands(e.X)[0])
	case ir.Select: // the value that is not chosen is harmless, as WGSL checks every access
		return w.apply("select", e.Else, e.Then, e.Cond)
	case ir.Composite:
		return w.apply(e.T.Name, e.Members...)
	case ir.Load:
		return w.load(e)
	case ir.ThreadIndex:
		return w.threadIndex(e)
	}
	return ""
}

func (w *wgsl) binary(e ir.Binary) string {
	t := e.X.Type()
	switch {
	case isWide(t) && e.Op != ir.And && e.Op != ir.Or && e.Op != ir.Xor:
		return w.wideBinary(e)
	case t.IsFloat() && e.Op == ir.Ne: // naga's is false for a NaN
		return "(!" + w.binary(ir.Binary{Op: ir.Eq, X: e.X, Y: e.Y}) + ")"
	}
	texts := w.operands(e.X, e.Y)
	if t.IsFloat() && (e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Div || e.Op == ir.Eq) {
		texts[1] = w.veiled(e.Y)
	} else if isRefusedOperand(e.Op, e.Y) {
		texts[1] = w.opaque(e.Y.Type(), texts[1])
	}
	text := fmt.Sprintf("%s %s %s", texts[0], e.Op, texts[1])
	if e.Type().IsFloat() {
		return w.opaque(t, text)
	}
	return "(" + text + ")"
}

// isRefusedOperand reports a divisor or a shift count that is an error even where it never runs.
func isRefusedOperand(op ir.Op, y ir.Expr) bool {
	n, known := ir.IntValue(y)
	switch op {
	case ir.Div, ir.Rem:
		return isConstant(y) && (!known || n == 0)
	case ir.Shl, ir.Shr:
		return isConstant(y) && (!known || n >= 32)
	}
	return false
}

func (w *wgsl) wideBinary(e ir.Binary) string {
	switch e.Op {
	case ir.Gt:
		return w.wideBinary(ir.Binary{Op: ir.Lt, X: e.Y, Y: e.X})
	case ir.Ne, ir.Le, ir.Ge:
		e.Op = map[ir.Op]ir.Op{ir.Ne: ir.Eq, ir.Le: ir.Gt, ir.Ge: ir.Lt}[e.Op]
		return "(!" + w.wideBinary(e) + ")"
	}
	if e.X.Type().IsSigned() {
		return w.apply(wgslWideOps[e.Op][1], e.X, e.Y)
	}
	return w.apply(wgslWideOps[e.Op][0], e.X, e.Y)
}

func (w *wgsl) convert(to *ir.Type, x ir.Expr) string {
	from := x.Type()
	var text string
	switch {
	case isWide(from) && isWide(to):
		return w.printer.expr(x)
	case isWide(from) && to.IsInteger():
		return w.printer.expr(ir.To(to, w.lowWord(x)))
	case isWide(to) && from.IsInteger():
		return w.apply("u64_of_"+from.Name, x)
	case isWide(from) || isWide(to):
		text = w.apply(to.Name+"_of_"+from.Name, x)
	default:
		text = fmt.Sprintf("%s(%s)", to.Name, w.operands(x)[0])
	}
	if from.IsFloat() || to.IsFloat() { // or it may be cancelled against the conversion back
		return w.opaque(to, text)
	}
	return text
}

// lowWord returns an integer's low 32 bits, and computes no more than those where
// it can. That keeps most address arithmetic clear of emulated 64-bit integers.
func (w *wgsl) lowWord(e ir.Expr) ir.Expr {
	if !isWide(e.Type()) || isA[ir.Const](e) {
		return ir.To(ir.Uint32, e)
	}
	switch e := e.(type) {
	case ir.Convert:
		if e.X.Type().IsInteger() {
			return w.lowWord(e.X)
		}
	case ir.Binary:
		if slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor}, e.Op) {
			return ir.Apply(e.Op, w.lowWord(e.X), w.lowWord(e.Y))
		}
	}
	return spelt(ir.Uint32, w.apply("low", e))
}

// threadIndex derives the local position, as naga has subgroups only in groups of one dimension.
func (w *wgsl) threadIndex(e ir.ThreadIndex) string {
	switch size := w.kernel.GroupSize; e.Index {
	case ir.LocalID:
		before, text := [3]int{1, size[0], size[0] * size[1]}[e.Axis], "local_index"
		if before > 1 {
			text = fmt.Sprintf("(%s / %du)", text, before)
		}
		if before*size[e.Axis] < size[0]*size[1]*size[2] {
			text = fmt.Sprintf("(%s %% %du)", text, size[e.Axis])
		}
		return text
	case ir.GroupID:
		return "group_id." + "xyz"[e.Axis:e.Axis+1]
	}
	return map[ir.Index]string{ir.Lane: "lane", ir.SubgroupID: "subgroup", ir.SubgroupSize: "subgroup_width"}[e.Index]
}
