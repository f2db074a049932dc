package simt

import (
	"errors"
	"fmt"
	"iter"
)

// Grid describes a launch that runs as Go. A size of 0 along Y or Z counts as 1.
type Grid struct {
	Groups    [3]int
	GroupSize [3]int
	// SubgroupSize is a power of two up to 64; 0 means 8.
	SubgroupSize int
	// Independent promises that the kernel has no barrier and no shuffle, which
	// lets its threads run as a plain loop.
	Independent bool
	// First is added to each group's position, and Total, if set, replaces Groups
	// as the kernel sees it: together they place a launch in a larger grid.
	First, Total [3]int
}

// team is what the threads of a group share.
type team struct {
	subgroupSize int
	shared       []any
	exchange     [2][]uint32
}

// pause is why a thread handed control back.
type pause int

const (
	atBarrier pause = iota
	atEnd
)

// abandoned unwinds a thread that waits at a barrier which will never open.
type abandoned struct{}

var errDivergentBarrier = errors.New("some threads of a group ended while others wait at a barrier")

// Run runs kernel for every thread, on the calling goroutine. A panic in the
// kernel is the caller's.
func (g Grid) Run(kernel func(t *Thread)) error {
	return g.RunGroups(0, g.Groups[0]*max(g.Groups[1], 1)*max(g.Groups[2], 1), kernel)
}

// RunGroups is Run for the groups from first up to last, counted along X, then
// Y, then Z. Calls for different groups may run at the same time.
func (g Grid) RunGroups(first, last int, kernel func(t *Thread)) error {
	rows, err := g.Rows(first, last)
	if err != nil {
		return err
	} else if kernel == nil {
		return errors.New("simt: the kernel is nil")
	} else if !g.Independent {
		return rows.grid.runCooperative(first, last, kernel)
	}
	for t := new(Thread); rows.Next(t); {
		for x, y, end := t.GlobalX(), t.GlobalY(), t.GlobalX()+g.GroupSize[0]; x < end; x++ {
			rows.Place(t, x, y)
			kernel(t)
		}
	}
	return nil
}

// mostThreads is far more than any device has in a group.
const mostThreads = 1 << 16

func volume(size [3]int) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }

func (g *Grid) fillDefaults() error {
	for axis := 1; axis < 3; axis++ {
		g.Groups[axis], g.GroupSize[axis] = max(g.Groups[axis], 1), max(g.GroupSize[axis], 1)
	}
	if g.Total == [3]int{} {
		g.Total = g.Groups
	}
	if g.SubgroupSize == 0 {
		g.SubgroupSize = 8
	}
	if g.GroupSize[0] < 1 || volume(g.GroupSize) > mostThreads || g.SubgroupSize < 1 || g.SubgroupSize > 64 || g.SubgroupSize&(g.SubgroupSize-1) != 0 {
		return fmt.Errorf("simt: invalid group size %v or subgroup size %d", g.GroupSize, g.SubgroupSize)
	}
	return nil
}

// enter moves a thread to the group with the given flat index.
func (g *Grid) enter(t *Thread, flat int) {
	for axis, count := range g.Groups {
		t.group[axis] = g.First[axis] + flat%count
		origin := t.group[axis] * g.GroupSize[axis]
		t.global[axis], t.origin[axis] = t.global[axis]-t.origin[axis]+origin, origin
		flat /= count
	}
}

// Rows steps through the threads of some groups, a row along X at a time. It lets
// generated code call an independent kernel from a loop of its own, where the
// compiler can inline it.
type Rows struct {
	grid       Grid
	next, last int // groups
	y, z       int // of the next row
	team       team
}

// Rows returns the rows of the groups from first up to last.
func (g Grid) Rows(first, last int) (*Rows, error) {
	err := g.fillDefaults()
	// Floats cannot overflow, and are exact for any grid that could finish.
	if groups := volume(g.Groups); err == nil && (first < 0 || float64(last) > groups || groups < 0 || groups > 1<<62) {
		err = fmt.Errorf("simt: groups %d to %d do not lie in a grid of %v", first, last, g.Groups)
	}
	return &Rows{grid: g, next: first, last: last, team: team{subgroupSize: g.SubgroupSize}}, err
}

// Next moves t to the start of the next row, and reports whether there was one.
func (r *Rows) Next(t *Thread) bool {
	if r.next >= r.last {
		return false
	}
	size := &r.grid.GroupSize
	if r.y == 0 && r.z == 0 {
		r.grid.enter(t, r.next)
		t.groups, t.team = r.grid.Total, &r.team
	}
	t.global, t.row = [3]int{t.origin[0], t.origin[1] + r.y, t.origin[2] + r.z}, (r.z*size[1]+r.y)*size[0]
	if r.y++; r.y == size[1] {
		if r.y, r.z = 0, r.z+1; r.z == size[2] {
			r.z, r.next = 0, r.next+1
		}
	}
	return true
}

// Place moves t to a global position in its row. y does not change, but an inlined
// kernel then takes both from registers, and not from memory.
func (*Rows) Place(t *Thread, x, y int) { t.global[0], t.global[1] = x, y }

// runCooperative gives each thread a coroutine, and advances them all from one barrier to the next.
func (g *Grid) runCooperative(first, last int, kernel func(t *Thread)) error {
	size := g.GroupSize
	count := size[0] * size[1] * size[2]
	slots := (count + g.SubgroupSize - 1) / g.SubgroupSize * g.SubgroupSize
	shared := &team{subgroupSize: g.SubgroupSize, exchange: [2][]uint32{make([]uint32, slots), make([]uint32, slots)}}

	resumers := make([]func() (pause, bool), count)
	for i := range resumers {
		t := &Thread{
			global: [3]int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]},
			row:    i - i%size[0], groups: g.Total, team: shared,
		}
		resume, stop := pull(g.life(t, first, last, kernel))
		defer stop()
		resumers[i] = resume
	}
	for flat := first; flat < last; {
		ended := 0
		for _, resume := range resumers {
			if reason, _ := resume(); reason == atEnd {
				ended++
			}
		}
		if ended == count {
			flat++
		} else if ended > 0 {
			return errDivergentBarrier
		}
	}
	return nil
}

// life runs one thread through each group in turn.
func (g *Grid) life(t *Thread, first, last int, kernel func(t *Thread)) iter.Seq[pause] {
	return func(yield func(pause) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		t.yield = yield
		for flat := first; flat < last; flat++ {
			g.enter(t, flat)
			kernel(t)
			if !yield(atEnd) {
				return
			}
		}
	}
}
