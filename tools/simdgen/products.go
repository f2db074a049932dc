package main

import "fmt"

// These match the constants of package simd.
const (
	tileRows = 6
	rowGroup = 4
)

// tile keeps tileRows by width vectors of sums in registers. Each step of depth
// loads a row of b, and scales it by each element in a column of a.
func (g *generator) tile(t format, width int) string {
	name := g.function(fmt.Sprintf("tile%dx%d%s", tileRows, width*g.lanes(t), t.name), t,
		"(c *T, cRow int, a *T, aRow, aCol int, b *T, bRow, rows, depth, upcoming int, add bool)")
	defer g.end()
	sum := func(row, col int) vector { return vector(row*width + col) }
	rowOfB, factors := sum(tileRows, 0), sum(tileRows+1, 0)

	c, cRow, aRow, upcoming := g.param("c"), g.param("cRow"), g.param("aRow"), g.param("upcoming")
	g.advance(upcoming, g.param("a"))
	for row := range tileRows {
		for offset := 0; offset < width*g.vectorBytes; offset += lineBytes {
			g.prefetch(at(c, offset))
			g.prefetch(at(upcoming, offset))
		}
		g.advance(upcoming, aRow)
		g.advance(c, cRow)
		for col := range width {
			g.zero(sum(row, col))
		}
	}

	// Rows past the last one repeat it, and are not stored.
	rows := g.param("rows")
	var rowOffsets [tileRows]scalar
	for row := 1; row < tileRows; row++ {
		if row == 1 {
			rowOffsets[row] = g.constant(0)
		} else {
			rowOffsets[row] = g.clone(rowOffsets[row-1])
		}
		label := fmt.Sprintf("placed%d", row)
		g.jumpIfLess(rows, row+1, label)
		g.advance(rowOffsets[row], aRow)
		g.label(label)
	}

	a, aCol, b, bRow := g.param("a"), g.param("aCol"), g.param("b"), g.param("bRow")
	g.unrolled(g.param("depth"), 4, func(steps int) {
		for range steps {
			for col := range width {
				g.load(rowOfB+vector(col), at(b, col*g.vectorBytes), t)
			}
			for row := range tileRows {
				factor := factors + vector(row%2)
				g.loadFactor(factor, address{base: a, index: rowOffsets[row]})
				for col := range width {
					g.addScaled(sum(row, col), rowOfB+vector(col), factor)
				}
			}
			g.advance(a, aCol)
			g.advance(b, bRow)
		}
	})

	c, cRow = g.param("c"), g.param("cRow")
	adding := g.param("add")
	for row := range tileRows {
		label := fmt.Sprintf("store%d", row)
		g.jumpIfLess(adding, 1, label)
		for col := range width {
			g.load(rowOfB, at(c, col*g.vectorBytes), t)
			g.apply(add, sum(row, col), sum(row, col), rowOfB)
		}
		g.label(label)
		for col := range width {
			g.store(at(c, col*g.vectorBytes), sum(row, col), t)
		}
		if row+1 < tileRows {
			g.jumpIfLess(rows, row+2, "stored")
			g.advance(c, cRow)
		}
	}
	g.label("stored")
	return name
}

func (g *generator) rowKernels(t, stored format) {
	g.assign(stored, "pack", g.pack(t, stored))
	g.assign(stored, "dot", g.dots(t, stored, 1))
	g.assign(stored, "dotGroup", g.dots(t, stored, rowGroup))
	g.assign(stored, "addRow", g.addRows(t, stored, 1))
	g.assign(stored, "addRowGroup", g.addRows(t, stored, rowGroup))
}

