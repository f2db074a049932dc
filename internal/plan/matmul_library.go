package plan

import (
	"math"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/cublas"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// libraryTiles stands for cuBLASLt in each type. A tiling with no launcher is the library's.
var libraryTiles = [...]*tiling{
	dtype.Float16:  {&device.Kernel{Describe: describeLibrary}, nil, 128, 128, dtype.Float16},
	dtype.BFloat16: {&device.Kernel{Describe: describeLibrary}, nil, 128, 128, dtype.BFloat16},
	dtype.Float32:  {&device.Kernel{Describe: describeLibrary}, nil, 128, 128, dtype.Float32},
}

func describeLibrary() *driver.Program {
	return &driver.Program{Name: "cuBLASLt", Needs: driver.Needs{ComputeCapability: 70}}
}

// suitsLibrary reports whether the session has opted in to cuBLASLt, and the product is one that it takes as it lies.
func (op *matMulOp) suitsLibrary(q device.Queue) bool {
	if !q.Device().Options().CuBLAS || q.IsRecording() || op.changesSums() {
		return false
	}
	_, ok := op.libraryProduct()
	return ok
}

// libraryProduct describes the transpose of the product, whose matrices are column-major.
func (op *matMulOp) libraryProduct() (p cublas.Product, ok bool) {
	if op.dst.Rank != 3 || max(op.batch(), op.rows(), op.columns(), op.inner()) > math.MaxInt32 {
		return p, false
	}
	p = cublas.Product{Type: op.dst.Type, Batch: int32(op.batch())}
	for o, m := range map[*Operand]*cublas.Matrix{&op.dst: &p.Dst, &op.b: &p.A, &op.a: &p.B} {
		l, size := o.Layout, o.Type.Size()
		transposed := l.Strides[2] != 1
		if transposed {
			SwapLastAxes(&l)
		}
		address, err := o.Storage.Address()
		*m = cublas.Matrix{
			Address: address + uint64(l.Offset*size), Rows: l.Dims[2], Columns: l.Dims[1],
			ColumnStride: l.Strides[1], BatchStride: l.Strides[0], Transposed: transposed,
		}
		if err != nil || l.Strides[2] != 1 || m.ColumnStride < m.Rows || m.ColumnStride > math.MaxInt32 ||
			m.BatchStride < 0 || m.Address%cublas.Alignment != 0 {
			return p, false
		}
	}
	return p, !p.Dst.Transposed
}

func (op *matMulOp) byLibrary(q device.Queue) error {
	const workspaceBytes = 32 << 20
	library, err := cublas.Open(q.Device().Options().CuBLASLibrary, q.Device().Info().Index)
	if err != nil {
		return err
	}
	p, ok := op.libraryProduct()
	if !ok {
		return errs.BadArgument("cuBLASLt cannot take the layouts of %v and %v", op.a.Layout, op.b.Layout)
	}
	workspace, err := q.WithScope(nil).Scratch(workspaceBytes)
	if err != nil {
		return err
	}
	defer func() { _ = workspace.Close() }() // which cannot fail
	if p.Workspace, err = workspace.Address(); err != nil {
		return err
	}
	p.WorkspaceBytes = workspaceBytes
	multiply := func(stream uintptr) error { return library.Multiply(stream, &p) }
	return q.CallNative("cuBLASLt", multiply, []device.Span{op.dst.Storage, workspace.Span()}, op.a.Storage, op.b.Storage)
}
