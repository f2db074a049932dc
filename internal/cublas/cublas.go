// Package cublas binds the one product of NVIDIA's cuBLASLt that a session may opt in to.
package cublas

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// The values of NVIDIA's enumerations.
const (
	real32F, real16F, real16BF = 0, 2, 14
	compute32F                 = 68
	transposeA, transposeB     = 3, 4
	batchCount, batchStride    = 5, 6
	operationTranspose         = 1
	statusAllocFailed          = 3
)

// Alignment is the multiple of bytes at which the library expects each address.
const Alignment = 256

type function int

const (
	create function = iota
	descCreate
	descSet
	descDestroy
	layoutCreate
	layoutSet
	layoutDestroy
	matmul
)

var functionNames = [...]string{
	create: "cublasLtCreate", matmul: "cublasLtMatmul",
	descCreate: "cublasLtMatmulDescCreate", descSet: "cublasLtMatmulDescSetAttribute", descDestroy: "cublasLtMatmulDescDestroy",
	layoutCreate: "cublasLtMatrixLayoutCreate", layoutSet: "cublasLtMatrixLayoutSetAttribute", layoutDestroy: "cublasLtMatrixLayoutDestroy",
}

// Library is cuBLASLt, for one device.
type Library struct {
	procs [len(functionNames)]dl.Proc

	mu     sync.Mutex
	handle uintptr // made by the first product
}

type libraryKey struct {
	name   string
	device int
}

// opened lasts as long as the process, as the library and its hold on each device do.
var opened sync.Map

// Open loads the named library, or for "" the newest that the system finds.
func Open(name string, device int) (*Library, error) {
	if known, ok := opened.Load(libraryKey{name, device}); ok {
		return known.(*Library), nil
	}
	names := []string{name}
	switch {
	case name != "":
	case runtime.GOOS == "windows":
		names = []string{"cublasLt64_13.dll", "cublasLt64_12.dll"}
	default:
		names = []string{"libcublasLt.so.13", "libcublasLt.so.12"}
	}
	loaded, err := dl.Open(names...)
	l := new(Library)
	for f := 0; err == nil && f < len(l.procs); f++ {
		l.procs[f], err = loaded.Require(functionNames[f])
	}
	if err != nil {
		return nil, errs.Unsupported("cuBLASLt: %w", err)
	}
	known, _ := opened.LoadOrStore(libraryKey{name, device}, l)
	return known.(*Library), nil
}

//go:uintptrescapes
func (l *Library) call(f function, args ...uintptr) error {
	status, cause := int32(l.procs[f].Call(args...)), driver.ErrKernelFailed
	switch status {
	case 0:
		return nil
	case statusAllocFailed:
		cause = driver.ErrOutOfMemory
	}
	return fmt.Errorf("%w: %s gave status %d", cause, functionNames[f], status)
}

// Matrix is a batch of column-major matrices on the device. Strides count elements.
type Matrix struct {
	Address                   uint64
	Rows, Columns             int
	ColumnStride, BatchStride int
	// Transposed makes a factor stand for its transpose.
	Transposed bool
}

// Product is Dst = A × B, summed in float32.
type Product struct {
	Type           dtype.Type // float32, float16 or bfloat16
	Batch          int32
	Dst, A, B      Matrix
	Workspace      uint64
	WorkspaceBytes int
}

// Multiply queues a product on a stream, whose context is current.
func (l *Library) Multiply(stream uintptr, p *Product) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.handle == 0 {
		if err := l.call(create, uintptr(unsafe.Pointer(&l.handle))); err != nil {
			return err
		}
	}
	var desc uintptr
	if err := l.call(descCreate, uintptr(unsafe.Pointer(&desc)), compute32F, real32F); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.call(descDestroy, desc)) }()

	elements := map[dtype.Type]uintptr{dtype.Float32: real32F, dtype.Float16: real16F, dtype.BFloat16: real16BF}[p.Type]
	var layouts [3]uintptr
	for i, m := range []*Matrix{&p.A, &p.B, &p.Dst} {
		if err := l.call(layoutCreate, uintptr(unsafe.Pointer(&layouts[i])), elements, uintptr(m.Rows), uintptr(m.Columns), uintptr(m.ColumnStride)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, l.call(layoutDestroy, layouts[i])) }()
		err = errors.Join(set(l, layoutSet, layouts[i], batchCount, p.Batch), set(l, layoutSet, layouts[i], batchStride, int64(m.BatchStride)))
		if err == nil && m.Transposed {
			err = set(l, descSet, desc, [...]uintptr{transposeA, transposeB}[i], int32(operationTranspose))
		}
		if err != nil {
			return err
		}
	}
	alpha, beta, dst := float32(1), float32(0), uintptr(p.Dst.Address)
	return l.call(matmul, l.handle, desc, uintptr(unsafe.Pointer(&alpha)), uintptr(p.A.Address), layouts[0], uintptr(p.B.Address), layouts[1],
		uintptr(unsafe.Pointer(&beta)), dst, layouts[2], dst, layouts[2], 0, uintptr(p.Workspace), uintptr(p.WorkspaceBytes), stream)
}

func set[T int32 | int64](l *Library, f function, object, attribute uintptr, value T) error {
	return l.call(f, object, attribute, uintptr(unsafe.Pointer(&value)), unsafe.Sizeof(value))
}
