package rows

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// fanIn is how many values a thread folds at each of the two levels of a team's tree.
const fanIn = 16

type exchange[F fmath.Float] struct {
	leaves, branches [strided.TeamGroupSize / 4][4]F
}

// combine returns the sum or the greatest of a team's values to each of its threads.
func (e *exchange[F]) combine(t *simt.Thread, team strided.Team, value F, greatest bool) F {
	e.leaves[team.Thread>>2][team.Thread&3] = value
	t.Barrier()
	branches := max(team.Lanes/fanIn, 1)
	if at := team.Thread; team.Lane < branches {
		e.branches[at>>2][at&3] = foldRun(&e.leaves, team.Lead+team.Lane*fanIn, min(team.Lanes, fanIn), greatest)
	}
	t.Barrier()
	return foldRun(&e.branches, team.Lead, branches, greatest)
}

// foldRun folds count values, a power of two that divides first, reading four at a time.
func foldRun[F fmath.Float](values *[strided.TeamGroupSize / 4][4]F, first, count int32, greatest bool) F {
	if count < 4 {
		value := values[first>>2][first&3]
		if count == 2 {
			value = fold(value, values[first>>2][first&3+1], greatest)
		}
		return value
	}
	total := values[first>>2]
	for quad := int32(1); quad < count>>2; quad++ {
		next := values[first>>2+quad]
		//simt:unroll
		for i := range 4 {
			total[i] = fold(total[i], next[i], greatest)
		}
	}
	return fold(fold(total[0], total[1], greatest), fold(total[2], total[3], greatest), greatest)
}

func fold[F fmath.Float](x, y F, greatest bool) F {
	switch {
	case !greatest:
		return x + y
	case y > x:
		return y
	}
	return x
}
