package main

import "fmt"

// binary maps whole cache lines. A scalar operand is spread over a line on the
// stack and read with a step of zero, so that one loop serves every case.
func (g *generator) binary(op operation, t format) string {
	name := g.function("binary"+string(op)+t.name, t, "(dst, a, b *T, lines int, aIsScalar, bIsScalar, bypassCache bool)")
	defer g.end()
	dst, lines, spread := g.param("dst"), g.param("lines"), g.local(2*lineBytes)
	operand := func(name string) (pointer, step scalar) {
		pointer, step = g.param(name), g.constant(lineBytes)
		g.jumpIfLess(g.param(name+"IsScalar"), 1, name+"Ready")
		g.broadcast(0, at(pointer, 0))
		for offset := 0; offset < lineBytes; offset += g.vectorBytes {
			g.store(at(spread, offset), 0, t)
		}
		g.set(pointer, spread)
		g.advanceBy(step, -lineBytes)
		g.advanceBy(spread, lineBytes)
		g.label(name + "Ready")
		return pointer, step
	}
	a, aStep := operand("a")
	b, bStep := operand("b")

	g.storingEitherWay(t, func(label string, store func(to address, src vector)) {
		g.label(label)
		perLine := vector(lineBytes / g.vectorBytes)
		for v := range perLine {
			g.load(v, at(a, int(v)*g.vectorBytes), t)
			g.load(perLine+v, at(b, int(v)*g.vectorBytes), t)
			g.apply(op, v, v, perLine+v)
		}
		for v := range perLine {
			store(at(dst, int(v)*g.vectorBytes), v)
		}
		g.advance(a, aStep)
		g.advance(b, bStep)
		g.advanceBy(dst, lineBytes)
		g.repeat(lines, label)
	})
	return name
}

// storingEitherWay writes a loop for each value of the parameter bypassCache.
func (g *generator) storingEitherWay(t format, loop func(label string, store func(to address, src vector))) {
	if g.bypassesCache {
		g.jumpIfLess(g.param("bypassCache"), 1, "cached")
		loop("uncached", g.storeUncached)
		g.fence()
		g.jump("done")
		defer g.label("done")
	}
	loop("cached", func(to address, src vector) { g.store(to, src, t) })
}

// fold reads rowGroup runs side by side, and then extra vectors that follow the
// last. It keeps several totals, to hide the latency of each step.
func (g *generator) fold(op operation, t format) string {
	const unroll, totals, loaded = 2, 2 * rowGroup, 8
	name := g.function("fold"+string(op)+t.name, t, "(m *T, stride, vectors, extra int) (result T)")
	defer g.end()
	runs := g.rowPointers(rowGroup)
	for v := range vector(totals) {
		if op == add {
			g.zero(v)
		} else {
			g.load(v, at(runs[0], 0), t) // seeing a value twice changes no extreme
		}
	}
	g.unrolled(g.param("vectors"), unroll, func(steps int) {
		for i, run := range runs {
			for step := range steps {
				total := vector(step*rowGroup + i)
				g.load(loaded, at(run, step*g.vectorBytes), t)
				g.apply(op, total, total, loaded)
			}
			g.stream(run, steps*g.vectorBytes)
		}
	})
	extra, last := g.param("extra"), runs[rowGroup-1]
	g.jumpIfLess(extra, 1, "combine")
	g.label("tail")
	g.load(loaded, at(last, 0), t)
	g.apply(op, totals-1, totals-1, loaded)
	g.advanceBy(last, g.vectorBytes)
	g.repeat(extra, "tail")
	g.label("combine")
	g.returnTotal(op, totals)
	return name
}

// returnTotal combines all lanes of the first registers.
func (g *generator) returnTotal(op operation, totals vector) {
	for half := totals / 2; half > 0; half /= 2 {
		for v := range half {
			g.apply(op, v, v, half+v)
		}
	}
	g.foldLanes(op, 0)
	g.returnFirstLane(0)
}

func (g *generator) convert(name string, to, from format) string {
	name = g.function(name, f32, fmt.Sprintf("(dst *%s, src *%s, vectors int)", to.goType, from.goType))
	defer g.end()
	dst, src, lanes := g.param("dst"), g.param("src"), g.lanes(f32)
	g.prepareStores(to)
	g.unrolled(g.param("vectors"), 2, func(steps int) {
		for i := range steps {
			g.load(vector(i), at(src, i*lanes*from.bytes), from)
			g.store(at(dst, i*lanes*to.bytes), vector(i), to)
		}
		g.advanceBy(src, steps*lanes*from.bytes)
		g.advanceBy(dst, steps*lanes*to.bytes)
	})
	return name
}

// widestSquareBytes bounds a transposed square: rows that are a power of two
// apart share a set of the first-level cache, which holds only about eight.
const widestSquareBytes = 32

// transpose lets its loads carry data across segments, which leaves small
// squares to transpose within each. Interleaving the first half of such a
// square's rows with the second, log₂(rows) times, does that.
func (g *generator) transpose(t format) {
	g.function("transpose"+t.name, t, "(dst *T, dstRow int, src *T, srcRow, squares int)")
	defer g.end()
	dst, dstRow, src, srcRow, squares := g.param("dst"), g.param("dstRow"), g.param("src"), g.param("srcRow"), g.param("squares")
	segments, rows := g.vectorBytes/segmentBytes, vector(segmentBytes/t.bytes)
	g.label("square")
	to := g.clone(dst)
	for column := range segments {
		from := src
		if column < segments-1 {
			from = g.clone(src)
		}
		for segment := range segments {
			for row := range rows {
				g.loadSegment(row, at(from, column*segmentBytes), segment)
				g.advance(from, srcRow)
			}
		}
		current, next := vector(0), rows
		for n := rows; n > 1; n /= 2 {
			for row := range rows / 2 {
				g.interleave(next+2*row, next+2*row+1, current+row, current+rows/2+row)
			}
			current, next = next, current
		}
		for row := range rows {
			g.store(at(to, 0), current+row, t)
			g.advance(to, dstRow)
		}
	}
	g.advanceBy(dst, g.vectorBytes)
	g.repeat(squares, "square")
}
