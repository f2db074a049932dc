package device

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

// maxBuffers is the most that a kernel declares.
const maxBuffers = 8

// Grid is the number of groups along each axis of a launch.
type Grid [3]int

// Groups returns a grid of n groups along X.
func Groups(n int) Grid { return Grid{n, 1, 1} }

// Cover returns the grid along X that has a group for every perGroup items.
func Cover(items, perGroup int) Grid {
	if items <= 0 || perGroup <= 0 {
		return Groups(min(items, perGroup, 0))
	}
	return Groups((items-1)/perGroup + 1)
}

// Launch queues a kernel; generated launchers call it. args is the kernel's
// arguments, with room for a driver.GridHeader first. An empty grid does
// nothing, and one past the device's limit is split.
func (q Queue) Launch(k *Kernel, grid Grid, args []byte, buffers ...Span) error {
	q = q.within("Launch")
	return q.locked(func(d *Device) error {
		loaded, err := d.load(k)
		if err != nil {
			return err
		}
		p := loaded.program
		if err := checkLaunch(p, grid, args, buffers); err != nil {
			return err
		}
		var uses [maxBuffers]use
		for i, buffer := range buffers {
			uses[i] = use{buffer, p.Writes[i]}
		}
		return q.submit(uses[:len(buffers)], func(b *batch) error {
			if grid[0] == 0 || grid[1] == 0 || grid[2] == 0 {
				return nil
			}
			s := q.stream
			s.launch.Args = Bytes(s.args[:len(args)/8])
			copy(s.launch.Args, args)
			s.launch.Buffers = s.launch.Buffers[:0]
			for _, buffer := range buffers {
				s.launch.Buffers = append(s.launch.Buffers, buffer.driverRange())
			}
			if len(p.Faults) > 0 {
				slot, err := b.faultSlot()
				if err != nil {
					return err
				}
				s.launch.Buffers = append(s.launch.Buffers, slot)
				b.addCheck(q.op).program = p
			}
			return s.launchInParts(loaded.kernel, grid)
		})
	})
}

func checkLaunch(p *driver.Program, grid Grid, args []byte, buffers []Span) error {
	if declared := len(p.Writes) - min(len(p.Faults), 1); len(buffers) != declared || declared > maxBuffers {
		return invalid("%s takes %d buffers, not %d", p.Name, declared, len(buffers))
	}
	if len(args) != p.ArgsSize || len(args) < int(unsafe.Sizeof(driver.GridHeader{})) || len(args) > driver.MaxArgsSize {
		return invalid("%s takes %d bytes of arguments, not %d", p.Name, p.ArgsSize, len(args))
	}
	for _, groups := range grid {
		if groups < 0 || groups > math.MaxUint32 {
			return invalid("the grid %v of %s is out of range", [3]int(grid), p.Name)
		}
	}
	for i, buffer := range buffers {
		if buffer.isPinned() {
			return invalid("buffer %d of %s is a host buffer", i, p.Name)
		}
	}
	return nil
}

func (s *Stream) launchInParts(k driver.Kernel, grid Grid) error {
	limit := s.device.info.Capabilities.MaxGroups
	header := (*driver.GridHeader)(unsafe.Pointer(&s.args))
	header.Total = [3]uint32{uint32(grid[0]), uint32(grid[1]), uint32(grid[2])}
	for z := 0; z < grid[2]; z += limit[2] {
		for y := 0; y < grid[1]; y += limit[1] {
			for x := 0; x < grid[0]; x += limit[0] {
				header.First = [3]uint32{uint32(x), uint32(y), uint32(z)}
				s.launch.Groups = [3]int{min(grid[0]-x, limit[0]), min(grid[1]-y, limit[1]), min(grid[2]-z, limit[2])}
				if err := s.driver.Launch(k, &s.launch); err != nil {
					return err
				}
				s.device.stats.Launches++
			}
		}
	}
	return nil
}
