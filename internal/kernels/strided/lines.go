package strided

// Lines is the runs of elements along one axis of several tensors.
type Lines[P Positions] struct {
	// Walk has a step for each line, and gives its first position.
	Walk[P]
	Length  int
	Strides P
}

// Quad returns up to four elements of one operand's line, from an index on. Past the end it is empty.
func (l *Lines[P]) Quad(origin P, operand, from int) Run {
	stride := l.Strides[operand]
	return Run{Position: origin[operand] + from*stride, Stride: stride, Count: int32(max(min(l.Length-from, 4), 0))}
}

// Team places a thread among those that share a line. A group's threads form
// teams of 1<<laneBits neighbours, one for each of its lines.
type Team struct {
	Line         int
	Lane, Lanes  int32
	Thread, Lead int32 // within the group
}

// TeamGroupSize is the threads in a group of teams.
const TeamGroupSize = 256

// NewTeam returns the team of a group's thread.
func NewTeam(group, thread int, laneBits uint32) Team {
	laneBits &= 15
	t := Team{Lanes: 1 << laneBits, Thread: int32(thread)}
	t.Lane = t.Thread & (t.Lanes - 1)
	t.Line, t.Lead = group*(TeamGroupSize>>laneBits)+thread>>laneBits, t.Thread-t.Lane
	return t
}
