package benchmark

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/puregpu/puregpu/gpu"
)

// failure carries an error up to catch, which keeps the workloads short enough to read.
type failure struct{ error }

func catch(body func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failed, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			err = failed.error
		}
	}()
	body()
	return nil
}

func ok(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	ok(err)
	return value
}

// bench is what a workload is prepared with.
type bench struct {
	s      *gpu.Session
	ops    gpu.TensorOps
	random *rand.Rand
}

func newBench(s *gpu.Session) *bench { return &bench{s, s.Tensor(), rand.New(rand.NewPCG(1, 2))} }

// sized picks a size for a real GPU, for the CPU, or for a GPU in software.
func sized[T any](b *bench, onGPU, onCPU, inSoftware T) T {
	switch device := b.s.Device(); {
	case device.IsSoftware:
		return inSoftware
	case device.Backend == gpu.CPU:
		return onCPU
	}
	return onGPU
}

// matrix is random data on the device, with its values on the host.
type matrix struct {
	*gpu.Tensor
	values  []float32
	columns int
}

// randomMatrix has values in [-1, 1] that every float type holds exactly.
func (b *bench) randomMatrix(t gpu.DType, rows, columns int) matrix {
	values := make([]float32, rows*columns)
	for i := range values {
		values[i] = float32(int8(b.random.Uint32())) / 128
	}
	wide := must(gpu.FromSlice(b.s, values, rows, columns))
	defer func() { ok(wide.Close()) }()
	return matrix{must(b.ops.Cast(wide, t)), values, columns}
}

func (m matrix) at(row, column int) float64 { return float64(m.values[row*m.columns+column]) }

// latest is an operation that is run again and again, each time in place of its last result.
type latest struct {
	compute func() (*gpu.Tensor, error)
	result  *gpu.Tensor
}

func (l *latest) run() {
	ok(l.result.Close())
	l.result = must(l.compute())
}

// checkedSamples is how many elements of a result are compared with a float64 reference.
const checkedSamples = 64

// operation returns the work of compute. want gives the element at a flat index,
// and the magnitude that its rounding errors scale with.
func (b *bench) operation(shape []int, amount int, compute func() (*gpu.Tensor, error), want func(i int) (value, scale float64)) Work {
	l := &latest{compute: compute}
	return Work{Shape: shape, Amount: float64(amount), run: l.run, check: func() { b.checkSamples(l.result, want) }}
}

func (b *bench) checkSamples(result *gpu.Tensor, want func(i int) (value, scale float64)) {
	precision := 0x1p-19
	if result.DType().Size() < 4 {
		precision = 0x1p-7
	}
	got := must(gpu.ToSlice[float32](must(b.ops.Cast(result, gpu.Float32))))
	for range min(checkedSamples, len(got)) {
		i := b.random.IntN(len(got))
		if value, scale := want(i); !(math.Abs(float64(got[i])-value) <= precision*(math.Abs(value)+scale)) {
			ok(fmt.Errorf("element %d of the result is %g, not %g", i, got[i], value))
		}
	}
}
