package main

// The sizes of a quantized block, as in package quant.
const (
	blockValues = 32
	scaleBytes  = 2
)

// dequantize expands blocks whose levels have 8 or 4 bits.
func (g *generator) dequantize(name string, bits int) string {
	const scale, level, high, anchor, zero = 0, 1, 2, 3, 4
	name = g.function(name, f32, "(dst *T, src *byte, blocks int, anchor, zero T)")
	defer g.end()
	dst, src, blocks, lanes := g.param("dst"), g.param("src"), g.param("blocks"), g.lanes(f32)
	g.broadcastParam(anchor, "anchor")
	g.broadcastParam(zero, "zero")
	// A level in the low bits of the anchor is converted by a subtraction.
	emit := func(v vector, index int) {
		g.apply(xorBits, v, v, anchor)
		g.apply(sub, v, v, zero)
		g.apply(mul, v, v, scale)
		g.store(at(dst, index*f32.bytes), v, f32)
	}
	g.label("block")
	g.broadcastFloat16(scale, at(src, 0))
	for i := 0; i < blockValues*bits/8; i += lanes {
		g.load(level, at(src, scaleBytes+i), u8)
		if bits == 4 {
			g.shiftBits(high, level, -4)
			emit(high, i+blockValues/2)
			g.shiftBits(level, level, 28)
			g.shiftBits(level, level, -28)
		}
		emit(level, i)
	}
	g.advanceBy(src, scaleBytes+blockValues*bits/8)
	g.advanceBy(dst, blockValues*f32.bytes)
	g.repeat(blocks, "block")
	return name
}
