package conformance

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
)

// faultyRow queues a lookup past the end of a table, whose result has the shape [1].
func (r *rig) faultyRow(s *gpu.Session) *gpu.Tensor {
	table, index := r.must(gpu.FromSlice(s, []float32{1, 2})), r.must(gpu.FromSlice(s, []int64{2}))
	return r.must(s.Tensor().IndexSelect(table, 0, index))
}

func TestAnUpdateDoesNotMendAFailedResult(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		one, total := r.upload(constant(1, 1)), r.upload(constant(1, 1))
		failed := r.faultyRow(r.s)
		r.ok(errors.Join(r.ops.AddInto(failed, failed, one), r.ops.AddInto(total, total, failed)))
		r.fails(r.s.Sync(), "IndexSelect", gpu.ErrKernelFailed)
		r.fails(errOf(gpu.ToSlice[float32](failed)), "IndexSelect", gpu.ErrKernelFailed)
		r.ok(r.ops.CopyInto(total, one))
		r.expect("a tensor that was valid before the failure", total, constant(1, 1), exact)
	})
}

func TestAFailedReplayLeavesNoResult(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		table, index := r.must(gpu.FromSlice(r.s, []float32{5, 6})), r.must(gpu.FromSlice(r.s, []int64{2}))
		var row *gpu.Tensor
		graph, err := r.s.RecordGraph(func(s *gpu.Session) (err error) {
			row, err = s.Tensor().IndexSelect(table, 0, index)
			return err
		})
		r.ok(errors.Join(err, r.s.Replay(graph)))
		r.fails(r.s.Sync(), "IndexSelect", gpu.ErrKernelFailed)
		r.fails(errOf(gpu.ToSlice[float32](row)), "IndexSelect", gpu.ErrKernelFailed)
		r.ok(errors.Join(r.s.Write(index.Span(), device.Bytes([]int64{1})), r.s.Replay(graph)))
		r.expect("the next replay's result", row, constant(6, 1), exact)
	})
}

func TestARefusedReplayLeavesNoResult(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		input := r.faultyRow(r.s)
		var doubled *gpu.Tensor
		graph, err := r.s.RecordGraph(func(s *gpu.Session) (err error) {
			doubled, err = s.Tensor().Add(input, input)
			return err
		})
		r.ok(err)
		r.fails(r.s.Sync(), "IndexSelect", gpu.ErrKernelFailed)
		r.fails(r.s.Replay(graph), "IndexSelect", gpu.ErrKernelFailed)
		r.fails(errOf(gpu.ToSlice[float32](doubled)), "ToSlice", gpu.ErrInvalidArgument, "not been replayed")
	})
}

func TestAnEventReportsNoLaterFailure(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		before, err := r.s.RecordEvent()
		r.ok(err)
		r.faultyRow(r.s)
		after, err := r.s.RecordEvent()
		r.ok(errors.Join(err, errOf(after.Since(before)), before.Sync()))
		r.fails(after.Sync(), "IndexSelect", gpu.ErrKernelFailed)
	})
}

func TestReadsSurviveTheClosingOfTheWritersStream(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		data := r.randomBytes(100)
		source := r.buffer(data)
		for range 20 {
			stream, err := r.s.NewStream()
			r.ok(err)
			got := make([]byte, len(data))
			transfer, err := r.s.WithStream(stream).ReadAsync(got, source.Span())
			if r.ok(errors.Join(err, stream.Close(), transfer.Wait())); !bytes.Equal(got, data) {
				r.Fatal("the transfer's bytes are wrong")
			}
		}
		stream, err := r.s.NewStream()
		r.ok(err)
		x, got := r.must(r.s.WithStream(stream).Tensor().Zeros(gpu.Uint8, 1)), []byte{1}
		r.ok(x.OnOwnQueue(func(q device.Queue) error { return errors.Join(stream.Close(), q.Read(got, x.Span())) }))
		if got[0] != 0 {
			r.Errorf("read %d, want 0", got[0])
		}
	})
}

func TestATransferKeepsTheFailureOfItsSource(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		failed := r.faultyRow(r.s)
		transfer, err := r.s.ReadAsync(make([]byte, 4), failed.Span())
		if r.ok(failed.Close()); err == nil {
			r.upload(constant(1, 1)) // which may take the same memory
			err = transfer.Wait()
		}
		r.fails(err, "IndexSelect", gpu.ErrKernelFailed)
	})
}

