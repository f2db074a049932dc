// Package device turns a driver into something safe to program against: pooled
// memory, ordered streams, staged copies and cached kernels, the same on every
// backend. Most programs reach it through package gpu.
//
// Everything here may be used from any goroutine, and closed in any order. Work
// is queued through a [Queue], runs in order on its [Stream], and waits for work
// on other streams that touches the same memory.
package device

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Options configures a device. The zero value is the usual case.
type Options struct {
	// Logger defaults to slog.Default().
	Logger *slog.Logger
	// HostShortcuts lets a call on host slices run on the CPU where that is faster.
	HostShortcuts bool
	// Deterministic pins the choice of kernels and forbids float atomics.
	Deterministic bool
	// CuBLAS lets cuBLASLt compete for matrix products. CuBLASLibrary, if set, is its file.
	CuBLAS        bool
	CuBLASLibrary string
}

// Stats counts what a device has done.
type Stats struct {
	// Launches counts kernels, and on the CPU the routines that stand for them.
	Launches uint64 `json:"launches"`
	// HostCalls counts calls on host slices that never went to a stream.
	HostCalls     uint64 `json:"hostCalls"`
	KernelsLoaded uint64 `json:"kernelsLoaded"`

	BytesInUse     uint64 `json:"bytesInUse"`
	PeakBytesInUse uint64 `json:"peakBytesInUse"`
	// BytesPooled is memory that was freed and is kept for reuse.
	BytesPooled uint64 `json:"bytesPooled"`
	// DriverAllocations counts the requests that the pool could not serve.
	DriverAllocations uint64 `json:"driverAllocations"`

	BytesUploaded   uint64 `json:"bytesUploaded"`
	BytesDownloaded uint64 `json:"bytesDownloaded"`
}

// Device is an open device.
type Device struct {
	driver  driver.Device
	info    driver.Info
	options Options
	pace    pace
	main    *Stream
	// lifetime ends when Close starts, which stops long work on the host.
	lifetime context.Context
	end      context.CancelCauseFunc

	// mu guards the state of the device and of all that it made. It is never held
	// across a wait, an allocation or a kernel's loading.
	mu          sync.Mutex
	changed     sync.Cond // a batch retired, a kernel loaded, or outside fell
	outside     int       // calls in progress that have let go of mu
	visitors    int       // those among them that are in a caller's function
	closed      bool
	released    bool
	closeIdle   bool
	lost        error
	handles     int
	streams     map[*Stream]struct{}
	kernels     map[*Kernel]*loadedKernel
	pool        pool
	chunks      map[*stagingChunk]struct{}
	spareChunks []*stagingChunk
	spareFaults []*faultPage
	spareEvents []driver.Event
	markers     map[*marker]struct{}
	stats       Stats
	trace       *Trace
	streamCount int
	mark        uint64 // see firstSight

	remembered sync.Map
}

