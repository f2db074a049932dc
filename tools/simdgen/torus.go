package main

import "fmt"

// The torus routines work on four polynomials side by side. A quad is a 64-bit lane of
// each, and a point of their transforms is a quad of real parts and one of imaginary parts.
const (
	quadBytes  = 32
	pointBytes = 2 * quadBytes
	rootBytes  = 24 // the real part, the imaginary part and its negative
)

// eachPart calls body with the offset of each vector in a quad.
func (g *generator) eachPart(body func(offset int)) {
	for offset := 0; offset < quadBytes; offset += g.vectorBytes {
		body(offset)
	}
}

func (g *generator) torusDigits() {
	g.function("torusDigits", f64, "(dst *T, rotated, plain *uint64, count int, constants *uint64)")
	dst, rotated, plain, count, constants := g.param("dst"), g.param("rotated"), g.param("plain"), g.param("count"), g.param("constants")
	const sign, offset, mask, exponent, factor, term, x, y vector = 0, 1, 2, 3, 4, 5, 6, 7
	for v := sign; v <= term; v++ {
		g.broadcast(v, at(constants, 8*int(v)))
	}
	g.label("quads")
	g.eachPart(func(part int) {
		g.load(x, at(rotated, part), f64)
		g.load(y, at(plain, part), f64)
		g.apply(xorBits, x, x, sign)
		g.apply(subBits, y, offset, y)
		g.addBits(x, x, y)
		g.apply(andBits, x, x, mask)
		g.apply(orBits, x, x, exponent)
		g.scaleAndAdd(x, factor, term)
		g.store(at(dst, part), x, f64)
	})
	g.advanceBy(dst, pointBytes)
	g.advanceBy(rotated, quadBytes)
	g.advanceBy(plain, quadBytes)
	g.repeat(count, "quads")
	g.end()
}

// A pair holds the real and the imaginary parts of complex numbers.
type pair struct{ re, im vector }

func (g *generator) loadPair(dst pair, from scalar, offset int) {
	g.load(dst.re, at(from, offset), f64)
	g.load(dst.im, at(from, offset+quadBytes), f64)
}

func (g *generator) storePair(to scalar, offset int, src pair) {
	g.store(at(to, offset), src.re, f64)
	g.store(at(to, offset+quadBytes), src.im, f64)
}

func (g *generator) applyToPairs(op operation, dst, a, b pair) {
	g.apply(op, dst.re, a.re, b.re)
	g.apply(op, dst.im, a.im, b.im)
}

// torusSplits writes one level of a transform: splits blocks, each of two halves of half points.
func (g *generator) torusSplits(name string, backward bool) {
	g.function(name, f64, "(points, roots *T, splits, half, halfBytes int, upcoming uintptr, pace int)")
	low, roots, splits, half, halfBytes := g.param("points"), g.param("roots"), g.param("splits"), g.param("half"), g.param("halfBytes")
	const rootRe, rootIm, minusRootIm vector = 0, 1, 2
	a, b, c := pair{3, 4}, pair{5, 6}, pair{7, 8}
	turn := func(dst, src pair) {
		g.applyToPairs(mul, dst, src, pair{rootRe, rootRe})
		g.multiplyAdd(dst.re, src.im, minusRootIm)
		g.multiplyAdd(dst.im, src.re, rootIm)
	}
	upcoming, pace := g.param("upcoming"), g.param("pace")
	high, left := g.clone(low), g.clone(half)
	g.label("splits")
	for v := rootRe; v <= minusRootIm; v++ {
		g.broadcast(v, at(roots, 8*int(v)))
	}
	g.advance(high, halfBytes)
	g.set(left, half)
	g.label("points")
	g.prefetch(at(upcoming, 0))
	g.advance(upcoming, pace)
	g.eachPart(func(part int) {
		g.loadPair(a, low, part)
		g.loadPair(b, high, part)
		if backward {
			g.applyToPairs(sub, c, a, b)
			g.applyToPairs(add, a, a, b)
			turn(b, c)
		} else {
			turn(c, b)
			g.applyToPairs(sub, b, a, c)
			g.applyToPairs(add, a, a, c)
		}
		g.storePair(low, part, a)
		g.storePair(high, part, b)
	})
	g.advanceBy(low, pointBytes)
	g.advanceBy(high, pointBytes)
	g.repeat(left, "points")
	g.set(low, high)
	g.advanceBy(roots, rootBytes)
	g.repeat(splits, "splits")
	g.end()
}

