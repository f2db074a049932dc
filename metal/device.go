package metal

import (
	"fmt"
	"sync"

	"github.com/puregpu/puregpu/driver"
)

// scratchSize leaves room for the first element of a foreign kernel's empty buffer.
const scratchSize = maxInlineBytes

type device struct {
	*adapter
	queue queue
	// scratch is bound in place of an empty buffer, and cleared to read the clock.
	// Metal does not track it, so it orders nothing.
	scratch object

	allocating sync.Mutex // makes the test for room and the allocation one step

	moverMu sync.Mutex
	mover   *kernel // nil until first use
}

func openDevice(a *adapter) (driver.Device, error) {
	d := &device{adapter: a, queue: queue{api: a.api}}
	a.Pooled(func() {
		d.queue.handle = a.Send(a.handle, a.sel.NewQueue, maxCommandBuffers)
		d.scratch = a.Send(a.handle, a.sel.NewBuffer, scratchSize, storagePrivate|hazardsUntracked)
	})
	if d.queue.handle == 0 || d.scratch == 0 {
		a.release(d.queue.handle, d.scratch)
		return nil, fmt.Errorf("%w: %s gave no command queue or no memory", driver.ErrBackendNotAvail, a.info.Name)
	}
	return d, nil
}

func (d *device) Info() driver.Info { return d.info }

// MemoryInfo counts what this process has allocated. Metal does not tell of others.
func (d *device) MemoryInfo() (free, total uint64, err error) {
	total = d.info.TotalMemory
	d.Pooled(func() { free = total - min(uint64(d.Send(d.handle, d.sel.Allocated)), total) })
	return free, total, nil
}

func (d *device) Close() error {
	d.queue.close()
	d.release(d.scratch)
	if d.mover != nil {
		return d.mover.Close()
	}
	return nil
}
