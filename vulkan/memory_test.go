package vulkan

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

func TestSmallBuffersShareSlabsAndGiveThemBack(t *testing.T) {
	r := newRig(t)
	random := rand.New(rand.NewPCG(3, 4))
	live := map[driver.Memory]span{}
	for range 6000 {
		size := 1 + random.IntN(8000)
		m, err := r.Alloc(size)
		r.must(err)
		start := m.(driver.Addressable).Address()
		live[m] = span{start, start + uint64(size)}
		for victim := range live {
			if random.IntN(5) == 0 {
				r.must(victim.Free())
				delete(live, victim)
			}
			break
		}
	}
	if r.usage.allocations > 5 {
		t.Errorf("%d buffers take %d allocations", len(live), r.usage.allocations)
	}
	var taken spanSet
	for m, s := range live {
		if s.start%16 != 0 || taken.overlaps(s) {
			t.Fatalf("%#x is misaligned or overlaps another buffer", s)
		}
		taken.add(s)
		r.must(m.Free())
	}
	if r.usage.allocations != 0 || r.usage.heaps != [vkMaxMemoryHeaps]uint64{} {
		t.Errorf("%d allocations remain, of %v bytes", r.usage.allocations, r.usage.heaps)
	}
}

func TestHostMemoryIsExactlyItsSize(t *testing.T) {
	r := newRig(t)
	for _, size := range []int{1, 1000, maxSharedSize, maxSharedSize + 1} {
		if b := r.host(size).Bytes(); len(b) != size || cap(b) != size {
			t.Errorf("asked for %d bytes, got %d of %d", size, len(b), cap(b))
		}
	}
	if _, ok := r.buffer(1).Memory.(driver.HostMemory); ok {
		t.Error("device memory claims to be the host's")
	}
}

func TestOversizedAllocationNamesTheLimit(t *testing.T) {
	r := newRig(t)
	limit := r.Info().Capabilities.MaxBufferSize
	for _, size := range []int{int(limit) + 1, math.MaxInt} {
		m, err := r.Alloc(size)
		if m != nil || !errors.Is(err, driver.ErrOutOfMemory) || !strings.Contains(err.Error(), strconv.FormatUint(limit, 10)) {
			t.Errorf("Alloc(%d) gives %v, %v", size, m, err)
		}
	}
}

func TestExhaustionLeavesDeviceUsable(t *testing.T) {
	r := newRig(t)
	small := *r.adapter
	for i := range small.memory.memoryHeaps {
		small.memory.memoryHeaps[i].size = minSlabSize / 2 // too small for any slab
	}
	r.adapter = &small
	before, _, err := r.MemoryInfo()
	r.must(err)
	var held []driver.Memory
	for err == nil {
		var m driver.Memory
		if m, err = r.Alloc(minSlabSize / 8); err == nil {
			held = append(held, m)
		}
	}
	if after, _, _ := r.MemoryInfo(); !errors.Is(err, driver.ErrOutOfMemory) || len(held) < 3 || after >= before {
		t.Errorf("%d buffers took free memory from %d to %d, and then: %v", len(held), before, after, err)
	}
	for _, m := range held {
		r.must(m.Free())
	}

	allocate := r.vk.AllocateMemory
	r.vk.AllocateMemory = failing(vkErrorOutOfDeviceMemory)
	if _, err := r.AllocHost(64); !errors.Is(err, driver.ErrOutOfMemory) || r.usage.allocations != 0 {
		t.Errorf("the driver's refusal gives %v, and leaves %d allocations", err, r.usage.allocations)
	}
	r.vk.AllocateMemory = allocate

	s, x := r.stream(), r.buffer(64)
	r.must(s.Zero(x))
	r.wantAll(r.readWords(s, x), 0)
}

func TestChooseMemoryTypes(t *testing.T) {
	const (
		local    = vkMemoryPropertyDeviceLocalBit
		mappable = vkMemoryPropertyHostVisibleBit | vkMemoryPropertyHostCoherentBit
		cached   = vkMemoryPropertyHostCachedBit
		debug    = 0xc0
		gib      = 1 << 30
	)
	for _, c := range []struct {
		name    string
		unified bool
		heaps   []uint64
		types   []vkMemoryType
		want    memoryTypes
	}{
		{
			"discrete with a small window", false, []uint64{8 * gib, 32 * gib, gib / 4},
			[]vkMemoryType{{0, 1}, {local, 0}, {mappable, 1}, {mappable | cached, 1}, {local | mappable, 2}, {local | debug, 0}},
			memoryTypes{device: []uint32{1}, host: []uint32{3, 2, 4}, arguments: []uint32{4, 2, 3}},
		},
		{
			"integrated with a small local heap", true, []uint64{gib / 2, 16 * gib},
			[]vkMemoryType{{local | mappable, 0}, {local, 0}, {mappable, 1}, {mappable | cached, 1}},
			memoryTypes{device: []uint32{1, 0, 2, 3}, host: []uint32{3, 2, 0}, arguments: []uint32{0, 2, 3}},
		},
	} {
		memory := vkPhysicalDeviceMemoryProperties{memoryTypeCount: uint32(len(c.types))}
		copy(memory.memoryTypes[:], c.types)
		for i, size := range c.heaps {
			memory.memoryHeaps[i].size = size
		}
		if got := chooseMemoryTypes(&memory, c.unified); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
