package anyargs

import (
	"path/filepath"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
)

// AddSession gives the pool the objects of s, and as unfit ones those of another session and of a closed one.
// Work on vast views is valid and never ends, so with them it can only be recorded.
func (p *Pool) AddSession(t testing.TB, s, other, closed *gpu.Session, folder string, vast bool) {
	made := func(x *gpu.Tensor, err error) *gpu.Tensor {
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	ops := s.Tensor()
	for _, elements := range []gpu.DType{gpu.Float32, gpu.Float32, gpu.Float32, gpu.Int64, gpu.Uint8, gpu.Bool} {
		for _, shape := range [][]int{{}, {2}, {2, 2}, {2, 2}, {1, 2, 2}, {1, 2, 2, 2}, {2, 32}} {
			p.Add(made(ops.Zeros(elements, shape...)), made(ops.Zeros(elements, shape...)))
		}
		for _, shape := range [][]int{{0}, {2, 0}, {0, 2}, {2, 1, 1, 1, 1, 1, 2, 2}, {0, 1 << 50}, {1 << 50, 0}, {1 << 25, 0, 1 << 25}, {1 << 40, 2, 0, 2}} {
			x := made(ops.Zeros(elements, shape...))
			p.Add(x)
			p.AddUnfit(x)
		}
		if one := made(ops.Zeros(elements)); vast {
			for _, shape := range [][]int{{1 << 56}, {1 << 28, 1 << 28}, {2, 1 << 50}, {1 << 50, 2}, {1 << 40, 2, 2, 2}, {128, 128, 128, 128, 128, 128, 128, 128}} {
				p.Add(made(ops.BroadcastTo(one, shape...)))
			}
		}
	}
	x, gone, foreign := made(ops.Zeros(gpu.Float32, 2, 2)), made(ops.Zeros(gpu.Float32, 2, 2)), made(other.Tensor().Zeros(gpu.Float32, 2, 2))
	p.Add(tensor.Lazy(x), tensor.Lazy(x).Add(x), tensor.Where(made(ops.Zeros(gpu.Bool)), x, 1))
	for range 8 { // as likely as the empty ones
		p.AddUnfit(gone, foreign, tensor.Lazy(gone), tensor.Lazy(x).Add(foreign))
	}
	_ = gone.Close()

	p.addObjects(s, p.Add, false)
	p.addObjects(s, p.AddUnfit, true)
	p.addObjects(other, p.AddUnfit, false)
	p.addObjects(closed, p.AddUnfit, false)
	p.Add(gpu.Float32, gpu.Float32, gpu.Int64, gpu.Bool, gpu.CPU)
	p.Add(filepath.Join(folder, "x.npy"), filepath.Join(folder, "x.safetensors"))
	p.AddUnfit(folder, filepath.Join(folder, "missing", "x.npz"))
}

// addObjects passes on the nil ones of a closed session too.
func (p *Pool) addObjects(s *gpu.Session, add func(...any), closeThem bool) {
	buffer, _ := s.NewBuffer(16)
	pinned, _ := s.NewHostBuffer(16)
	event, _ := s.RecordEvent()
	stream, _ := s.NewStream()
	transfer, _ := s.ReadAsync(make([]byte, 16), buffer.Span())
	graph, _ := s.RecordGraph(func(s *gpu.Session) error { return s.Zero(buffer.Span()) })
	add(buffer, pinned, event, stream, transfer, graph, buffer.Span(), pinned.Span())
	p.AddUnfit(buffer.Range(1, 2), buffer.Range(8, 9))
	if _ = transfer.Wait(); closeThem {
		_, _, _, _, _ = graph.Close(), buffer.Close(), pinned.Close(), event.Close(), stream.Close()
	}
}
