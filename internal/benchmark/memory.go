package benchmark

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/puregpu/puregpu/gpu"
)

var memoryRows = []Row{
	{Name: "add", Unit: GBPerSecond, prepare: func(b *bench) Work {
		x, y := b.large(gpu.Float32), b.large(gpu.Float32)
		return b.add(x, y, 3*4*x.Len())
	}},
	{Name: "sum-all", Unit: GBPerSecond, prepare: func(b *bench) Work { return b.sum(0, 1) }},
	{Name: "sum-axis0", Unit: GBPerSecond, prepare: func(b *bench) Work { return b.sum(0) }},
	{Name: "sum-axis1", Unit: GBPerSecond, prepare: func(b *bench) Work { return b.sum(1) }},
	{Name: "transpose", Unit: GBPerSecond, prepare: func(b *bench) Work {
		x := b.large(gpu.Float32)
		view, rows := must(b.ops.Transpose(x.Tensor)), x.Shape()[0]
		return b.operation(x.Shape(), 2*4*x.Len(),
			func() (*gpu.Tensor, error) { return b.ops.Contiguous(view) },
			func(i int) (float64, float64) { return x.at(i%rows, i/rows), 0 })
	}},
	{Name: "add-small", Unit: Microseconds, prepare: (*bench).smallAdd},
	{Name: "graph-replay", Unit: Microseconds, prepare: (*bench).graphReplay},
	{Name: "upload", Unit: GBPerSecond, GPUOnly: true, prepare: (*bench).upload},
}

// large returns a matrix that no cache holds.
func (b *bench) large(t gpu.DType) matrix {
	return b.randomMatrix(t, sized(b, 16384, 16384, 256), 4096)
}

func (b *bench) add(x, y matrix, amount int) Work {
	return b.operation(x.Shape(), amount,
		func() (*gpu.Tensor, error) { return b.ops.Add(x.Tensor, y.Tensor) },
		func(i int) (float64, float64) { return float64(x.values[i] + y.values[i]), 0 })
}

func (b *bench) smallAdd() Work {
	return b.add(b.randomMatrix(gpu.Float32, 1, 1024), b.randomMatrix(gpu.Float32, 1, 1024), 1)
}

func (b *bench) sum(axes ...int) Work {
	x := b.large(gpu.Float32)
	return b.operation(x.Shape(), 4*x.Len(),
		func() (*gpu.Tensor, error) { return b.ops.Sum(x.Tensor, axes...) },
		func(i int) (sum, scale float64) {
			first, stride, terms := 0, 1, len(x.values)
			if len(axes) == 1 && axes[0] == 0 {
				first, stride, terms = i, x.columns, terms/x.columns
			} else if len(axes) == 1 {
				first, terms = i*x.columns, x.columns
			}
			for term := range terms {
				sum += float64(x.values[first+term*stride])
			}
			return sum, math.Sqrt(float64(terms))
		})
}

func (b *bench) graphReplay() Work {
	const kernels = 200
	x := b.randomMatrix(gpu.Float32, 1, 1024)
	sum := must(b.ops.Zeros(gpu.Float32, 1, 1024))
	graph := must(b.s.RecordGraph(func(s *gpu.Session) error {
		err := s.Tensor().AddInto(sum, x.Tensor, x.Tensor)
		for range kernels - 1 {
			err = errors.Join(err, s.Tensor().AddInto(sum, sum, x.Tensor))
		}
		return err
	}))
	return Work{Shape: []int{kernels, 1024}, Amount: kernels, run: func() { ok(b.s.Replay(graph)) }, check: func() {
		b.checkSamples(sum, func(i int) (float64, float64) { return (kernels + 1) * x.at(0, i), 0 })
	}}
}

func (b *bench) randomBytes(size int) []byte {
	data := make([]byte, size)
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], b.random.Uint64())
	must(rand.NewChaCha8(seed).Read(data))
	return data
}

func (b *bench) upload() Work {
	data := b.randomBytes(sized(b, 1<<30, 0, 64<<20))
	buffer := must(b.s.NewBuffer(len(data)))
	return Work{Shape: []int{len(data)}, Amount: float64(len(data)), run: func() { ok(b.s.Write(buffer.Span(), data)) }, check: func() {
		back := make([]byte, len(data))
		if ok(b.s.Read(back, buffer.Span())); !bytes.Equal(back, data) {
			ok(errors.New("the bytes read back differ"))
		}
	}}
}
