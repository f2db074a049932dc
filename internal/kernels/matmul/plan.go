// Package matmul holds the matrix products.
package matmul

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group of each portable kernel.
const GroupSize = 256

// Operand is a factor, seen along its own outer dimension and the shared inner one.
type Operand struct {
	Format                   strided.Format
	Outer                    int
	OuterStride, InnerStride int
}

// Strides places a matrix that has the result's shape.
type Strides struct{ RowStride, ColumnStride int }

// Result says what becomes of the sums. With an epilogue, that is
// dst = Activation(Alpha·sums + Beta·bias) + residual, and the addends have b's type.
type Result struct {
	Format                            strided.Format
	Alpha, Beta                       float32
	Activation                        arith.Unary
	HasEpilogue, HasBias, HasResidual bool
	Dst, Bias, Residual               Strides
	BiasOrigin                        int
}

// Plan describes a batch of products a × b.
type Plan struct {
	A, B  Operand
	Inner int
	// PartDepth, if not 0, makes the batch's innermost axis step through parts of the inner dimension.
	PartDepth int
	Result    Result
	Batch     strided.Walk[[4]int] // in dst, a, b and the residual
}

// locate returns where one product of the batch starts in each operand, and its inner size.
func (p *Plan) locate(index int) (origin [4]int, inner int) {
	origin, part := p.Batch.Locate(index)
	if p.PartDepth == 0 {
		return origin, p.Inner
	}
	return origin, min(p.PartDepth, p.Inner-part*p.PartDepth)
}

// place is the start of a quad in a row of one result, or beyond its edge.
type place struct {
	origin      [4]int
	row, column int
}

func (p *Plan) run(s Strides, origin int, at place) strided.Run {
	r := strided.Run{Position: origin + at.row*s.RowStride + at.column*s.ColumnStride, Stride: s.ColumnStride}
	if at.row < p.A.Outer {
		r.Count = int32(max(min(p.B.Outer-at.column, 4), 0))
	}
	return r
}

func (p *Plan) finishFloat32s(dst, bias, residual []byte, at place, sums [4]float32) {
	finish(strided.Float32s{}, dst, bias, residual, p, at, sums, p.Result.Alpha, p.Result.Beta)
}

func finish[F float32 | float64, Raw any, C strided.Codec[F, Raw]](
	codec C, dst, bias, residual []byte, p *Plan, at place, x [4]F, alpha, beta F,
) {
	if p.Result.HasEpilogue {
		var biases, residuals Raw
		if p.Result.HasBias {
			biases = codec.Fetch(bias, p.B.Format, p.run(p.Result.Bias, p.Result.BiasOrigin, at))
		}
		if p.Result.HasResidual {
			residuals = codec.Fetch(residual, p.B.Format, p.run(p.Result.Residual, at.origin[3], at))
		}
		x = epilogue(p.Result.Activation, x, codec.Decode(p.B.Format, biases), codec.Decode(p.B.Format, residuals), alpha, beta)
	}
	codec.Store(dst, p.Result.Format, p.run(p.Result.Dst, at.origin[0], at), x)
}

func epilogue[F fmath.Float](activation arith.Unary, x, biases, residuals [4]F, alpha, beta F) [4]F {
	//simt:unroll
	for i := range 4 {
		x[i] = alpha*x[i] + beta*biases[i]
	}
	if activation != arith.Unchanged {
		for range 4 { // rotating needs one copy of the code, and no indexed registers
			x = [4]F{x[1], x[2], x[3], arith.Activate(activation, x[0])}
		}
	}
	return [4]F{x[0] + residuals[0], x[1] + residuals[1], x[2] + residuals[2], x[3] + residuals[3]}
}

// CombineFloat32 adds up the partial results of a product that was cut along its
// inner dimension, and finishes them. A describes the parts, each row-major, and
// Inner counts them. Each thread along X takes a quad, and the batch is along Z.
//
//simt:kernel group=256
func CombineFloat32(t *simt.Thread, dst, parts, bias, residual []byte, plan Plan, quadsInRow strided.Divisor) {
	combine(t, strided.Float32s{}, dst, parts, bias, residual, &plan, quadsInRow, plan.Result.Alpha, plan.Result.Beta)
}

// CombineFloat64 is CombineFloat32 for float64, with factors of that precision.
//
//simt:kernel group=256
func CombineFloat64(t *simt.Thread, dst, parts, bias, residual []byte, plan Plan, quadsInRow strided.Divisor, alpha, beta float64) {
	combine(t, strided.Float64s{}, dst, parts, bias, residual, &plan, quadsInRow, alpha, beta)
}

func combine[F float32 | float64, Raw any, C strided.Codec[F, Raw]](
	t *simt.Thread, codec C, dst, parts, bias, residual []byte, p *Plan, quadsInRow strided.Divisor, alpha, beta F,
) {
	origin, count := p.locate(t.GroupZ())
	row, quad := quadsInRow.Divide(t.GlobalX())
	if row >= p.A.Outer {
		return
	}
	at := place{origin, row, 4 * quad}
	from := p.run(Strides{p.A.OuterStride, 1}, origin[1], at)
	var total [4]F
	for range count {
		part := codec.Decode(p.A.Format, codec.Fetch(parts, p.A.Format, from))
		total = [4]F{total[0] + part[0], total[1] + part[1], total[2] + part[2], total[3] + part[3]}
		from.Position += p.A.InnerStride
	}
	finish(codec, dst, bias, residual, p, at, total, alpha, beta)
}
