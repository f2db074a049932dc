package rns

import "github.com/puregpu/puregpu/kernels/simt"

// LogTile is the log of the residues that a group transforms in shared memory.
const LogTile = 11

// Pass is the Stages of a transform from FirstStage on. Stage s splits the 2^s factors
// of X^N + 1 in two, so values end in bit-reversed order.
type Pass struct {
	Shape
	Dst, Src           Layout // without polynomials, Src means Dst
	FirstStage, Stages uint32
	// Backward undoes the stages. With stage 0 it multiplies by each limb's factor.
	Backward bool
}

type tile [1 << LogTile]uint64

// Transform runs a pass on a tile in each group. For each modulus, roots has N roots and then their inverses.
//
//simt:kernel group=256
func Transform(t *simt.Thread, dst, src, roots []uint64, moduli []Modulus, factors []uint64, pass Pass) {
	limb, polynomial := int32(t.GroupY()), int32(t.GroupZ())
	if pass.IsOwn(polynomial, limb) {
		return
	}
	values, m, group := simt.Shared[tile](t), moduli[pass.Index(limb)], uint32(t.GroupX())
	logTile, to, from := min(pass.LogN, LogTile), pass.Dst.Start(polynomial, limb, pass.LogN), pass.Src.Start(polynomial, limb, pass.LogN)
	for i := uint32(t.LocalX()); i < 1<<logTile; i += GroupSize {
		if pass.Src.Count > 0 {
			values[i] = src[from+int(pass.place(group, i))]
		} else {
			values[i] = dst[to+int(pass.place(group, i))]
		}
	}
	table := int(2*pass.Index(limb)) << pass.LogN
	for step := range pass.Stages {
		stage := step
		if pass.Backward {
			stage = pass.Stages - 1 - step
		}
		half, splits := uint32(1)<<(logTile-1-stage), pass.FirstStage+stage
		t.Barrier()
		for pair := uint32(t.LocalX()); pair < 1<<(logTile-1); pair += GroupSize {
			low := pair + pair&^(half-1)
			a, b, root := values[low], values[low+half], 1<<splits+pass.place(group, low)>>(pass.LogN-splits)
			if pass.Backward {
				values[low], values[low+half] = m.Add(a, b), m.Mul(a-b+m.Prime, roots[table+int(1<<pass.LogN+root)])
			} else {
				b = m.Mul(b, roots[table+int(root)])
				values[low], values[low+half] = m.Add(a, b), m.Sub(a, b)
			}
		}
	}
	t.Barrier()
	for i := uint32(t.LocalX()); i < 1<<logTile; i += GroupSize {
		value := values[i]
		if pass.Backward && pass.FirstStage == 0 {
			value = m.Mul(value, factors[limb])
		}
		dst[to+int(pass.place(group, i))] = value
	}
}

// place returns where in its row an element of a group's tile is. The high bits of i are
// those that the pass works on, and the rest are adjacent columns.
func (p *Pass) place(group, i uint32) uint32 {
	columnBits, lowBits := (min(p.LogN, LogTile)-p.Stages)&31, (p.LogN-p.FirstStage-p.Stages)&31
	start := group << columnBits
	return (start>>lowBits<<(p.Stages&31)+i>>columnBits)<<lowBits + start&(1<<lowBits-1) + i&(1<<columnBits-1)
}