// Open opens one of a driver's devices.
func Open(from driver.Driver, index int, options Options) (*Device, error) {
	if from == nil {
		return nil, errs.BadArgument("the driver is nil")
	}
	opened, err := from.Open(index)
	if err != nil {
		return nil, err
	}
	if options.Logger == nil {
		options.Logger = slog.Default()
	}
	d := &Device{
		driver: opened, info: opened.Info(), options: options,
		streams: map[*Stream]struct{}{}, kernels: map[*Kernel]*loadedKernel{}, markers: map[*marker]struct{}{},
		chunks: map[*stagingChunk]struct{}{},
	}
	d.changed.L = &d.mu
	d.pool.init(d.info)
	d.pace = paceOf(d.info)
	d.lifetime, d.end = context.WithCancelCause(context.Background())
	if d.main, err = d.addStream(opened.NewStream); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// orClosed returns d or, in place of a nil or zero device, one that has been freed.
func (d *Device) orClosed() *Device {
	if d == nil || d.driver == nil {
		return &Device{closed: true, released: true, end: func(error) {}}
	}
	return d
}

// Info describes the device.
func (d *Device) Info() driver.Info { return d.orClosed().info }

// Options returns what the device was opened with, with the defaults filled in.
func (d *Device) Options() Options { return d.orClosed().options }

// Queue returns the queue of the device's default stream.
func (d *Device) Queue() Queue { return Queue{stream: d.orClosed().main} }

// Stats returns the counters.
func (d *Device) Stats() Stats {
	d = d.orClosed()
	d.mu.Lock()
	defer d.mu.Unlock()
	stats := d.stats
	stats.BytesInUse, stats.BytesPooled = d.pool.inUse, d.pool.pooled
	return stats
}

// ResetStats sets the counters to zero, and the peak to the present use.
func (d *Device) ResetStats() {
	d = d.orClosed()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stats = Stats{PeakBytesInUse: d.pool.inUse}
}

// SetMemoryLimit caps the bytes of device memory in use and pooled, from the
// next allocation on. 0 leaves it to the device.
func (d *Device) SetMemoryLimit(bytes uint64) {
	d = d.orClosed()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pool.limit = bytes
}

// MemoryInfo returns the bytes that can still be allocated, pooled ones
// included, and the device's total. Both respect the memory limit.
func (d *Device) MemoryInfo() (free, total uint64, err error) {
	d = d.orClosed()
	d.mu.Lock()
	defer d.unlock()
	err = d.unlocked(func() (err error) {
		free, total, err = d.driver.MemoryInfo()
		return err
	})
	if err != nil {
		return 0, 0, d.Queue().For("MemoryInfo").Fail(err)
	}
	free = min(free+d.pool.pooled, total)
	if limit := d.pool.limit; limit > 0 {
		free, total = min(free, limit-min(d.pool.inUse, limit)), min(total, limit)
	}
	return free, total, nil
}

// Remember returns what compute gave for key on this device, calling it if it
// has not yet succeeded. Concurrent first calls may each compute.
func (d *Device) Remember(key any, compute func() (any, error)) (any, error) {
	d = d.orClosed()
	if known, ok, err := d.recall(key); ok || err != nil {
		return known, err
	} else if compute == nil {
		return nil, errNilFunction
	}
	computed, err := compute()
	if err != nil {
		return nil, err
	}
	known, _ := d.remembered.LoadOrStore(key, computed)
	return known, nil
}

// recall lets the map find out that a key cannot be compared, which costs a sound one nothing.
func (d *Device) recall(key any) (known any, ok bool, err error) {
	defer func() {
		if recover() != nil {
			err = errs.BadArgument("a %T cannot be a key", key)
		}
	}()
	known, ok = d.remembered.Load(key)
	return known, ok, nil
}

var (
	errNilFunction   = errs.BadArgument("the function is nil")
	errSessionClosed = fmt.Errorf("the session is %w", driver.ErrSessionClosed)
	errRetired       = fmt.Errorf("the session has moved to another backend, and this one is %w", driver.ErrSessionClosed)
)

func (d *Device) usable() error {
	switch {
	case !d.closed:
		return d.lost
	case d.closeIdle:
		return errRetired
	}
	return errSessionClosed
}

// observe passes on a driver's error, and remembers if it was the device's last.
func (d *Device) observe(err error) error {
	if d.lost == nil && errors.Is(err, driver.ErrDeviceLost) {
		d.lost = err
	}
	return err
}

// unlocked runs call without mu if the device is usable. Close waits for it, so
// what it creates must be registered before mu is next let go.
func (d *Device) unlocked(call func() error) (err error) {
	if err := d.usable(); err != nil {
		return err
	}
	d.letGo(func() { err = call() })
	return d.observe(err)
}

func (d *Device) letGo(call func()) {
	d.outside++
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		d.outside--
		d.changed.Broadcast()
	}()
	call()
}

// unlock releases mu, after freeing the memory that is due.
func (d *Device) unlock() {
	// A device that lost its events may still be running work, so its memory waits for Close.
	if len(d.pool.doomed) > 0 && d.usable() == nil {
		d.freeDoomed()
	}
	if d.closeIdle && d.handles == 0 && !d.closed {
		d.closed = true // at once, so that no new tensor is lost with the device
		go d.finishClosing()
	}
	d.mu.Unlock()
}

func (d *Device) logIfFailed(what string, err error) {
	if err != nil {
		d.options.Logger.Warn("puregpu: "+what, "device", d.info.String(), "error", err)
	}
}
