package vulkan

import (
	"cmp"
	"sync"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// event is a value on a queue's timeline. Only a timed one owns a Vulkan object.
type event struct {
	device    *device
	queryPool handle // holds one timestamp; 0 unless timed

	mu    sync.Mutex
	point point
}

// point is what an event was last recorded to stand for.
type point struct {
	stream  *stream
	value   uint64
	verdict *verdict
}

func (d *device) NewEvent(timed bool) (driver.Event, error) {
	if !timed {
		return &event{device: d}, nil
	}
	if d.adapter.family.timestampValidBits == 0 {
		return nil, errs.Unsupported("%s cannot time its work", d.adapter.info.Name)
	}
	info := vkQueryPoolCreateInfo{
		header:     header{sType: vkStructureTypeQueryPoolCreateInfo},
		queryType:  vkQueryTypeTimestamp,
		queryCount: 1,
	}
	queryPool, err := d.create("vkCreateQueryPool", d.vk.CreateQueryPool, &info.header)
	if err != nil {
		return nil, err
	}
	return &event{device: d, queryPool: queryPool}, nil
}

func (e *event) set(p point) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.point = p
}

func (e *event) get() point {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.point
}

func (e *event) Done() (bool, error) {
	p := e.get()
	if done, err := p.stream.queue.reached(p.value); !done || err != nil {
		return done, err
	}
	return true, p.outcome()
}

func (e *event) Wait() error {
	p := e.get()
	if err := p.stream.queue.wait(p.value); err != nil {
		return err
	}
	return p.outcome()
}

// outcome returns the verdict on work that is known to be done.
func (p point) outcome() error {
	if p.verdict == nil {
		return nil
	}
	p.stream.mu.Lock()
	defer p.stream.mu.Unlock()
	p.stream.retire()
	for _, b := range p.verdict.replayed {
		p.verdict.err = cmp.Or(p.verdict.err, b.checkWatches())
	}
	p.verdict.replayed = nil
	return p.verdict.err
}

func (e *event) Since(start driver.Event) (time.Duration, error) {
	from, err := start.(*event).ticks()
	if err != nil {
		return 0, err
	}
	to, err := e.ticks()
	if err != nil {
		return 0, err
	}
	a := e.device.adapter
	return elapsed(from, to, a.family.timestampValidBits, a.properties.limits.timestampPeriod), nil
}

// elapsed subtracts two readings of a counter that wraps at the given width.
func elapsed(from, to uint64, bits uint32, nanosecondsPerTick float32) time.Duration {
	unused := 64 - bits
	ticks := int64((to-from)<<unused) >> unused
	return time.Duration(float64(ticks) * float64(nanosecondsPerTick))
}

func (e *event) ticks() (uint64, error) {
	if e.queryPool == 0 {
		return 0, errs.BadArgument("the event is not timed")
	}
	d := e.device
	var ticks uint64
	const size = unsafe.Sizeof(ticks)
	result := d.vk.GetQueryPoolResults.Call(d.handle, e.queryPool, 0, 1,
		size, uintptr(unsafe.Pointer(&ticks)), size, vkQueryResult64Bit|vkQueryResultWaitBit)
	return ticks, classify(check("vkGetQueryPoolResults", result), driver.ErrDeviceLost)
}

func (e *event) Close() error {
	e.device.destroy(e.device.vk.DestroyQueryPool, e.queryPool)
	return nil
}
