package vulkan

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

const (
	// allocationAlignment is the most that a device may demand of a buffer's offset.
	allocationAlignment = 256

	// Some drivers allow only 4,096 allocations, so sizes up to maxSharedSize share
	// slabs. These start small, for the sake of short programs, and double.
	maxSharedSize = 16 << 20
	minSlabSize   = 2 << 20
	maxSlabSize   = 64 << 20
)

// memory is a part of a slab.
type memory struct {
	pool         *pool
	slab         *slab
	offset, size int
}

// hostMemory is memory whose slab is mapped.
type hostMemory struct{ *memory }

var _ driver.Addressable = (*memory)(nil)

func (d *device) Alloc(size int) (driver.Memory, error) {
	m, err := d.devicePool.alloc(size)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (d *device) AllocHost(size int) (driver.HostMemory, error) {
	m, err := d.hostPool.alloc(size)
	if err != nil {
		return nil, err
	}
	return hostMemory{m}, nil
}

func (m *memory) Address() uint64 { return m.slab.address + uint64(m.offset) }

func (m *memory) Free() error {
	m.pool.free(m)
	return nil
}

func (m hostMemory) Bytes() []byte { return m.slab.bytes[m.offset:][:m.size:m.size] }

// region is a range of bytes, located within a block.
type region struct {
	block        *block
	offset, size int
}

func locate(m driver.Memory, offset, size int) region {
	owner, ok := m.(*memory)
	if !ok {
		owner = m.(hostMemory).memory
	}
	return region{owner.slab.block, owner.offset + offset, size}
}

func (r region) span() span {
	start := r.block.address + uint64(r.offset)
	return span{start, start + uint64(r.size)}
}

// pool hands out memory of one kind. Reuse is its caller's job, so a slab goes
// back to the driver as soon as it is empty.
type pool struct {
	device *device
	types  []uint32
	mapped bool

	mu    sync.Mutex
	slabs []*slab // the shared ones, oldest first
}

type slab struct {
	*block
	unused spanSet
	live   int // allocations; 0 in a slab that is not shared
}

func (p *pool) alloc(size int) (*memory, error) {
	if limit := p.device.adapter.info.Capabilities.MaxBufferSize; uint64(size) > limit {
		return nil, fmt.Errorf("%w: %d bytes are over the device's limit of %d for one buffer",
			driver.ErrOutOfMemory, size, limit)
	}
	m := &memory{pool: p, size: size}
	padded := ints.RoundUp(size, allocationAlignment)
	if padded <= maxSharedSize {
		// Where a whole slab no longer fits, the size alone still may.
		if err := p.share(m, padded); err == nil {
			return m, nil
		} else if !errors.Is(err, driver.ErrOutOfMemory) {
			return nil, err
		}
	}
	b, err := p.device.newBlock(padded, p.types, p.mapped)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	m.slab = &slab{block: b}
	return m, nil
}

// share places m in the oldest slab with room, which lets the newer ones drain.
func (p *pool) share(m *memory, padded int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := 0; ; i++ {
		if i == len(p.slabs) {
			if err := p.grow(padded); err != nil {
				return err
			}
		}
		if offset, ok := p.slabs[i].unused.take(uint64(padded)); ok {
			m.slab, m.offset = p.slabs[i], int(offset)
			m.slab.live++
			return nil
		}
	}
}

func (p *pool) grow(atLeast int) error {
	size := minSlabSize
	for doublings := 0; size < maxSlabSize && (doublings < len(p.slabs) || size < atLeast); doublings++ {
		size *= 2
	}
	b, err := p.device.newBlock(size, p.types, p.mapped)
	if err == nil {
		p.slabs = append(p.slabs, &slab{block: b, unused: spanSet{{0, uint64(size)}}})
	}
	return err
}

func (p *pool) free(m *memory) {
	s := m.slab
	p.mu.Lock()
	if s.live > 0 {
		s.live--
		s.unused.add(span{uint64(m.offset), uint64(m.offset + ints.RoundUp(m.size, allocationAlignment))})
	}
	empty := s.live == 0
	if empty {
		p.slabs = slices.DeleteFunc(p.slabs, func(other *slab) bool { return other == s })
	}
	p.mu.Unlock()
	if empty {
		p.device.freeBlock(s.block)
	}
}
