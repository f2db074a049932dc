package ntt

import "math/bits"

// maxStages leaves a tile of any element type at least 32 adjacent bytes in each row.
const maxStages = 9

// Table is the layout of the constants of one direction of a transform of size 2^LogSize:
// the roots that butterflies use, the powers of the root, and those of the coset's shift.
// For the inverse, the first half of the last is divided by the size.
type Table struct {
	LogSize uint32
}

// LogRoots is the logarithm of the order of the butterflies' root.
func (t Table) LogRoots() uint32 { return min(t.LogSize, maxStages) }

// Twiddles locates the powers of the root.
func (t Table) Twiddles() Powers {
	return Powers{At: 1 << t.LogRoots() / 2, Bits: (t.LogSize + 1) / 2, Factors: 2}
}

// Shifts locates the powers of the shift.
func (t Table) Shifts() Powers {
	p := t.Twiddles()
	p.At += 2 << p.Bits
	return p
}

// Len returns the number of elements.
func (t Table) Len() int { return int(t.Shifts().At + 2<<t.Shifts().Bits) }

// Kind says which transform of a size is wanted.
type Kind struct {
	Inverse, Coset, ReversedInput, ReversedOutput bool
}

// Passes plans a transform. Where one of several flips, it cannot write where it reads.
func (t Table) Passes(k Kind, elementSize int) []Pass {
	passes := make([]Pass, max((t.LogSize+maxStages-1)/maxStages, 1))
	tileBits := uint32(bits.TrailingZeros(uint(tileBytes / elementSize)))
	remaining, mirrored, flip := t.LogSize, k.ReversedInput, k.ReversedInput == k.ReversedOutput
	for i := range passes {
		stages := remaining / uint32(len(passes)-i)
		p := Pass{LogSize: t.LogSize, Stages: stages, Below: remaining - stages, TileBits: tileBits, LogRoots: t.LogRoots(), Mirrored: mirrored}
		at := p.Below
		if mirrored {
			at = t.LogSize - remaining
		}
		if p.Flip = flip && at == 0; p.Flip {
			flip, mirrored = false, !mirrored
		}
		p.placeTile(at)
		if i == 0 && k.Coset && !k.Inverse {
			p.Before = t.Shifts()
		}
		switch {
		case p.Below > 0:
			p.After = t.Twiddles()
		case k.Inverse && k.Coset:
			p.After, p.ResultMask = t.Shifts(), 1<<t.LogSize-1
		case k.Inverse:
			p.After = Powers{At: t.Shifts().At, Factors: 1}
		}
		passes[i], remaining = p, p.Below
	}
	return passes
}

// placeTile fills the tile up, around the address bits from at on, with those that keep accesses adjacent.
func (p *Pass) placeTile(at uint32) {
	switch spare := p.TileBits - p.Stages; {
	case p.Flip && p.LogSize >= p.TileBits:
		p.LowBits, p.HighAt = p.Stages, p.LogSize-spare
	case at > spare:
		p.LowBits, p.HighAt, p.StagesAt = spare, at, spare
	default:
		p.LowBits, p.HighAt, p.StagesAt = p.TileBits, p.TileBits, at
	}
}
