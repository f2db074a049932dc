package curve

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Group is a point with a complete addition.
type Group[P any] interface {
	Identity() P
	Neg() P
	Add(P) P
}

// Scalar is a 256-bit number, least significant word first.
type Scalar = [8]uint32

const (
	digitBits = 4
	// AllDigits is how many digits a full scalar has.
	AllDigits = 256 / digitBits
	// greatestDigit is also what each digit but the top one is stored above its value.
	greatestDigit = 1 << (digitBits - 1)
	// MostTerms is the most that Combine takes.
	MostTerms = 2

	fixedBits    = 8
	fixedWindows = 256 / fixedBits
)

// Term is a point and its scalar, in signed digits.
type Term[P any] struct {
	Point  P
	Digits Scalar
}

// NewTerm returns k·p, for k below 2²⁵⁵.
func NewTerm[P any](p P, k Scalar) Term[P] {
	const biases = 0x88888888
	digits, _ := simt.AddChain(k, Scalar{biases, biases, biases, biases, biases, biases, biases, biases >> digitBits})
	return Term[P]{p, digits}
}

func (t *Term[P]) digit(place int32) int32 {
	stored := int32(t.Digits[place/8] >> (place % 8 * digitBits) & (1<<digitBits - 1))
	if place == AllDigits-1 {
		return stored
	}
	return stored - greatestDigit
}

// Multiples returns the table that Combine takes for a fixed point. It is for the host.
func Multiples[P Group[P]](base P) []P {
	table := make([]P, 0, fixedWindows<<fixedBits)
	for range fixedWindows {
		sum := base.Identity()
		for range 1 << fixedBits {
			table, sum = append(table, sum), sum.Add(base)
		}
		base = sum
	}
	return table
}

// Combine returns the sum of the terms, whose scalars have the given number of
// digits, and of fixed times the point that multiples was made of.
//
// Each step is one addition, so that the kernel holds one copy of its code and all
// threads stay together. The scalars are public: they index tables.
func Combine[P Group[P]](terms []Term[P], digits int32, fixed Scalar, multiples []P) (sum P) {
	var table [MostTerms * greatestDigit]P
	count := int32(len(terms))
	tableSteps, digitSteps := count*greatestDigit, digits*(digitBits+count)-digitBits
	place, turn := digits-1, int32(0) // a turn below 0 doubles, and any other adds that term
	for step := -tableSteps; step < digitSteps+fixedWindows; step++ {
		if step <= 0 && step&(greatestDigit-1) == 0 {
			sum = sum.Identity()
		}
		addend := sum
		switch {
		case step < 0:
			addend = terms[(step+tableSteps)/greatestDigit].Point
		case step < digitSteps:
			if turn >= 0 {
				digit := terms[turn].digit(place)
				addend = table[turn*greatestDigit+max(digit, -digit, 1)-1]
				if digit == 0 {
					addend = sum.Identity()
				} else if digit < 0 {
					addend = addend.Neg()
				}
			}
			if turn++; turn == count {
				place, turn = place-1, -digitBits
			}
		default:
			addend = multiples[(step-digitSteps)<<fixedBits+int32(fixed[0]&(1<<fixedBits-1))]
			fixed = field.ShiftRight(fixed, fixedBits)
		}
		if sum = sum.Add(addend); step < 0 {
			table[step+tableSteps] = sum
		}
	}
	return sum
}
