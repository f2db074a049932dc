package simt

// Thread is one thread of a running kernel.
type Thread struct {
	global, origin [3]int // in the grid, of the thread and of its group's first
	group, groups  [3]int
	row            int // the flat local index of the first thread of its row

	team  *team
	yield func(pause) bool // nil when the threads are independent
	turn  int              // which half of team.exchange the next shuffle uses
}

func (t *Thread) index() int { return t.row + t.LocalX() }

// GlobalX returns the thread's position along X in the whole grid.
func (t *Thread) GlobalX() int { return t.global[0] }

// GlobalY returns the thread's position along Y in the whole grid.
func (t *Thread) GlobalY() int { return t.global[1] }

// GlobalZ returns the thread's position along Z in the whole grid.
func (t *Thread) GlobalZ() int { return t.global[2] }

// LocalX returns the thread's position along X in its group.
func (t *Thread) LocalX() int { return t.global[0] - t.origin[0] }

// LocalY returns the thread's position along Y in its group.
func (t *Thread) LocalY() int { return t.global[1] - t.origin[1] }

// LocalZ returns the thread's position along Z in its group.
func (t *Thread) LocalZ() int { return t.global[2] - t.origin[2] }

// GroupX returns the group's position along X.
func (t *Thread) GroupX() int { return t.group[0] }

// GroupY returns the group's position along Y.
func (t *Thread) GroupY() int { return t.group[1] }

// GroupZ returns the group's position along Z.
func (t *Thread) GroupZ() int { return t.group[2] }

// GroupsX returns the number of groups along X.
func (t *Thread) GroupsX() int { return t.groups[0] }

// GroupsY returns the number of groups along Y.
func (t *Thread) GroupsY() int { return t.groups[1] }

// GroupsZ returns the number of groups along Z.
func (t *Thread) GroupsZ() int { return t.groups[2] }

// Barrier waits for every thread of the group, and makes what each wrote before
// it visible to the others. All of them must reach the same call.
func (t *Thread) Barrier() {
	if t.yield == nil {
		panic("simt: a barrier or shuffle in a grid that is marked Independent")
	}
	if !t.yield(atBarrier) {
		panic(abandoned{})
	}
}
