package rns

import (
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
	"github.com/puregpu/puregpu/internal/kernels/rns/gen"
)

// A primitive fills dst, which has the limbs of its basis and shares no memory with an input.

func words(p Polys) device.Slice[uint64] { return device.Slice[uint64](p.span) }

func (w *Work) moduliTable() device.Slice[kernel.Modulus] {
	return device.Slice[kernel.Modulus](w.deviceModuli.Span())
}

func (w *Work) shape(b Basis) kernel.Shape { return kernel.Shape{Basis: b, LogN: w.logN} }

func (w *Work) grid(dst Polys, residuesPerGroup, limbsPerGroup int) device.Grid {
	return device.Grid{device.Cover(1<<w.logN, residuesPerGroup)[0], device.Cover(int(dst.Limbs), limbsPerGroup)[0], int(dst.Count)}
}

// Forward transforms src. With no src it transforms dst in place.
func (w *Work) Forward(dst, src Polys, b Basis) { w.transform(dst, src, w.shape(b), false, nil) }

// Backward undoes Forward.
func (w *Work) Backward(dst, src Polys, b Basis) { w.transform(dst, src, w.shape(b), true, nil) }

// transform multiplies by each limb's factor over 2⁶⁴ on its way back, if there are any.
func (w *Work) transform(dst, src Polys, s kernel.Shape, backward bool, factors []uint64) {
	if w.onHost(dst, func(polynomial, limb int32) { w.transformRow(dst, src, &s, backward, factors, polynomial, limb) }, src) {
		return
	}
	defer w.Block()()
	var scales device.Slice[uint64]
	if backward {
		overN := make([]uint64, s.Limbs)
		for limb := range s.Limbs {
			if overN[limb] = w.subRings[s.Index(limb)].NInv; factors != nil {
				overN[limb] = w.moduli[s.Index(limb)].Mul(overN[limb], factors[limb])
			}
		}
		scales = table(w, overN)
	}
	early := w.logN - min(w.logN, kernel.LogTile)
	passes := []kernel.Pass{{Stages: early}, {FirstStage: early, Stages: w.logN - early}}
	if backward {
		slices.Reverse(passes)
	}
	for _, pass := range passes {
		if pass.Shape, pass.Dst, pass.Src, pass.Backward = s, dst.Layout, src.Layout, backward; pass.Stages > 0 && w.err == nil {
			w.err = gen.Transform(w.paced(dst), w.grid(dst, 1<<kernel.LogTile, 1), words(dst), words(src), device.Slice[uint64](w.deviceRoots.Span()), w.moduliTable(), scales, pass)
			src = Polys{}
		}
	}
}

// Sum is the operands of Combine. Any may have fewer polynomials or limbs than the result, or none.
type Sum struct {
	A, B, C Polys
	Weights []kernel.Weights
	// Galois, unless 0, maps X to this power of it in the result.
	Galois uint64
}

// Combine computes a weighted sum of transforms.
func (w *Work) Combine(dst Polys, b Basis, sum Sum) {
	sum.Galois = max(sum.Galois, 1)
	if w.onHost(dst, func(polynomial, limb int32) { w.combineRow(dst, b, &sum, polynomial, limb) }, sum.A, sum.B, sum.C) {
		return
	}
	defer w.Block()()
	if weights := table(w, sum.Weights); w.err == nil {
		w.err = gen.Combine(w.paced(dst), w.grid(dst, kernel.GroupSize, 1), words(dst), words(sum.A), words(sum.B), words(sum.C), w.moduliTable(), weights,
			kernel.Sum{Shape: w.shape(b), Dst: dst.Layout, A: sum.A.Layout, B: sum.B.Layout, C: sum.C.Layout, Galois: uint32(sum.Galois)})
	}
}

// Products is the operands of Multiply. B has the basis's second run at the end of its limbs.
type Products struct {
	A, B Polys
	// Terms has as many for each polynomial of the result.
	Terms []kernel.Term
	// Factor multiplies each sum. 0 stands for 2⁻⁶⁴, which is in Lattigo's keys and costs nothing.
	Factor uint64
}

// Multiply computes sums of products of transforms.
func (w *Work) Multiply(dst Polys, b Basis, p Products) {
	factors := make([]uint64, b.Limbs)
	for limb := range factors {
		m := w.Modulus(b, limb)
		if factors[limb] = raised(1, m); p.Factor != 0 {
			factors[limb] = raised(raised(p.Factor, m), m)
		}
	}
	launch := kernel.Products{Shape: w.shape(b), Dst: dst.Layout, A: p.A.Layout, B: p.B.Layout, Terms: int32(len(p.Terms)) / dst.Count, Gap: p.B.Limbs - b.Limbs}
	if w.onHost(dst, func(polynomial, limb int32) { w.multiplyRow(dst, &p, &launch, factors[limb], polynomial, limb) }, p.A, p.B) {
		return
	}
	defer w.Block()()
	if factors, terms := table(w, factors), table(w, p.Terms); w.err == nil {
		w.err = gen.Multiply(w.paced(dst), w.grid(dst, kernel.GroupSize, 1), words(dst), words(p.A), words(p.B), w.moduliTable(), factors, terms, launch)
	}
}

// extend computes coefficients modulo other primes. Only digits need the transformed source.
func (w *Work) extend(dst, src, transformed Polys, c *conversion) {
	launch := kernel.Extension{Shape: c.shape, Dst: dst.Layout, Sources: int32(len(c.sources)) / dst.Count}
	defer w.Block()()
	if w.queue.OnHost() {
		multiples := w.New(int(dst.Count), 1)
		w.onHost(multiples, func(polynomial, _ int32) { roundFractions(multiples, src, c, &launch, polynomial) }, src)
		w.onHost(dst, func(polynomial, limb int32) {
			w.extendRow(dst, src, multiples, transformed, c, &launch, polynomial, limb)
		}, src, multiples, transformed)
		return
	}
	if sources, weights := table(w, c.sources), table(w, c.weights); w.err == nil {
		w.err = gen.Extend(w.paced(dst), w.grid(dst, kernel.GroupSize, kernel.ExtendTile), words(dst), words(src), words(transformed), w.moduliTable(), sources, weights, launch)
	}
}
