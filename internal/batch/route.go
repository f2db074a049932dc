package batch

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

// Workload describes a call on host slices.
type Workload struct {
	Op           string
	Items, Bytes int
	// Costly marks items that take the CPU tens of microseconds each.
	Costly bool
}

func (w Workload) isSmall() bool {
	return w.Items < minCostlyItems || !w.Costly && w.Items < minDeviceItems
}

// class groups workloads that are within a factor of two of each other.
func (w Workload) class() Workload {
	return Workload{Op: w.Op, Items: bits.Len(uint(w.Items)), Bytes: bits.Len(uint(w.Bytes))}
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

// Route runs a call on host slices on the session's device or, where the session
// allows it and that has proved faster or the device is full, on the CPU.
func Route(q device.Queue, w Workload, host func(context.Context) error, gpu func(device.Queue) error) error {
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
		c.record(side, time.Since(start).Seconds()/float64(w.Items))
	}
	return err
}
