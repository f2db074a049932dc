package mldsa

import (
	"crypto/sha3"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

func TestDecomposeSplitsEveryCoefficient(t *testing.T) {
	for _, steps := range []uint32{16, 44} {
		p := NewParams(4, 4, 2, 39, 1<<17, steps, 80)
		step := int32(2 * p.Gamma2)
		for x := range int32(q) {
			low := x % step
			if low > step/2 {
				low -= step
			}
			high := (x - low) / step
			if x-low == q-1 {
				high, low = 0, low-1
			}
			if gotHigh, gotLow := p.Decompose(uint32(x)); int32(gotHigh) != high || gotLow != low {
				t.Fatalf("%d splits into %d and %d, want %d and %d", x, gotHigh, gotLow, high, low)
			}
		}
	}
}

// The standard's weights all but never need a second block, so this has a larger one too.
func TestChallengeIsSampleInBall(t *testing.T) {
	for _, tau := range []int{60, 200} {
		var want [pq.Degree]uint32
		stream := sha3.SumSHAKE256(make([]byte, 32), 4096)
		signs, positions := append(stream[:8:8], make([]byte, 24)...), stream[8:]
		for n := 0; n < tau; positions = positions[1:] {
			if i, j := pq.Degree-tau+n, int(positions[0]); j <= i {
				want[i] = want[j]
				want[j] = 1 + uint32(signs[n/8]>>(n%8)&1)
				n++
			}
		}
		memory := make([]uint32, 32)
		err := simt.Grid{Groups: [3]int{1}, GroupSize: [3]int{1}}.Run(func(thread *simt.Thread) {
			Challenge(thread, memory, pq.Field{Words: 16}, pq.Field{Start: 16, Words: 8}, uint32(tau), 1)
		})
		for i := range want {
			if got := memory[i/16] >> (i % 16 * 2) & 3; got != want[i] || err != nil {
				t.Fatalf("at weight %d, coefficient %d is %d with the error %v, want %d", tau, i, got, err, want[i])
			}
		}
	}
}
