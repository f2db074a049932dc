package device

import (
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

var (
	errNotRecordable = errs.Unsupported("it involves the host, so a graph cannot record it")
	errNotReplayed   = errs.BadArgument("the tensor is a result of a graph that has not been replayed")
)

// recording collects work in place of a stream. It is guarded by the device's lock.
type recording struct {
	steps    []step
	fallible []fallibleKernel
	// uses has each block that the steps touch once, through a handle of the recording's own.
	uses  []use
	index map[*block]int
	// born lists the blocks that were allocated for it.
	born  []*block
	ended bool
	cost  float32

	// faultWords has a word for each of fallible. It is allocated when the recording ends.
	faultWords *block
}

// step is a driver's command or, with none, a host task.
type step struct {
	command  func(to driver.Commands) error
	op       string
	task     HostTask
	launches uint64
}

// IsRecording reports whether work goes into a graph, where it neither runs nor can be read.
func (q Queue) IsRecording() bool { return q.recording != nil }

// allocate is q.allocate for a nil recording. Otherwise it prefers a block that
// was closed earlier in the recording, since every replay runs in the same order.
func (r *recording) allocate(q Queue, size int) (*block, error) {
	if r == nil {
		return q.allocate(size)
	}
	for _, b := range r.born {
		if b.refs == 1 && b.size >= size && b.size <= 2*sizeClass(size) {
			return b, nil
		}
	}
	b, err := q.allocate(size)
	if err == nil && !r.ended {
		b.origins = append(b.origins, origin{&outcome{done: true, err: errNotReplayed}, true})
		r.born = append(r.born, b)
		r.adopt(q.stream.device, b)
	}
	return b, err
}

// adopt retains a block whose contents each replay makes anew.
func (r *recording) adopt(d *Device, b *block) {
	r.retain(d, b, true)
	r.uses[r.index[b]].replaces = true
}

func (r *recording) retain(d *Device, b *block, writes bool) {
	i, known := r.index[b]
	if !known {
		i, r.index[b] = len(r.uses), len(r.uses)
		r.uses = append(r.uses, b.use(d))
		b.refs++
	}
	r.uses[i].writes = r.uses[i].writes || writes
}

func (r *recording) add(q Queue, uses []use, s step) error {
	if r.ended {
		return errs.BadArgument("the graph's recording has ended")
	}
	for _, u := range uses {
		if err := u.check(q.stream.device); err != nil {
			return err
		}
	}
	for _, u := range uses {
		if u.size > 0 {
			r.retain(q.stream.device, u.handle.block, u.writes)
		}
	}
	r.steps = append(r.steps, s)
	return nil
}

func (r *recording) addLaunch(q Queue, uses []use, loaded *loadedKernel, grid Grid, args []byte, buffers []Span) error {
	d := q.stream.device
	l := &driver.Launch{Args: Bytes(make([]uint64, len(args)/8))}
	copy(l.Args, args)
	for _, buffer := range buffers {
		l.Buffers = append(l.Buffers, buffer.driverRange())
	}
	canFault, word := len(loaded.program.Faults) > 0, len(r.fallible)
	if canFault {
		l.Buffers = append(l.Buffers, driver.Range{Offset: word * faultSlotSize, Size: faultSlotSize})
	}
	var parts []part
	if !grid.isEmpty() {
		parts = slices.Collect(grid.parts(d.largestPart(grid, q.cost)))
	}
	err := r.add(q, uses, step{launches: uint64(len(parts)), command: func(to driver.Commands) (err error) {
		if canFault {
			l.Buffers[len(l.Buffers)-1].Memory = r.faultWords.memory
		}
		for i := 0; i < len(parts) && err == nil; i++ {
			err = parts[i].launch(to, loaded, grid, l)
		}
		return err
	}})
	if err == nil {
		r.cost += q.cost
	}
	if err == nil && canFault {
		r.fallible = append(r.fallible, fallibleKernel{q.op, loaded.program})
	}
	return err
}

func (r *recording) blocks() []*block {
	blocks := make([]*block, len(r.uses))
	for i, u := range r.uses {
		blocks[i] = u.handle.block
	}
	return blocks
}
