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
	// words holds one fault word for each of kernels, once the batch is done.
	words   []byte
	kernels []fallibleKernel
	// A host task reports here, without the lock.
	hostErr atomic.Pointer[error]
}

// fallibleKernel is a launch that can report a fault, with the operation that it is part of.
type fallibleKernel struct {
	op      string
	program *driver.Program
}

func (c *check) watch(p *driver.Program, word []byte) {
	c.words, c.kernels = word, []fallibleKernel{{c.op, p}}
}

const (
	faultSlotSize = 4
	faultPageSize = maxBatchSize * faultSlotSize
)

// faultPage has a word for each piece of work in a batch.
type faultPage struct {
	device driver.Memory
	host   driver.HostMemory
}

func (p *faultPage) whole() driver.Range {
	return driver.Range{Memory: p.device, Size: faultPageSize}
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

// stockFaultPage makes sure of a spare page, since submit cannot let go of the lock to find memory.
func (q Queue) stockFaultPage() error {
	d := q.stream.device
	if len(d.spareFaults) > 0 {
		return nil
	}
	return q.insist(faultPageSize, func() error {
		var page *faultPage
		err := d.unlocked(func() (err error) {
			page, err = d.newFaultPage()
			return err
		})
		if err == nil {
			d.spareFaults = append(d.spareFaults, page)
		}
		return err
	})
}

func (d *Device) takeFaultPage() (*faultPage, error) {
	if page := pop(&d.spareFaults); page != nil {
		return page, nil
	}
	return d.newFaultPage() // another stream took the spare during a wait
}

func (d *Device) newFaultPage() (*faultPage, error) {
	memory, err := d.driver.Alloc(faultPageSize)
	if err != nil {
		return nil, err
	}
	host, err := d.driver.AllocHost(faultPageSize)
	if err != nil {
		return nil, errors.Join(err, memory.Free())
	}
	return &faultPage{memory, host}, nil
}

func (b *batch) settleChecks() {
	for _, c := range b.checks {
		c.done = true
		if hostErr := c.hostErr.Load(); hostErr != nil {
			c.err = *hostErr
		}
		for i, k := range c.kernels {
			if c.err == nil && b.err == nil {
				c.err = b.stream.queue(k.op).Fail(k.fault(binary.LittleEndian.Uint32(c.words[i*faultSlotSize:])))
			}
		}
		if c.words, c.kernels = nil, nil; c.err != nil {
			b.stream.addFailure(&c.outcome)
		}
	}
	if b.faults != nil {
		b.stream.device.spareFaults = append(b.stream.device.spareFaults, b.faults)
	}
	b.checks, b.faults = nil, nil
}

func (c fallibleKernel) fault(code uint32) error {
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
