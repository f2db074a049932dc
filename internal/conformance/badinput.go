package conformance

import (
	"math"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

func (suite) BadTensorArguments(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		a := r.randomArray(gpu.Float32, 2, 3)
		x, tall, ints := r.upload(a), r.upload(r.randomArray(gpu.Float32, 4, 2)), r.upload(r.randomArray(gpu.Int32, 2, 3))
		flags, closed := r.upload(r.randomArray(gpu.Bool, 2, 3)), r.upload(a)
		r.ok(closed.Close())
		foreign := r.must(gpu.FromSlice(r.fresh(), []float32{1}))
		o, shape, argument := r.ops, gpu.ErrInvalidShape, gpu.ErrInvalidArgument
		launches := r.s.Stats().Launches

		r.fails(errOf(o.Add(x, tall)), "Add", shape, "[2 3]", "[4 2]")
		r.fails(errOf(o.Add(x, ints)), "Add", argument, "float32", "int32")
		r.fails(errOf(o.Add(flags, flags)), "Add", argument, "bool")
		r.fails(errOf(o.Add(x, nil)), "Add", argument, "nil")
		r.fails(errOf(o.Add(x, &gpu.Tensor{})), "Add", argument)
		r.fails(errOf(o.Add(x, closed)), "Add", gpu.ErrSessionClosed, "tensor")
		r.fails(errOf(o.Add(x, foreign)), "Add", argument, "another session")
		r.fails(o.AddInto(tall, x, x), "AddInto", shape, "[2 3]", "[4 2]")
		r.fails(o.AddInto(ints, x, x), "AddInto", argument, "float32", "int32")
		r.fails(o.CopyInto(x, tall), "CopyInto", shape, "[4 2]")
		r.fails(errOf(o.MatMul(x, tall)), "MatMul", shape, "[2 3]", "[4 2]")
		r.fails(errOf(o.Sum(x, 2)), "Sum", shape, "axis 2", "[2 3]")
		r.fails(errOf(o.Sum(x, 1, -1)), "Sum", shape, "twice")
		r.fails(errOf(o.Sum(x, math.MinInt)), "Sum", shape)
		r.fails(errOf(o.Mean(ints)), "Mean", argument, "int32")
		r.fails(errOf(o.Transpose(x, 0)), "Transpose", shape, "[0]", "[2 3]")
		r.fails(errOf(o.Reshape(x, 4, -1)), "Reshape", shape, "[2 3]", "[4 -1]")
		r.fails(errOf(o.Reshape(x, -1, -1)), "Reshape", shape)
		r.fails(errOf(o.Reshape(x, 1<<32, 1<<32, 6)), "Reshape", shape)
		r.fails(errOf(o.Slice(x, 0, 0, 1, 0)), "Slice", shape, "step")
		r.fails(errOf(o.Cast(x, 99)), "Cast", argument, "99")
		r.fails(errOf(o.Zeros(gpu.Float32, 2, -3)), "Zeros", shape, "-3")
		r.fails(errOf(o.Zeros(gpu.Float32, 1<<40, 1<<40)), "Zeros", shape, "too many")
		r.fails(errOf(o.Zeros(gpu.Float32, 1<<25, 1<<25)), "Zeros", gpu.ErrOutOfMemory)
		r.fails(errOf(o.Zeros(gpu.Float32, 1, 1, 1, 1, 1, 1, 1, 1, 1)), "Zeros", shape, "8 axes")
		r.fails(errOf(o.Full(gpu.Int8, 300, 1)), "Full", argument, "int8", "300")
		r.fails(errOf(o.Full(gpu.Int32, 1.5, 1)), "Full", argument, "1.5")
		r.fails(errOf(o.Full(gpu.Uint64, -1, 1)), "Full", argument, "-1")
		r.fails(errOf(o.Full(gpu.Int32, "1", 1)), "Full", argument, "string")
		r.fails(errOf(o.Full(gpu.Int32, nil, 1)), "Full", argument)
		r.fails(errOf(gpu.FromSlice(r.s, []float32{1, 2, 3}, 2, 2)), "FromSlice", shape, "[2 2]", "3")
		r.fails(errOf(gpu.ToSlice[int32](x)), "ToSlice", argument, "float32", "int32")
		r.fails(errOf(gpu.ToSlice[int32](nil)), "ToSlice", argument, "nil")
		r.fails(gpu.ReadSlice(r.s, make([]float32, 5), x), "ReadSlice", shape)

		if r.s.Stats().Launches != launches {
			r.Error("a refused call launched work")
		}
		r.expect("a tensor after the refusals", x, a, exact)
	})
}