// pack deals each row of src out to strips that are one tile wide. Its rows lie
// too far apart for the processor to see the next ones coming.
func (g *generator) pack(t, stored format) string {
	const rowsAhead = 4
	name := g.function("pack"+stored.name, t,
		fmt.Sprintf("(dst *T, stripStride int, src *%s, srcRow, rows, strips int)", stored.goType))
	defer g.end()
	dst, stripStride, src, srcRow, rows := g.param("dst"), g.param("stripStride"), g.param("src"), g.param("srcRow"), g.param("rows")
	ahead, storedBytes := g.clone(srcRow), g.lanes(t)*stored.bytes
	for range rowsAhead - 1 {
		g.advance(ahead, srcRow)
	}
	g.label("row")
	to, from, strips := g.clone(dst), g.clone(src), g.param("strips")
	g.label("strip")
	for v := range g.tileVectors {
		if v*storedBytes%lineBytes == 0 {
			g.prefetch(address{base: from, index: ahead, offset: v * storedBytes})
		}
		g.load(vector(v), at(from, v*storedBytes), stored)
		g.store(at(to, v*g.vectorBytes), vector(v), t)
	}
	g.advanceBy(from, g.tileVectors*storedBytes)
	g.advance(to, stripStride)
	g.repeat(strips, "strip")
	g.advanceBy(dst, g.tileVectors*g.vectorBytes)
	g.advance(src, srcRow)
	g.repeat(rows, "row")
	return name
}

// rowKernel starts a matrix-by-vector function, and points at each of its rows.
func (g *generator) rowKernel(stem string, t, stored format, count int) (name string, rows []scalar) {
	name = g.function(fmt.Sprintf("%s%d%s", stem, count, stored.name), t,
		fmt.Sprintf("(dst *T, m *%s, stride int, x *T, vectors, gap int)", stored.goType))
	return name, g.rowPointers(count)
}

// rowPointers reads the parameters m and stride.
func (g *generator) rowPointers(count int) []scalar {
	rows := []scalar{g.param("m")}
	if count > 1 {
		for stride := g.param("stride"); len(rows) < count; {
			row := g.clone(rows[len(rows)-1])
			g.advance(row, stride)
			rows = append(rows, row)
		}
	}
	return rows
}

// stream moves past bytes that are read once, and asks for as many further on:
// the hardware's own prefetching leaves a sixth of the memory's bandwidth unused.
func (g *generator) stream(row scalar, bytes int) {
	const ahead = 32 * lineBytes
	for offset := 0; offset < bytes; offset += lineBytes {
		g.prefetchFar(at(row, ahead+offset))
	}
	g.advanceBy(row, bytes)
}

// dots sums each row in the same order whether or not it is in a group.
func (g *generator) dots(t, stored format, count int) string {
	const unroll, valueOfX, valueOfRow = 2, 8, 9
	name, rows := g.rowKernel("dot", t, stored, count)
	defer g.end()
	x, storedBytes := g.param("x"), g.lanes(t)*stored.bytes
	for v := range vector(unroll * count) {
		g.zero(v)
	}
	g.unrolled(g.param("vectors"), unroll, func(steps int) {
		for step := range steps {
			g.load(valueOfX, at(x, step*g.vectorBytes), t)
			for i, row := range rows {
				g.load(valueOfRow, at(row, step*storedBytes), stored)
				g.multiplyAdd(vector(step*count+i), valueOfRow, valueOfX)
			}
		}
		g.advanceBy(x, steps*g.vectorBytes)
		for _, row := range rows {
			g.stream(row, steps*storedBytes)
		}
	})
	dst, gap := g.param("dst"), g.param("gap")
	for i := range vector(count) {
		g.apply(add, i, i, i+vector(count))
		g.foldLanes(add, i)
		g.addFirstLaneTo(at(dst, 0), i)
		g.advance(dst, gap)
	}
	return name
}

func (g *generator) addRows(t, stored format, count int) string {
	const unroll, sum, valueOfRow = 2, 8, 9
	name, rows := g.rowKernel("addRows", t, stored, count)
	defer g.end()
	dst, x, storedBytes := g.param("dst"), g.param("x"), g.lanes(t)*stored.bytes
	for i, gap := 0, g.param("gap"); i < count; i++ {
		g.loadFactor(vector(i), at(x, 0))
		g.advance(x, gap)
	}
	g.unrolled(g.param("vectors"), unroll, func(steps int) {
		for step := range steps {
			g.load(sum, at(dst, step*g.vectorBytes), t)
			for i, row := range rows {
				g.load(valueOfRow, at(row, step*storedBytes), stored)
				g.addScaled(sum, valueOfRow, vector(i))
			}
			g.store(at(dst, step*g.vectorBytes), sum, t)
		}
		g.advanceBy(dst, steps*g.vectorBytes)
		for _, row := range rows {
			g.stream(row, steps*storedBytes)
		}
	})
	return name
}
