package host

import "github.com/puregpu/puregpu/internal/parallel"

// Copy copies src to dst, which has its shape, casting as dtype.Convert does
// apart from the payloads of NaNs.
func Copy(dst, src *View) {
	if dst.Type == src.Type && dst.IsContiguous() && src.IsContiguous() {
		size, n := dst.Type.Size(), dst.Count()
		parallel.Copy(dst.Data[dst.Offset*size:][:n*size], src.Data[src.Offset*size:][:n*size])
		return
	}
	var t tiling
	t.init(dst, src)
	limit := grainElements
	if t.crossed && dst.Type.Size() == 1 {
		limit = blockElements // moved one at a time, which revisits each cache line more often
	}
	if count, grain := t.cut(limit); count <= grain {
		t.copyTiles(0, count)
	} else {
		parallel.For(count, grain, new(t).copyTiles) // only this copy of t escapes
	}
}

func (t *tiling) copyTiles(start, end int) {
	for index := start; index < end; index++ {
		tiles, rows, cols := t.tile(index)
		copyMatrix(tiles[0], tiles[1], rows, cols)
	}
}

// copyMatrix copies between any two layouts and types. Operations use it to bring
// awkward operands into the form that a vector routine takes, and back.
func copyMatrix(dst, src matrix, rows, cols int) {
	if dst.typ != src.typ {
		castMatrix(dst, src, rows, cols)
		return
	}
	if dst.isDense(rows, cols) && src.isDense(rows, cols) {
		copy(dst.bytes(0, rows*cols), src.bytes(0, rows*cols))
		return
	}
	switch dst.typ.Size() {
	case 1:
		uint8Ops.Copy(typed[uint8](dst), typed[uint8](src), rows, cols)
	case 2:
		vector.Uint16.Copy(typed[uint16](dst), typed[uint16](src), rows, cols)
	case 4:
		vector.Float32.Copy(typed[float32](dst), typed[float32](src), rows, cols)
	case 8:
		vector.Float64.Copy(typed[float64](dst), typed[float64](src), rows, cols)
	}
}

// shortRow is the length below which gathering rows beats a call for each.
const shortRow = 16

func castMatrix(dst, src matrix, rows, cols int) {
	// Casting along the narrower side leaves any transposing to the wider type, which has vector routines.
	narrower := dst
	if src.typ.Size() < dst.typ.Size() {
		narrower = src
	}
	if narrower.isColumnMajor() {
		dst, src, rows, cols = dst.transposed(), src.transposed(), cols, rows
	}
	if castInPlace(dst, src, rows, cols) {
		return
	}
	scratch := blocks.get()
	defer blocks.put(scratch)
	blockCols := min(cols, blockElements/min(rows, squareSide(blockElements)))
	blockRows := blockElements / blockCols
	for row := 0; row < rows; row += blockRows {
		for col := 0; col < cols; col += blockCols {
			castBlock(dst.from(row, col), src.from(row, col), min(blockRows, rows-row), min(blockCols, cols-col), scratch)
		}
	}
}

// castInPlace casts unless a side needs gathering first, and reports whether it did.
func castInPlace(dst, src matrix, rows, cols int) bool {
	if dst.isDense(rows, cols) && src.isDense(rows, cols) {
		rows, cols = 1, rows*cols
	} else if dst.colStride != 1 || src.colStride != 1 || cols < shortRow {
		return false
	}
	for row := range rows {
		cast(dst.typ, src.typ, dst.bytes(row, cols), src.bytes(row, cols))
	}
	return true
}

func castBlock(dst, src matrix, rows, cols int, scratch *[3][blockBytes]byte) {
	if src.colStride != 1 || cols < shortRow {
		gathered := dense(scratch[0][:], src.typ, cols)
		copyMatrix(gathered, src, rows, cols)
		src = gathered
	}
	if !castInPlace(dst, src, rows, cols) {
		result := dense(scratch[1][:], dst.typ, cols)
		castInPlace(result, src, rows, cols)
		copyMatrix(dst, result, rows, cols)
	}
}
