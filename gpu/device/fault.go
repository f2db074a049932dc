package device

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
)

// check is one piece of work that can fail by itself, apart from its batch.
type check struct {
	outcome
	op string
	// A kernel reports through a slot of the batch's fault page.
	program *driver.Program
	// A host task reports here, without the lock.
	hostErr atomic.Pointer[error]
}

const faultSlotSize = 4

// faultPage has a word for each piece of work in a batch.
type faultPage struct {
	device driver.Memory
	host   driver.HostMemory
}

func (p *faultPage) whole() driver.Range {
	return driver.Range{Memory: p.device, Size: maxBatchSize * faultSlotSize}
}

func (p *faultPage) collect(s driver.Stream) error { return s.Download(p.host, 0, p.whole()) }

// faultSlot returns the zeroed word that the batch's next check reports through.
func (b *batch) faultSlot() (driver.Range, error) {
	if b.faults == nil {
		page, err := b.stream.device.takeFaultPage()
		if err != nil {
			return driver.Range{}, err
		}
		if err := b.stream.driver.Zero(page.whole()); err != nil {
			b.stream.device.spareFaults = append(b.stream.device.spareFaults, page)
			return driver.Range{}, err
		}
		b.faults = page
	}
	return driver.Range{Memory: b.faults.device, Offset: len(b.checks) * faultSlotSize, Size: faultSlotSize}, nil
}

func (d *Device) takeFaultPage() (*faultPage, error) {
	if page := pop(&d.spareFaults); page != nil {
		return page, nil
	}
	memory, err := d.driver.Alloc(maxBatchSize * faultSlotSize)
	if err != nil {
		return nil, err
	}
	host, err := d.driver.AllocHost(maxBatchSize * faultSlotSize)
	if err != nil {
		return nil, errors.Join(err, memory.Free())
	}
	return &faultPage{memory, host}, nil
}

func (b *batch) settleChecks() {
	for slot, c := range b.checks {
		c.done = true
		if hostErr := c.hostErr.Load(); hostErr != nil {
			c.err = *hostErr
		} else if c.program != nil && b.err == nil {
			c.err = c.kernelFault(binary.LittleEndian.Uint32(b.faults.host.Bytes()[slot*faultSlotSize:]))
		}
		if c.err != nil {
			c.err = b.stream.queue(c.op).Fail(c.err)
			b.stream.addFailure(&c.outcome)
		}
	}
	if b.faults != nil {
		b.stream.device.spareFaults = append(b.stream.device.spareFaults, b.faults)
	}
	b.checks, b.faults = nil, nil
}

func (c *check) kernelFault(code uint32) error {
	switch {
	case code == 0:
		return nil
	case int(code) > len(c.program.Faults):
		return fmt.Errorf("%w: %s reported the unknown fault %d", driver.ErrKernelFailed, c.program.Name, code)
	}
	return fmt.Errorf("%w: %s", driver.ErrKernelFailed, c.program.Faults[code-1])
}

func (b *batch) addCheck(op string) *check {
	c := &check{outcome: outcome{batch: b}, op: op}
	b.checks = append(b.checks, c)
	return c
}
