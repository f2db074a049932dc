package host

import (
	"context"
	"fmt"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/attention"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Attention is scaled dot-product attention. The views have the shape [batch, heads,
// rows, columns], and K and V have dense rows. Lengths has the shape [batch]. It and
// Mask are absent if they have no type.
type Attention struct {
	Dst, Q, K, V, Mask, Lengths *View
	Causal                      bool
	Scale                       float64
}

const (
	// attentionQueries is how many queries share the packing of a block of keys.
	attentionQueries = 32 * simd.TileRows
	// attentionBand is how many of them have scores at a time.
	attentionBand = 4 * simd.TileRows
	attentionKeys = 256
)

// Run computes the result, which does not depend on the cores. When ctx ends, it soon returns its error.
func (a Attention) Run(ctx context.Context) error {
	for sequence := range a.Lengths.Dims[0] {
		if n := a.countedKeys(sequence); n < 0 || n > a.K.Dims[2] {
			return fmt.Errorf("%w: %s: %d of %d", driver.ErrKernelFailed, attention.BadLength, n, a.K.Dims[2])
		}
	}
	heads, queries := a.Q.Dims[0]*a.Q.Dims[1], a.Q.Dims[2]
	rows := attentionQueries
	for rows > attentionBand && heads*ints.CeilDiv(queries, rows) < 4*parallel.Workers() {
		rows /= 2
	}
	// A key that is read for one query costs about as much as eight products in a tile.
	products := float64(max(min(rows, queries), 8)) * float64(a.countedKeys(0)+1) * float64(a.Q.Dims[3]+a.V.Dims[3])
	parallel.For(heads*ints.CeilDiv(queries, rows), int(grainProducts/products)+1, func(start, end int) {
		if a.Q.Type == dtype.Float64 {
			attend(ctx, &vector.Float64, &a, rows, start, end)
		} else {
			attend(ctx, &vector.Float32, &a, rows, start, end)
		}
	})
	return ctx.Err()
}

func (a *Attention) countedKeys(sequence int) int {
	l := a.Lengths
	if l.Type == 0 {
		return a.K.Dims[2]
	}
	return int(l.Type.DecodeInt64(loadBits(l.Data, l.Type.Size(), l.Offset+sequence*l.Strides[0])))
}

func headOf(v *View, sequence, head int) matrix {
	return matrix{v.Data, v.Type, v.Offset + sequence*v.Strides[0] + head*v.Strides[1], v.Strides[2], v.Strides[3]}
}

// attender works through blocks of one head's queries, computed in F.
type attender[F fmath.Float] struct {
	*Attention
	ops *simd.Ops[F]
	// inPlace says that the queries are too few to repay packing the keys and values.
	inPlace         bool
	size, valueSize int

	queries, sums, scores, packedKeys, packedValues, bias matrix
	greatest, weights                                     [attentionQueries]F
	factor                                                []F // one element of the workspace, since an operand escapes to the heap

	k, v, mask   matrix // of the present head
	top, counted int
}

func attend[F fmath.Float](ctx context.Context, ops *simd.Ops[F], a *Attention, rows, start, end int) {
	heads, queries := a.Q.Dims[1], a.Q.Dims[2]
	w := attender[F]{Attention: a, ops: ops, inPlace: queries <= fewRows, size: a.Q.Dims[3], valueSize: a.Dst.Dims[3]}
	space := workspaces.get()
	defer workspaces.put(space)
	w.divide(space[:], min(rows, queries))
	blocks := ints.CeilDiv(queries, rows)
	for task := start; task < end && ctx.Err() == nil; task++ {
		sequence, head := task/blocks/heads, task/blocks%heads
		keyHead := head / (heads / a.K.Dims[1])
		w.k, w.v, w.mask = headOf(a.K, sequence, keyHead), headOf(a.V, sequence, keyHead), headOf(a.Mask, sequence, head)
		w.top, w.counted = (blocks-1-task%blocks)*rows, a.countedKeys(sequence)
		w.block(ctx, headOf(a.Dst, sequence, head).from(w.top, 0), headOf(a.Q, sequence, head).from(w.top, 0), min(rows, queries-w.top))
	}
}

// divide shares out a workspace, and allocates what does not fit in it.
func (w *attender[F]) divide(space []byte, rows int) {
	typ, width := computeType(w.Q.Type), w.ops.TileCols()
	take := func(rows, cols int) matrix {
		size := ints.RoundUp(rows*cols*typ.Size(), 64)
		if size > len(space) {
			return dense(make([]byte, size), typ, cols)
		}
		taken := dense(space[:size], typ, cols)
		space = space[size:]
		return taken
	}
	keys := ints.RoundUp(min(attentionKeys, w.K.Dims[2]), width)
	w.factor = elements[F](take(1, 1).data)[:1]
	w.scores, w.bias = take(attentionBand, keys), take(1, keys)
	w.queries, w.sums = take(rows, w.size), take(rows, ints.RoundUp(w.valueSize, width))
	if !w.inPlace {
		w.packedKeys, w.packedValues = take(keys/width*w.size, width), take(ints.CeilDiv(w.valueSize, width)*keys, width)
	}
}

// visible returns how many keys a query of the block may attend to.
func (w *attender[F]) visible(row int) int {
	return attention.Visible(w.Causal, w.counted, w.top+row, w.Q.Dims[2])
}

func (w *attender[F]) scale(values []F, by F) {
	w.factor[0] = by
	w.ops.Binary(arith.Mul, values, values, w.factor, false)
}

func (w *attender[F]) block(ctx context.Context, dst, q matrix, rows int) {
	copyMatrix(w.queries, q, rows, w.size)
	w.scale(rowOf[F](&w.queries, 0, rows*w.size), F(w.Scale))
	clear(w.sums.bytes(0, rows*w.sums.rowStride))
	for row := range rows {
		w.greatest[row], w.weights[row] = -fmath.Inf[F](), 0
	}
	for first, end := 0, w.visible(rows-1); first < end && ctx.Err() == nil; first += attentionKeys {
		if count := min(end-first, attentionKeys); w.inPlace {
			w.addInPlace(rows, first, count)
		} else {
			w.addByTiles(rows, first, count)
		}
	}
	for row, weight := range w.weights[:rows] {
		if sums := rowOf[F](&w.sums, row, w.valueSize); weight == 0 {
			clear(sums)
		} else {
			w.scale(sums, 1/weight)
		}
	}
	copyMatrix(dst, w.sums, rows, w.valueSize)
}

func (w *attender[F]) addInPlace(rows, first, count int) {
	k, v, narrow := w.k.from(first, 0), w.v.from(first, 0), narrowOps(w.k.typ)
	k.colStride, v.colStride = 1, 1 // a single column's is arbitrary
	scores := rowOf[F](&w.scores, 0, count)
	for row := range rows {
		if clear(scores); narrow != nil {
			narrow.Dots(rowOf[float32](&w.scores, 0, count), typed[uint16](k), rowOf[float32](&w.queries, row, w.size))
			w.weigh(scores, row, first)
			narrow.AddRows(rowOf[float32](&w.sums, row, w.valueSize), typed[uint16](v), rowOf[float32](&w.scores, 0, count))
		} else {
			w.ops.Dots(scores, typed[F](k), rowOf[F](&w.queries, row, w.size))
			w.weigh(scores, row, first)
			w.ops.AddRows(rowOf[F](&w.sums, row, w.valueSize), typed[F](v), scores)
		}
	}
}

func (w *attender[F]) addByTiles(rows, first, count int) {
	w.pack(w.packedKeys, w.k.from(first, 0).transposed(), w.size, count)
	w.pack(w.packedValues, w.v.from(first, 0), count, w.valueSize)
	for top := 0; top < rows; top += attentionBand {
		band := min(rows-top, attentionBand)
		keys := min(w.visible(top+band-1)-first, count)
		if keys <= 0 {
			continue
		}
		w.multiply(w.scores, w.queries.from(top, 0), w.packedKeys, w.size, band, keys, w.size, false)
		for row := range band {
			w.weigh(rowOf[F](&w.scores, row, keys), top+row, first)
		}
		w.multiply(w.sums.from(top, 0), w.scores, w.packedValues, count, band, w.valueSize, keys, true)
	}
}

// pack cuts src into dense strips that are one tile wide.
func (w *attender[F]) pack(strips, src matrix, rows, cols int) {
	width := strips.rowStride
	for col := 0; col < cols; col += width {
		strip := strips.shifted(col * rows)
		if cols-col < width { // stale values could be subnormal, and so slow
			clear(strip.bytes(0, rows*width))
		}
		copyMatrix(strip, src.from(0, col), rows, min(width, cols-col))
	}
}

// multiply sets or adds to c the product of a and some of the packed strips of a matrix with stripRows rows.
func (w *attender[F]) multiply(c, a, strips matrix, stripRows, rows, cols, depth int, add bool) {
	result, left, right, width := typed[F](c), typed[F](a), typed[F](strips), strips.rowStride
	for col := 0; col < cols; col += width {
		right.Offset = col * stripRows
		for row := 0; row < rows; row += simd.TileRows {
			result.Offset, left.Offset = c.offset+row*c.rowStride+col, a.offset+row*a.rowStride
			w.ops.Tile(&result, &left, &right, min(rows-row, simd.TileRows), min(width, ints.RoundUp(cols-col, w.ops.Lanes())), depth, 0, add)
		}
	}
}

// weigh turns a query's scores, for the keys from first on, into weights, and puts its sums on their scale.
func (w *attender[F]) weigh(scores []F, row, first int) {
	visible := min(max(w.visible(row)-first, 0), len(scores))
	clear(scores[visible:])
	if scores = scores[:visible]; visible == 0 {
		return
	}
	w.applyMask(scores, w.mask.from(w.top+row, first))
	before := w.greatest[row]
	greatest := max(before, w.ops.Fold(arith.Maximum, scores))
	if greatest != before && w.weights[row] != 0 {
		decay := fmath.Exp(before - greatest)
		w.scale(rowOf[F](&w.sums, row, w.valueSize), decay)
		w.weights[row] *= decay
	}
	w.greatest[row] = greatest
	w.weights[row] += simd.ExpSum(w.ops, scores, scores, attention.Shift(greatest))
}

func (w *attender[F]) applyMask(scores []F, mask matrix) {
	switch mask.typ {
	case 0:
	case dtype.Bool:
		for i := range scores {
			if mask.data[mask.offset+i*mask.colStride] == 0 {
				scores[i] = -fmath.Inf[F]()
			}
		}
	default:
		if !mask.hasRowsOf(w.bias.typ) {
			copyMatrix(w.bias, mask, 1, len(scores))
			mask = w.bias
		}
		w.ops.Binary(arith.Add, scores, scores, rowOf[F](&mask, 0, len(scores)), false)
	}
}
