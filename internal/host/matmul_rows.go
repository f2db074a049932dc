package host

import "github.com/puregpu/puregpu/internal/kernels/arith"

// With few rows in a, each element of b is used too seldom to repay packing. These
// methods read b once, where it lies, so memory bandwidth is their limit.
const (
	fewRows = 4
	// scaledRowsCols is how many sums stay in the first-level cache.
	scaledRowsCols = 4096
	// runTerms is how many products join one running total, whose error grows with their number.
	runTerms = 256
	// revisitedElements is how much of b stays cached from one row of a to the next.
	revisitedElements = 1 << 15
)

// dotsCols returns a width for blocks that makes fetching a's rows a small part of the work.
func dotsCols(depth int) int { return min(max(grainElements/depth&^3, 32), 1024) }

func (p *product[T]) multiplyRows(w *block, space []byte) {
	const sumsBytes = scaledRowsCols * 8
	sums, partial, spare := dense(space, p.typ, w.n), dense(space[sumsBytes:], p.typ, w.n), space[2*sumsBytes:]
	run := runTerms
	if p.method == byDots {
		run *= 2 * p.ops.Lanes() // a dot product has at least that many running totals
	}
	p.sumRun(sums, w, 0, min(run, w.k), spare)
	for first := run; first < w.k && p.ctx.Err() == nil; first += run {
		p.sumRun(partial, w, first, min(first+run, w.k), spare)
		totals := rowOf[T](&sums, 0, w.m*w.n)
		p.ops.Binary(arith.Add, totals, totals, rowOf[T](&partial, 0, w.m*w.n), false)
	}
	p.store(w, 0, w.m, sums)
}

// sumRun sets sums to the block's product over one range of its depth.
func (p *product[T]) sumRun(sums matrix, w *block, first, last int, space []byte) {
	clear(sums.bytes(0, w.m*w.n))
	step := last - first
	if w.m > 1 {
		step = max(revisitedElements/w.n&^15, 16)
	}
	for ; first < last; first += step {
		depth := min(step, last-first)
		a := w.a.from(0, first)
		if !a.hasRowsOf(p.typ) {
			a = dense(space, p.typ, depth)
			copyMatrix(a, w.a.from(0, first), w.m, depth)
		}
		for row := range w.m {
			p.addRowProduct(sums.from(row, 0), a.from(row, 0), w.b.from(first, 0), w.n, depth)
		}
	}
}

// addRowProduct adds to the first row of sums the product of a's first row and b.
func (p *product[T]) addRowProduct(sums, a, b matrix, cols, depth int) {
	switch narrow := narrowOps(b.typ); {
	case narrow != nil && p.method == byDots:
		narrow.Dots(rowOf[float32](&sums, 0, cols), typed[uint16](b.transposed()), rowOf[float32](&a, 0, depth))
	case narrow != nil:
		narrow.AddRows(rowOf[float32](&sums, 0, cols), typed[uint16](b), rowOf[float32](&a, 0, depth))
	case p.method == byDots:
		p.ops.Dots(rowOf[T](&sums, 0, cols), typed[T](b.transposed()), rowOf[T](&a, 0, depth))
	default:
		p.ops.AddRows(rowOf[T](&sums, 0, cols), typed[T](b), rowOf[T](&a, 0, depth))
	}
}
