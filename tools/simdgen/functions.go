package main

import (
	"fmt"
	"math"
	"slices"
)

// The registers of one copy of a formula. Several copies run side by side, since
// each is one long chain of dependent instructions.
const (
	r0, r1, r2, r3, r4 vector = 0, 1, 2, 3, 4
	perCopy                   = 5
	copies                    = 3
	// shared holds the latest constant, for all copies.
	shared vector = copies * perCopy
)

// formula writes a function of float32 for every copy at once.
type formula struct {
	*generator
	copies   int
	table    scalar
	argument func(index int, dst vector)
	// aside is an independent chain, of which a step goes before each constant.
	aside []func()
}

// each calls emit for every copy, with that copy's registers.
func (f *formula) each(emit func(dst, a, b vector), dst, a, b vector) {
	for i := range f.copies {
		own := func(v vector) vector {
			if v == shared {
				return v
			}
			return v + vector(i*perCopy)
		}
		emit(own(dst), own(a), own(b))
	}
}

func (f *formula) do(op operation, dst, a, b vector) {
	f.each(func(dst, a, b vector) { f.apply(op, dst, a, b) }, dst, a, b)
}

func (f *formula) shift(dst, a vector, left int) {
	f.each(func(dst, a, _ vector) { f.shiftBits(dst, a, left) }, dst, a, a)
}

// x loads the argument, which is cheaper than keeping it.
func (f *formula) x(dst vector) {
	for i := range f.copies {
		f.argument(i, dst+vector(i*perCopy))
	}
}

// k loads a constant, which lasts until the next.
func (f *formula) k(value float64) vector {
	if len(f.aside) > 0 {
		f.aside[0]()
		f.aside = f.aside[1:]
	}
	return f.number(value)
}

func (f *formula) number(value float64) vector {
	f.broadcast(shared, f.addressOf(value))
	return shared
}

func (f *formula) addressOf(value float64) address {
	bits := math.Float32bits(float32(value))
	if !slices.Contains(f.constants, bits) {
		f.constants = append(f.constants, bits)
	}
	return at(f.table, f32.bytes*slices.Index(f.constants, bits))
}

var signBit = math.Copysign(0, -1)

// polynomial takes coefficients from the constant term up, and leaves that one in shared.
func (f *formula) polynomial(dst, x vector, coefficients ...float64) {
	for _, step := range f.horner(f.k, dst, x, coefficients...) {
		step()
	}
}

func (f *formula) horner(constant func(float64) vector, dst, x vector, coefficients ...float64) []func() {
	last := len(coefficients) - 1
	steps := []func(){func() {
		f.each(func(dst, _, _ vector) { f.broadcast(dst, f.addressOf(coefficients[last])) }, dst, dst, dst)
	}}
	for _, c := range slices.Backward(coefficients[:last]) {
		steps = append(steps, func() { f.each(f.scaleAndAdd, dst, x, constant(c)) })
	}
	return steps
}

// ln2High is the part of ln 2 whose product with any exponent is exact.
const ln2High = 0x1.62e4p-1

// reduceExp writes e**r0 as 2**n * (1 + r0*r2), and leaves n+bias in the low bits of r1.
func (f *formula) reduceExp(bias float64) {
	rounder := 0x1.8p23 + bias // adding it leaves no fraction
	f.polynomial(r1, r0, rounder, math.Log2E)
	f.do(sub, r2, r1, shared)
	f.each(f.multiplyAdd, r0, r2, f.k(-ln2High))
	f.each(f.multiplyAdd, r0, r2, f.k(ln2High-math.Ln2))
	f.polynomial(r2, r0, 1, 0.5, 0.166665766, 0.0416665541, 0.00836324667, 0.00139262681)
}

const mantissaBits, exponentBias = 23, 127

// normalExp sets r1 to e**r0, for r0 up to 89. A result that would be subnormal,
// and so slow on some processors, is mostly 0, and it overflows from 88.37.
func (f *formula) normalExp() {
	f.do(atLeast, r0, r0, f.k(-88))
	f.reduceExp(exponentBias)
	f.shift(r1, r1, mantissaBits)
	f.each(f.scaleAndAdd, r2, r0, f.k(1))
	f.do(mul, r1, r1, r2)
}

