package rows

import (
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
	"github.com/puregpu/puregpu/kernels/strided"
)

// fanIn is how many values a thread folds at each of the two levels of a team's tree.
const fanIn = 16

type exchange[F fmath.Float] struct {
	leaves, branches [strided.TeamGroupSize]F
}

// combine returns the sum or the greatest of a team's values to each of its threads.
func (e *exchange[F]) combine(t *simt.Thread, team strided.Team, value F, greatest bool) F {
	e.leaves[team.Thread] = value
	t.Barrier()
	if team.Lane < fanIn {
		for other := team.Lane + fanIn; other < team.Lanes; other += fanIn {
			value = fold(value, e.leaves[team.Lead+other], greatest)
		}
		e.branches[team.Thread] = value
	}
	t.Barrier()
	value = e.branches[team.Lead]
	for other := int32(1); other < min(team.Lanes, fanIn); other++ {
		value = fold(value, e.branches[team.Lead+other], greatest)
	}
	return value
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
