package device

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

const (
	minBlockSize = 256
	// reuseWindow bounds the search for a pooled block that no other stream is using.
	reuseWindow = 16
)

// pool keeps freed blocks for reuse, by size.
type pool struct {
	all     map[*block]struct{}
	idle    map[int][]*block // oldest first
	doomed  []*block         // to be freed once no work touches them
	freeing int              // calls that are giving blocks back to the driver
	short   bool             // an allocation is making room
	clock   uint64

	inUse, pooled uint64
	// reserved counts all device memory that the driver has given, or is being asked for.
	reserved  uint64
	limit     uint64 // on reserved; 0 for none
	maxPooled uint64
	// collectAt is the use at which the garbage collector is next asked for forgotten tensors.
	collectAt, minCollectAt uint64
}

func (p *pool) init(info driver.Info) {
	p.all, p.idle = map[*block]struct{}{}, map[int][]*block{}
	p.maxPooled = info.TotalMemory / 2
	if !info.IsDiscrete {
		p.maxPooled = info.TotalMemory / 8 // the rest of the program shares this memory
	}
	p.minCollectAt = max(p.maxPooled, 256<<20)
	p.collectAt = p.minCollectAt
}

// sizeClass rounds a size up by at most an eighth, so that similar requests share blocks.
func sizeClass(size int) int {
	step := max(1<<max(bits.Len(uint(size-1))-4, 0), minBlockSize)
	return ints.RoundUp(size, step)
}

// take returns a pooled block that s can use without waiting for another stream, or nil.
func (p *pool) take(size int, s *Stream) *block {
	list := p.idle[size]
	for n := range min(len(list), 2*reuseWindow) {
		i := len(list) - 1 - n
		if n >= reuseWindow {
			i = n - reuseWindow // the oldest are the likeliest to be idle
		}
		if b := list[i]; b.busy(s) == nil {
			p.idle[size] = slices.Delete(list, i, i+1)
			p.pooled -= uint64(size)
			return b
		}
	}
	return nil
}

// put takes back a block that nothing refers to.
func (p *pool) put(b *block) {
	b.recycle()
	if b.kind != pooledBlock {
		p.doomed = append(p.doomed, b)
		return
	}
	p.clock++
	b.freedAt = p.clock
	p.inUse -= uint64(b.size)
	p.pooled += uint64(b.size)
	p.idle[b.size] = append(p.idle[b.size], b)
	p.shrinkTo(p.maxPooled)
}

// discard takes back a pooled block that must not be used again.
func (p *pool) discard(b *block) {
	p.inUse -= uint64(b.size)
	p.doomed = append(p.doomed, b)
}

// shrinkTo dooms the blocks that have been pooled longest until at most target bytes are left.
func (p *pool) shrinkTo(target uint64) {
	for p.pooled > target {
		var oldest *block
		for size, list := range p.idle {
			if len(list) == 0 {
				delete(p.idle, size)
			} else if oldest == nil || list[0].freedAt < oldest.freedAt {
				oldest = list[0]
			}
		}
		list := p.idle[oldest.size]
		list[0], p.idle[oldest.size] = nil, list[1:]
		p.pooled -= uint64(oldest.size)
		p.doomed = append(p.doomed, oldest)
	}
}

// freeDoomed gives the driver the doomed blocks that no work touches. It lets go
// of the lock, because some drivers wait for the whole device when they free.
func (d *Device) freeDoomed() {
	p := &d.pool
	var due []*block
	p.doomed = slices.DeleteFunc(p.doomed, func(b *block) bool {
		idle := b.busy(nil) == nil
		if idle {
			due = append(due, b)
			delete(p.all, b)
		}
		return idle
	})
	if len(due) == 0 {
		return
	}
	var err error
	p.freeing++
	d.letGo(func() {
		for _, b := range due {
			err = errors.Join(err, b.memory.Free())
		}
	})
	p.freeing--
	for _, b := range due {
		if b.kind == pooledBlock {
			p.reserved -= uint64(b.size)
		}
	}
	if d.lost == nil {
		d.logIfFailed("freeing memory", d.observe(err))
	}
}

func (p *pool) freeAll() (err error) {
	for _, kernels := range []bool{false, true} { // last, since graphs refer to them
		for b := range p.all {
			if (b.kind == kernelBlock) == kernels {
				err = errors.Join(err, b.memory.Free())
			}
		}
	}
	*p = pool{}
	return err
}