func TestTheSessionMayCloseInsideACallback(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		s := r.fresh()
		pinned, err := s.NewHostBuffer(1 << 20)
		r.ok(err)
		r.ok(pinned.Access(func(memory []byte) error {
			err := errors.Join(pinned.Close(), s.Close(), s.Close())
			clear(memory) // it is still mapped
			return err
		}))
		if !s.Queue().Device().IsClosed() {
			r.Error("Access did not finish the closing")
		}

		s = r.fresh()
		r.fails(errOf(s.RecordGraph(func(s *gpu.Session) error {
			return s.Scope(func(s *gpu.Session) error { return errors.Join(errOf(s.NewBuffer(4)), s.Close()) })
		})), "RecordGraph", gpu.ErrSessionClosed)
	})
}

func TestMemoryThatFitsIsGrantedAmidOthersFreeing(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const users, share = 4, 512 << 10
		s := r.fresh(gpu.WithMemoryLimit(users * share))
		var all sync.WaitGroup
		for user := range users {
			view := r.onNewStream(s)
			all.Go(func() {
				for round := range r.rounds(400) {
					b, err := view.NewBuffer(share - (user+round)%5*(32<<10))
					if err = errors.Join(err, b.Close()); err != nil {
						r.Error(err)
						return
					}
				}
			})
		}
		all.Wait()
	})
}

func TestAnEarlierBackendPoolsNothing(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if r.s.Backend() == gpu.CPU {
			r.Skip("it moves from a GPU backend to the CPU")
		}
		s := r.fresh()
		ops, old := s.Tensor(), s.Queue().Device()
		kept := r.must(ops.Zeros(gpu.Uint8, 1))
		r.ok(errors.Join(r.must(ops.Zeros(gpu.Uint8, 1<<20)).Close(), s.SetBackend(gpu.CPU)))
		if pooled := old.Stats().BytesPooled; pooled != 0 {
			r.Errorf("%d bytes are still pooled", pooled)
		}
		r.ok(kept.Close())
		r.fails(errOf(ops.Zeros(gpu.Uint8, 1)), "Zeros", gpu.ErrSessionClosed, "another backend")
	})
}

// onOwnStandIn runs test on a stand-in of its own, which it may pause and break.
func onOwnStandIn(t *testing.T, test func(r *rig, sim *cudasim.Sim)) {
	sim := cudasim.New(t)
	s, err := gpu.NewSession(gpu.WithDriver(sim.Driver()))
	r := &rig{T: t, s: s, ops: s.Tensor()}
	r.ok(err)
	defer func() {
		sim.Resume()
		if r.ok(s.Close()); sim.Live() != (cudasim.Live{}) {
			t.Errorf("left after Close: %+v", sim.Live())
		}
	}()
	test(r, sim)
}

func TestAStalledDeviceHoldsNoCallPastItsDeadline(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		b := r.buffer([]byte{1, 2, 3})
		sim.Pause()
		for op, call := range map[string]func(s *gpu.Session) error{
			"SyncContext": func(s *gpu.Session) error { return s.SyncContext(context.Background()) },
			"Read":        func(s *gpu.Session) error { return s.Read(make([]byte, 3), b.Span()) },
			"Zero": func(s *gpu.Session) (err error) {
				for err == nil { // until the stream is full
					err = s.Zero(b.Range(0, 1))
				}
				return err
			},
		} {
			ctx, cancel := context.WithTimeout(r.Context(), 20*time.Millisecond)
			r.fails(call(r.s.WithContext(ctx)), op, context.DeadlineExceeded)
			cancel()
		}
		sim.Resume()
		r.expectBytes("the buffer", b.Range(1, 2), []byte{2, 3})
	})
}

func TestTheSessionMayCloseUnderTheReadOfASecret(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		const readers = 16 // of which some wake only after Close has freed their staging memory
		secret, err := r.s.Queue().Secret().NewBuffer(64)
		r.ok(errors.Join(err, r.s.Sync()))
		sim.Pause()
		var transfers []*device.Transfer
		for range readers {
			transfers = append(transfers, valueOf(r.s.WithContext(r.Context()).ReadAsync(make([]byte, 64), secret.Span())))
		}
		time.AfterFunc(20*time.Millisecond, sim.Resume)
		r.ok(r.s.Close())
		for _, transfer := range transfers {
			if err := transfer.Wait(); err != nil {
				r.fails(err, "ReadAsync", gpu.ErrSessionClosed)
			}
		}
	})
}

