package device

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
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
// nothing, and one past the device's limit, or of a high cost, is split.
func (q Queue) Launch(k *Kernel, grid Grid, args []byte, buffers ...Span) error {
	return q.launch(k, nil, grid, args, buffers)
}

func (q Queue) launch(k *Kernel, owner *Function, grid Grid, args []byte, buffers []Span) error {
	q = q.within("Launch")
	return q.locked(func(d *Device) error {
		loaded, err := d.load(k, owner)
		if err != nil {
			return err
		}
		p := loaded.program
		if err := d.checkLaunch(p, grid, args, buffers); err != nil {
			return err
		}
		if p.Foreign != nil {
			q.cost = min(q.cost, d.pace.steps)
		}
		uses := make([]use, len(buffers), driver.MaxBuffers+1)
		for i, buffer := range buffers {
			uses[i] = use{Span: buffer, writes: p.Writes[i]}
		}
		if loaded.block != nil {
			// The waits below let go of the lock, and the owner may be collected meanwhile.
			loaded.block.refs++
			defer d.dropBlock(loaded.block)
			uses = append(uses, loaded.block.use(d))
		}
		if q.recording != nil {
			return q.recording.addLaunch(q, uses, loaded, grid, args, buffers)
		}
		for next := range grid.parts(d.largestPart(grid, q.cost)) {
			if next.first != (Grid{}) && q.Context().Err() != nil {
				return q.ctx.Err()
			}
			if len(p.Faults) > 0 {
				if err := q.stockFaultPage(); err != nil {
					return err
				}
			}
			err := q.submit(p.Name, uses, func(b *batch) error { return q.launchPart(b, loaded, grid, next, args, buffers) })
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (q Queue) launchPart(b *batch, k *loadedKernel, grid Grid, next part, args []byte, buffers []Span) error {
	if grid.isEmpty() {
		return nil
	}
	l := &q.stream.launch
	l.Args, l.Buffers = Bytes(q.stream.args[:len(args)/8]), l.Buffers[:0]
	copy(l.Args, args)
	for _, buffer := range buffers {
		l.Buffers = append(l.Buffers, buffer.driverRange())
	}
	if len(k.program.Faults) > 0 {
		slot, err := b.faultSlot()
		if err != nil {
			return err
		}
		l.Buffers = append(l.Buffers, slot)
		b.addCheck(q.op).watch(k.program, b.faults.host.Bytes()[slot.Offset:])
	}
	if q.cost > 0 {
		b.cost += q.cost * (next.groups.count() / grid.count())
	}
	q.stream.device.stats.Launches++
	return next.launch(q.stream.driver, k, grid, l)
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
		return errs.BadArgument("%s takes %d buffers, not %d", p.Name, declared, len(buffers))
	}
	if len(args) != p.ArgsSize || len(args) < headerSize(p) || len(args) > driver.MaxArgsSize {
		return errs.BadArgument("%s takes %d bytes of arguments, not %d", p.Name, p.ArgsSize, len(args))
	}
	for _, groups := range grid {
		if groups < 0 || groups > math.MaxUint32 {
			return errs.BadArgument("the grid %v of %s is out of range", [3]int(grid), p.Name)
		}
	}
	if p.Foreign != nil && grid.exceeds(d.info.Capabilities.MaxGroups) { // it could not tell the parts apart
		return errs.BadArgument("the grid %v of %s is past the device's limit of %v", [3]int(grid), p.Name, d.info.Capabilities.MaxGroups)
	}
	for i, buffer := range buffers {
		if buffer.isPinned() {
			return errs.BadArgument("buffer %d of %s is a host buffer", i, p.Name)
		}
	}
	return nil
}

func (g Grid) exceeds(limit Grid) bool {
	return !g.isEmpty() && (g[0] > limit[0] || g[1] > limit[1] || g[2] > limit[2])
}

func (p part) launch(to driver.Commands, k *loadedKernel, grid Grid, l *driver.Launch) error {
	if l.Groups = p.groups; k.program.Foreign == nil {
		header := (*driver.GridHeader)(unsafe.Pointer(&l.Args[0]))
		for axis := range grid {
			header.First[axis], header.Total[axis] = uint32(p.first[axis]), uint32(grid[axis])
		}
	}
	return to.Launch(k.kernel, l)
}
