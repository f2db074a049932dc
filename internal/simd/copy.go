package simd

// shortRow is the length below which a loop beats a call of copy.
const shortRow = 8

// Copy copies a matrix of a positive size, bit for bit, between any two layouts
// that do not overlap. It is fastest when each has a stride of 1.
func (o *Ops[T]) Copy(dst, src Matrix[T], rows, cols int) {
	if dst.ColStride != 1 && dst.RowStride == 1 && rows > 1 {
		dst.RowStride, dst.ColStride = dst.ColStride, 1
		src.RowStride, src.ColStride = src.ColStride, src.RowStride
		rows, cols = cols, rows
	}
	switch {
	case dst.ColStride == 1 && src.ColStride == 1 && cols >= shortRow:
		for i := range rows {
			copy(dst.row(i, cols), src.row(i, cols))
		}
	case dst.ColStride == 1 && src.ColStride == 0 && cols >= 8*shortRow:
		for i := range rows {
			fill(dst.row(i, cols), src.Data[src.Offset+i*src.RowStride])
		}
	case dst.ColStride == 1 && src.RowStride == 1 && o.transpose != nil && min(rows, cols) >= o.side:
		o.copyTransposed(&dst, &src, rows, cols)
	default:
		copyGo(&dst, &src, rows, cols)
	}
}

// copyTransposed covers a ragged edge with squares that overlap their neighbours.
func (o *Ops[T]) copyTransposed(dst, src *Matrix[T], rows, cols int) {
	dst.check(rows, cols)
	src.check(rows, cols)
	squares := func(i, j, count int) {
		o.transpose(&dst.Data[dst.Offset+i*dst.RowStride+j], dst.RowStride*sizeOf[T](),
			&src.Data[src.Offset+i+j*src.ColStride], src.ColStride*sizeOf[T](), count)
	}
	for i := 0; i < rows; i += o.side {
		top := min(i, rows-o.side)
		squares(top, 0, cols/o.side)
		if cols%o.side != 0 {
			squares(top, cols-o.side, 1)
		}
	}
}

func fill[T Number](dst []T, value T) {
	const cached = 1024 // elements that are cheap to read again
	for i := range shortRow {
		dst[i] = value
	}
	for done := shortRow; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, cached)])
	}
}

func copyGo[T Number](dst, src *Matrix[T], rows, cols int) {
	to, toStep, from, fromStep := dst.Data, dst.ColStride, src.Data, src.ColStride
	for i := range rows {
		t, f := dst.Offset+i*dst.RowStride, src.Offset+i*src.RowStride
		for range cols {
			to[t] = from[f]
			t, f = t+toStep, f+fromStep
		}
	}
}
