package host

import (
	"slices"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Rows normalises or summarises along the last axis, which for a summary has
// size 1 in dst. A gain or a bias without a type is absent.
func Rows(op rows.Op, epsilon float64, dst, src, gain, bias *View) {
	if src.Type == dtype.Float64 {
		processRows(&vector.Float64, op, epsilon, dst, src, gain, bias)
	} else {
		processRows(&vector.Float32, op, float32(epsilon), dst, src, gain, bias)
	}
}

// rowWork is one call of Rows, computed in F.
type rowWork[F fmath.Float] struct {
	ops        *simd.Ops[F]
	op         rows.Op
	epsilon    F
	gain, bias []F
}

func processRows[F fmath.Float](ops *simd.Ops[F], op rows.Op, epsilon F, dst, src, gain, bias *View) {
	to, from, typ := linesOf(dst), linesOf(src), computeType(src.Type)
	w := rowWork[F]{ops, op, epsilon, denseVector[F](gain), denseVector[F](bias)}
	bypassCache := dst.Count()*typ.Size() >= uncachedBytes && to.length >= uncachedRow && &dst.Data[0] != &src.Data[0]
	from.each(4, func(start, end int) {
		space := workspaces.get()
		defer workspaces.put(space)
		scratch := space[:]
		if size := from.length * typ.Size(); size > len(scratch) {
			scratch = make([]byte, size)
		}
		staged := dense(scratch, typ, from.length)
		for i := start; i < end; i++ {
			in, out := from.line(i), to.line(i)
			var streaming simd.Streaming[F]
			if !in.hasRowsOf(typ) {
				copyMatrix(staged, in, 1, from.length)
				in = staged
			} else if bypassCache && i+1 < end {
				streaming.Upcoming = &rowOf[F](new(from.line(i+1)), 0, 1)[0]
			}
			direct, result := !op.Summarises() && out.hasRowsOf(typ), &staged
			if direct {
				result, streaming.BypassCache = &out, bypassCache
			}
			w.process(rowOf[F](result, 0, from.length), rowOf[F](&in, 0, from.length), rowOf[F](&staged, 0, from.length), streaming)
			if !direct {
				copyMatrix(out, staged, 1, to.length)
			}
		}
	})
}

// denseVector returns a view of one axis as a slice of F, or nil for an absent one.
func denseVector[F fmath.Float](v *View) []F {
	if v.Type == 0 {
		return nil
	}
	all, typ := linesOf(v), computeType(v.Type)
	row := all.line(0)
	if !row.hasRowsOf(typ) {
		converted := dense(make([]byte, ints.RoundUp(all.length*typ.Size(), 8)), typ, all.length)
		copyMatrix(converted, row, 1, all.length)
		row = converted
	}
	return rowOf[F](&row, 0, all.length)
}

// process writes a row's results, or its summary first, to out. scratch may be either of the others.
func (w *rowWork[F]) process(out, in, scratch []F, streaming simd.Streaming[F]) {
	centre := rows.Centre(w.op, w.extreme(in), len(in))
	if w.op == rows.LogSoftmax {
		w.logSoftmax(out, in, centre)
		return
	}
	var sum F
	switch w.op {
	case rows.Softmax, rows.LogSumExp:
		sum = simd.ExpSum(w.ops, scratch, in, centre)
	case rows.Norm:
		simd.Normalize(w.ops, scratch, in, 0, centre, nil, nil, simd.Streaming[F]{})
		sum = simd.SquaredDistance(w.ops, scratch, 0)
	default:
		sum = simd.SquaredDistance(w.ops, in, centre)
	}
	switch finished := rows.Finish(w.op, centre, sum, w.epsilon, len(in)); {
	case w.op.Summarises():
		out[0] = finished
	case w.op == rows.Softmax:
		simd.Normalize(w.ops, out, scratch, 0, finished, nil, nil, streaming)
	default:
		simd.Normalize(w.ops, out, in, centre, finished, w.gain, w.bias, streaming)
	}
}

func (w *rowWork[F]) extreme(in []F) F {
	switch w.op {
	case rows.RMSNorm:
		return 0
	case rows.LayerNorm:
		return w.ops.Fold(arith.Add, in)
	case rows.Norm:
		return max(w.ops.Fold(arith.Maximum, in), -w.ops.Fold(arith.Minimum, in))
	}
	return w.ops.Fold(arith.Maximum, in)
}

func (w *rowWork[F]) logSoftmax(out, in []F, greatest F) {
	block := blocks.get()
	defer blocks.put(block)
	var sum F
	for piece := range slices.Chunk(in, blockElements) {
		sum += simd.ExpSum(w.ops, elements[F](block[0][:])[:len(piece)], piece, greatest)
	}
	w.ops.Binary(arith.Sub, out, in, []F{greatest}, false)
	w.ops.Binary(arith.Sub, out, out, []F{rows.Finish(w.op, greatest, sum, 0, len(in))}, false)
}
