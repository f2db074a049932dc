package webgpu

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/ints"
)

const (
	smallReadback     = 64 << 10
	largeReadback     = 4<<20 + 2*wordSize // a staging chunk at any alignment
	maxSpareReadbacks = 16
)

// readback is a buffer that takes downloads, and is mapped once its batch has run.
type readback struct {
	handle     handle
	size, used int
	mapped     bool
	deliveries []delivery
}

// delivery is host memory that receives bytes from an offset in a readback.
type delivery struct {
	to   []byte
	from int
}

// download fills dst from a buffer, at any alignment, when b retires.
func (d *device) download(b *batch, dst []byte, src handle, offset int) error {
	for len(dst) > 0 {
		skipped := offset % wordSize
		count := min(len(dst), largeReadback-skipped)
		size := ints.RoundUp(skipped+count, wordSize)
		r, err := d.readbackFor(b, size)
		if err == nil {
			err = d.copyWords(b, r.handle, r.used, src, offset-skipped, size)
		}
		if err != nil {
			return err
		}
		r.deliveries = append(r.deliveries, delivery{dst[:count], r.used + skipped})
		r.used, dst, offset = r.used+size, dst[count:], offset+count
	}
	return nil
}

// readbackFor only ever adds to the batch's last, so that deliveries keep their order.
func (d *device) readbackFor(b *batch, size int) (r *readback, err error) {
	if n := len(b.readbacks); n > 0 && b.readbacks[n-1].used+size <= b.readbacks[n-1].size {
		return b.readbacks[n-1], nil
	}
	class := largeReadback
	if size <= smallReadback {
		class = smallReadback
	}
	if i := slices.IndexFunc(d.spareReadbacks, func(r *readback) bool { return r.size == class }); i >= 0 {
		r = d.spareReadbacks[i]
		d.spareReadbacks = slices.Delete(d.spareReadbacks, i, i+1)
	} else {
		r = &readback{size: class}
		if r.handle, err = d.newBuffer(usageMapRead|usageCopyTarget, class); err != nil {
			return nil, err
		}
	}
	b.readbacks = append(b.readbacks, r)
	return r, nil
}

func (d *device) mapReadbacks(b *batch) {
	for _, r := range b.readbacks {
		b.awaited++
		answer := listen(callbacks().statusAndMessage, func(status, _ uintptr, message string) {
			b.awaited--
			if r.mapped = uint32(status) == succeeded; !r.mapped {
				b.fail(fmt.Errorf("%w: mapping a buffer: %s", driver.ErrDeviceLost, message))
			}
		})
		dl.CallWithStruct(d.wgpu.BufferMapAsync, answer, r.handle, mapRead, 0, uintptr(r.used))
	}
}

func (d *device) collectReadbacks(b *batch) {
	for _, r := range b.readbacks {
		reusable := r.mapped && d.usable() == nil
		if reusable {
			mapped := unsafe.Slice((*byte)(dl.Pointer(d.call(d.wgpu.BufferGetConstMappedRange, r.handle, 0, uintptr(r.used)))), r.used)
			for _, each := range r.deliveries {
				copy(each.to, mapped[each.from:])
			}
			reusable = checked(driver.ErrDeviceLost, func() { d.call(d.wgpu.BufferUnmap, r.handle) }) == nil
		}
		if reusable && len(d.spareReadbacks) < maxSpareReadbacks {
			d.spareReadbacks = append(d.spareReadbacks, &readback{handle: r.handle, size: r.size})
		} else {
			release(d.wgpu.BufferRelease, r.handle)
		}
	}
	b.readbacks = nil
}

// awaitDownloadsTo returns once no queued download has yet to write to memory.
func (d *device) awaitDownloadsTo(memory []byte) {
	if d.open != nil && d.open.deliversTo(memory) {
		d.submit()
	}
	for _, b := range slices.Backward(d.running) {
		if b.deliversTo(memory) {
			d.waitFor(b)
			return
		}
	}
}

func (b *batch) deliversTo(memory []byte) bool {
	start := func(bytes []byte) uintptr { return uintptr(unsafe.Pointer(&bytes[0])) }
	for _, r := range b.readbacks {
		for _, each := range r.deliveries {
			if start(each.to) < start(memory)+uintptr(len(memory)) && start(memory) < start(each.to)+uintptr(len(each.to)) {
				return true
			}
		}
	}
	return false
}
