package simd

import "cmp"

// TileRows is the most rows in a call of Tile.
const TileRows = 6

// plainTileCols is the width of the Go twin's tile.
const plainTileCols = 16

// TileCols returns the most columns in a call of Tile: as many as the registers hold.
func (o *Ops[T]) TileCols() int {
	if o.tile == nil {
		return plainTileCols
	}
	return len(o.tile) * o.lanes
}

// Tile sets c, of rows by cols, to the product of a and b, or with add adds that
// product to it. Every size is positive, cols is a multiple of Lanes, and the
// ColStride of b and c is 1. Each element is summed in order of depth, so it does
// not depend on its place in the tile.
//
// As a hint, a piece of a that has c's shape is fetched into the cache, from
// upcoming elements past a's start. It need not exist.
func (o *Ops[T]) Tile(c, a, b *Matrix[T], rows, cols, depth, upcoming int, add bool) {
	if rows < 1 || rows > TileRows || depth < 1 || cols&(o.Lanes()-1) != 0 {
		panic("simd: no tile has this size")
	}
	c.checkRows(rows, cols)
	a.check(rows, depth)
	b.checkRows(depth, cols)
	if o.tile == nil {
		tileGo(c, a, b, rows, cols, depth, add)
		return
	}
	size := sizeOf[T]()
	o.tile[cols/o.lanes-1](&c.Data[c.Offset], c.RowStride*size, &a.Data[a.Offset], a.RowStride*size, a.ColStride*size,
		&b.Data[b.Offset], b.RowStride*size, rows, depth, upcoming*size, add)
}

// Pack cuts the first strips·TileCols columns of src, whose ColStride is 1, into
// dense strips that are one tile wide. They start stripStride apart in dst.
func (o *Ops[T]) Pack(dst []T, stripStride int, src Matrix[T], rows, strips int) {
	o.packStrips(dst, stripStride, &src, rows, strips, o.TileCols(), func(to, from []T) { copy(to, from) })
}

// Pack is [Ops.Pack] from narrow floats, for the float32 tiles of the same set.
func (f *Narrow) Pack(dst []float32, stripStride int, src Matrix[uint16], rows, strips int) {
	f.packStrips(dst, stripStride, &src, rows, strips, cmp.Or(f.tileCols, plainTileCols), f.Widen)
}

func (k *rowKernels[T, S]) packStrips(dst []T, stripStride int, src *Matrix[S], rows, strips, cols int, convert func([]T, []S)) {
	if rows < 1 || strips < 1 {
		return
	}
	if k.pack != nil {
		src.checkRows(rows, strips*cols)
		(&Matrix[T]{Data: dst, RowStride: stripStride, ColStride: 1}).check(strips, rows*cols)
		k.pack(&dst[0], stripStride*sizeOf[T](), &src.Data[src.Offset], src.RowStride*sizeOf[S](), rows, strips)
		return
	}
	for i := range rows {
		for strip, row := 0, src.row(i, strips*cols); strip < strips; strip++ {
			convert(dst[strip*stripStride+i*cols:][:cols], row[strip*cols:][:cols])
		}
	}
}

func tileGo[T Number](c, a, b *Matrix[T], rows, cols, depth int, add bool) {
	for i := range rows {
		var sums [plainTileCols]T
		j, start := 0, a.Offset+i*a.RowStride
		for ; j+8 <= cols; j += 8 {
			sumEightColumns((*[8]T)(sums[j:]), a.Data, start, a.ColStride, b.Data, b.Offset+j, b.RowStride, depth)
		}
		for ; j < cols; j++ {
			var sum T
			for p := range depth {
				sum += a.Data[start+p*a.ColStride] * b.Data[b.Offset+p*b.RowStride+j]
			}
			sums[j] = sum
		}
		row := c.row(i, cols)
		for j := range row {
			if add {
				row[j] += sums[j]
			} else {
				row[j] = sums[j]
			}
		}
	}
}

// sumEightColumns names its sums one by one, since Go keeps no array in registers.
func sumEightColumns[T Number](sums *[8]T, a []T, atA, stepA int, b []T, atB, stepB, depth int) {
	var s0, s1, s2, s3, s4, s5, s6, s7 T
	for range depth {
		x, y := a[atA], (*[8]T)(b[atB:atB+8])
		s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
		s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
		atA, atB = atA+stepA, atB+stepB
	}
	*sums = [8]T{s0, s1, s2, s3, s4, s5, s6, s7}
}
