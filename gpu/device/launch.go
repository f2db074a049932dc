package device

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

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
		if err := d.checkLaunch(p, grid, args, buffers); err != nil {
			return err
		}
		var uses [driver.MaxBuffers]use
		for i, buffer := range buffers {
			uses[i] = use{Span: buffer, writes: p.Writes[i]}
		}
		if q.recording != nil {
			return q.recording.addLaunch(q, uses[:len(buffers)], loaded, grid, args)
		}
		if len(p.Faults) > 0 {
			if err := q.stockFaultPage(); err != nil {
				return err
			}
		}
		return q.submit(p.Name, uses[:len(buffers)], func(b *batch) error {
			if grid.isEmpty() {
				return nil
			}
			l := &q.stream.launch
			l.Args, l.Buffers = Bytes(q.stream.args[:len(args)/8]), l.Buffers[:0]
			copy(l.Args, args)
			for _, buffer := range buffers {
				l.Buffers = append(l.Buffers, buffer.driverRange())
			}
			if len(p.Faults) > 0 {
				slot, err := b.faultSlot()
				if err != nil {
					return err
				}
				l.Buffers = append(l.Buffers, slot)
				b.addCheck(q.op).watch(p, b.faults.host.Bytes()[slot.Offset:])
			}
			d.stats.Launches += d.parts(grid)
			return d.launchInParts(q.stream.driver, loaded, grid, l)
		})
	})
}

func (g Grid) isEmpty() bool { return g[0] == 0 || g[1] == 0 || g[2] == 0 }

// headerSize is the room that a program's arguments have for a driver.GridHeader.
func headerSize(p *driver.Program) int {
	if p.Foreign != nil {
		return 0
	}
	return int(unsafe.Sizeof(driver.GridHeader{}))
}

func (d *Device) checkLaunch(p *driver.Program, grid Grid, args []byte, buffers []Span) error {
	if declared := len(p.Writes) - min(len(p.Faults), 1); len(buffers) != declared || declared > driver.MaxBuffers {
		return invalid("%s takes %d buffers, not %d", p.Name, declared, len(buffers))
	}
	if len(args) != p.ArgsSize || len(args) < headerSize(p) || len(args) > driver.MaxArgsSize {
		return invalid("%s takes %d bytes of arguments, not %d", p.Name, p.ArgsSize, len(args))
	}
	for _, groups := range grid {
		if groups < 0 || groups > math.MaxUint32 {
			return invalid("the grid %v of %s is out of range", [3]int(grid), p.Name)
		}
	}
	if p.Foreign != nil && d.parts(grid) > 1 { // it could not tell the parts apart
		return invalid("the grid %v of %s is past the device's limit of %v", [3]int(grid), p.Name, d.info.Capabilities.MaxGroups)
	}
	for i, buffer := range buffers {
		if buffer.isPinned() {
			return invalid("buffer %d of %s is a host buffer", i, p.Name)
		}
	}
	return nil
}

// parts returns the number of launches that a grid takes.
func (d *Device) parts(grid Grid) uint64 {
	parts := uint64(1)
	for axis, limit := range d.info.Capabilities.MaxGroups {
		parts *= uint64((grid[axis] + limit - 1) / limit)
	}
	return parts
}

func (d *Device) launchInParts(to driver.Commands, k *loadedKernel, grid Grid, l *driver.Launch) error {
	if k.program.Foreign != nil {
		if l.Groups = grid; grid.isEmpty() {
			return nil
		}
		return to.Launch(k.kernel, l)
	}
	limit := d.info.Capabilities.MaxGroups
	header := (*driver.GridHeader)(unsafe.Pointer(&l.Args[0]))
	header.Total = [3]uint32{uint32(grid[0]), uint32(grid[1]), uint32(grid[2])}
	for z := 0; z < grid[2]; z += limit[2] {
		for y := 0; y < grid[1]; y += limit[1] {
			for x := 0; x < grid[0]; x += limit[0] {
				header.First = [3]uint32{uint32(x), uint32(y), uint32(z)}
				l.Groups = [3]int{min(grid[0]-x, limit[0]), min(grid[1]-y, limit[1]), min(grid[2]-z, limit[2])}
				if err := to.Launch(k.kernel, l); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