// exp scales in two halves, to reach both ends of the range.
func (f *formula) exp() {
	f.x(r0)
	f.do(atLeast, r0, r0, f.k(-150))
	f.do(atMost, r0, r0, f.k(150))
	f.reduceExp(2 * exponentBias)
	f.each(f.scaleAndAdd, r2, r0, f.k(1))
	f.shift(r0, r1, -1)
	f.do(subBits, r1, r1, r0)
	for _, half := range []vector{r0, r1} {
		f.shift(half, half, mantissaBits)
		f.do(mul, r2, r2, half)
	}
}

func (f *formula) shiftedExp() {
	f.x(r0)
	f.broadcastParam(shared, "shift")
	f.do(sub, r0, r0, shared)
	f.do(atMost, r0, r0, f.k(89))
	f.normalExp()
}

// overOnePlusExp sets r2 to numerator / (1 + e**r0). By then shared holds 1.
func (f *formula) overOnePlusExp(numerator vector) {
	f.do(atMost, r0, r0, f.k(89))
	f.normalExp()
	f.do(add, r1, r1, f.k(1))
	f.do(div, r2, numerator, r1)
}

func (f *formula) sigmoid() {
	f.x(r0)
	f.do(xorBits, r0, r0, f.k(signBit))
	f.overOnePlusExp(shared)
}

func (f *formula) siLU() {
	f.x(r3)
	f.do(xorBits, r0, r3, f.k(signBit))
	f.overOnePlusExp(r3)
}

func (f *formula) geluTanh() {
	const slope = -2 * math.Sqrt2 / math.SqrtPi
	f.x(r3)
	f.do(mul, r1, r3, r3)
	f.polynomial(r0, r1, slope, slope*0.044715)
	f.do(mul, r0, r0, r3)
	f.overOnePlusExp(r3)
}

func (f *formula) abs() {
	f.x(r2)
	f.do(clearBits, r2, r2, f.k(signBit))
}

// tanh is t / (t+2), for t = e**(2|x|) - 1.
func (f *formula) tanh() {
	f.abs()
	f.do(atMost, r0, r2, f.k(20))
	f.do(add, r0, r0, r0)
	f.reduceExp(exponentBias)
	f.shift(r1, r1, mantissaBits)
	f.do(mul, r2, r2, r0)
	f.do(sub, r0, r1, f.k(1))
	f.each(f.multiplyAdd, r0, r1, r2)
	f.do(add, r1, r0, f.k(2))
	f.do(div, r2, r0, r1)
	f.x(r0)
	f.do(andBits, r0, r0, f.k(signBit))
	f.do(xorBits, r2, r2, r0)
}

// gelu finds -Φ(-|x|) as e**(-x²/2) times a polynomial in 3√2 / (3√2 + |x|).
func (f *formula) gelu() {
	f.abs()
	f.do(add, r0, r2, f.k(3*math.Sqrt2))
	f.do(div, r1, f.k(3*math.Sqrt2), r0)
	f.do(sub, r4, r1, f.k(0.5))
	f.aside = f.horner(f.number, r3, r4, -0.0895005721, -0.326233554, -0.491208958, -0.600463049, -0.573243333,
		-0.390420529, -0.13824287, 0.0497567618, 0.0845222715, -0.0271475622)
	f.do(mul, r0, r2, f.k(-0.5))
	f.do(mul, r0, r0, r2)
	f.normalExp()
	f.x(r0)
	// Φ(x) is 0 + Φ(-|x|) below zero, and 1 - Φ(-|x|) above.
	f.do(andBits, r2, r0, f.k(signBit))
	f.do(xorBits, r3, r3, r2)
	f.do(xorBits, r2, r2, f.k(0.5))
	f.do(add, r2, r2, shared)
	f.each(f.multiplyAdd, r2, r3, r1)
	f.do(mul, r2, r2, r0)
}

