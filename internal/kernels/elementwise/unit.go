package elementwise

import (
	"math"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// unit is the arithmetic of one class on quads, with a codec that also takes bools.
type unit[V arith.Value, Raw any] interface {
	strided.Codec[V, Raw]
	Constant(bits uint64) V
	Unary(op arith.Unary, x [4]V) [4]V
	Binary(op arith.Binary, x, y [4]V) [4]V
	// Wrap cuts results to the width of the program's type.
	Wrap(x [4]V) [4]V
}

// shifted drops a quad's first value and appends one. Four rounds of that visit a
// quad with one copy of a large function, and no variable index.
func shifted[V arith.Value](x [4]V, last V) [4]V { return [4]V{x[1], x[2], x[3], last} }

func mapFloats[F fmath.Float](op arith.Unary, x [4]F) [4]F {
	for range int32(4) {
		x = shifted(x, arith.ApplyUnary(op, x[0]))
	}
	return x
}

func combineFloats[F fmath.Float](op arith.Binary, x, y [4]F) [4]F {
	if op == arith.Sub {
		return [4]F{x[0] - y[0], x[1] - y[1], x[2] - y[2], x[3] - y[3]}
	}
	for range int32(4) {
		x, y = shifted(x, arith.ApplyFloat(op, x[0], y[0])), shifted(y, 0)
	}
	return x
}

// truths returns 1 for each value that is not zero.
func truths[To, From arith.Number](x [4]From) (result [4]To) {
	//simt:unroll
	for i := range 4 {
		if x[i] != 0 {
			result[i] = 1
		}
	}
	return result
}

type float32Unit struct{ strided.Float32s }

func (u float32Unit) Decode(f strided.Format, raw strided.Packed) [4]float32 {
	if f.Type == dtype.Bool {
		return truths[float32](raw.Unpack(1))
	}
	return u.Float32s.Decode(f, raw)
}

func (u float32Unit) Store(dst []byte, f strided.Format, r strided.Run, values [4]float32) {
	if f.Type == dtype.Bool {
		strided.Put(dst, f, r, truths[uint32](values))
	} else {
		u.Float32s.Store(dst, f, r, values)
	}
}

func (float32Unit) Constant(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

func (float32Unit) Wrap(x [4]float32) [4]float32 { return x }

// Unary chooses the commonest activations once for the whole quad.
func (float32Unit) Unary(op arith.Unary, x [4]float32) [4]float32 {
	switch op {
	case arith.GELU:
		return activate(arith.GELU, x)
	case arith.ReLU:
		return activate(arith.ReLU, x)
	case arith.SiLU:
		return activate(arith.SiLU, x)
	}
	return mapFloats(op, x)
}

func activate(op arith.Unary, x [4]float32) [4]float32 {
	return [4]float32{arith.Activate(op, x[0]), arith.Activate(op, x[1]), arith.Activate(op, x[2]), arith.Activate(op, x[3])}
}

func (float32Unit) Binary(op arith.Binary, x, y [4]float32) [4]float32 {
	return combineFloats(op, x, y)
}

type float64Unit struct{ strided.Float64s }

func (float64Unit) Fetch(src []byte, f strided.Format, r strided.Run) [4]uint64 {
	return strided.LoadBits(src, f, r)
}

func (u float64Unit) Decode(f strided.Format, raw [4]uint64) [4]float64 {
	if f.Type == dtype.Bool {
		return truths[float64](raw)
	}
	return u.Float64s.Decode(f, raw)
}

func (u float64Unit) Store(dst []byte, f strided.Format, r strided.Run, values [4]float64) {
	if f.Type == dtype.Bool {
		strided.Put(dst, f, r, truths[uint32](values))
	} else {
		u.Float64s.Store(dst, f, r, values)
	}
}

func (float64Unit) Constant(bits uint64) float64 { return math.Float64frombits(bits) }

func (float64Unit) Wrap(x [4]float64) [4]float64 { return x }

func (float64Unit) Unary(op arith.Unary, x [4]float64) [4]float64 { return mapFloats(op, x) }

func (float64Unit) Binary(op arith.Binary, x, y [4]float64) [4]float64 {
	return combineFloats(op, x, y)
}

type integerUnit[I int64 | uint64] struct {
	strided.Integers[I]
	unusedBits uint32
}

func (u integerUnit[I]) Wrap(x [4]I) [4]I {
	n := u.unusedBits & 63
	return [4]I{x[0] << n >> n, x[1] << n >> n, x[2] << n >> n, x[3] << n >> n}
}

func (integerUnit[I]) Constant(bits uint64) I { return I(bits) }

func (integerUnit[I]) Unary(op arith.Unary, x [4]I) [4]I {
	for range int32(4) {
		x = shifted(x, arith.ApplyIntegerUnary(op, x[0]))
	}
	return x
}

func (integerUnit[I]) Binary(op arith.Binary, x, y [4]I) [4]I {
	for range int32(4) {
		x, y = shifted(x, arith.ApplyInteger(op, x[0], y[0])), shifted(y, 0)
	}
	return x
}
