package host

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

const (
	// uncachedBytes is the size from which a result is written past the cache,
	// since it and its inputs would not fit there.
	uncachedBytes = 16 << 20
	// uncachedRow is the least row for which that pays for the fence after it.
	uncachedRow = 1024
)

// Binary sets dst to a op b. The three have one shape and one arithmetic type,
// and dst is apart from each input or is that very view.
func Binary(op arith.Binary, dst, a, b *View) {
	switch computeType(dst.Type) {
	case dtype.Int8:
		binaryIn(&int8Ops, op, dst, a, b)
	case dtype.Int16:
		binaryIn(&int16Ops, op, dst, a, b)
	case dtype.Int32:
		binaryIn(&int32Ops, op, dst, a, b)
	case dtype.Int64:
		binaryIn(&int64Ops, op, dst, a, b)
	case dtype.Uint8:
		binaryIn(&uint8Ops, op, dst, a, b)
	case dtype.Uint16:
		binaryIn(&vector.Uint16, op, dst, a, b)
	case dtype.Uint32:
		binaryIn(&uint32Ops, op, dst, a, b)
	case dtype.Uint64:
		binaryIn(&uint64Ops, op, dst, a, b)
	case dtype.Float32:
		binaryIn(&vector.Float32, op, dst, a, b)
	case dtype.Float64:
		binaryIn(&vector.Float64, op, dst, a, b)
	default:
		panic("host: no arithmetic on " + dst.Type.String())
	}
}

// binaryJob is one call of Binary, computed in T.
type binaryJob[T simd.Number] struct {
	tiling
	ops *simd.Ops[T]
	op  arith.Binary
	typ dtype.Type // of T
	// flat makes each tile a single call, because its rows are short.
	flat bool
	// staged says which views go through a scratch block.
	staged      [3]bool
	bypassCache bool
}

func binaryIn[T simd.Number](ops *simd.Ops[T], op arith.Binary, dst, a, b *View) {
	typ, n := computeType(dst.Type), dst.Count()
	if n <= grainElements && typ == dst.Type && dst.IsContiguous() && a.IsContiguous() && b.IsContiguous() {
		run := func(v *View) []T { return elements[T](v.Data)[v.Offset:][:n] }
		ops.Binary(op, run(dst), run(a), run(b), false)
		return
	}

	j := binaryJob[T]{ops: ops, op: op, typ: typ}
	j.init(dst, a, b)
	j.flat = j.cols < 2*shortRow && j.rows > 1
	limit := grainElements
	for i, plane := range j.planes[:j.views] {
		usable := plane.colStride == 1 || plane.colStride == 0
		if j.flat {
			usable = plane.isDense(j.rows, j.cols) && !j.crossed || plane.colStride == 0 && plane.rowStride == 0
		}
		if j.staged[i] = !usable || plane.typ != typ; j.staged[i] {
			limit = blockElements
		}
	}
	inPlace := &dst.Data[0] == &a.Data[0] || &dst.Data[0] == &b.Data[0]
	j.bypassCache = n*sizeOf[T]() >= uncachedBytes && j.cols >= uncachedRow && !j.staged[0] && !j.crossed && !inPlace

	if count, grain := j.cut(limit); count <= grain {
		j.run(0, count)
	} else {
		parallel.For(count, grain, new(j).run) // only this copy of j escapes
	}
}

func (j *binaryJob[T]) run(start, end int) {
	var scratch *[3][blockBytes]byte
	if j.staged != [3]bool{} {
		scratch = blocks.get()
		defer blocks.put(scratch)
	}
	for index := start; index < end; index++ {
		tiles, rows, cols := j.tile(index)
		operands := tiles
		for i, staged := range j.staged {
			if staged {
				operands[i] = dense(scratch[i][:], j.typ, cols)
			}
			if staged && i > 0 {
				copyMatrix(operands[i], tiles[i], rows, cols)
			}
		}
		if j.flat {
			j.apply(&operands, 1, rows*cols)
		} else {
			j.apply(&operands, rows, cols)
		}
		if j.staged[0] {
			copyMatrix(tiles[0], operands[0], rows, cols)
		}
	}
}

func (j *binaryJob[T]) apply(m *[maxViews]matrix, rows, cols int) {
	// A column stride of 0 makes an input's row a scalar.
	lenA, lenB := max(cols*m[1].colStride, 1), max(cols*m[2].colStride, 1)
	for row := range rows {
		j.ops.Binary(j.op, rowOf[T](&m[0], row, cols), rowOf[T](&m[1], row, lenA), rowOf[T](&m[2], row, lenB), j.bypassCache)
	}
}
