package host

import (
	"context"
	"encoding/binary"

	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/quant"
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

// QuantizedMatMul is FusedMatMul for a dst of the float32 class, a float32 a, and a
// b whose columns are the rows of row-major blocks. Each core expands a slab of
// columns at a time, which stays in its cache when a has few rows.
func QuantizedMatMul(ctx context.Context, dst, a, blocks *View, f quant.Format, e *Epilogue) error {
	const cachedValues, tileColumns = 1 << 16, 128
	last := dst.Rank - 1
	n, k := dst.Dims[last], a.Dims[last]
	width := max(cachedValues/max(k, 1)&^7, 8)
	if dst.Count()/n > fewRows {
		width = max(width, tileColumns)
	}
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
	return ctx.Err()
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
