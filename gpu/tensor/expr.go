package tensor

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/plan"
)

// Expr is a chain of elementwise operations, which [Ops.Eval] runs in one pass
// over memory:
//
//	out, err := ops.Eval(tensor.Lazy(x).Mul(y).Add(bias).GELU())
//
// Building one does no work and cannot fail; its errors come from Eval. It never
// changes, so it may be part of others, and be evaluated again or from several
// goroutines. It reads its tensors when it is evaluated, and does not own them.
//
// Shapes broadcast and types must agree, as in the single operations. Narrow
// floats are computed in float32 throughout, scalars included, and rounded once.
//
// A pass holds 4 tensors and about 30 operations on one type of number, with any
// bools. Eval cuts a larger expression into passes, which changes no result.
type Expr struct{ node *plan.Expr }

// Operand is an [Expr], a *[Tensor] or a [Scalar].
type Operand = any

// Lazy returns the expression whose value is x.
func Lazy(x *Tensor) Expr { return Expr{plan.Leaf(x)} }

// Where is a where the bools of condition are true, and b elsewhere. One of a and b may be a scalar.
func Where(condition, a, b Operand) Expr {
	return Expr{plan.Where(unwrap(condition), unwrap(a), unwrap(b))}
}

// Clamp is [Ops.Clamp] of e.
func (e Expr) Clamp(low, high Operand) Expr {
	if low != nil {
		e = e.Maximum(low)
	}
	if high != nil {
		e = e.Minimum(high)
	}
	return e
}

// SubFrom is a - e, for when a is a scalar.
func (e Expr) SubFrom(a Operand) Expr { return Expr{plan.Combine(arith.Sub, unwrap(a), e.node)} }

// DivFrom is a / e, for when a is a scalar.
func (e Expr) DivFrom(a Operand) Expr { return Expr{plan.Combine(arith.Div, unwrap(a), e.node)} }

// Eval returns the value of e.
func (o Ops) Eval(e Expr) (*Tensor, error) { return plan.Eval(o.queue.For("Eval"), e.node) }

// EvalInto sets dst to the value of e.
func (o Ops) EvalInto(dst *Tensor, e Expr) error { return o.evalInto("EvalInto", dst, e) }

func (o Ops) evalInto(name string, dst *Tensor, e Expr) error {
	return plan.EvalInto(o.queue.For(name), dst, e.node)
}

func (e Expr) apply(op arith.Unary) Expr { return Expr{plan.Map(op, e.node)} }

func (e Expr) combine(op arith.Binary, b Operand) Expr {
	return Expr{plan.Combine(op, e.node, unwrap(b))}
}

func unwrap(operand Operand) any {
	if e, ok := operand.(Expr); ok {
		return e.node
	}
	return operand
}
