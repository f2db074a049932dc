package main

import "fmt"

// The sizes of a quantized block, as in package quant.
const (
	blockValues = 32
	scaleBytes  = 2
)

// The registers that eachBlock uses. Those from firstFree on are its caller's.
const (
	blockScale vector = iota
	lowLevels
	highLevels
	levelAnchor
	levelZero
	firstFree
)

func (g *generator) blockKernels(bits int) {
	fmt.Fprintf(&g.assignments, "s.q%d = blockKernels{%s, %s}\n", bits, g.dequantize(bits), g.dotBlocks(bits))
}

// eachBlock loops over the blocks at the parameter src, and moves values along with them. It
// gives each vector of a block's levels to use, with its offset in values, and then calls finish.
func (g *generator) eachBlock(bits int, values scalar, use func(levels vector, offset int), finish func()) {
	src, blocks, levelBytes := g.param("src"), g.param("blocks"), blockValues*bits/8
	g.broadcastParam(levelAnchor, "anchor")
	g.broadcastParam(levelZero, "zero")
	// A level in the low bits of the anchor is converted by a subtraction.
	convert := func(v vector, index int) {
		g.apply(xorBits, v, v, levelAnchor)
		g.apply(sub, v, v, levelZero)
		use(v, index*f32.bytes)
	}
	g.label("block")
	g.prefetch(at(src, 16*lineBytes))
	g.broadcastFloat16(blockScale, at(src, 0))
	for i := 0; i < levelBytes; i += g.lanes(f32) {
		g.load(lowLevels, at(src, scaleBytes+i), u8)
		if bits == 4 {
			g.shiftBits(highLevels, lowLevels, -4)
			convert(highLevels, i+blockValues/2)
			g.shiftBits(lowLevels, lowLevels, 28)
			g.shiftBits(lowLevels, lowLevels, -28)
		}
		convert(lowLevels, i)
	}
	finish()
	g.advanceBy(src, scaleBytes+levelBytes)
	g.advanceBy(values, blockValues*f32.bytes)
	g.repeat(blocks, "block")
}

func (g *generator) dequantize(bits int) string {
	name := g.function(fmt.Sprint("dequantize", bits), f32, "(values *T, src *byte, blocks int, anchor, zero T)")
	defer g.end()
	values := g.param("values")
	g.eachBlock(bits, values, func(levels vector, offset int) {
		g.apply(mul, levels, levels, blockScale)
		g.store(at(values, offset), levels, f32)
	}, func() {})
	return name
}

func (g *generator) dotBlocks(bits int) string {
	const total, ofBlock, valueOfX = firstFree, firstFree + 1, firstFree + 2
	name := g.function(fmt.Sprint("dotBlocks", bits), f32, "(values *T, src *byte, blocks int, anchor, zero T) T")
	defer g.end()
	values, started := g.param("values"), false
	g.zero(total)
	g.eachBlock(bits, values, func(levels vector, offset int) {
		if g.load(valueOfX, at(values, offset), f32); started {
			g.multiplyAdd(ofBlock, levels, valueOfX)
		} else {
			g.apply(mul, ofBlock, levels, valueOfX)
		}
		started = true
	}, func() { g.multiplyAdd(total, ofBlock, blockScale) })
	g.foldLanes(add, total)
	g.returnFirstLane(total)
	return name
}
