package simd

// rowGroup is how many rows a matrix-by-vector kernel reads side by side. They lie far apart,
// so that the next group goes on where each of them ends: memory is fastest in long runs.
const rowGroup = 4

// rowKernel multiplies rows stored as S by a vector, over a whole number of
// vectors' worth of columns. The stride is in bytes, as is the gap between the rows' sums or factors.
type rowKernel[T, S Number] func(dst *T, m *S, stride int, x *T, vectors, gap int)

// rowKernels read the rows of a matrix that is stored as S, and compute in T.
type rowKernels[T, S Number] struct {
	pack func(dst *T, stripStride int, src *S, srcRow, rows, strips int)
	// Each of these comes for one row and for rowGroup rows.
	dot, dotGroup, addRow, addRowGroup rowKernel[T, S]
}

// dots does the columns of Dots that fill vectors, and returns how many those are.
func (k *rowKernels[T, S]) dots(lanes int, dst []T, m *Matrix[S], x []T) int {
	if k.dot == nil || len(x) < lanes || len(dst) == 0 {
		return 0
	}
	m.checkRows(len(dst), len(x))
	gap, vectors := len(dst)/rowGroup, len(x)/lanes
	for i := range gap {
		k.dotGroup(&dst[i], &m.Data[m.Offset+i*m.RowStride], gap*m.RowStride*sizeOf[S](), &x[0], vectors, gap*sizeOf[T]())
	}
	for i := gap * rowGroup; i < len(dst); i++ {
		k.dot(&dst[i], &m.Data[m.Offset+i*m.RowStride], 0, &x[0], vectors, 0)
	}
	return vectors * lanes
}

// addRows does the columns of AddRows that fill vectors, and returns how many those are.
func (k *rowKernels[T, S]) addRows(lanes int, dst []T, m *Matrix[S], x []T) int {
	if k.addRow == nil || len(dst) < lanes || len(x) == 0 {
		return 0
	}
	m.checkRows(len(x), len(dst))
	gap, vectors := len(x)/rowGroup, len(dst)/lanes
	for i := range gap {
		k.addRowGroup(&dst[0], &m.Data[m.Offset+i*m.RowStride], gap*m.RowStride*sizeOf[S](), &x[i], vectors, gap*sizeOf[T]())
	}
	for i := gap * rowGroup; i < len(x); i++ {
		k.addRow(&dst[0], &m.Data[m.Offset+i*m.RowStride], 0, &x[i], vectors, 0)
	}
	return vectors * lanes
}

// Dots adds to dst[i] the dot product of x and row i of m, whose ColStride is 1.
func (o *Ops[T]) Dots(dst []T, m Matrix[T], x []T) {
	done := o.dots(o.lanes, dst, &m, x)
	if done == len(x) {
		return
	}
	for i := range dst {
		row, x := m.row(i, len(x))[done:], x[done:]
		var sum T
		for ; len(row) >= 4 && len(x) >= 4; row, x = row[4:], x[4:] {
			sum += (row[0]*x[0] + row[1]*x[1]) + (row[2]*x[2] + row[3]*x[3])
		}
		for j, value := range row {
			sum += value * x[j]
		}
		dst[i] += sum
	}
}

// AddRows adds to dst each row i of m, whose ColStride is 1, scaled by x[i].
func (o *Ops[T]) AddRows(dst []T, m Matrix[T], x []T) {
	done := o.addRows(o.lanes, dst, &m, x)
	if done == len(dst) {
		return
	}
	rest := dst[done:]
	for i, scale := range x {
		for j, value := range m.row(i, len(dst))[done:][:len(rest)] {
			rest[j] += scale * value
		}
	}
}

// Dots is [Ops.Dots] for a matrix of narrow floats.
func (f *Narrow) Dots(dst []float32, m Matrix[uint16], x []float32) {
	done := f.dots(f.lanes, dst, &m, x)
	if done == len(x) {
		return
	}
	for i := range dst {
		var sum float32
		for j, bits := range m.row(i, len(x))[done:] {
			sum += f.decode(bits) * x[done+j]
		}
		dst[i] += sum
	}
}

// AddRows is [Ops.AddRows] for a matrix of narrow floats.
func (f *Narrow) AddRows(dst []float32, m Matrix[uint16], x []float32) {
	done := f.addRows(f.lanes, dst, &m, x)
	if done == len(dst) {
		return
	}
	for i, scale := range x {
		for j, bits := range m.row(i, len(dst))[done:] {
			dst[done+j] += scale * f.decode(bits)
		}
	}
}
