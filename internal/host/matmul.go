package host

import (
	"context"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// MatMul sets dst, of shape [batch..., m, n], to the products of a, of shape
// [batch..., m, k], and b, of shape [batch..., k, n]. Narrow floats are summed in
// float32 and rounded once; integers wrap. The result depends on the layouts and
// the instruction set, and not on the cores. When ctx ends, MatMul soon returns
// its error and leaves dst undefined.
//
// It takes a reused workspace of 2 MiB for each core, and at most one more.
func MatMul(ctx context.Context, dst, a, b *View) error { return FusedMatMul(ctx, dst, a, b, nil) }

// FusedMatMul is MatMul with an epilogue, or nil, which is applied while the sums are cached.
func FusedMatMul(ctx context.Context, dst, a, b *View, e *Epilogue) error {
	if a.Dims[a.Rank-1] == 0 { // an empty sum is one of a single zero
		zeros := View{Data: make([]byte, 16), Type: dst.Type}
		zeros.Rank, zeros.Dims = dst.Rank, dst.Dims
		left, right := zeros, zeros
		left.Dims[dst.Rank-1], right.Dims[dst.Rank-2] = 1, 1
		a, b = &left, &right
	}
	switch typ := computeType(dst.Type); {
	case typ == dtype.Float32:
		matMulIn(ctx, &vector.Float32, dst, a, b, e)
	case typ == dtype.Float64:
		matMulIn(ctx, &vector.Float64, dst, a, b, e)
	case !typ.IsInteger():
		panic("host: no product of " + typ.String())
	// Wrapping makes the sign irrelevant.
	case typ.Size() == 1:
		matMulIn(ctx, &uint8Ops, dst, a, b, e)
	case typ.Size() == 2:
		matMulIn(ctx, &vector.Uint16, dst, a, b, e)
	case typ.Size() == 4:
		matMulIn(ctx, &uint32Ops, dst, a, b, e)
	default:
		matMulIn(ctx, &uint64Ops, dst, a, b, e)
	}
	return ctx.Err()
}

// grainProducts is the least number of multiplications that is worth another core.
const grainProducts = 1 << 19

// product is one call of MatMul, computed in T. It is cut into blocks of the
// result that share nothing, so cores never wait for one another.
type product[T simd.Number] struct {
	ctx context.Context
	ops *simd.Ops[T]
	typ dtype.Type // of T

	epilogue *Epilogue

	block                                 // the first product, whole
	cBatch, aBatch, bBatch, residualBatch layout.Layout

	method               productMethod
	blockRows, blockCols int
	// parts above 1 cuts the depth too; each part's result then lies partStride after the last.
	parts, partStride int
}

// block is the work c = a·b, where c is m by n and the depth is k.
type block struct {
	c, a, b        matrix
	bias, residual matrix // with no type if absent
	m, n, k        int
}

type productMethod int

const (
	byTiles      productMethod = iota // register tiles over a packed b
	byDots                            // a has few rows, and b dense columns
	byScaledRows                      // a has few rows, and b dense rows
	byLoops                           // too small for anything else to pay
)

func matMulIn[T simd.Number](ctx context.Context, ops *simd.Ops[T], dst, a, b *View, e *Epilogue) {
	p := product[T]{ctx: ctx, ops: ops, typ: computeType(dst.Type), epilogue: e}
	p.c, p.m, p.n = splitBatch(dst, &p.cBatch)
	p.a, _, p.k = splitBatch(a, &p.aBatch)
	p.b, _, _ = splitBatch(b, &p.bBatch)
	p.residualBatch = layout.Layout{Rank: p.cBatch.Rank, Dims: p.cBatch.Dims}
	if e != nil && e.Bias.Type != 0 {
		p.bias, _, _ = splitBatch(&e.Bias, new(layout.Layout))
		p.bias.offset = e.Bias.Offset
	}
	if e != nil && e.Residual.Type != 0 {
		p.residual, _, _ = splitBatch(&e.Residual, &p.residualBatch)
	}
	p.mergeBatchIntoRows()
	p.orient()
	p.plan()

	switch count, grain := p.tasks(); {
	case p.parts > 1:
		new(p).runInParts() // only these copies of p escape
	case count > grain:
		parallel.For(count, grain, new(p).run)
	default:
		p.run(0, count)
	}
}

// splitBatch returns the last two axes of v, and stores the others in batch.
func splitBatch(v *View, batch *layout.Layout) (m matrix, rows, cols int) {
	*batch, m = v.Layout, matrix{data: v.Data, typ: v.Type}
	cols, m.colStride = takeAxis(batch, batch.Rank-1)
	rows, m.rowStride = takeAxis(batch, batch.Rank-1)
	// The stride of a single row or column is arbitrary; this one rules out no method.
	if cols == 1 {
		m.colStride = 1
	}
	if rows == 1 {
		m.rowStride = 1
	}
	return m, rows, cols
}

// mergeBatchIntoRows turns products that share b into one taller product, which reads b once.
func (p *product[T]) mergeBatchIntoRows() {
	layout.Coalesce(&p.cBatch, &p.aBatch, &p.bBatch, &p.residualBatch)
	last := p.cBatch.Rank - 1
	cStride, aStride, residualStride := p.cBatch.Strides[last], p.aBatch.Strides[last], p.residualBatch.Strides[last]
	switch {
	case p.bBatch.Strides[last] != 0:
		return
	case p.m == 1:
		p.c.rowStride, p.a.rowStride, p.residual.rowStride, p.bias.rowStride = cStride, aStride, residualStride, 0
	case cStride != p.m*p.c.rowStride || aStride != p.m*p.a.rowStride || residualStride != p.m*p.residual.rowStride || p.bias.rowStride != 0:
		return
	}
	p.m *= p.cBatch.Dims[last]
	p.cBatch.Rank, p.aBatch.Rank, p.bBatch.Rank, p.residualBatch.Rank = last, last, last, last
}

// orient transposes the whole product where that puts a very short side in m, or
// else makes the result's rows dense.
func (p *product[T]) orient() {
	swap := p.c.isColumnMajor()
	if min(p.m, p.n) <= fewRows {
		swap = p.n < p.m
	}
	if swap {
		p.block = block{
			c: p.c.transposed(), a: p.b.transposed(), b: p.a.transposed(),
			bias: p.bias.transposed(), residual: p.residual.transposed(), m: p.n, n: p.m, k: p.k,
		}
		p.aBatch, p.bBatch = p.bBatch, p.aBatch
	}
}

func (p *product[T]) plan() {
	const loopProducts = 128
	p.blockRows, p.blockCols, p.parts = p.m, p.n, 1
	switch {
	case p.m*p.n <= loopProducts/p.k && p.b.typ == p.typ && p.c.typ == p.typ && p.epilogue == nil:
		p.method = byLoops
	case p.m <= fewRows && p.b.rowStride == 1 && (p.b.colStride != 1 || p.n == 1) && p.k >= shortRow:
		p.method, p.blockCols = byDots, min(p.n, dotsCols(p.k))
	case p.m <= fewRows && p.b.colStride == 1 && (p.m == 1 || p.n*p.k > blockElements):
		p.method, p.blockCols = byScaledRows, min(p.n, scaledRowsCols/p.m&^63)
	default:
		p.planTiles()
		return
	}
	count, _ := p.tasks()
	p.splitDepth(count, p.blockCols*p.k/(2*grainElements))
}

// splitDepth cuts the depth into at most limit parts when the result alone gives too few tasks.
func (p *product[T]) splitDepth(tasks, limit int) {
	const leastDepth = 64
	resultBytes := p.cBatch.Count() * p.m * p.n * sizeOf[T]()
	p.parts = max(min(enoughTasks/tasks, limit, p.k/leastDepth, workspaceBytes/resultBytes), 1)
}

// tasks returns the number of blocks, and how many of them are worth another core.
func (p *product[T]) tasks() (count, grain int) {
	const overhead = 1 << 11 // of starting a block, in multiplications
	count = p.cBatch.Count() * ints.CeilDiv(p.m, p.blockRows) * ints.CeilDiv(p.n, p.blockCols) * p.parts
	// Reading b costs about as much as a few more rows.
	cost := (p.blockRows+fewRows)*p.blockCols*min(p.k/p.parts, grainProducts) + overhead
	return count, ints.CeilDiv(grainProducts, cost)
}

func (p *product[T]) task(index int) block {
	down, across := ints.CeilDiv(p.m, p.blockRows), ints.CeilDiv(p.n, p.blockCols)
	part, index := index%p.parts, index/p.parts
	batch, row, col := index/across/down, index/across%down*p.blockRows, index%across*p.blockCols
	first, last := p.partStart(part), p.partStart(part+1)
	return block{
		c:    p.c.from(row, col).shifted(p.cBatch.Position(batch) + part*p.partStride),
		a:    p.a.from(row, first).shifted(p.aBatch.Position(batch)),
		b:    p.b.from(first, col).shifted(p.bBatch.Position(batch)),
		bias: p.bias.from(row, col), residual: p.residual.from(row, col).shifted(p.residualBatch.Position(batch)),
		m: min(p.blockRows, p.m-row), n: min(p.blockCols, p.n-col), k: last - first,
	}
}

// partStart keeps each part but the last a whole number of vectors deep.
func (p *product[T]) partStart(part int) int {
	if part == p.parts {
		return p.k
	}
	return p.k * part / p.parts &^ 15
}

func (p *product[T]) run(start, end int) {
	space := workspaces.get()
	defer workspaces.put(space)
	last := p.cBatch.Rank - 1
	wholeProducts := last >= 0 && p.blockRows >= p.m && p.blockCols >= p.n && p.parts == 1
	for index := start; index < end; {
		// Finding a task can cost more than a small product, so step along the batch.
		work, stop := p.task(index), index+1
		if wholeProducts {
			stop = min(ints.RoundUp(stop, p.cBatch.Dims[last]), end)
		}
		for ; index < stop; index++ {
			if p.ctx.Err() != nil {
				return
			}
			p.multiply(&work, space[:])
			if wholeProducts {
				work.c.offset += p.cBatch.Strides[last]
				work.a.offset += p.aBatch.Strides[last]
				work.b.offset += p.bBatch.Strides[last]
				work.residual.offset += p.residualBatch.Strides[last]
			}
		}
	}
}

func (p *product[T]) multiply(w *block, space []byte) {
	switch p.method {
	case byTiles:
		p.multiplyTiles(w, space)
	case byDots, byScaledRows:
		p.multiplyRows(w, space)
	case byLoops:
		multiplyLoops[T](w)
	}
}

// runInParts has each part of the depth write a result of its own, and sums those.
func (p *product[T]) runInParts() {
	space := workspaces.get()
	defer workspaces.put(space)
	whole, results, epilogue := p.block, p.cBatch, p.epilogue
	p.epilogue = nil
	size := p.m * p.n
	p.c, p.cBatch, p.partStride = dense(space[:], p.typ, p.n), layout.Layout{}, size
	p.cBatch.Append(results.Count(), p.parts*size)
	count, _ := p.tasks()
	parallel.For(count, 1, p.run)

	p.epilogue = epilogue
	for batch := range results.Count() {
		partials := elements[T](space[:])[batch*p.parts*size:]
		halve(p.ops, arith.Add, partials, p.parts, size)
		w := whole
		w.c, w.residual = w.c.shifted(results.Position(batch)), w.residual.shifted(p.residualBatch.Position(batch))
		p.store(&w, 0, p.m, p.c.shifted(p.cBatch.Position(batch)))
	}
}

func multiplyLoops[T simd.Number](w *block) {
	c, a, b := elements[T](w.c.data), elements[T](w.a.data), elements[T](w.b.data)
	for i := range w.m {
		rowA, rowC := w.a.offset+i*w.a.rowStride, w.c.offset+i*w.c.rowStride
		for j := 0; j < w.n; j += 2 {
			// An odd last column is its own neighbour.
			next := min(j+1, w.n-1)
			c[rowC+j*w.c.colStride], c[rowC+next*w.c.colStride] = twoDots(
				a, rowA, w.a.colStride, b, w.b.offset+j*w.b.colStride, w.b.rowStride, (next-j)*w.b.colStride, w.k)
		}
	}
}

func twoDots[T simd.Number](a []T, atA, stepA int, b []T, atB, stepB, apart, depth int) (first, second T) {
	for range depth {
		x := a[atA]
		first, second = first+x*b[atB], second+x*b[atB+apart]
		atA, atB = atA+stepA, atB+stepB
	}
	return first, second
}
