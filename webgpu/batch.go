package webgpu

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/ints"
)

const (
	scratchSize      = 128 << 10
	maxBatchCommands = 64
	// submitDelay is how long a batch waits for more commands.
	submitDelay = 200 * time.Microsecond
	// spinTime is how long a wait on hardware polls without a pause, and napTime the pause after that.
	spinTime = 2 * time.Millisecond
	napTime  = 100 * time.Microsecond
)

// batch is one submission, with the commands of one stream.
type batch struct {
	stream        *stream
	verdict       *verdict
	encoder, pass handle
	count         int
	readbacks     []*readback
	watched       bool
	cutKernel     [wordSize]byte

	awaited int       // callbacks that have not come yet
	doneAt  time.Time // zero until it is retired
}

// verdict holds the first failure in a stream's batches between two events.
type verdict struct{ err error }

func (b *batch) fail(err error) { b.verdict.err = cmp.Or(b.verdict.err, err) }

// batchFor returns the open batch, with room for a command of s and for bytes of scratch.
func (d *device) batchFor(s *stream, bytes int) (*batch, error) {
	if b := d.open; b != nil && (b.stream != s || b.count >= maxBatchCommands || d.nextSlot()+bytes > scratchSize) {
		d.submit()
	}
	if err := d.usable(); err != nil {
		return nil, err
	}
	if d.open == nil {
		b := &batch{stream: s, verdict: s.verdict}
		if err := checked(driver.ErrDeviceLost, func() { b.encoder = d.call(d.wgpu.DeviceCreateCommandEncoder, d.handle, 0) }); err != nil {
			release(d.wgpu.CommandEncoderRelease, b.encoder)
			return nil, err
		}
		d.open = b
		d.submitter.Reset(submitDelay)
	}
	d.open.count++
	return d.open, nil
}

func (d *device) nextSlot() int {
	return ints.RoundUp(len(d.staged), int(d.limits.minUniformBufferOffsetAlignment))
}

// stage returns zeroed bytes that the open batch finds at offset in scratch.
func (d *device) stage(size int) (offset int, bytes []byte) {
	offset = d.nextSlot()
	d.staged = d.staged[:offset+size]
	clear(d.staged[offset:])
	return offset, d.staged[offset:]
}

// endPass makes way for a command that is no launch.
func (d *device) endPass(b *batch) {
	if b.pass != 0 {
		d.call(d.wgpu.ComputePassEncoderEnd, b.pass)
		d.call(d.wgpu.ComputePassEncoderRelease, b.pass)
		b.pass = 0
	}
}

// encode adds commands outside any pass.
func (d *device) encode(b *batch, commands func()) error {
	return checked(driver.ErrDeviceLost, func() {
		d.endPass(b)
		commands()
	})
}

// submit starts the open batch, if there is one. A failure becomes its verdict.
func (d *device) submit() {
	if b := d.open; b != nil {
		b.fail(d.trySubmit(driver.ErrKernelFailed))
	}
}

// trySubmit starts the open batch, or returns the library's objection as a kind of error.
func (d *device) trySubmit(kind error) error {
	b := d.open
	d.submitter.Stop()
	var err error
	if b.watched {
		err = cmp.Or(d.download(b, b.cutKernel[:], d.watch.handle, 0),
			d.encode(b, func() { d.call(d.wgpu.CommandEncoderClearBuffer, b.encoder, d.watch.handle, 0, wordSize) }))
	}
	err = cmp.Or(err, checked(kind, func() {
		d.endPass(b)
		d.commands = d.call(d.wgpu.CommandEncoderFinish, b.encoder, 0)
		if len(d.staged) > 0 {
			d.call(d.wgpu.QueueWriteBuffer, d.queue, d.scratch, 0, uintptr(unsafe.Pointer(&d.staged[0])), uintptr(len(d.staged)))
		}
	}))
	// Submitting commands that failed validation would abort the process.
	if err = cmp.Or(d.usable(), err); err == nil {
		d.call(d.wgpu.QueueSubmit, d.queue, 1, uintptr(unsafe.Pointer(&d.commands)))
		err = checked(driver.ErrDeviceLost, func() { d.mapReadbacks(b) })
	}
	if d.usable() == nil {
		b.awaited++
		dl.CallWithStruct(d.wgpu.QueueOnSubmittedWorkDone, listen(callbacks().status, func(_, _ uintptr, _ string) { b.awaited-- }), d.queue)
	}
	release(d.wgpu.CommandBufferRelease, d.commands)
	release(d.wgpu.CommandEncoderRelease, b.encoder)
	d.open, d.running, d.staged = nil, append(d.running, b), d.staged[:0]
	return err
}

// poll retires the batches that are done, in order.
func (d *device) poll() {
	if len(d.running) > 0 && d.usable() == nil {
		d.call(d.wgpu.DevicePoll, d.handle, 0, 0)
	}
	lost, n := d.usable(), 0
	for ; n < len(d.running) && (d.running[n].awaited == 0 || lost != nil); n++ {
		b := d.running[n]
		b.fail(lost)
		d.collectReadbacks(b)
		if name, cut := d.kernelNames.Load(binary.LittleEndian.Uint32(b.cutKernel[:])); cut {
			b.fail(fmt.Errorf("%w: %w: %s ended a long loop of %s early, so the result is wrong; use a GPU or the CPU backend",
				driver.ErrKernelFailed, driver.ErrNotSupported, d.info.Name, name))
		}
		b.doneAt = time.Now()
	}
	d.running = slices.Delete(d.running, 0, n)
}

func (b *batch) isDone() bool { return !b.doneAt.IsZero() }

// waitFor lets go of the lock until a submitted batch is done. It polls, because
// the library's own wait holds back every submission while it lasts.
func (d *device) waitFor(b *batch) {
	for start := time.Now(); !b.isDone(); {
		if d.poll(); b.isDone() {
			return
		}
		d.mu.Unlock()
		if !d.info.IsSoftware && time.Since(start) < spinTime {
			runtime.Gosched()
		} else {
			time.Sleep(napTime)
		}
		d.mu.Lock()
	}
}
