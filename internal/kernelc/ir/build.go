package ir

import (
	"math"
	"math/big"
)

// The constructors here fold integer constants, which turns most address
// arithmetic into literals. Real optimisation is left to the vendors' compilers.

// Int returns the integer constant of type t that n wraps to.
func Int(t *Type, n int64) Const {
	if t.Size() == 4 {
		return Const{t, uint64(uint32(n))}
	}
	return Const{t, uint64(n)}
}

// Truth returns a Bool constant.
func Truth(value bool) Const {
	if value {
		return Const{Bool, 1}
	}
	return Const{Bool, 0}
}

// IntValue returns the value of an integer or Bool constant, sign-extended if it is signed.
func IntValue(e Expr) (n int64, ok bool) {
	c, ok := e.(Const)
	if !ok || c.T.IsFloat() {
		return 0, false
	}
	if c.T == Int32 {
		return int64(int32(c.Bits)), true
	}
	return int64(c.Bits), true
}

// To converts a number.
func To(t *Type, x Expr) Expr {
	if x.Type() == t {
		return x
	}
	if n, ok := IntValue(x); ok && t.IsInteger() {
		return Int(t, n)
	}
	if c, ok := x.(Const); ok && t.IsFloat() {
		if folded, finite := toFloat(t, c); finite {
			return folded
		}
	}
	if inner, ok := x.(Convert); ok && t.IsInteger() && inner.T.IsInteger() &&
		inner.X.Type().IsInteger() && t.Size() <= inner.T.Size() {
		return To(t, inner.X)
	}
	return Convert{t, x}
}

// toFloat converts here, because a GLSL compiler would fold it in double precision.
func toFloat(t *Type, c Const) (folded Const, finite bool) {
	exact := new(big.Float)
	switch n, _ := IntValue(c); c.T {
	case Float32:
		exact.SetFloat64(float64(math.Float32frombits(uint32(c.Bits))))
	case Float64:
		exact.SetFloat64(math.Float64frombits(c.Bits))
	case Uint64:
		exact.SetUint64(c.Bits)
	default:
		exact.SetInt64(n)
	}
	if t == Float64 {
		x, _ := exact.Float64()
		return Const{t, math.Float64bits(x)}, true
	}
	x, _ := exact.Float32()
	return Const{t, uint64(math.Float32bits(x))}, !math.IsInf(float64(x), 0)
}

// Reinterpret gives the bits of a number another type of the same width.
func Reinterpret(t *Type, x Expr) Expr {
	switch from := x.Type(); {
	case from == t:
		return x
	case from.IsFloat():
		return To(t, BitCast{from.Unsigned(), x})
	case t.IsFloat():
		return BitCast{t, To(t.Unsigned(), x)}
	}
	return To(t, x)
}

// Apply builds a binary operation.
func Apply(op Op, x, y Expr) Expr {
	a, xIsConst := IntValue(x)
	b, yIsConst := IntValue(y)
	if xIsConst && yIsConst {
		if folded, ok := fold(op, x.Type(), a, b); ok {
			return folded
		}
	}
	switch {
	case yIsConst && b == 0 && (op == Add || op == Sub || op == Shl || op == Shr || op == Or || op == LogicalOr),
		yIsConst && b == 1 && (op == Mul || op == LogicalAnd):
		return x
	case xIsConst && a == 0 && (op == Add || op == Or || op == LogicalOr),
		xIsConst && a == 1 && (op == Mul || op == LogicalAnd):
		return y
	}
	if inner, ok := x.(Binary); ok && op == Add && inner.Op == Add && yIsConst {
		if c, ok := IntValue(inner.Y); ok {
			return Apply(Add, inner.X, Int(x.Type(), b+c))
		}
	}
	return Binary{op, x, y}
}

// ApplyInt is Apply with a constant on the right.
func ApplyInt(op Op, x Expr, n int64) Expr {
	if op == Shl || op == Shr {
		return Apply(op, x, Int(Uint32, n))
	}
	return Apply(op, x, Int(x.Type(), n))
}

func fold(op Op, t *Type, a, b int64) (Const, bool) {
	less := a < b
	if t == Uint64 {
		less = uint64(a) < uint64(b)
	}
	switch op {
	case Add:
		return Int(t, a+b), true
	case Sub:
		return Int(t, a-b), true
	case Mul:
		return Int(t, a*b), true
	case And:
		return Int(t, a&b), true
	case Shl:
		return Int(t, a<<b), true
	case Shr:
		if t == Uint64 {
			return Int(t, int64(uint64(a)>>b)), true
		}
		return Int(t, a>>b), true
	case Eq, Ne:
		return Truth(a == b == (op == Eq)), true
	case Lt, Ge:
		return Truth(less == (op == Lt)), true
	case Le, Gt:
		return Truth((less || a == b) == (op == Le)), true
	}
	return Const{}, false
}

// Invert negates a condition.
func Invert(cond Expr) Expr {
	if n, ok := IntValue(cond); ok {
		return Truth(n == 0)
	}
	if inner, ok := cond.(Unary); ok {
		return inner.X
	}
	return Unary{Not, cond}
}

// Choose builds a Select.
func Choose(cond, then, otherwise Expr) Expr {
	if n, ok := IntValue(cond); ok {
		if n != 0 {
			return then
		}
		return otherwise
	}
	return Select{cond, then, otherwise}
}

// Member selects the i-th element or field of an aggregate.
func Member(x Expr, i int) Expr {
	if composite, ok := x.(Composite); ok {
		return composite.Members[i]
	}
	if x.Type().Kind == KindArray {
		return Element{x, Int(Int32, int64(i))}
	}
	return Field{x, i}
}
