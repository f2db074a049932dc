package webgpu

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

// device has one queue, as WebGPU has no more. Its streams take turns on it.
type device struct {
	*adapter
	info          driver.Info
	handle, queue handle
	lostListener  uintptr
	lost          atomic.Pointer[error]
	allocated     atomic.Uint64

	// ownSubgroups reports that kernels use the device's subgroups, and do not emulate them.
	ownSubgroups bool
	// kernelNames holds the names that the loop watch reports, by number.
	kernelNames sync.Map
	lastKernel  atomic.Uint32

	// scratch receives a batch's arguments and small uploads just before it runs.
	scratch handle
	// nothing is bound in place of an empty range.
	nothing *memory
	// watch receives the number of a kernel that had a loop cut short. Hardware has none.
	watch *memory
	// clock, if the device has timestamps, holds the latest, which is resolved into ticks.
	clock, ticks       handle
	nanosecondsPerTick float64

	// mu guards what follows, and every call that submits or polls.
	mu             sync.Mutex
	open           *batch
	running        []*batch
	submitter      *time.Timer
	staged         []byte // for scratch
	spareReadbacks []*readback
	patcher, mover *kernel
	// Room for the arguments of calls.
	args       [6]uintptr
	entries    []groupEntry
	descriptor groupDescriptor
	commands   handle
}

func openDevice(a *adapter) (*device, error) {
	d := &device{adapter: a, info: a.info, staged: make([]byte, 0, scratchSize)}
	if err := d.request(); err != nil {
		return nil, err
	}
	d.queue = a.wgpu.DeviceGetQueue.Call(d.handle)
	d.submitter = time.AfterFunc(time.Hour, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.submit()
	})
	err := d.equip()
	if err == nil && a.has(featureSubgroups) {
		err = d.measureSubgroups()
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *device) request() error {
	lost := listen(callbacks().twoAndMessage, func(_, _ uintptr, message string) {
		d.lost.Store(new(fmt.Errorf("%w: %s", driver.ErrDeviceLost, message)))
	})
	d.lostListener = lost.userdata1
	descriptor := deviceDescriptor{
		requiredFeatureCount: len(d.features), requiredFeatures: unsafe.SliceData(d.features), requiredLimits: &d.limits,
		deviceLostCallbackInfo: lost, uncapturedErrorCallbackInfo: errorCallbackInfo{callback: callbacks().failure},
	}
	reason := "wgpuAdapterRequestDevice did not answer"
	answer := listen(callbacks().twoAndMessage, func(status, opened uintptr, message string) {
		if reason = message; uint32(status) == succeeded {
			d.handle = opened
		}
	})
	if dl.CallWithStruct(d.wgpu.AdapterRequestDevice, answer, d.adapter.handle, uintptr(unsafe.Pointer(&descriptor))); d.handle == 0 {
		listeners.byNumber.Delete(d.lostListener)
		return errors.New(reason)
	}
	return nil
}

func (d *device) equip() (err error) {
	if d.scratch, err = d.newBuffer(usageUniform|usageCopySource|usageCopyTarget, scratchSize); err != nil {
		return err
	}
	if d.nothing, err = d.newMemory(vectorSize); err != nil {
		return err
	}
	if d.info.IsSoftware {
		if d.watch, err = d.newMemory(vectorSize); err != nil {
			return err
		}
	}
	if !d.has(featureTimestamps) {
		return nil
	}
	if d.ticks, err = d.newBuffer(usageQueryResolve|usageCopySource, timestampSize); err != nil {
		return err
	}
	d.nanosecondsPerTick = float64(d.wgpu.QueueGetTimestampPeriod.CallForFloat32(d.queue))
	return checked(driver.ErrNotSupported, func() {
		d.clock = d.wgpu.DeviceCreateQuerySet.Call(d.handle, uintptr(unsafe.Pointer(&querySetDescriptor{kind: queryTimestamp, count: 1})))
	})
}

// usable is asked before each submission and poll, since the library aborts if those fail.
func (d *device) usable() error {
	if lost := d.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

// call allocates nothing. The lock is held, and any pointer leads into the device.
func (d *device) call(function dl.Proc, args ...uintptr) uintptr {
	return function.Call(d.args[:copy(d.args[:], args)]...)
}

func release(function dl.Proc, object handle) {
	if object != 0 {
		function.Call(object)
	}
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) MemoryInfo() (free, total uint64, err error) {
	total = d.info.TotalMemory
	return total - min(d.allocated.Load(), total), total, nil
}

func (d *device) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.submitter.Stop()
	for d.submit(); len(d.running) > 0; {
		d.waitFor(d.running[0])
	}
	for _, k := range []*kernel{d.patcher, d.mover} {
		if k != nil {
			k.release()
		}
	}
	buffers := []handle{d.scratch, d.ticks}
	for _, m := range []*memory{d.nothing, d.watch} {
		if m != nil {
			buffers = append(buffers, m.handle)
		}
	}
	for _, r := range d.spareReadbacks {
		buffers = append(buffers, r.handle)
	}
	for _, buffer := range buffers {
		release(d.wgpu.BufferRelease, buffer)
	}
	release(d.wgpu.QuerySetRelease, d.clock)
	release(d.wgpu.QueueRelease, d.queue)
	if d.usable() == nil { // the release polls, which aborts on a lost device
		release(d.wgpu.DeviceRelease, d.handle)
	}
	listeners.byNumber.Delete(d.lostListener)
	return nil
}
