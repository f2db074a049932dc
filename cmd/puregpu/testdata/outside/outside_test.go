package outside

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"example.com/outside/sums"
	"example.com/outside/sums/gen"
	"github.com/puregpu/puregpu/conformance"
	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
)

// relabelled is a backend from outside the library.
type (
	relabelled       struct{ driver.Driver }
	relabelledDevice struct{ driver.Device }
	plainStream      struct{ driver.Stream } // which runs kernels alone, as a GPU's does
)

var backend = driver.NewBackend("Outside")

func (relabelled) Backend() driver.Backend { return backend }

func (d relabelled) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return relabelledDevice{opened}, err
}

func (d relabelledDevice) Info() driver.Info {
	info := d.Device.Info()
	info.Backend, info.IsSoftware = backend, true
	return info
}

func (d relabelledDevice) NewStream() (driver.Stream, error) {
	s, err := d.Device.NewStream()
	return plainStream{s}, err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKernels(t *testing.T) {
	if err := gpu.Register(relabelled{cpu.New()}); err != nil {
		t.Fatal(err)
	}
	values, want := make([]uint32, 5*64), make([]uint32, 5)
	for i := range values {
		values[i] = uint32(i * i)
		want[i/64] += 0x9e3779b9*values[i] + 7
	}
	for _, b := range gpu.Backends() {
		s := must(gpu.NewSession(gpu.WithBackend(must(gpu.ParseBackend(b.String())))))
		x, totals := must(gpu.FromSlice(s, values)), must(s.NewBuffer(4*len(want)))
		grid := gpu.Cover(len(values), 64)
		err := errors.Join(gen.Map(s, grid, x, sums.Affine{Scale: 0x9e3779b9, Offset: 7}), gen.Totals(s, grid, totals, x))
		got := must(gpu.ToSlice[uint32](must(s.Tensor().FromSpan(gpu.Uint32, totals.Span(), len(want)))))
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", b, got, err, want)
		}
		for _, bad := range []gpu.Data{nil, (*gpu.Tensor)(nil), must(gpu.FromSlice(s, []float32{1})), totals.Range(1, 4)} {
			if err := gen.Map(s, grid, bad, sums.Affine{}); !errors.Is(err, gpu.ErrInvalidArgument) {
				t.Errorf("%s: a bad buffer gave %v", b, err)
			}
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
		fmt.Println("ran on", b)
	}
}

func TestConformance(t *testing.T) {
	conformance.Run(t, relabelled{cpu.New()}, conformance.Options{Sample: true})
}
