package main

import (
	"fmt"
	"slices"
	"strings"
)

// The hashes work on one message in each lane. Their state lies in memory, a
// row of lineBytes for each word, whatever the width of a vector.
func row(base scalar, index int) address { return at(base, index*lineBytes) }

// The tables of logic on three inputs.
const (
	firstInput, secondInput, thirdInput = 0xf0, 0xcc, 0xaa

	parity   = firstInput ^ secondInput ^ thirdInput
	chi      = firstInput ^ (thirdInput &^ secondInput)
	choice   = firstInput&secondInput | thirdInput&^firstInput
	majority = firstInput&secondInput | thirdInput&(firstInput|secondInput)
)

// keccak writes Keccak-f[1600]. The rounds go from state to spare and back.
func (g *generator) keccak() string {
	name := g.function("keccak", f64, "(state, spare, constants *uint64)")
	if m, ok := g.machine.(*x86); ok && m.is512() {
		g.keccakInRegisters(m)
		return name
	}
	state, spare, constants, pairs := g.param("state"), g.param("spare"), g.param("constants"), g.constant(12)
	g.label("rounds")
	g.keccakRound(spare, state, at(constants, 0))
	g.keccakRound(state, spare, at(constants, 8))
	g.advanceBy(constants, 16)
	g.repeat(pairs, "rounds")
	g.end()
	return name
}

// keccakInRegisters needs 32 of them, and logic on three inputs. It writes out all
// rounds, so that moving a word is only a change of its register's name.
func (g *generator) keccakInRegisters(m *x86) {
	state, constants, rotations := g.param("state"), g.param("constants"), keccakRotations()
	var word [25]vector
	for i := range word {
		word[i] = vector(i)
		g.load(word[i], row(state, i), f64)
	}
	column := func(x int) vector { return vector(25 + x%5) }
	const spare, other vector = 30, 31
	for round := range 24 {
		for x := range 5 {
			m.move(column(x), word[x])
			m.logic(parity, column(x), word[x+5], word[x+10])
			m.logic(parity, column(x), word[x+15], word[x+20])
		}
		before := word
		for x := range 5 {
			g.rotateBits(spare, column(x+1), 1)
			for y := range 5 {
				v := before[x+5*y]
				if m.logic(parity, v, spare, column(x+4)); x+y > 0 {
					g.rotateBits(v, v, rotations[x+5*y])
				}
				word[y+5*((2*x+3*y)%5)] = v
			}
		}
		for y := range 5 {
			m.move(spare, word[5*y])
			m.move(other, word[5*y+1])
			plane := append(slices.Clone(word[5*y:][:5]), spare, other)
			for x := range 5 {
				m.logic(chi, plane[x], plane[x+1], plane[x+2])
			}
		}
		g.broadcast(spare, at(constants, 8*round))
		g.apply(xorBits, word[0], word[0], spare)
	}
	for i, v := range word {
		g.store(row(state, i), v, f64)
	}
	g.end()
}

// keccakRotations follows FIPS 202, section 3.2.2.
func keccakRotations() (rotations [25]int) {
	for t, x, y := 0, 1, 0; t < 24; t, x, y = t+1, y, (2*x+3*y)%5 {
		rotations[x+5*y] = (t + 1) * (t + 2) / 2 % 64
	}
	return rotations
}

func (g *generator) keccakRound(to, from scalar, constant address) {
	const spare, other vector = 10, 11
	effect := func(x int) vector { return vector(x % 5) }
	lane := func(x int) vector { return vector(5 + x%5) }
	for x := range 5 {
		g.load(lane(x), row(from, x), f64)
		for y := 1; y < 5; y++ {
			g.load(spare, row(from, x+5*y), f64)
			g.apply(xorBits, lane(x), lane(x), spare)
		}
	}
	for x := range 5 {
		g.rotateBits(effect(x), lane(x+1), 1)
		g.apply(xorBits, effect(x), effect(x), lane(x+4))
	}
	for y := range 5 {
		for x := range 5 {
			column := (x + 3*y) % 5
			source := column + 5*x
			g.load(spare, row(from, source), f64)
			if source == 0 {
				g.apply(xorBits, lane(x), spare, effect(column))
				continue
			}
			g.apply(xorBits, spare, spare, effect(column))
			g.rotateBits(lane(x), spare, keccakRotations()[source])
		}
		for x := range 5 {
			g.apply(clearBits, spare, lane(x+2), lane(x+1))
			g.apply(xorBits, spare, spare, lane(x))
			if x == 0 && y == 0 {
				g.broadcast(other, constant)
				g.apply(xorBits, spare, spare, other)
			}
			g.store(row(to, x+5*y), spare, f64)
		}
	}
}

// blake3 writes the compression. Words 8 to 11 of its state stay in memory, in
// the first rows of tail, which it overwrites; the next rows are words 12 to 15.
func (g *generator) blake3() string {
	name := g.function("blake3", f32, "(chain, tail, words *uint32, upcoming uintptr)")
	chain, tail, words := g.param("chain"), g.param("tail"), g.param("words")
	const spare, c vector = 12, 14
	for i := range 8 {
		g.load(vector(i), row(chain, i), f32)
	}
	for i := range 4 {
		g.load(vector(8+i), row(tail, 4+i), f32)
	}
	schedule := [16]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	upcoming := g.param("upcoming")
	for round := range 7 {
		for line := round; line < g.lanes(f32); line += 7 {
			g.prefetch(row(upcoming, line))
		}
		// Half of each of four mixes at a time, so that their chains overlap.
		for step := range 16 {
			diagonal, half, i := step/8, step/4%2, step%4
			a, b, third, d := vector(i), vector(4+(i+diagonal)%4), row(tail, (i+2*diagonal)%4), vector(8+(i+3*diagonal)%4)
			g.load(spare, row(words, schedule[8*diagonal+2*i+half]), f32)
			g.addBits(a, a, spare)
			g.addBits(a, a, b)
			g.apply(xorBits, spare, d, a)
			g.rotateBits(d, spare, 32-[]int{16, 8}[half])
			g.load(c, third, f32)
			g.addBits(c, c, d)
			g.store(third, c, f32)
			g.apply(xorBits, spare, b, c)
			g.rotateBits(b, spare, 32-[]int{12, 7}[half])
		}
		previous := schedule
		for i, from := range [16]int{2, 6, 3, 10, 7, 0, 4, 13, 1, 11, 12, 5, 9, 14, 15, 8} {
			schedule[i] = previous[from]
		}
	}
	for i := range 8 {
		upper := vector(4 + i)
		if i < 4 {
			upper = c
			g.load(c, row(tail, i), f32)
		}
		g.apply(xorBits, spare, vector(i), upper)
		g.store(row(chain, i), spare, f32)
	}
	g.end()
	return name
}

func (g *generator) hashes() {
	fmt.Fprintf(&g.assignments, "s.keccak, s.blake3 = %s, %s\n", g.keccak(), g.blake3())
	if m, ok := g.machine.(*x86); ok && m.is512() {
		for _, shape := range sha2Shapes {
			fmt.Fprintf(&g.assignments, "s.%[1]s = new%[1]s(s, %[2]s)\n", strings.ToUpper(shape.name), g.sha2(m, shape))
		}
	}
}
