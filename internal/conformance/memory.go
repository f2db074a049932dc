package conformance

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

func (r *rig) buffer(contents []byte) *gpu.Buffer {
	r.Helper()
	b, err := r.s.NewBuffer(len(contents))
	r.ok(err)
	r.ok(r.s.Write(b.Span(), contents))
	return b
}

func (r *rig) expectBytes(what string, src gpu.Span, want []byte) {
	r.Helper()
	got := make([]byte, src.Size())
	r.ok(r.s.Read(got, src))
	if !bytes.Equal(got, want) {
		r.Fatalf("%s: the %d bytes read differ from the %d wanted", what, len(got), len(want))
	}
}

func (suite) BuffersStartZeroed(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, size := range []int{0, 1, 255, 70_001} {
			r.ok(r.buffer(bytes.Repeat([]byte{7}, size)).Close())
			reused, err := r.s.NewBuffer(size)
			r.ok(err)
			r.expectBytes("a reused buffer", reused.Span(), make([]byte, size))
		}
	})
}

func (suite) CopiesOfAnyAlignment(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const size = 300
		model := r.randomBytes(2 * size)
		b := r.buffer(model)
		for range 100 {
			n := r.random.IntN(40)
			from, to := r.random.IntN(size-n), size+r.random.IntN(size-n)
			switch r.random.IntN(3) {
			case 0:
				r.ok(r.s.Copy(b.Range(to, n), b.Range(from, n)))
				copy(model[to:], model[from:from+n])
			case 1:
				r.ok(r.s.Zero(b.Range(from, n)))
				clear(model[from : from+n])
			default:
				data := r.randomBytes(n)
				copy(model[from:], data)
				r.ok(r.s.Write(b.Range(from, n), data))
				clear(data) // the source may be reused at once
			}
		}
		r.expectBytes("the whole buffer", b.Span(), model)
		r.expectBytes("a range", b.Range(3, 11), model[3:14])
	})
}

func (suite) CopiesLargerThanTheStagingMemory(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		data := bytes.Repeat(r.randomBytes(1<<16+1), 11*device.PieceSize>>16)
		b := r.buffer(data)
		later := make([]byte, len(data))
		transfer, err := r.s.ReadAsync(later, b.Span())
		r.ok(err)
		r.expectBytes("a blocking read", b.Range(1, len(data)-1), data[1:])
		r.ok(r.s.Zero(b.Span())) // comes after the transfer in the stream
		r.ok(b.Close())
		runtime.GC()
		if r.ok(transfer.Wait()); !bytes.Equal(later, data) {
			r.Error("an asynchronous read saw work that was queued after it")
		}
	})
}

func (suite) ASmallTransferTakesNoDeviceMemory(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		for _, size := range []int{0, 5, 2*device.PieceSize + 5} {
			data := bytes.Repeat(r.randomBytes(5), size/5)
			b, got := r.buffer(data), make([]byte, len(data))
			inUse := r.s.Stats().BytesInUse
			transfer, err := r.s.ReadAsync(got, b.Span())
			if r.ok(err); r.s.Stats().BytesInUse != inUse {
				r.Errorf("a transfer of %d bytes took device memory", size)
			}
			if r.ok(errors.Join(r.s.Zero(b.Span()), b.Close(), transfer.Wait())); !bytes.Equal(got, data) {
				r.Errorf("a transfer of %d bytes saw work that was queued after it", size)
			}
		}
	})
}

func (suite) HostBuffers(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		data := r.randomBytes(5000)
		pinned, err := r.s.NewHostBuffer(2 * len(data))
		r.ok(err)
		r.ok(pinned.Access(func(memory []byte) error {
			if !bytes.Equal(memory, make([]byte, 2*len(data))) {
				r.Error("a new host buffer is not zeroed")
			}
			copy(memory, data)
			return nil
		}))
		b := r.buffer(make([]byte, len(data)))
		r.ok(r.s.Copy(b.Span(), pinned.Range(0, len(data))))
		r.ok(r.s.Copy(pinned.Range(len(data), len(data)), b.Span()))
		later := make([]byte, len(data))
		transfer, err := r.s.ReadAsync(later, pinned.Range(len(data), len(data)))
		if r.ok(errors.Join(err, transfer.Wait())); !bytes.Equal(later, data) {
			r.Error("an asynchronous read of a host buffer missed the copy to it")
		}
		r.ok(pinned.Access(func(memory []byte) error {
			if !bytes.Equal(memory[len(data):], data) {
				r.Error("Access did not wait for the copies")
			}
			return nil
		}))
		r.ok(r.s.Copy(b.Range(0, 10), pinned.Range(10, 10)))
		r.ok(pinned.Close())
		r.expectBytes("a copy from a buffer that was then closed", b.Range(0, 10), data[10:20])
		r.fails(pinned.Access(func([]byte) error { return nil }), "Access", gpu.ErrSessionClosed, "host buffer")
	})
}