// log takes x as 2**k * (1+f), with 1+f between √½ and √2.
func (f *formula) log() {
	const lift = 1 << mantissaBits // makes a subnormal number normal
	f.x(r0)
	f.each(f.less, r4, r0, f.k(0x1p-126))
	f.do(andBits, r1, r4, f.k(lift-1))
	f.each(f.multiplyAdd, r0, r0, r1)
	f.do(andBits, r4, r4, f.k(mantissaBits))
	f.do(subBits, r1, r0, f.k(math.Sqrt2/2))
	f.do(subBits, r1, r1, f.k(-4)) // whose bits are minus those of 1, and so add the bias
	f.shift(r1, r1, -mantissaBits)
	f.shift(r2, r1, mantissaBits)
	f.do(subBits, r2, r2, f.k(1))
	f.do(subBits, r0, r0, r2)
	f.do(orBits, r1, r1, f.k(lift))
	f.do(sub, r1, r1, f.k(lift+exponentBias))
	f.do(sub, r4, r1, r4) // k

	f.do(add, r1, r0, f.k(1))
	f.do(sub, r0, r0, shared)
	f.do(div, r1, r0, r1) // s, for which ln(1+f) is 2 atanh(s), and 2s is f - sf
	f.do(mul, r3, r1, r1)
	f.polynomial(r2, r3, 2.0/3, 0.400000151, 0.28562198, 0.230499643)
	f.do(mul, r2, r2, r3)
	f.do(sub, r2, r2, r0)
	f.each(f.scaleAndAdd, r2, r1, r0)
	f.each(f.multiplyAdd, r2, r4, f.k(math.Ln2-ln2High))
	f.each(f.multiplyAdd, r2, r4, f.k(ln2High))

	// So far zero, infinity, NaN and negative numbers have all given finite results.
	f.x(r0)
	f.each(f.less, r1, r0, f.k(math.Inf(1)))
	f.do(clearBits, r1, r0, r1)
	f.each(f.less, r3, f.k(0), r0)
	f.each(f.less, r4, r0, shared)
	f.do(clearBits, r3, f.k(math.Inf(-1)), r3)
	f.do(add, r2, r2, r1)
	f.do(add, r2, r2, r3)
	f.do(orBits, r2, r2, r4)
}

func (f *formula) sqrt() {
	f.x(r2)
	f.each(func(dst, a, _ vector) { f.squareRoot(dst, a) }, r2, r2, r2)
}

func (g *generator) functions() {
	for _, function := range []struct {
		name  string
		write func(*formula)
	}{
		{"Exp", (*formula).exp}, {"Log", (*formula).log},
		{"Sigmoid", (*formula).sigmoid}, {"SiLU", (*formula).siLU}, {"Tanh", (*formula).tanh},
		{"GELU", (*formula).gelu}, {"GELUTanh", (*formula).geluTanh}, {"Abs", (*formula).abs}, {"Sqrt", (*formula).sqrt},
	} {
		g.assign(f32, "unary[arith."+function.name+"]", g.mapping("unary"+function.name, "", r2, function.write))
	}
	g.assign(f32, "shiftedExp", g.mapping("shiftedExp", ", shift T", r1, (*formula).shiftedExp))
	g.assign(f32, "constants", fmt.Sprintf("%#v", g.constants))
}

// mapping applies a formula to whole vectors, and then to single elements, so
// that a value's result does not depend on its position.
func (g *generator) mapping(name, parameters string, result vector, write func(*formula)) string {
	name = g.function(name+f32.name, f32, "(dst, src *T, vectors, singles int, constants *uint32"+parameters+")")
	defer g.end()
	dst, src := g.param("dst"), g.param("src")
	f := &formula{generator: g, table: g.param("constants")}
	f.argument = func(i int, v vector) { g.load(v, at(src, i*g.vectorBytes), f32) }
	g.unrolled(g.param("vectors"), copies, func(steps int) {
		f.copies = steps
		write(f)
		for i := range steps {
			g.store(at(dst, i*g.vectorBytes), result+vector(i*perCopy), f32)
		}
		g.advanceBy(src, steps*g.vectorBytes)
		g.advanceBy(dst, steps*g.vectorBytes)
	})
	singles := g.param("singles")
	g.jumpIfLess(singles, 1, "finished")
	g.label("single")
	f.copies, f.argument = 1, func(_ int, v vector) { g.loadFactor(v, at(src, 0)) }
	write(f)
	g.storeFirstLane(at(dst, 0), result)
	g.advanceBy(src, f32.bytes)
	g.advanceBy(dst, f32.bytes)
	g.repeat(singles, "single")
	g.label("finished")
	return name
}
