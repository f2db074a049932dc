package host

import (
	"context"
	"encoding/binary"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// grainBlocks is how many quantized blocks are converted together.
const grainBlocks = blockElements / quant.BlockValues

// forBlocks calls convert on all cores for pieces of row-major values and their
// row-major blocks. It gives each piece float32 space of its size.
func forBlocks(blocks, values *View, f quant.Format, convert func(blocks []byte, values, space matrix, n int)) {
	parallel.For(values.Count()/quant.BlockValues, 4*grainBlocks, func(start, end int) {
		space := workspaces.get()
		defer workspaces.put(space)
		for ; start < end; start += grainBlocks {
			count := min(grainBlocks, end-start)
			n := count * quant.BlockValues
			piece := dense(values.Data, values.Type, n).shifted(values.Offset + start*quant.BlockValues)
			convert(blocks.Data[blocks.Offset+start*f.BlockBytes():][:count*f.BlockBytes()], piece, dense(space[:], dtype.Float32, n), n)
		}
	})
}

// Quantize sets row-major blocks from row-major floats, rounded to float32 first.
func Quantize(blocks, values *View, f quant.Format) {
	forBlocks(blocks, values, f, func(dst []byte, src, space matrix, n int) {
		copyMatrix(space, src, 1, n)
		for x := rowOf[float32](&space, 0, n); len(x) > 0; x, dst = x[quant.BlockValues:], dst[f.BlockBytes():] {
			quantizeBlock(dst[:f.BlockBytes()], (*[quant.BlockValues]float32)(x), f)
		}
	})
}

func quantizeBlock(dst []byte, values *[quant.BlockValues]float32, f quant.Format) {
	var peak float32
	for _, x := range values {
		peak = quant.Peak(peak, x)
	}
	scale, factor := f.Scale(peak)
	binary.LittleEndian.PutUint16(dst, uint16(scale))
	levels := dst[quant.ScaleBytes:]
	for i := range levels {
		if levels[i] = byte(f.Level(values[i], factor)); f == quant.Q4 {
			levels[i] |= byte(f.Level(values[i+quant.BlockValues/2], factor) << 4)
		}
	}
}

// Dequantize is the inverse of Quantize.
func Dequantize(values, blocks *View, f quant.Format) {
	forBlocks(blocks, values, f, func(src []byte, dst, space matrix, n int) {
		vector.Dequantize(rowOf[float32](&space, 0, n), src, f)
		copyMatrix(dst, space, 1, n)
	})
}

// QuantizedMatMul is FusedMatMul for a dst of the float32 class, a row-major
// float32 a, and a b whose columns are the rows of row-major blocks.
func QuantizedMatMul(ctx context.Context, dst, a, blocks *View, f quant.Format, e *Epilogue) error {
	if n := dst.Dims[dst.Rank-1]; dst.Count()/n <= fewRows {
		dotBlocks(ctx, dst, a, blocks, f, e)
	} else {
		multiplySlabs(ctx, dst, a, blocks, f, e)
	}
	return ctx.Err()
}

// dotBlocks reads each column's blocks from memory once, and never stores their values.
func dotBlocks(ctx context.Context, dst, a, blocks *View, f quant.Format, e *Epilogue) {
	const width = 32
	n, k := dst.Dims[dst.Rank-1], a.Dims[a.Rank-1]
	rows, p := dst.Count()/n, product[float32]{typ: dtype.Float32, epilogue: e}
	parallel.For(n, ints.RoundUp(ints.CeilDiv(grainProducts, k+1), width), func(start, end int) {
		space := make([]byte, rows*width*4)
		sums := elements[float32](space)
		for ; start < end && ctx.Err() == nil; start += width {
			count := min(width, end-start)
			for col := range count {
				for row := range rows {
					x := elements[float32](a.Data)[a.Offset+row*k:][:k]
					sums[row*width+col] = vector.DotBlocks(x, blocks.Data[blocks.Offset+(start+col)*blocks.Dims[1]:], f)
				}
			}
			for row := range rows {
				w := block{c: dst.rowFrom(row*n + start), n: count}
				if e != nil {
					w.bias, w.residual = e.Bias.rowFrom(row*n+start), e.Residual.rowFrom(row*n+start)
				}
				p.store(&w, 0, 1, dense(space, p.typ, count).shifted(row*width))
			}
		}
	})
}

// rowFrom returns the rest of a row, from the element with a row-major index. The zero View gives no type.
func (v *View) rowFrom(index int) matrix {
	return matrix{data: v.Data, typ: v.Type, offset: v.Position(index), colStride: v.Strides[max(v.Rank-1, 0)]}
}

// multiplySlabs has each core expand some columns at a time.
func multiplySlabs(ctx context.Context, dst, a, blocks *View, f quant.Format, e *Epilogue) {
	const width = 128
	last := dst.Rank - 1
	n, k := dst.Dims[last], a.Dims[last]
	parallel.For(n, width, func(start, end int) {
		space := workspaces.get()
		defer workspaces.put(space)
		slab := View{Data: space[:], Type: dtype.Float32}
		if size := min(width, n) * k * 4; size > len(space) {
			slab.Data = make([]byte, size)
		}
		slab.Rank, slab.Dims = dst.Rank, dst.Dims
		slab.Dims[last-1], slab.Strides[last-1], slab.Strides[last] = k, 1, k
		for ; start < end; start += width {
			count := min(width, end-start)
			vector.Dequantize(elements[float32](slab.Data)[:count*k], blocks.Data[blocks.Offset+start*blocks.Dims[1]:], f)
			slab.Dims[last] = count
			part := dst.columns(start, count)
			if FusedMatMul(ctx, &part, a, &slab, e.columns(start, count)) != nil {
				return
			}
		}
	})
}

// columns returns a range of the last axis. The zero View stays as it is.
func (v View) columns(first, count int) View {
	if last := v.Rank - 1; last >= 0 {
		v.Offset, v.Dims[last] = v.Offset+first*v.Strides[last], count
	}
	return v
}

func (e *Epilogue) columns(first, count int) *Epilogue {
	if e == nil {
		return nil
	}
	part := *e
	part.Bias, part.Residual = e.Bias.columns(first, count), e.Residual.columns(first, count)
	return &part
}
