package tfhe

import (
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// formula is what an operation computes for each item.
type formula struct {
	// Without a table the result is the one sum. With one, each sum is bootstrapped
	// through it, and the result is the total of those and of constant.
	sums     []weightedSum
	table    []uint32
	constant uint32
	result   encoding
}

// weightedSum combines the inputs with the numbers a and b.
type weightedSum struct {
	torus.Sum
	a, b int
}

func sumOf(a, weightA, b, weightB, eighths int) weightedSum {
	return weightedSum{torus.Sum{A: uint32(weightA), B: uint32(weightB), Constant: uint32(eighths * eighth)}, a, b}
}

// signOf gives true for each sum whose phase is positive.
func signOf(sums ...weightedSum) formula {
	return formula{sums: sums, table: slices.Repeat([]uint32{eighth}, torus.Degree), result: bits}
}

func (e *Evaluator) gate(op string, weight, eighths int, a, b *Ciphertexts) (*Ciphertexts, error) {
	return e.evaluate(op, signOf(sumOf(0, weight, 1, weight, eighths)), a, b)
}

// Not returns ¬a for each item. It needs no bootstrap, and costs next to nothing.
func (e *Evaluator) Not(a *Ciphertexts) (*Ciphertexts, error) {
	return e.evaluate("Not", formula{sums: []weightedSum{sumOf(0, -1, 0, 0, 0)}, result: bits}, a)
}

// And returns a ∧ b for each item.
func (e *Evaluator) And(a, b *Ciphertexts) (*Ciphertexts, error) { return e.gate("And", 1, -1, a, b) }

// Or returns a ∨ b for each item.
func (e *Evaluator) Or(a, b *Ciphertexts) (*Ciphertexts, error) { return e.gate("Or", 1, 1, a, b) }

// Xor returns a ≠ b for each item.
func (e *Evaluator) Xor(a, b *Ciphertexts) (*Ciphertexts, error) { return e.gate("Xor", 2, 2, a, b) }

// Nand returns ¬(a ∧ b) for each item.
func (e *Evaluator) Nand(a, b *Ciphertexts) (*Ciphertexts, error) { return e.gate("Nand", -1, 1, a, b) }

// Nor returns ¬(a ∨ b) for each item.
func (e *Evaluator) Nor(a, b *Ciphertexts) (*Ciphertexts, error) { return e.gate("Nor", -1, -1, a, b) }

// Xnor returns a = b for each item.
func (e *Evaluator) Xnor(a, b *Ciphertexts) (*Ciphertexts, error) {
	return e.gate("Xnor", -2, -2, a, b)
}

// Mux returns a where the condition is true, and b elsewhere. It costs two gates.
func (e *Evaluator) Mux(condition, a, b *Ciphertexts) (*Ciphertexts, error) {
	either := signOf(sumOf(0, 1, 1, 1, -1), sumOf(0, -1, 2, 1, -1))
	either.constant = eighth
	return e.evaluate("Mux", either, condition, a, b)
}

// Add returns a + b for each pair of integers, with no bootstrap. A sum that reaches the modulus
// decrypts to its remainder, but must not be bootstrapped: that would negate the table's entry.
// Noise adds up, and a sum too noisy to bootstrap is refused with [fhe.ErrTooNoisy].
func (e *Evaluator) Add(a, b *Ciphertexts) (*Ciphertexts, error) {
	q, err := e.begin("Add", a, b)
	if err != nil {
		return nil, err
	}
	sum := encoding{a.modulus, a.terms + b.terms}
	if a.modulus == 0 {
		return nil, q.Fail(errs.BadArgument("bits cannot be added"))
	}
	if err := e.parameters.checkNoise(sum); err != nil {
		return nil, q.Fail(err)
	}
	return e.evaluate("Add", formula{sums: []weightedSum{sumOf(0, 1, 1, 1, 0)}, result: sum}, a, b)
}

// Bootstrap returns table[x] for each integer x, with its noise refreshed. The table
// has an entry for each integer below the modulus, and each entry is such an integer.
func (e *Evaluator) Bootstrap(x *Ciphertexts, table []int) (*Ciphertexts, error) {
	integers := encoding{len(table), 1}
	q, err := e.begin("Bootstrap", x)
	if err == nil {
		err = q.Fail(checkIntegers(table, len(table)))
	}
	if err != nil {
		return nil, err
	}
	// Coefficient i answers for the phases from i to i+1 turns, and each integer lies in the middle of its own.
	const halfTurn = 1 << 30 / torus.Degree
	centred := weightedSum{Sum: torus.Sum{A: 1, Constant: integers.encode(1)/2 - halfTurn}}
	polynomial := make([]uint32, torus.Degree)
	for i := range polynomial {
		polynomial[i] = integers.encode(table[(2*i+1)*len(table)/(2*torus.Degree)])
	}
	return e.evaluate("Bootstrap", formula{sums: []weightedSum{centred}, table: polynomial, result: integers}, x)
}
