package attention

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// partial is four columns of one query's result over some of the keys, with weights relative to the greatest score.
type partial[F fmath.Float] struct {
	values           [4]F
	greatest, weight F
}

// raise makes room for a score, and returns what scores are now measured from.
func raise[F fmath.Float, Raw any, C codec[F, Raw]](c C, p *partial[F], score F) (shift F) {
	greatest := greater(p.greatest, score)
	shift = Shift(greatest)
	decay := c.Exp(p.greatest - shift)
	*p = partial[F]{scaled(p.values, decay), greatest, p.weight * decay}
	return shift
}

func merge[F fmath.Float, Raw any, C codec[F, Raw]](c C, p *partial[F], other partial[F]) {
	factor := c.Exp(other.greatest - raise(c, p, other.greatest))
	p.values, p.weight = addScaled(p.values, other.values, factor), p.weight+other.weight*factor
}

// store writes a result, or a partial one, from a column on. row is where its query's starts.
func store[F fmath.Float, Raw any, C codec[F, Raw]](c C, dst []byte, plan *Plan, row, part, column int, p partial[F]) {
	if column >= plan.ValueSize {
		return
	}
	if plan.Parts.Value > 1 {
		size, bytes := PartialSize(plan.ValueSize), plan.Dst.Format.Type.Size()
		if simt.Store(dst, (row+part*size+column)*bytes, p.values); column == 0 {
			simt.Store(dst, (row+part*size+size-4)*bytes, [4]F{p.greatest, p.weight})
		}
		return
	}
	var result [4]F
	if p.weight != 0 {
		result = scaled(p.values, 1/p.weight)
	}
	stride := plan.Dst.ColumnStride
	c.Store(dst, plan.Dst.Format, strided.Run{Position: row + column*stride, Stride: stride, Count: int32(min(plan.ValueSize-column, 4))}, result)
}

// CombineFloat32 merges dense partial results in order. Its grid has a thread along Y for each
// quad of a head's result, and the plan has one part.
//
//simt:kernel group=1x256
func CombineFloat32(t *simt.Thread, dst []byte, partials []float32, plan Plan, parts int, quads strided.Divisor) {
	combine(t, float32s{}, dst, partials, &plan, parts, quads)
}

// CombineFloat64 is CombineFloat32 for float64.
//
//simt:kernel group=1x256
func CombineFloat64(t *simt.Thread, dst []byte, partials []float64, plan Plan, parts int, quads strided.Divisor) {
	combine(t, float64s{}, dst, partials, &plan, parts, quads)
}

func combine[F fmath.Float, Raw any, C codec[F, Raw]](t *simt.Thread, c C, dst []byte, partials []F, plan *Plan, parts int, quads strided.Divisor) {
	query, quad := quads.Divide(t.GlobalY())
	if query >= plan.Queries {
		return
	}
	size, total := PartialSize(plan.ValueSize), partial[F]{greatest: -fmath.Inf[F]()}
	for part := range parts {
		start := ((t.GroupX()*plan.Queries+query)*parts + part) * size
		summary := simt.Load[[2]F](partials, start+size-4)
		merge(c, &total, partial[F]{simt.Load[[4]F](partials, start+4*quad), summary[0], summary[1]})
	}
	store(c, dst, plan, plan.head(t.GroupX()).dst+query*plan.Dst.RowStride, 0, 4*quad, total)
}