func TestALostDeviceIsLeftForTheSameOneOrAnother(t *testing.T) {
	sim := cudasim.New(t, cudasim.Options{Devices: 2})
	s := valueOf(gpu.NewSession(gpu.WithDriver(sim.Driver()), gpu.WithDevice(1)))
	r := &rig{T: t, s: s}
	defer func() { r.ok(s.Close()) }()
	loseBy := func(inject func()) {
		inject()
		if err := errOf(errandNamed("hashes").run(s, 0)); !errors.Is(err, gpu.ErrDeviceLost) {
			t.Fatalf("got %v", err)
		}
	}
	loseBy(func() { sim.FailCall("cuLaunchKernel", 1, cudasim.Unknown) })
	if r.ok(s.SetBackend(gpu.CUDA)); s.Device().Index != 1 {
		t.Errorf("it came back on %s", s.Device())
	}
	loseBy(func() { sim.FailKernel(1, cudasim.IllegalAddress) }) // which CUDA never forgets
	r.fails(s.SetBackend(gpu.CUDA), "SetBackend", gpu.ErrBackendNotAvail)
	r.ok(errors.Join(s.SetBackend(gpu.CPU), errOf(errandNamed("hashes").run(s, 0))))
}

func TestEveryKindOfMemoryIsRetriedAfterFreeing(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		sim.FailCall("cuMemHostAlloc", 1, cudasim.OutOfMemory)
		r.ok(errOf(r.s.NewHostBuffer(64)))

		table, index := r.must(gpu.FromSlice(r.s, []float32{5})), r.must(gpu.FromSlice(r.s, []int64{0}))
		sim.FailCall("cuMemHostAlloc", 1, cudasim.OutOfMemory) // for the kernel's fault word
		r.expect("the row", r.must(r.ops.IndexSelect(table, 0, index)), constant(5, 1), exact)

		sim.FailCall("cuMemHostAlloc", 1, cudasim.OutOfMemory) // for a second chunk of staging
		r.buffer(make([]byte, 3*device.PieceSize))
	})
}

func TestManyStreamsKeepTheirStagingMemory(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		var views []*gpu.Session
		for range 12 {
			views = append(views, r.onNewStream(r.s))
		}
		for _, view := range views {
			r.must(gpu.FromSlice(view, []float32{1}))
		}
		for _, view := range views {
			r.ok(view.Sync())
		}
		if freed := sim.Calls("cuMemFreeHost"); freed != 0 {
			r.Errorf("%d chunks were unpinned", freed)
		}
	})
}

func TestClosingAGraphWaitsForItsWorkOnWrappedMemory(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		owner := r.buffer(make([]byte, 64))
		address, err := owner.Address()
		r.ok(errors.Join(err, r.s.Sync()))
		wrapped, err := r.s.WrapMemory(address, 64)
		r.ok(err)
		graph, err := r.s.RecordGraph(func(s *gpu.Session) error { return s.Zero(wrapped.Span()) })
		sim.Pause()
		r.ok(errors.Join(err, wrapped.Close(), r.s.Replay(graph)))
		var resumed atomic.Bool
		time.AfterFunc(20*time.Millisecond, func() {
			resumed.Store(true)
			sim.Resume()
		})
		if r.ok(graph.Close()); !resumed.Load() {
			r.Error("the memory's owner could free it under a queued replay")
		}
		r.ok(owner.Close())
	})
}

func TestAFaultGivesNoVerdicts(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		secret := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		keys, messages, signatures := [][]byte{secret[32:]}, [][]byte{nil}, [][]byte{ed25519.Sign(secret, nil)}
		for call, calls := range map[string]int{"cuLaunchKernel": 3, "cuMemcpyHtoDAsync": 3, "cuMemcpyDtoHAsync": 1} {
			for nth := 1; nth <= calls; nth++ {
				sim.FailCall(call, nth, cudasim.OutOfMemory)
				if verdicts, err := r.s.Crypto().VerifyEd25519(keys, messages, signatures, crypto.Ed25519Options{}); err == nil || verdicts != nil {
					t.Errorf("with call %d of %s failing: got %v, %v", nth, call, verdicts, err)
				}
			}
		}
		r.expectVerdicts(&signedBatch{[]string{"afterwards"}, keys, messages, signatures, []bool{true}}, r.ed25519(crypto.Ed25519Options{}))
	})
}
