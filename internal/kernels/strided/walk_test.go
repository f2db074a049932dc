package strided_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/strided"
)

func TestDivisorAgreesWithDivision(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	divisors := []int{math.MaxInt}
	for power := range 62 {
		divisors = append(divisors, max(1<<power-1, 1), 1<<power, 1<<power+1, 1<<power+random.IntN(1<<power))
	}
	for n := range 2000 {
		divisors = append(divisors, n+1, 1+random.IntN(1<<31))
	}
	for _, value := range divisors {
		// A reciprocal's error is greatest at the last multiple before it gives way to division.
		last := (1<<31 - 1) / value * value
		dividends := []int{0, 1, value - 1, value, last, max(last-1, 0), 1<<31 - 1, 1 << 31, 1 << 32, math.MaxInt, random.IntN(1 << 31), random.Int()}
		for _, n := range dividends {
			if q, r := strided.NewDivisor(value).Divide(n); q != n/value || r != n%value {
				t.Fatalf("%d / %d = %d remainder %d, want %d remainder %d", n, value, q, r, n/value, n%value)
			}
		}
	}
}

func TestQuadsVisitEveryElementInOrder(t *testing.T) {
	origin, inner, middle, outer := [2]int{5, 1000}, [2]int{1, -3}, [2]int{0, 50}, [2]int{1 << 33, -200}
	for _, length := range []int{1, 4, 7} {
		var want, got [][2]int
		for i := range 2 * 3 * length {
			var at [2]int
			for operand := range at {
				at[operand] = origin[operand] + i%length*inner[operand] + i/length%3*middle[operand] + i/length/3*outer[operand]
			}
			want = append(want, at)
		}
		var quads strided.Quads[[2]int]
		quads.Start(origin, length, inner)
		quads.AddOuter(3, middle)
		quads.AddOuter(2, outer)
		for step := range quads.Count {
			at, count := quads.Quad(step)
			for i := range int(count) {
				got = append(got, [2]int{at[0] + i*quads.Strides[0], at[1] + i*quads.Strides[1]})
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("rows of %d: visited %v, want %v", length, got, want)
		}
	}
}
