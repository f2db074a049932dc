package arith

import "github.com/puregpu/puregpu/kernels/fmath"

// Integer is an integer type of a stated width.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Number is an integer or a float.
type Number interface{ Integer | fmath.Float }

// The binary operations that Apply leaves to ApplyFloat and ApplyInteger. A
// comparison gives 1 or 0.
const (
	Equal Binary = Minimum + 1 + iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	LogicalAnd
	LogicalOr
	LogicalXor
	Pow
	Rem

	// For integers alone. A negative count shifts everything out.

	BitwiseAnd
	BitwiseOr
	BitwiseXor
	ShiftLeft
	ShiftRight

	// For floats alone: activations, with their parameter second.

	LeakyReLU
	ELU
	CELU
)

// ApplyFloat returns x op y, for every operation on floats.
func ApplyFloat[F fmath.Float](op Binary, x, y F) F {
	switch op {
	case Pow:
		return fmath.Pow(x, y)
	case Rem:
		return fmath.Mod(x, y)
	case LeakyReLU, ELU, CELU:
		switch {
		case x > 0:
			return x
		case op == LeakyReLU:
			return x * y
		case op == CELU:
			x /= y
		}
		return y * fmath.Expm1(x)
	}
	if op <= Minimum {
		return Apply(op, x, y)
	}
	return truth[F](holds(op, x, y))
}

// ApplyInteger returns x op y, for every operation on integers.
func ApplyInteger[I Integer](op Binary, x, y I) I {
	switch op {
	case Pow:
		return integerPower(x, y)
	case Rem:
		if y == 0 {
			return 0
		}
		return x % y
	case BitwiseAnd:
		return x & y
	case BitwiseOr:
		return x | y
	case BitwiseXor:
		return x ^ y
	case ShiftLeft:
		return x << uint64(y)
	case ShiftRight:
		return x >> uint64(y)
	}
	if op <= Minimum {
		return Apply(op, x, y)
	}
	return truth[I](holds(op, x, y))
}

func holds[N Number](op Binary, x, y N) bool {
	switch op {
	case Equal:
		return x == y
	case NotEqual:
		return x != y
	case Less:
		return x < y
	case LessEqual:
		return x <= y
	case Greater:
		return x > y
	case GreaterEqual:
		return x >= y
	case LogicalAnd:
		return x != 0 && y != 0
	case LogicalOr:
		return x != 0 || y != 0
	}
	return (x != 0) != (y != 0)
}

// integerPower wraps. A negative power truncates, to 0 unless x is 1 or -1.
func integerPower[I Integer](x, y I) I {
	if y < 0 {
		if x != 1 && x+1 != 0 {
			return 0
		}
		y &= 1
	}
	result := I(1)
	for ; y != 0; y >>= 1 {
		if y&1 != 0 {
			result *= x
		}
		x *= x
	}
	return result
}
