package tensor

import "github.com/puregpu/puregpu/internal/kernels/arith"

// Add is [Ops.Add] of e and b.
func (e Expr) Add(b Operand) Expr { return e.combine(arith.Add, b) }

// Sub is [Ops.Sub] of e and b.
func (e Expr) Sub(b Operand) Expr { return e.combine(arith.Sub, b) }

// Mul is [Ops.Mul] of e and b.
func (e Expr) Mul(b Operand) Expr { return e.combine(arith.Mul, b) }

// Div is [Ops.Div] of e and b.
func (e Expr) Div(b Operand) Expr { return e.combine(arith.Div, b) }

// Pow is [Ops.Pow] of e and b.
func (e Expr) Pow(b Operand) Expr { return e.combine(arith.Pow, b) }

// Rem is [Ops.Rem] of e and b.
func (e Expr) Rem(b Operand) Expr { return e.combine(arith.Rem, b) }

// Maximum is [Ops.Maximum] of e and b.
func (e Expr) Maximum(b Operand) Expr { return e.combine(arith.Maximum, b) }

// Minimum is [Ops.Minimum] of e and b.
func (e Expr) Minimum(b Operand) Expr { return e.combine(arith.Minimum, b) }

// Equal is [Ops.Equal] of e and b.
func (e Expr) Equal(b Operand) Expr { return e.combine(arith.Equal, b) }

// NotEqual is [Ops.NotEqual] of e and b.
func (e Expr) NotEqual(b Operand) Expr { return e.combine(arith.NotEqual, b) }

// Less is [Ops.Less] of e and b.
func (e Expr) Less(b Operand) Expr { return e.combine(arith.Less, b) }

// LessEqual is [Ops.LessEqual] of e and b.
func (e Expr) LessEqual(b Operand) Expr { return e.combine(arith.LessEqual, b) }

// Greater is [Ops.Greater] of e and b.
func (e Expr) Greater(b Operand) Expr { return e.combine(arith.Greater, b) }

// GreaterEqual is [Ops.GreaterEqual] of e and b.
func (e Expr) GreaterEqual(b Operand) Expr { return e.combine(arith.GreaterEqual, b) }

// LogicalAnd is [Ops.LogicalAnd] of e and b.
func (e Expr) LogicalAnd(b Operand) Expr { return e.combine(arith.LogicalAnd, b) }

// LogicalOr is [Ops.LogicalOr] of e and b.
func (e Expr) LogicalOr(b Operand) Expr { return e.combine(arith.LogicalOr, b) }

// LogicalXor is [Ops.LogicalXor] of e and b.
func (e Expr) LogicalXor(b Operand) Expr { return e.combine(arith.LogicalXor, b) }

// BitwiseAnd is [Ops.BitwiseAnd] of e and b.
func (e Expr) BitwiseAnd(b Operand) Expr { return e.combine(arith.BitwiseAnd, b) }

// BitwiseOr is [Ops.BitwiseOr] of e and b.
func (e Expr) BitwiseOr(b Operand) Expr { return e.combine(arith.BitwiseOr, b) }

// BitwiseXor is [Ops.BitwiseXor] of e and b.
func (e Expr) BitwiseXor(b Operand) Expr { return e.combine(arith.BitwiseXor, b) }

// ShiftLeft is [Ops.ShiftLeft] of e and b.
func (e Expr) ShiftLeft(b Operand) Expr { return e.combine(arith.ShiftLeft, b) }

// ShiftRight is [Ops.ShiftRight] of e and b.
func (e Expr) ShiftRight(b Operand) Expr { return e.combine(arith.ShiftRight, b) }

// Neg is [Ops.Neg] of e.
func (e Expr) Neg() Expr { return e.apply(arith.Neg) }

// Abs is [Ops.Abs] of e.
func (e Expr) Abs() Expr { return e.apply(arith.Abs) }

// Sign is [Ops.Sign] of e.
func (e Expr) Sign() Expr { return e.apply(arith.Sign) }

// Square is [Ops.Square] of e.
func (e Expr) Square() Expr { return e.apply(arith.Square) }

// Recip is [Ops.Recip] of e.
func (e Expr) Recip() Expr { return e.apply(arith.Recip) }

// Sqrt is [Ops.Sqrt] of e.
func (e Expr) Sqrt() Expr { return e.apply(arith.Sqrt) }

// Rsqrt is [Ops.Rsqrt] of e.
func (e Expr) Rsqrt() Expr { return e.apply(arith.Rsqrt) }

// Floor is [Ops.Floor] of e.
func (e Expr) Floor() Expr { return e.apply(arith.Floor) }

// Ceil is [Ops.Ceil] of e.
func (e Expr) Ceil() Expr { return e.apply(arith.Ceil) }

// Round is [Ops.Round] of e.
func (e Expr) Round() Expr { return e.apply(arith.Round) }

// Trunc is [Ops.Trunc] of e.
func (e Expr) Trunc() Expr { return e.apply(arith.Trunc) }

// Exp is [Ops.Exp] of e.
func (e Expr) Exp() Expr { return e.apply(arith.Exp) }

