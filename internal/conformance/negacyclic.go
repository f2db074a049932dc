package conformance

import (
	"context"
	"math/big"
	"math/bits"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
)

func productModulo(a, b, prime uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return bits.Rem64(high, low, prime)
}

// schoolbook returns coefficient k of a·b modulo X^N + 1.
func schoolbook(a, b []uint64, k int, prime uint64) (total uint64) {
	for i := range a {
		if i <= k {
			total = (total + productModulo(a[i], b[k-i], prime)) % prime
		} else {
			total = (total + prime - productModulo(a[i], b[len(b)+k-i], prime)) % prime
		}
	}
	return total
}

func (suite) NegacyclicTransformsMultiply(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		primes, logs := []uint64{0x1fffffffffe00001, 786433}, []int{4, 12}
		if r.full() {
			logs = append(logs, 9, 11, 13, 16, 17)
		}
		for _, logN := range logs {
			n, vector := 1<<logN, succeeded[[]uint64](r)
			ring := succeeded[*ntt.Ring](r)(ntt.NewRing(r.s.FHE(), n, primes...))
			size := n * len(primes)
			pair := tabulate(2*size, func(i int) uint64 { return primes[i/n%2] - 1 - r.random.Uint64N(primes[i/n%2])*uint64(min(i%5, 1)) })
			transforms := vector(ring.NTT(pair))
			product := vector(ring.InverseNTT(tabulate(size, func(i int) uint64 { return productModulo(transforms[i], transforms[size+i], primes[i/n]) })))
			for limb, prime := range primes {
				a, b := pair[limb*n:][:n], pair[size+limb*n:][:n]
				for _, k := range append(r.random.Perm(n)[:min(n, 1<<20/n)], 0, n-1) {
					if got, want := product[limb*n+k], schoolbook(a, b, k, prime); got != want {
						r.Fatalf("N = %d: coefficient %d modulo %d is %d, want %d", n, k, prime, got, want)
					}
				}
				// Value 1 is that at ψ^(N+1).
				point, want := new(big.Int).Exp(new(big.Int).SetUint64(ring.Roots()[limb]), big.NewInt(int64(n+1)), new(big.Int).SetUint64(prime)).Uint64(), uint64(0)
				for _, coefficient := range slices.Backward(a) {
					want = (productModulo(want, point, prime) + coefficient) % prime
				}
				if transforms[limb*n+1] != want {
					r.Errorf("N = %d: the values modulo %d are not in the order promised", n, prime)
				}
			}

			memory := succeeded[*gpu.Buffer](r)(r.s.NewBuffer(3 * 16 * size))
			part := func(i int) gpu.Span { return memory.Range(i*16*size, 16*size) }
			r.ok(r.s.Queue().Write(part(0), device.Bytes(pair)))
			r.ok(ring.NTTSpan(part(1), part(0)))
			r.ok(ring.InverseNTTSpan(part(2), part(1)))
			all := make([]uint64, 3*len(pair))
			if r.ok(r.s.Queue().Read(device.Bytes(all), memory.Span())); !slices.Equal(all, slices.Concat(pair, transforms, pair)) {
				r.Errorf("N = %d: the transforms on the device differ", n)
			}
			r.fails(ring.NTTSpan(part(0), part(0)), "NTTSpan", gpu.ErrInvalidArgument, "overlaps")
			r.fails(errOf(ring.NTT(pair[1:])), "NTT", gpu.ErrInvalidShape)
			ended, cancel := context.WithCancel(r.Context())
			cancel()
			r.fails(errOf(ring.On(r.s.WithContext(ended).FHE()).NTT(pair)), "NTT", context.Canceled)
			r.ok(ring.Close())
			r.fails(errOf(ring.NTT(pair)), "NTT", gpu.ErrSessionClosed)
		}
		r.fails(errOf(ntt.NewRing(r.s.FHE(), 24, 97)), "NewRing", gpu.ErrInvalidArgument, "power of two")
		r.fails(errOf(ntt.NewRing(r.s.FHE(), 16, 33)), "NewRing", gpu.ErrInvalidArgument, "no prime")
		r.fails(errOf(ntt.NewRing(r.s.FHE(), 32, 97)), "NewRing", gpu.ErrInvalidArgument, "no root")
		r.fails(errOf(ntt.NewRing(r.s.FHE(), 16, 97, 97)), "NewRing", gpu.ErrInvalidArgument, "twice")
	})
}

// Polynomials lie along Z, where most devices have room for 65,535 groups.
func (suite) NegacyclicTransformsPassTheGridLimit(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const n, count, kinds, prime = 16, 1<<16 + 5, 7, 97
		ring, vector := succeeded[*ntt.Ring](r)(ntt.NewRing(r.s.FHE(), n, prime)), succeeded[[]uint64](r)
		few := tabulate(kinds*n, func(int) uint64 { return r.random.Uint64N(prime) })
		repeated := func(rows []uint64) []uint64 { return slices.Repeat(rows, count/kinds+1)[:count*n] }
		if !slices.Equal(vector(ring.NTT(repeated(few))), repeated(vector(ring.NTT(few)))) {
			r.Error("a large batch has other transforms than a small one")
		}
		r.ok(ring.Close())
	})
}
