package tensor

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/plan"
)

// Equal returns bools that say where a == b.
func (o Ops) Equal(a, b *Tensor) (*Tensor, error) {
	return o.combined("Equal", arith.Equal, a, b)
}

// NotEqual returns bools that say where a != b.
func (o Ops) NotEqual(a, b *Tensor) (*Tensor, error) {
	return o.combined("NotEqual", arith.NotEqual, a, b)
}

// Less returns bools that say where a < b.
func (o Ops) Less(a, b *Tensor) (*Tensor, error) {
	return o.combined("Less", arith.Less, a, b)
}

// LessEqual returns bools that say where a <= b.
func (o Ops) LessEqual(a, b *Tensor) (*Tensor, error) {
	return o.combined("LessEqual", arith.LessEqual, a, b)
}

// Greater returns bools that say where a > b.
func (o Ops) Greater(a, b *Tensor) (*Tensor, error) {
	return o.combined("Greater", arith.Greater, a, b)
}

// GreaterEqual returns bools that say where a >= b.
func (o Ops) GreaterEqual(a, b *Tensor) (*Tensor, error) {
	return o.combined("GreaterEqual", arith.GreaterEqual, a, b)
}

// IsNaN returns bools that say where x is not a number.
func (o Ops) IsNaN(x *Tensor) (*Tensor, error) { return o.mapped("IsNaN", arith.IsNaN, x) }

// IsInf returns bools that say where x is infinite.
func (o Ops) IsInf(x *Tensor) (*Tensor, error) { return o.mapped("IsInf", arith.IsInf, x) }

// IsFinite returns bools that say where x is neither infinite nor a NaN.
func (o Ops) IsFinite(x *Tensor) (*Tensor, error) { return o.mapped("IsFinite", arith.IsFinite, x) }

// LogicalNot returns bools that say where x is false or zero.
func (o Ops) LogicalNot(x *Tensor) (*Tensor, error) {
	return o.mapped("LogicalNot", arith.LogicalNot, x)
}

// LogicalAnd returns bools that say where both a and b are true, or not zero.
func (o Ops) LogicalAnd(a, b *Tensor) (*Tensor, error) {
	return o.combined("LogicalAnd", arith.LogicalAnd, a, b)
}

// LogicalOr returns bools that say where a or b is true, or not zero.
func (o Ops) LogicalOr(a, b *Tensor) (*Tensor, error) {
	return o.combined("LogicalOr", arith.LogicalOr, a, b)
}

// LogicalXor returns bools that say where just one of a and b is true, or not zero.
func (o Ops) LogicalXor(a, b *Tensor) (*Tensor, error) {
	return o.combined("LogicalXor", arith.LogicalXor, a, b)
}

// BitwiseAnd returns a & b, for bools and integers.
func (o Ops) BitwiseAnd(a, b *Tensor) (*Tensor, error) {
	return o.combined("BitwiseAnd", arith.BitwiseAnd, a, b)
}

// BitwiseOr returns a | b, for bools and integers.
func (o Ops) BitwiseOr(a, b *Tensor) (*Tensor, error) {
	return o.combined("BitwiseOr", arith.BitwiseOr, a, b)
}

// BitwiseXor returns a ^ b, for bools and integers.
func (o Ops) BitwiseXor(a, b *Tensor) (*Tensor, error) {
	return o.combined("BitwiseXor", arith.BitwiseXor, a, b)
}

// BitwiseNot returns x, of bools or integers, with every bit flipped.
func (o Ops) BitwiseNot(x *Tensor) (*Tensor, error) {
	return o.mapped("BitwiseNot", arith.BitwiseNot, x)
}

// ShiftLeft returns a << b. A count that is negative, or at least the width, gives 0.
func (o Ops) ShiftLeft(a, b *Tensor) (*Tensor, error) {
	return o.combined("ShiftLeft", arith.ShiftLeft, a, b)
}

// ShiftRight returns a >> b, keeping the sign. A count that is negative, or at least
// the width, leaves only the sign.
func (o Ops) ShiftRight(a, b *Tensor) (*Tensor, error) {
	return o.combined("ShiftRight", arith.ShiftRight, a, b)
}

// Where returns a where the bools of condition are true, and b elsewhere. The three broadcast.
func (o Ops) Where(condition, a, b *Tensor) (*Tensor, error) {
	return plan.Eval(o.queue.For("Where"), plan.Where(condition, a, b))
}

// WhereInto sets dst to Where(condition, a, b).
func (o Ops) WhereInto(dst, condition, a, b *Tensor) error {
	return plan.EvalInto(o.queue.For("WhereInto"), dst, plan.Where(condition, a, b))
}
