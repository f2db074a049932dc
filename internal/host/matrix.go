package host

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// vector is the instruction set in use. The cpu driver reports a bad setting.
var vector, _ = simd.Selected()

// The routines for the types that have no assembly.
var (
	int8Ops   simd.Ops[int8]
	int16Ops  simd.Ops[int16]
	int32Ops  simd.Ops[int32]
	int64Ops  simd.Ops[int64]
	uint8Ops  simd.Ops[uint8]
	uint32Ops simd.Ops[uint32]
	uint64Ops simd.Ops[uint64]
)

// computeType returns the type that arithmetic on t is done in.
func computeType(t dtype.Type) dtype.Type {
	if narrowOps(t) != nil {
		return dtype.Float32
	}
	return t
}

// narrowOps returns the routines for a 16-bit float, and nil for other types.
func narrowOps(t dtype.Type) *simd.Narrow {
	switch t {
	case dtype.Float16:
		return &vector.Float16
	case dtype.BFloat16:
		return &vector.BFloat16
	}
	return nil
}

// matrix is two axes of a view. Its size is passed beside it.
type matrix struct {
	data                         []byte
	typ                          dtype.Type
	offset, rowStride, colStride int
}

// dense returns a row-major matrix at the start of data.
func dense(data []byte, typ dtype.Type, cols int) matrix {
	return matrix{data: data, typ: typ, rowStride: cols, colStride: 1}
}

// from returns the part of m that starts at the given element.
func (m matrix) from(row, col int) matrix {
	m.offset += row*m.rowStride + col*m.colStride
	return m
}

// shifted returns m moved through its storage by some elements.
func (m matrix) shifted(by int) matrix {
	m.offset += by
	return m
}

func (m matrix) transposed() matrix {
	m.rowStride, m.colStride = m.colStride, m.rowStride
	return m
}

// hasRowsOf reports whether each row is a slice of the given type.
func (m matrix) hasRowsOf(typ dtype.Type) bool { return m.typ == typ && m.colStride == 1 }

// isDense reports whether the elements lie in row-major order with no gaps.
func (m matrix) isDense(rows, cols int) bool {
	return (m.colStride == 1 || cols == 1) && (m.rowStride == cols || rows == 1)
}

// isColumnMajor reports whether walking down a column is the denser way through m.
func (m matrix) isColumnMajor() bool { return m.rowStride != 0 && abs(m.rowStride) < abs(m.colStride) }

// bytes returns n adjacent elements, from the start of a row.
func (m matrix) bytes(row, n int) []byte {
	size := m.typ.Size()
	return m.data[(m.offset+row*m.rowStride)*size:][:n*size]
}

// rowOf returns n adjacent elements, from the start of a row.
func rowOf[T simd.Number](m *matrix, row, n int) []T {
	return elements[T](m.data)[m.offset+row*m.rowStride:][:n]
}

func typed[T simd.Number](m matrix) simd.Matrix[T] {
	return simd.Matrix[T]{Data: elements[T](m.data), Offset: m.offset, RowStride: m.rowStride, ColStride: m.colStride}
}

// elements reinterprets aligned storage.
func elements[T simd.Number](data []byte) []T {
	n := len(data) / sizeOf[T]()
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), n)[:n:n]
}

func sizeOf[T simd.Number]() int { return int(unsafe.Sizeof(T(0))) }

func abs(n int) int { return max(n, -n) }
