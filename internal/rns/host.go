package rns

import kernel "github.com/puregpu/puregpu/internal/kernels/rns"

// These are the primitives' bodies on the CPU, for one row each.

func (r *Ring) transformRow(dst, src Polys, s *kernel.Shape, backward bool, factors []uint64, polynomial, limb int32) {
	if src.Count == 0 {
		src = dst
	}
	subRing, from, to := r.subRings[s.Index(limb)], src.row(polynomial, limb), dst.row(polynomial, limb)
	switch {
	case s.IsOwn(polynomial, limb):
	case !backward:
		subRing.NTT(from, to)
	case factors == nil:
		subRing.INTT(from, to)
	default:
		subRing.INTTLazy(from, to)
		subRing.MulScalarMontgomery(to, factors[limb], to)
	}
}

func (r *Ring) combineRow(dst Polys, b Basis, sum *Sum, polynomial, limb int32) {
	to := dst.row(polynomial, limb)
	if sum.Galois == 1 {
		r.sumInto(to, b, sum, polynomial, limb)
		return
	}
	spare, ok := r.spareRows.Get().(*[]uint64)
	if !ok {
		spare = new(make([]uint64, len(to)))
	}
	defer r.spareRows.Put(spare)
	unmoved := *spare
	r.sumInto(unmoved, b, sum, polynomial, limb)
	for i, from := range r.preimagesOf(uint32(sum.Galois))[:len(to)] {
		to[i] = unmoved[from]
	}
}

// preimagesOf keeps a table for each automorphism, which is tiny beside its key.
func (r *Ring) preimagesOf(galois uint32) []uint32 {
	if known, ok := r.preimages.Load(galois); ok {
		return known.([]uint32)
	}
	table := make([]uint32, 1<<r.logN)
	for i := range table {
		table[i] = kernel.Preimage(uint32(i), galois, r.logN)
	}
	r.preimages.Store(galois, table)
	return table
}

func (r *Ring) sumInto(to []uint64, b Basis, sum *Sum, polynomial, limb int32) {
	subRing, m, weights := r.subRings[b.Index(limb)], r.moduli[b.Index(limb)], &sum.Weights[limb]
	one, size := raised(1, m), len(to)/2
	for half := range 2 {
		to, started := to[half*size:][:size], false
		add := func(p Polys, weight uint64) {
			if !p.Has(polynomial, limb) {
				return
			}
			switch from := p.row(polynomial, limb)[half*size:][:size]; {
			case !started && weight == one:
				copy(to, from)
			case !started:
				subRing.MulScalarMontgomery(from, weight, to)
			case weight == one:
				subRing.Add(to, from, to)
			case weight == m.Prime-one:
				subRing.Sub(to, from, to)
			default:
				subRing.MulScalarMontgomeryThenAdd(from, weight, to)
			}
			started = true
		}
		add(sum.A, weights.A[half])
		add(sum.B, weights.B)
		if add(sum.C, one); !started {
			clear(to)
		}
		if constant := weights.Constant[half]; polynomial == 0 && constant != 0 {
			subRing.AddScalar(to, constant, to)
		}
	}
}

func (r *Ring) multiplyRow(dst Polys, p *Products, launch *kernel.Products, factor uint64, polynomial, limb int32) {
	var a, b [][]uint64
	for _, term := range p.Terms[polynomial*launch.Terms:][:launch.Terms] {
		if term.A >= 0 {
			a, b = append(a, p.A.row(term.A, limb)), append(b, p.B.row(term.B, launch.LimbOfB(limb)))
		}
	}
	to := dst.row(polynomial, limb)
	if sumProducts(to, r.moduli[launch.Index(limb)], a, b); p.Factor != 0 {
		r.subRings[launch.Index(limb)].MulScalarMontgomery(to, factor, to)
	}
}

// roundFractions finds the multiple of Q that each coefficient of an extension takes off, once for all limbs.
func roundFractions(multiples, src Polys, c *conversion, launch *kernel.Extension, polynomial int32) {
	to, sources := multiples.row(polynomial, 0), c.sources[polynomial*launch.Sources:][:launch.Sources]
	rows := make([][]uint64, len(sources))
	for s, source := range sources {
		rows[s] = src.row(0, int32(source.Row))
	}
	for i := range to {
		fractions := kernel.Half()
		for s := range sources {
			fractions = sources[s].Add(fractions, rows[s][i])
		}
		to[i] = fractions.High
	}
}

func (r *Ring) extendRow(dst, src, multiples, transformed Polys, c *conversion, launch *kernel.Extension, polynomial, limb int32) {
	if launch.IsOwn(polynomial, limb) {
		copy(dst.row(polynomial, limb), transformed.row(0, limb))
		return
	}
	rows, weights := make([][]uint64, launch.Sources+1), make([]uint64, launch.Sources+1)
	for s := range launch.Sources + 1 {
		if rows[s], weights[s] = multiples.row(polynomial, 0), c.weights[launch.Weight(polynomial, s, limb)]; s < launch.Sources {
			rows[s] = src.row(0, int32(c.sources[polynomial*launch.Sources+s].Row))
		}
	}
	sumMultiples(dst.row(polynomial, limb), r.moduli[launch.Index(limb)], rows, weights)
}
