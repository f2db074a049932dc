package host

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/simd"
)

// Epilogue turns a product of floats into Activation(Alpha·product + Beta·Bias) + Residual.
// Each addend is the zero View, or has the result's type and shape, and lies apart
// from the result or exactly on it. Bias is the same for every product of a batch.
type Epilogue struct {
	Alpha, Beta    float64
	Activation     arith.Unary
	Bias, Residual View
}

// store writes finished sums, which it may change, to some rows of a block's result.
func (p *product[T]) store(w *block, firstRow, rows int, sums matrix) {
	switch {
	case p.epilogue == nil:
	case p.typ.Size() == 4:
		applyEpilogue(&vector.Float32, p.epilogue, w, firstRow, rows, sums)
	default:
		applyEpilogue(&vector.Float64, p.epilogue, w, firstRow, rows, sums)
	}
	copyMatrix(w.c.from(firstRow, 0), sums, rows, w.n)
}

func applyEpilogue[F float32 | float64](ops *simd.Ops[F], e *Epilogue, w *block, firstRow, rows int, sums matrix) {
	space := blocks.get()
	defer blocks.put(space)
	// addend returns part of a row as F, times a factor.
	addend := func(m matrix, n int, factor F) []F {
		if factor == 1 && m.hasRowsOf(sums.typ) {
			return rowOf[F](&m, 0, n)
		}
		copyMatrix(dense(space[0][:], sums.typ, n), m, 1, n)
		values := elements[F](space[0][:])[:n]
		scaleBy(ops, values, factor, space[1][:])
		return values
	}
	for row := range rows {
		for col := 0; col < w.n; col += blockElements {
			values := rowOf[F](&sums, row, w.n)[col:min(col+blockElements, w.n)]
			scaleBy(ops, values, F(e.Alpha), space[1][:])
			if w.bias.typ != 0 {
				ops.Binary(arith.Add, values, values, addend(w.bias.from(firstRow+row, col), len(values), F(e.Beta)), false)
			}
			if e.Activation != arith.Unchanged {
				Activate(e.Activation, values)
			}
			if w.residual.typ != 0 {
				ops.Binary(arith.Add, values, values, addend(w.residual.from(firstRow+row, col), len(values), 1), false)
			}
		}
	}
}

// scaleBy keeps the factor in spare, which saves allocating it.
func scaleBy[F float32 | float64](ops *simd.Ops[F], values []F, factor F, spare []byte) {
	if factor != 1 {
		ops.Binary(arith.Mul, values, values, append(elements[F](spare)[:0], factor), false)
	}
}
