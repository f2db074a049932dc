package order

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// FirstPlan describes a search for the entry that would sort first. Each line is
// cut into parts along the grid's Y axis, with a team for each.
type FirstPlan struct {
	Format     strided.Format
	Keying     Keying
	LaneBits   uint32
	PartLength int                   // a multiple of 4
	Lines      strided.Lines[[2]int] // in dst and in src
	// FromEntries says that src holds the entries of an earlier pass.
	FromEntries bool
}

type candidates [strided.TeamGroupSize]Entry

// First writes each part's first entry to partial or, if there is one part, its index to dst.
//
//simt:kernel group=256
func First(t *simt.Thread, dst []int, partial []Entry, src []byte, plan FirstPlan) {
	team, best := strided.NewTeam(t.GroupX(), t.LocalX(), plan.LaneBits), last()
	origin, _ := plan.Lines.Locate(min(team.Line, plan.Lines.Count-1))
	start := t.GroupY() * plan.PartLength
	for from := start + 4*int(team.Lane); from < min(start+plan.PartLength, plan.Lines.Length); from += 4 * int(team.Lanes) {
		run := plan.Lines.Quad(origin, 1, from)
		var elements [4]uint64
		if !plan.FromEntries {
			elements = strided.LoadBits(src, plan.Format, run)
		}
		//simt:unroll
		for i := range int32(4) {
			next := Entry{plan.Keying.Key(elements[i]), from + int(i)}
			if plan.FromEntries && i < run.Count {
				next = simt.Load[Entry](src, 16*(run.Position+int(i)))
			}
			if i < run.Count && next.Before(best) {
				best = next
			}
		}
	}

	shared := simt.Shared[candidates](t)
	for active := int32(1) << (plan.LaneBits & 15) >> 1; active > 0; active >>= 1 {
		if team.Lane >= active && team.Lane < 2*active {
			shared[team.Thread] = best
		}
		t.Barrier()
		if team.Lane < active && shared[team.Thread+active].Before(best) {
			best = shared[team.Thread+active]
		}
	}
	switch {
	case team.Lane > 0 || team.Line >= plan.Lines.Count:
	case t.GroupsY() == 1:
		dst[origin[0]] = best.Index
	default:
		partial[team.Line*t.GroupsY()+t.GroupY()] = best
	}
}
