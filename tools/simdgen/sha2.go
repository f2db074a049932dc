package main

import "fmt"

// sha2Shape is what tells SHA-256 from SHA-512, by FIPS 180-4, sections 4.1.2 and 4.1.3.
type sha2Shape struct {
	name   string
	word   format
	rounds int
	// Each function is three rotations to the right, of which the last is a shift in those of the schedule.
	ofA, ofE, ofEarlyWord, ofLateWord [3]int
}

var sha2Shapes = []sha2Shape{
	{"sha256", f32, 64, [3]int{2, 13, 22}, [3]int{6, 11, 25}, [3]int{7, 18, 3}, [3]int{17, 19, 10}},
	{"sha512", f64, 80, [3]int{28, 34, 39}, [3]int{14, 18, 41}, [3]int{1, 8, 7}, [3]int{19, 61, 6}},
}

// sha2 writes the compression of big-endian words. It needs 32 registers, and logic on three inputs.
func (g *generator) sha2(m *x86, shape sha2Shape) string {
	const window, term, spare, other vector = 8, 24, 25, 26
	t := shape.word
	name := g.function(shape.name, t, fmt.Sprintf("(chain, words, constants *uint%d)", 8*t.bytes))
	defer g.end()
	chain, words, constants := g.param("chain"), g.param("words"), g.param("constants")
	word := func(round int) vector { return window + vector(round%16) }
	addMixed := func(sum, src vector, right [3]int, shifts bool) {
		g.rotateBits(term, src, 8*t.bytes-right[0])
		g.rotateBits(spare, src, 8*t.bytes-right[1])
		if shifts {
			m.shiftWordsRight(other, src, right[2])
		} else {
			g.rotateBits(other, src, 8*t.bytes-right[2])
		}
		m.logic(parity, term, spare, other)
		m.addWords(sum, term)
	}
	addLogic := func(sum vector, table uint8, a, b, c vector) {
		m.move(term, a)
		m.logic(table, term, b, c)
		m.addWords(sum, term)
	}
	sixteenRounds := func(more bool) {
		for round := range 16 {
			working := func(i int) vector { return vector((i + 16 - round) % 8) } // they move on by changing names
			a, d, e, h := working(0), working(3), working(4), working(7)
			g.broadcast(term, at(constants, round*t.bytes))
			m.addWords(term, word(round))
			m.addWords(h, term)
			addLogic(h, choice, e, working(5), working(6))
			addMixed(h, e, shape.ofE, false)
			m.addWords(d, h)
			addLogic(h, majority, a, working(1), working(2))
			addMixed(h, a, shape.ofA, false)
			if more {
				m.addWords(word(round), word(round+9))
				addMixed(word(round), word(round+1), shape.ofEarlyWord, true)
				addMixed(word(round), word(round+14), shape.ofLateWord, true)
			}
		}
	}

	for i := range 8 {
		g.load(vector(i), row(chain, i), t)
	}
	for i := range 16 {
		g.load(word(i), row(words, i), t)
		m.reverseBytes(word(i))
	}
	turns := g.constant(shape.rounds/16 - 1)
	g.label("rounds")
	sixteenRounds(true)
	g.advanceBy(constants, 16*t.bytes)
	g.repeat(turns, "rounds")
	sixteenRounds(false)
	for i := range 8 {
		g.load(term, row(chain, i), t)
		m.addWords(term, vector(i))
		g.store(row(chain, i), term, t)
	}
	return name
}
