package host

// With few rows in a, each element of b is used too seldom to repay packing. These
// methods read b once, where it lies, so memory bandwidth is their limit.
const (
	fewRows = 4
	// scaledRowsCols is how many sums stay in the first-level cache.
	scaledRowsCols = 4096
	// revisitedElements is how much of b stays cached from one row of a to the next.
	revisitedElements = 1 << 15
)

// dotsCols returns a width for blocks that makes fetching a's rows a small part of the work.
func dotsCols(depth int) int { return min(max(grainElements/depth&^3, 32), 1024) }

func (p *product[T]) multiplyRows(w *block, space []byte) {
	sums, spare := dense(space, p.typ, w.n), space[scaledRowsCols*8:]
	clear(sums.bytes(0, w.m*w.n))
	step := 4 * blockElements
	if w.m > 1 {
		step = max(revisitedElements/w.n&^15, 16)
	}
	for first := 0; first < w.k && p.ctx.Err() == nil; first += step {
		depth := min(step, w.k-first)
		a := w.a.from(0, first)
		if !a.hasRowsOf(p.typ) {
			a = dense(spare, p.typ, depth)
			copyMatrix(a, w.a.from(0, first), w.m, depth)
		}
		for row := range w.m {
			p.addRowProduct(sums.from(row, 0), a.from(row, 0), w.b.from(first, 0), w.n, depth)
		}
	}
	copyMatrix(w.c, sums, w.m, w.n)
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