func (g *generator) torusProduct() {
	g.function("torusProduct", f64, "(sums, factors, matrices *T, count int)")
	sums, factors, matrices, count := g.param("sums"), g.param("factors"), g.param("matrices"), g.param("count")
	const matrixBytes = 4 * pointBytes
	byRe, byIm, factor, entry := pair{0, 1}, pair{2, 3}, pair{4, 5}, pair{6, 7}
	g.label("points")
	g.eachPart(func(part int) {
		g.loadPair(byRe, sums, part)
		g.zero(byIm.re)
		g.zero(byIm.im)
		for row := range 4 {
			g.broadcast(factor.re, at(factors, 8*row))
			g.broadcast(factor.im, at(factors, 8*row+quadBytes))
			g.loadPair(entry, matrices, row*pointBytes+part)
			g.multiplyAdd(byRe.re, factor.re, entry.re)
			g.multiplyAdd(byRe.im, factor.re, entry.im)
			g.multiplyAdd(byIm.re, factor.im, entry.re)
			g.multiplyAdd(byIm.im, factor.im, entry.im)
		}
		g.apply(sub, byRe.re, byRe.re, byIm.im)
		g.apply(add, byRe.im, byRe.im, byIm.re)
		g.storePair(sums, part, byRe)
	})
	g.advanceBy(sums, pointBytes)
	g.advanceBy(factors, pointBytes)
	g.advanceBy(matrices, matrixBytes)
	g.repeat(count, "points")
	g.end()
}

func (g *generator) torusRound() {
	g.function("torusRound", f64, "(dst *uint64, src *T, count int, rounder T)")
	dst, src, count := g.param("dst"), g.param("src"), g.param("count")
	const rounder, x, y vector = 0, 1, 2
	g.broadcastParam(rounder, "rounder")
	g.label("quads")
	g.eachPart(func(part int) {
		g.load(x, at(src, part), f64)
		g.load(y, at(dst, part), f64)
		g.apply(add, x, x, rounder)
		g.addBits(x, x, y)
		g.store(at(dst, part), x, f64)
	})
	g.advanceBy(dst, quadBytes)
	g.advanceBy(src, pointBytes)
	g.repeat(count, "quads")
	g.end()
}

func (g *generator) addWords() string {
	name := g.function("addWords", f32, "(dst, src *uint32, lines int)")
	dst, src, lines := g.param("dst"), g.param("src"), g.param("lines")
	const x, y vector = 0, 1
	g.label("lines")
	for offset := 0; offset < lineBytes; offset += g.vectorBytes {
		g.load(x, at(dst, offset), f32)
		g.load(y, at(src, offset), f32)
		g.addBits(x, x, y)
		g.store(at(dst, offset), x, f32)
	}
	g.advanceBy(dst, lineBytes)
	g.advanceBy(src, lineBytes)
	g.repeat(lines, "lines")
	g.end()
	return name
}

func (g *generator) torus() {
	if g.narrowSuffix == g.suffix {
		g.torusDigits()
		g.torusSplits("torusForward", false)
		g.torusSplits("torusBackward", true)
		g.torusProduct()
		g.torusRound()
	}
	fmt.Fprintf(&g.assignments, "s.torus = &torusKernels{torusDigits%[1]s, torusForward%[1]s, torusBackward%[1]s, torusProduct%[1]s, torusRound%[1]s, %s}\n", g.narrowSuffix, g.addWords())
}