func (suite) WrappedMemoryIsShared(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		data := r.randomBytes(1024)
		owner := r.buffer(data)
		r.ok(r.s.Sync())
		address, err := owner.Range(256, 512).Address()
		if !r.s.Device().Capabilities.RawAddresses {
			r.fails(err, "Address", gpu.ErrNotSupported)
			r.fails(errOf(r.s.WrapMemory(1024, 512)), "WrapMemory", gpu.ErrNotSupported)
			return
		}
		r.ok(err)
		wrapped, err := r.s.WrapMemory(address, 512)
		if errors.Is(err, gpu.ErrNotSupported) && r.s.Backend() == gpu.Vulkan {
			r.Skip("Vulkan has addresses, but cannot adopt one")
		}
		r.ok(err)
		r.expectBytes("wrapped memory", wrapped.Span(), data[256:768])
		x := r.must(r.ops.FromSpan(gpu.Uint8, wrapped.Span(), 512))
		r.ok(r.ops.Fill(x, 9))
		r.ok(errors.Join(x.Close(), wrapped.Close()))
		copy(data[256:], bytes.Repeat([]byte{9}, 512))
		r.expectBytes("the owner's memory", owner.Span(), data)
		r.fails(errOf(r.s.WrapMemory(address+1, 8)), "WrapMemory", gpu.ErrInvalidArgument)
		r.fails(errOf(r.s.WrapMemory(0, 8)), "WrapMemory", gpu.ErrInvalidArgument)
	})
}

func (suite) ThePoolReusesAndTrims(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		s := r.fresh()
		for range 500 {
			x := r.must(s.Tensor().Zeros(gpu.Float32, 1000+r.random.IntN(24)))
			r.ok(x.Close())
		}
		if stats := s.Stats(); stats.DriverAllocations != 1 || stats.BytesInUse != 0 || stats.BytesPooled != 4096 {
			r.Errorf("after reuse: %+v", stats)
		}
		if r.ok(s.Trim()); s.Stats().BytesPooled != 0 {
			r.Errorf("after Trim: %+v", s.Stats())
		}
		free, total, err := s.MemoryInfo()
		if r.ok(err); free == 0 || free > total {
			r.Errorf("%d bytes free of %d", free, total)
		}
	})
}

func (suite) ExhaustionIsAnErrorThatPasses(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const limit = 1 << 20
		s := r.fresh(gpu.WithMemoryLimit(limit))
		held := r.must(s.Tensor().Zeros(gpu.Uint8, limit/2+1))
		r.fails(errOf(s.Tensor().Zeros(gpu.Uint8, limit/2)), "Zeros", gpu.ErrOutOfMemory, "524288")
		r.fails(errOf(r.s.NewBuffer(1<<55)), "NewBuffer", gpu.ErrOutOfMemory)
		if free, total, err := s.MemoryInfo(); err != nil || total != limit || free >= limit/2 {
			r.Errorf("%d bytes free of %d, error %v", free, total, err)
		}
		r.ok(held.Close())

		for size := range 8 { // each fits only once the last, which is never closed, has been collected
			r.must(s.Tensor().Zeros(gpu.Uint8, limit-size*1000))
		}
		if peak := s.Stats().PeakBytesInUse; peak > limit {
			r.Errorf("a peak of %d bytes is over the limit", peak)
		}
	})
}

func (suite) ScopesFreeAllButWhatIsKept(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		var dropped, kept, keptOnce *gpu.Tensor
		failure := errors.New("the body's error")
		err := r.s.Scope(func(outer *gpu.Session) error {
			r.ok(outer.Scope(func(inner *gpu.Session) error {
				dropped = r.must(inner.Tensor().Ones(gpu.Float32, 3))
				kept = r.must(inner.Tensor().Add(dropped, dropped)).Keep()
				keptOnce = r.must(inner.Tensor().Clone(kept)).Keep()
				return nil
			}))
			r.ok(errOf(gpu.ToSlice[float32](keptOnce)))
			kept.Keep()
			return failure
		})
		if !errors.Is(err, failure) {
			r.Errorf("Scope returned %v", err)
		}
		r.expect("the kept tensor", kept, buildFloats(gpu.Float32, []int{3}, func([]int) float64 { return 2 }), exact)
		r.fails(errOf(gpu.ToSlice[float32](dropped)), "ToSlice", gpu.ErrSessionClosed, "tensor")
		r.fails(errOf(gpu.ToSlice[float32](keptOnce)), "ToSlice", gpu.ErrSessionClosed, "tensor")
	})
}
