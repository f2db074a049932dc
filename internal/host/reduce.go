package host

import (
	"math"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Reduce combines the values of src along some axes into dst, which has the shape
// of the other axes. Over no values Sum gives 0 and Mean NaN. Sums are pairwise
// over short blocks, in an order fixed by src's layout and the instruction set.
func Reduce(op arith.Reduction, dst, src *View, axes layout.AxisSet) {
	switch computeType(src.Type) {
	case dtype.Int8:
		reduceIn(&int8Ops, op, dst, src, axes)
	case dtype.Int16:
		reduceIn(&int16Ops, op, dst, src, axes)
	case dtype.Int32:
		reduceIn(&int32Ops, op, dst, src, axes)
	case dtype.Int64:
		reduceIn(&int64Ops, op, dst, src, axes)
	case dtype.Uint8, dtype.Bool:
		reduceIn(&uint8Ops, op, dst, src, axes)
	case dtype.Uint16:
		reduceIn(&vector.Uint16, op, dst, src, axes)
	case dtype.Uint32:
		reduceIn(&uint32Ops, op, dst, src, axes)
	case dtype.Uint64:
		reduceIn(&uint64Ops, op, dst, src, axes)
	case dtype.Float32:
		reduceIn(&vector.Float32, op, dst, src, axes)
	case dtype.Float64:
		reduceIn(&vector.Float64, op, dst, src, axes)
	default:
		panic("host: no reduction of " + src.Type.String())
	}
}

// fill sets every element of dst to value.
func fill(dst *View, value float64) {
	src := View{Data: make([]byte, 8), Type: dst.Type, Layout: layout.Layout{Rank: dst.Rank, Dims: dst.Dims}}
	storeBits(src.Data, dst.Type.Size(), 0, dtype.Convert(dst.Type, dtype.Float64, math.Float64bits(value)))
	Copy(dst, &src)
}

// enoughTasks is how many pieces keep the cores busy. Where the pieces decide the
// order of a sum, this stands in for the number of cores, which must not.
const enoughTasks = 64

// reduction is one call of Reduce, computed in T.
//
// It sees the input as matrices whose rows run along the densest kept axis and
// whose columns along the densest reduced one. A strip is some adjacent columns,
// and gives that many results. Its rows are cut into leaves, which are reduced one
// by one and then combined as a balanced tree.
type reduction[T simd.Number] struct {
	ops     *simd.Ops[T]
	typ     dtype.Type // of T
	op      arith.Reduction
	combine arith.Binary
	count   int // the values behind each result

	dst, src                   matrix
	dstOuter, srcOuter         layout.Layout // the other kept axes
	reducedOuter               layout.Layout // the other reduced axes
	rows, cols                 int
	leafRows, stripCols        int
	leavesDown, stripsAcross   int
	method                     leafMethod
	leaves, strips, stripParts int
}

// leafMethod is how a leaf becomes one row.
type leafMethod int

const (
	foldColumns leafMethod = iota // each column is a long, dense run
	combineRows                   // each row is a long slice of T
	halveCopy                     // neither: a dense copy is folded onto itself
)

func reduceIn[T simd.Number](ops *simd.Ops[T], op arith.Reduction, dst, src *View, axes layout.AxisSet) {
	r := reduction[T]{ops: ops, typ: computeType(src.Type), op: op, dstOuter: dst.Layout}
	r.combine = op.Combiner()
	r.srcOuter, r.reducedOuter = src.Split(axes)
	if r.count = r.reducedOuter.Count(); r.count == 0 {
		fill(dst, op.OfNothing())
		return
	}
	r.dst, r.src = matrix{data: dst.Data, typ: dst.Type}, matrix{data: src.Data, typ: src.Type}
	r.plan()

	grain := ints.CeilDiv(2*grainElements, r.count*r.stripCols)
	switch {
	case r.stripParts > 1:
		new(r).runInParts() // only these copies of r escape
	case r.strips > grain:
		parallel.For(r.strips, grain, new(r).run)
	default:
		r.run(0, r.strips)
	}
}

func (r *reduction[T]) plan() {
	// The order of the reduced values is free, so walk them forwards.
	for axis, dim := range r.reducedOuter.Shape() {
		if stride := r.reducedOuter.Strides[axis]; stride < 0 {
			r.srcOuter.Offset += (dim - 1) * stride
			r.reducedOuter.Strides[axis] = -stride
		}
	}
	layout.Simplify(&r.reducedOuter)
	layout.Simplify(&r.srcOuter, &r.dstOuter)
	r.rows, r.src.rowStride = takeAxis(&r.reducedOuter, r.reducedOuter.Rank-1)
	r.cols, r.src.colStride = takeAxis(&r.srcOuter, r.srcOuter.Rank-1)
	_, r.dst.colStride = takeAxis(&r.dstOuter, r.dstOuter.Rank-1)

	switch {
	case r.op != arith.Prod && (r.cols == 1 || r.src.isColumnMajor() && r.rows >= 2*shortRow):
		limit := blockElements
		if r.src.transposed().hasRowsOf(r.typ) {
			limit = 2 * grainElements // read in place, so it need not fit a block
		}
		r.method, r.leafRows = foldColumns, min(r.rows, limit)
		r.stripCols = min(r.cols, limit/r.leafRows, blockElements)
	case r.src.hasRowsOf(r.typ) && r.cols >= 4*shortRow:
		r.method, r.leafRows, r.stripCols = combineRows, 32, min(r.cols, blockElements)
	default:
		r.method, r.stripCols = halveCopy, min(r.cols, blockElements/min(r.rows, 4))
		if r.src.isColumnMajor() {
			r.stripCols = min(r.cols, max(blockElements/r.rows, 1))
		}
		r.leafRows = blockElements / r.stripCols
	}
	r.leavesDown, r.stripsAcross = ints.CeilDiv(r.rows, r.leafRows), ints.CeilDiv(r.cols, r.stripCols)
	r.leaves, r.strips = r.reducedOuter.Count()*r.leavesDown, r.srcOuter.Count()*r.stripsAcross
	r.stripParts = min(enoughTasks/r.strips, r.leaves, r.count*r.stripCols/(2*grainElements))
}

// strip returns where a strip's results go, its first values, and its width.
func (r *reduction[T]) strip(index int) (dst, src matrix, cols int) {
	outer, col := index/r.stripsAcross, index%r.stripsAcross*r.stripCols
	dst = r.dst.from(0, col).shifted(r.dstOuter.Position(outer))
	src = r.src.from(0, col).shifted(r.srcOuter.Position(outer))
	return dst, src, min(r.stripCols, r.cols-col)
}

func (r *reduction[T]) run(start, end int) {
	space := workspaces.get()
	defer workspaces.put(space)
	for index := start; index < end; index++ {
		dst, src, cols := r.strip(index)
		r.tree(elements[T](space[:])[:cols], src, 0, r.leaves, space[blockBytes:])
		r.finish(dst, space[:], cols)
	}
}

// runInParts shares each strip among cores, when there are too few to go round.
func (r *reduction[T]) runInParts() {
	partials := workspaces.get() // holds enoughTasks rows of any strip
	defer workspaces.put(partials)
	partialsOf := func(strip int) []byte { return partials[strip*r.stripParts*r.stripCols*sizeOf[T]():] }
	parallel.For(r.strips*r.stripParts, 1, func(start, end int) {
		space := workspaces.get()
		defer workspaces.put(space)
		for task := start; task < end; task++ {
			strip, part := task/r.stripParts, task%r.stripParts
			_, src, cols := r.strip(strip)
			result := elements[T](space[:])[:cols]
			r.tree(result, src, r.leaves*part/r.stripParts, r.leaves*(part+1)/r.stripParts, space[blockBytes:])
			copy(elements[T](partialsOf(strip))[part*cols:], result)
		}
	})
	for strip := range r.strips {
		dst, _, cols := r.strip(strip)
		halve(r.ops, r.combine, elements[T](partialsOf(strip)), r.stripParts, cols)
		r.finish(dst, partialsOf(strip), cols)
	}
}

// tree reduces a range of a strip's leaves. Each level takes one row from space.
func (r *reduction[T]) tree(result []T, src matrix, first, last int, space []byte) {
	if last-first == 1 {
		row := first % r.leavesDown * r.leafRows
		leaf := src.from(row, 0).shifted(r.reducedOuter.Position(first / r.leavesDown))
		r.leaf(result, leaf, min(r.leafRows, r.rows-row), space)
		return
	}
	middle, right := (first+last+1)/2, elements[T](space)[:len(result)]
	r.tree(result, src, first, middle, space)
	r.tree(right, src, middle, last, space[ints.RoundUp(len(result)*sizeOf[T](), 64):])
	r.ops.Binary(r.combine, result, result, right, false)
}

func (r *reduction[T]) leaf(result []T, src matrix, rows int, space []byte) {
	switch cols := len(result); r.method {
	case foldColumns:
		runs := src.transposed()
		if !runs.hasRowsOf(r.typ) {
			runs = dense(space, r.typ, rows)
			copyMatrix(runs, src.transposed(), cols, rows)
		} else if r.combine == arith.Add && r.typ.IsFloat() && cols > 1 && r.leafRows <= blockElements {
			clear(result)
			r.ops.Dots(result, typed[T](runs), ones[T](space, rows))
			return
		}
		for col := range result {
			result[col] = r.ops.Fold(r.combine, rowOf[T](&runs, col, rows))
		}
	case combineRows:
		if r.combine == arith.Add {
			clear(result)
			r.ops.AddRows(result, typed[T](src), ones[T](space, rows))
			return
		}
		copy(result, rowOf[T](&src, 0, cols))
		for row := 1; row < rows; row++ {
			r.ops.Binary(r.combine, result, result, rowOf[T](&src, row, cols), false)
		}
	case halveCopy:
		copyMatrix(dense(space, r.typ, cols), src, rows, cols)
		halve(r.ops, r.combine, elements[T](space), rows, cols)
		copy(result, elements[T](space))
	}
}

// ones lets a sum use the matrix-by-vector routines, which read several rows side by side.
func ones[T simd.Number](space []byte, count int) []T {
	all := elements[T](space)[:count]
	all[0] = 1
	for filled := 1; filled < count; filled *= 2 {
		copy(all[filled:], all[:filled])
	}
	return all
}

// halve reduces a dense matrix to its first row, by folding its lower half onto the upper.
func halve[T simd.Number](ops *simd.Ops[T], op arith.Binary, m []T, rows, cols int) {
	for ; rows > 1; rows -= rows / 2 {
		upper := m[:rows/2*cols]
		ops.Binary(op, upper, upper, m[rows*cols-len(upper):rows*cols], false)
	}
}

// finish turns the row of totals at the start of data into results.
func (r *reduction[T]) finish(dst matrix, data []byte, cols int) {
	totals := elements[T](data)[:cols]
	if r.combine == arith.Add {
		for i := range totals {
			totals[i] += 0 // a sum starts from +0, and so is never -0
		}
	}
	if r.op == arith.Mean {
		for i, total := range totals {
			totals[i] = T(float64(total) / float64(r.count))
		}
	}
	copyMatrix(dst, dense(data, r.typ, cols), 1, cols)
}
