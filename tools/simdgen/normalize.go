package main

// squaredDistance keeps several totals, to hide the latency of each step.
func (g *generator) squaredDistance(t format) string {
	const totals, loaded, center = 8, 8, 9
	name := g.function("squaredDistance"+t.name, t, "(src *T, vectors int, center T) (result T)")
	defer g.end()
	src := g.param("src")
	g.broadcastParam(center, "center")
	for v := range vector(totals) {
		g.zero(v)
	}
	g.unrolled(g.param("vectors"), totals, func(steps int) {
		for i := range steps {
			g.load(loaded, at(src, i*g.vectorBytes), t)
			g.apply(sub, loaded, loaded, center)
			g.multiplyAdd(vector(i), loaded, loaded)
		}
		g.advanceBy(src, steps*g.vectorBytes)
	})
	g.returnTotal(add, totals)
	return name
}

// normalize reads a missing gain or bias from a constant vector, with a step of zero.
func (g *generator) normalize(t format) string {
	const x, gain, sum, center, scale = 0, 1, 2, 3, 4
	name := g.function("normalize"+t.name, t, "(dst, src, gain, bias *T, gainStep, biasStep, vectors int, center, scale T, upcoming uintptr, bypassCache bool)")
	defer g.end()
	dst, src, gains, biases := g.param("dst"), g.param("src"), g.param("gain"), g.param("bias")
	gainStep, biasStep, count := g.param("gainStep"), g.param("biasStep"), g.param("vectors")
	g.broadcastParam(center, "center")
	g.broadcastParam(scale, "scale")
	upcoming := g.param("upcoming")
	g.storingEitherWay(t, func(label string, store func(to address, src vector)) {
		g.label(label)
		g.prefetchFar(at(upcoming, 0))
		g.load(x, at(src, 0), t)
		g.load(gain, at(gains, 0), t)
		g.load(sum, at(biases, 0), t)
		g.apply(sub, x, x, center)
		g.apply(mul, x, x, scale)
		g.multiplyAdd(sum, x, gain)
		store(at(dst, 0), sum)
		for _, pointer := range []scalar{src, dst, upcoming} {
			g.advanceBy(pointer, g.vectorBytes)
		}
		g.advance(gains, gainStep)
		g.advance(biases, biasStep)
		g.repeat(count, label)
	})
	return name
}
