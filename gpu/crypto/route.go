package crypto

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"sync"
	"time"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
)

// The smallest batches that could outweigh a round trip to a GPU.
const (
	minDeviceItems = 512
	minCostlyItems = 16
)

// workload describes a call on host slices.
type workload struct {
	op           string
	items, bytes int
	// costly marks items that take the CPU tens of microseconds each.
	costly bool
}

func (w workload) isSmall() bool {
	return w.items < minCostlyItems || !w.costly && w.items < minDeviceItems
}

// class groups workloads that are within a factor of two of each other.
func (w workload) class() workload {
	return workload{op: w.op, items: bits.Len(uint(w.items)), bytes: bits.Len(uint(w.bytes))}
}

// contest compares the CPU and the device on one class of workloads, by timing real calls.
type contest struct {
	mu   sync.Mutex
	runs [2]int
	best [2]float64 // seconds for each item
}

const (
	onHost = iota
	onDevice
)

// trials is the calls that each side gets. The first may include loading a kernel.
const trials = 2

func (c *contest) pick() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.runs[onHost] < trials:
		return onHost
	case c.runs[onDevice] < trials || c.best[onDevice] < c.best[onHost]:
		return onDevice
	}
	return onHost
}

func (c *contest) record(side int, perItem float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runs[side]++; c.runs[side] == 1 || perItem < c.best[side] {
		c.best[side] = perItem
	}
}

// route runs a call on host slices on the session's device or, where the session
// allows it and that has proved faster or the device is full, on the CPU.
func route(q device.Queue, w workload, host func(context.Context) error, gpu func(device.Queue) error) error {
	switch {
	case !q.MayUseHost():
		return q.Fail(gpu(q))
	case q.OnHost() || w.isSmall():
		return q.CallHost(host)
	}
	remembered, err := q.Device().Remember(w.class(), func() (any, error) { return &contest{}, nil })
	if err != nil {
		return err
	}
	c := remembered.(*contest)
	side, start := c.pick(), time.Now()
	if side == onHost {
		err = q.CallHost(host)
	} else {
		err = q.Fail(gpu(q))
	}
	if side == onDevice && errors.Is(err, driver.ErrOutOfMemory) {
		c.record(side, math.Inf(1))
		return q.CallHost(host)
	}
	if err == nil {
		c.record(side, time.Since(start).Seconds()/float64(w.items))
	}
	return err
}
