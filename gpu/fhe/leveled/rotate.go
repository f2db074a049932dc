package leveled

import (
	"math/bits"
	"strconv"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/rns"
)

// Rotate moves the slots of each row to the left, in a circle.
func (e *Evaluator[V]) Rotate(x *Ciphertext, steps int) (*Ciphertext, error) {
	return e.run("Rotate", func(c call[V]) value { return c.rotate(x.object.value, rns.Polys{}, steps) }, x)
}

// RotateHoisted returns Rotate for each number of steps. They share the costliest part, the digits of x.
func (e *Evaluator[V]) RotateHoisted(x *Ciphertext, steps []int) ([]*Ciphertext, error) {
	c, _, err := e.begin("RotateHoisted", x)
	if err != nil {
		return nil, err
	}
	results, polys, digits := make([]*Ciphertext, len(steps)), make([]rns.Polys, len(steps)), c.digitsOf(x.object.value, 1)
	for i := 0; i < len(steps) && !c.Failed(); i++ {
		rotated := c.rotate(x.object.value, digits, steps[i])
		results[i], polys[i] = &Ciphertext{object{value: rotated, id: e.scheme.id}}, rotated.Polys
	}
	owners, err := c.End(polys...)
	if err != nil {
		return nil, err
	}
	for i, owner := range owners {
		results[i].object.owner = owner
	}
	return results, nil
}

// Conjugate returns the complex conjugates under CKKS, and swaps the two rows under BGV and BFV.
func (e *Evaluator[V]) Conjugate(x *Ciphertext) (*Ciphertext, error) {
	return e.run("Conjugate", func(c call[V]) value {
		return c.automorphism(x.object.value, rns.Polys{}, c.scheme.conjugation(), "conjugation")
	}, x)
}

func rotationName(steps int) string { return "a rotation by " + strconv.Itoa(steps) }

// rotate makes the digits of x unless they are given.
func (c call[V]) rotate(x value, digits rns.Polys, steps int) value {
	return c.automorphism(x, digits, c.scheme.parameters.GaloisElement(steps), rotationName(steps))
}

func (c call[V]) automorphism(x value, digits rns.Polys, galois uint64, purpose string) value {
	if !c.isLinear(x) {
		return value{}
	} else if galois == 1 {
		return c.affine(x, one, zero)
	}
	key := c.key(galois, x.level, purpose)
	result := c.newValue(2, x.level, x.meta)
	defer c.Block()()
	if digits.Count == 0 {
		digits = c.digitsOf(x, 1)
	}
	c.divideByP(result, c.ApplyKey(digits, key, c.extended(x.level)), x.Part(0, 1), galois)
	return result
}

// SumRotations returns the rotations that SumSlots needs keys for: the powers of two below count.
func SumRotations(count int) (rotations []int) {
	for power := range bits.Len(uint(max(count, 1) - 1)) {
		rotations = append(rotations, 1<<power)
	}
	return rotations
}

// SumSlots gives each slot the sum of count slots of its row, from itself on, in a circle.
func (e *Evaluator[V]) SumSlots(x *Ciphertext, count int) (*Ciphertext, error) {
	return e.run("SumSlots", func(c call[V]) value {
		window, columns := x.object.value, 1<<x.object.meta.LogDimensions.Cols
		if !c.require(count >= 1 && count <= columns, driver.ErrInvalidArgument, "the count %d is not from 1 to %d", count, columns) {
			return value{}
		} else if count == 1 {
			return c.affine(window, one, zero)
		}
		// window sums width slots, and total count%width of them.
		var total value
		for width := 1; width <= count; width *= 2 {
			if count&width != 0 && total.Count == 0 {
				total = window
			} else if count&width != 0 {
				total = c.add(window, c.rotate(total, rns.Polys{}, width), 1)
			}
			if 2*width <= count {
				window = c.add(window, c.rotate(window, rns.Polys{}, width), 1)
			}
		}
		return total
	}, x)
}