func (suite) BadMemoryArguments(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		b, closed, argument := r.buffer(make([]byte, 64)), r.buffer(make([]byte, 64)), gpu.ErrInvalidArgument
		r.ok(closed.Close())
		r.fails(errOf(r.s.NewBuffer(-1)), "NewBuffer", argument, "-1")
		r.fails(errOf(r.s.NewHostBuffer(-1)), "NewHostBuffer", argument, "-1")
		r.fails(errOf(r.s.NewHostBuffer(math.MaxInt)), "NewHostBuffer", gpu.ErrOutOfMemory)
		r.fails(r.s.Write(b.Span(), make([]byte, 65)), "Write", argument, "64", "65")
		r.fails(r.s.Read(make([]byte, 8), b.Range(60, 8)), "Read", argument, "60", "64")
		r.fails(r.s.Read(nil, b.Range(math.MaxInt, math.MaxInt)), "Read", argument)
		r.fails(r.s.Zero(b.Range(-1, 1)), "Zero", argument, "-1")
		r.fails(r.s.Copy(b.Range(0, 16), b.Range(8, 16)), "Copy", argument, "overlap")
		r.fails(r.s.Copy(b.Range(0, 8), b.Range(16, 16)), "Copy", argument, "8", "16")
		r.fails(r.s.Copy(b.Span(), closed.Span()), "Copy", gpu.ErrSessionClosed, "buffer")
		r.fails(r.s.Write(closed.Span(), make([]byte, 64)), "Write", gpu.ErrSessionClosed, "buffer")
		r.fails(r.s.Zero((*gpu.Buffer)(nil).Span()), "Zero", argument, "nil")
		r.fails(errOf(r.ops.FromSpan(gpu.Float32, b.Span(), 17)), "FromSpan", gpu.ErrInvalidShape, "17", "64")
		r.fails(errOf(r.ops.FromSpan(gpu.Float32, b.Range(2, 8), 2)), "FromSpan", argument, "aligned")

		stream, err := r.fresh().NewStream()
		r.ok(err)
		r.fails(r.s.WithStream(stream).Sync(), "Sync", argument, "another session")
	})
}

func (suite) UseAfterTheSessionCloses(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		s, closed := r.fresh(), gpu.ErrSessionClosed
		ops := s.Tensor()
		x := r.must(ops.Zeros(gpu.Float32, 100_000))
		stream, err := s.NewStream()
		r.ok(err)
		event, err := s.WithStream(stream).RecordEvent()
		r.ok(err)
		r.ok(s.WithStream(stream).Close())

		r.fails(errOf(ops.Add(x, x)), "Add", closed, "session")
		r.fails(errOf(gpu.ToSlice[float32](x)), "ToSlice", closed)
		r.fails(errOf(s.Crypto().SHA256(nil)), "SHA256", closed)
		r.fails(errOf(s.NewBuffer(0)), "NewBuffer", closed)
		r.fails(s.Sync(), "Sync", closed)
		r.fails(s.SetBackend(gpu.CPU), "SetBackend", closed)
		r.fails(event.Sync(), "Sync", closed)
		for _, release := range []func() error{x.Close, stream.Close, event.Close, s.Close} {
			r.ok(release())
		}
		if inUse := s.Stats().BytesInUse; inUse != 0 {
			r.Errorf("%d bytes are in use after Close", inUse)
		}
	})
}

func (suite) SetBackendKeepsEarlierTensors(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if r.s.Backend() == gpu.CPU {
			r.Skip("it moves from a GPU backend to the CPU")
		}
		s, a := r.fresh(), r.randomArray(gpu.Float32, 5, 7)
		view := s.WithContext(r.Context())
		old := r.must(s.Tensor().Transpose(r.must(s.Tensor().FromBytes(a.dtype, a.bytes(), a.shape...))))
		r.fails(s.SetBackend(gpu.Backend(99)), "SetBackend", gpu.ErrInvalidArgument)
		if s.Backend() != r.s.Backend() {
			r.Fatalf("a failed SetBackend moved the session to %s", s.Backend())
		}

		if r.ok(s.SetBackend(gpu.CPU)); view.Backend() != gpu.CPU {
			r.Errorf("a view stayed on %s", view.Backend())
		}
		r.fails(errOf(s.Tensor().Add(old, old)), "Add", gpu.ErrInvalidArgument, r.s.Backend().String())
		for _, x := range []*gpu.Tensor{old, r.must(s.Tensor().Move(old))} {
			got, err := gpu.ToSlice[float32](x)
			r.ok(err)
			r.compare(x.Describe(), fromBytes(gpu.Float32, x.Shape(), device.Bytes(got)), a.transposed([]int{1, 0}), exact)
		}
	})
}