// Exp2 is [Ops.Exp2] of e.
func (e Expr) Exp2() Expr { return e.apply(arith.Exp2) }

// Exp10 is [Ops.Exp10] of e.
func (e Expr) Exp10() Expr { return e.apply(arith.Exp10) }

// Expm1 is [Ops.Expm1] of e.
func (e Expr) Expm1() Expr { return e.apply(arith.Expm1) }

// Log is [Ops.Log] of e.
func (e Expr) Log() Expr { return e.apply(arith.Log) }

// Log2 is [Ops.Log2] of e.
func (e Expr) Log2() Expr { return e.apply(arith.Log2) }

// Log10 is [Ops.Log10] of e.
func (e Expr) Log10() Expr { return e.apply(arith.Log10) }

// Log1p is [Ops.Log1p] of e.
func (e Expr) Log1p() Expr { return e.apply(arith.Log1p) }

// Sin is [Ops.Sin] of e.
func (e Expr) Sin() Expr { return e.apply(arith.Sin) }

// Cos is [Ops.Cos] of e.
func (e Expr) Cos() Expr { return e.apply(arith.Cos) }

// Tan is [Ops.Tan] of e.
func (e Expr) Tan() Expr { return e.apply(arith.Tan) }

// Asin is [Ops.Asin] of e.
func (e Expr) Asin() Expr { return e.apply(arith.Asin) }

// Acos is [Ops.Acos] of e.
func (e Expr) Acos() Expr { return e.apply(arith.Acos) }

// Atan is [Ops.Atan] of e.
func (e Expr) Atan() Expr { return e.apply(arith.Atan) }

// Sinh is [Ops.Sinh] of e.
func (e Expr) Sinh() Expr { return e.apply(arith.Sinh) }

// Cosh is [Ops.Cosh] of e.
func (e Expr) Cosh() Expr { return e.apply(arith.Cosh) }

// Tanh is [Ops.Tanh] of e.
func (e Expr) Tanh() Expr { return e.apply(arith.Tanh) }

// Asinh is [Ops.Asinh] of e.
func (e Expr) Asinh() Expr { return e.apply(arith.Asinh) }

// Acosh is [Ops.Acosh] of e.
func (e Expr) Acosh() Expr { return e.apply(arith.Acosh) }

// Atanh is [Ops.Atanh] of e.
func (e Expr) Atanh() Expr { return e.apply(arith.Atanh) }

// Erf is [Ops.Erf] of e.
func (e Expr) Erf() Expr { return e.apply(arith.Erf) }

// IsNaN is [Ops.IsNaN] of e.
func (e Expr) IsNaN() Expr { return e.apply(arith.IsNaN) }

// IsInf is [Ops.IsInf] of e.
func (e Expr) IsInf() Expr { return e.apply(arith.IsInf) }

// IsFinite is [Ops.IsFinite] of e.
func (e Expr) IsFinite() Expr { return e.apply(arith.IsFinite) }

// LogicalNot is [Ops.LogicalNot] of e.
func (e Expr) LogicalNot() Expr { return e.apply(arith.LogicalNot) }

// BitwiseNot is [Ops.BitwiseNot] of e.
func (e Expr) BitwiseNot() Expr { return e.apply(arith.BitwiseNot) }

// ReLU is the activation of that name in package ml.
func (e Expr) ReLU() Expr { return e.apply(arith.ReLU) }

// GELU is the activation of that name in package ml.
func (e Expr) GELU() Expr { return e.apply(arith.GELU) }

// GELUTanh is the activation of that name in package ml.
func (e Expr) GELUTanh() Expr { return e.apply(arith.GELUTanh) }

// SiLU is the activation of that name in package ml.
func (e Expr) SiLU() Expr { return e.apply(arith.SiLU) }

// Sigmoid is the activation of that name in package ml.
func (e Expr) Sigmoid() Expr { return e.apply(arith.Sigmoid) }

// SELU is the activation of that name in package ml.
func (e Expr) SELU() Expr { return e.apply(arith.SELU) }

// Softplus is the activation of that name in package ml.
func (e Expr) Softplus() Expr { return e.apply(arith.Softplus) }

// Softsign is the activation of that name in package ml.
func (e Expr) Softsign() Expr { return e.apply(arith.Softsign) }

// Mish is the activation of that name in package ml.
func (e Expr) Mish() Expr { return e.apply(arith.Mish) }

// HardSigmoid is the activation of that name in package ml.
func (e Expr) HardSigmoid() Expr { return e.apply(arith.HardSigmoid) }

// HardSiLU is the activation of that name in package ml.
func (e Expr) HardSiLU() Expr { return e.apply(arith.HardSiLU) }

// LeakyReLU is the activation of that name in package ml.
func (e Expr) LeakyReLU(slope Operand) Expr { return e.combine(arith.LeakyReLU, slope) }

// ELU is the activation of that name in package ml.
func (e Expr) ELU(alpha Operand) Expr { return e.combine(arith.ELU, alpha) }

// CELU is the activation of that name in package ml.
func (e Expr) CELU(alpha Operand) Expr { return e.combine(arith.CELU, alpha) }
