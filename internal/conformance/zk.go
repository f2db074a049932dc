package conformance

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"testing"

	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	blsfft "github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"
	bnfr "github.com/consensys/gnark-crypto/ecc/bn254/fr"
	bnfft "github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	bear "github.com/consensys/gnark-crypto/field/babybear"
	bearfft "github.com/consensys/gnark-crypto/field/babybear/fft"
	gold "github.com/consensys/gnark-crypto/field/goldilocks"
	goldfft "github.com/consensys/gnark-crypto/field/goldilocks/fft"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
)

// fieldRig is a test on one field. Its references come from gnark-crypto or from math/big.
type fieldRig[E comparable] struct {
	*rig
	f             zk.Field[E, []E]
	prime         *big.Int
	fromBig       func(*big.Int) E
	add, sub, mul func(x, y E) E
	exp           func(x E, exponent *big.Int) E
	// gnarkNTT leaves its result in bit-reversed order. A prime that is given at run time has none.
	gnarkNTT func(values []E, coset bool)
}

type fieldTests interface {
	arithmetic()
	transforms()
	polynomials()
	folds()
}

func gnarkRig[E comparable, P interface {
	*E
	Add(x, y *E) *E
	Sub(x, y *E) *E
	Mul(x, y *E) *E
	Exp(x E, exponent *big.Int) *E
	SetBigInt(n *big.Int) *E
}, D, O any, Domain interface{ FFT([]E, D, ...O) }, DO any](
	r *rig, f zk.Field[E, []E], prime *big.Int, newDomain func(uint64, ...DO) Domain, dif D, onCoset O,
) *fieldRig[E] {
	return &fieldRig[E]{
		rig: r, f: f, prime: prime,
		fromBig: func(n *big.Int) E { return *P(new(E)).SetBigInt(n) },
		add:     func(x, y E) E { return *P(&x).Add(&x, &y) },
		sub:     func(x, y E) E { return *P(&x).Sub(&x, &y) },
		mul:     func(x, y E) E { return *P(&x).Mul(&x, &y) },
		exp:     func(x E, exponent *big.Int) E { return *P(new(E)).Exp(x, exponent) },
		gnarkNTT: func(values []E, coset bool) {
			var options []O
			if coset {
				options = append(options, onCoset)
			}
			newDomain(uint64(len(values))).FFT(values, dif, options...)
		},
	}
}

func (r *rig) bn254() *fieldRig[bnfr.Element] {
	return gnarkRig(r, bn254.On(r.s.ZK()), bnfr.Modulus(), bnfft.NewDomain, bnfft.DIF, bnfft.OnCoset())
}

func (r *rig) bls12381() *fieldRig[blsfr.Element] {
	return gnarkRig(r, bls12381.On(r.s.ZK()), blsfr.Modulus(), blsfft.NewDomain, blsfft.DIF, blsfft.OnCoset())
}

func (r *rig) goldilocks() *fieldRig[gold.Element] {
	return gnarkRig(r, goldilocks.On(r.s.ZK()), gold.Modulus(), goldfft.NewDomain, goldfft.DIF, goldfft.OnCoset())
}

func (r *rig) babyBear() *fieldRig[bear.Element] {
	return gnarkRig(r, babybear.On(r.s.ZK()), bear.Modulus(), bearfft.NewDomain, bearfft.DIF, bearfft.OnCoset())
}

func (r *rig) primeField(p uint64) *fieldRig[uint64] {
	f, err := zk.Prime(r.s.ZK(), p)
	r.ok(err)
	prime := new(big.Int).SetUint64(p)
	fromBig := func(n *big.Int) uint64 { return new(big.Int).Mod(n, prime).Uint64() }
	through := func(op func(z, x, y *big.Int) *big.Int) func(x, y uint64) uint64 {
		return func(x, y uint64) uint64 {
			return fromBig(op(new(big.Int), new(big.Int).SetUint64(x), new(big.Int).SetUint64(y)))
		}
	}
	return &fieldRig[uint64]{
		rig: r, f: f, prime: prime, fromBig: fromBig,
		add: through((*big.Int).Add), sub: through((*big.Int).Sub), mul: through((*big.Int).Mul),
		exp: func(x uint64, exponent *big.Int) uint64 {
			if power := new(big.Int).Exp(new(big.Int).SetUint64(x), exponent, prime); power != nil {
				return power.Uint64()
			}
			return 0
		},
	}
}

// nttPrime is just below 2⁶⁴, and has roots of unity up to the order 2³⁴.
const nttPrime = 1<<64 - 1<<34 + 1

func (r *rig) onEveryField(test func(fieldTests), morePrimes ...uint64) {
	r.run("BN254", func(r *rig) { test(r.bn254()) })
	r.run("BLS12-381", func(r *rig) { r.needFullTier(); test(r.bls12381()) })
	r.run("Goldilocks", func(r *rig) { r.needFullTier(); test(r.goldilocks()) })
	r.run("BabyBear", func(r *rig) { r.needFullTier(); test(r.babyBear()) })
	for _, p := range append(morePrimes, nttPrime) {
		r.run(strconv.FormatUint(p, 10), func(r *rig) { r.needFullTier(); test(r.primeField(p)) })
	}
}

func (r *fieldRig[E]) small(n int) E { return r.fromBig(big.NewInt(int64(n))) }

// elements are random, but for one in eight that is at an edge of the field.
func (r *fieldRig[E]) elements(n int) []E {
	edges := []E{r.small(0), r.small(1), r.small(-1), r.small(-2), r.fromBig(new(big.Int).Rsh(r.prime, 1))}
	values, x, factor := make([]E, n), r.element(), r.element()
	for i := range values {
		x = r.add(r.mul(x, factor), factor)
		if values[i] = x; r.random.IntN(8) == 0 {
			values[i] = edges[r.random.IntN(len(edges))]
		}
	}
	return values
}

func (r *fieldRig[E]) element() E { return r.fromBig(new(big.Int).SetBytes(r.randomBytes(40))) }

func (r *fieldRig[E]) same(what string, got, want []E) {
	r.Helper()
	if len(got) != len(want) {
		r.Fatalf("%s: got %d elements, want %d", what, len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			r.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
}

// guarded uploads values as a view between two elements, which it checks when the result is read.
func (r *fieldRig[E]) guarded(values []E) (view *zk.Vector[E], read func() []E) {
	r.Helper()
	guard := []E{r.small(-1)}
	whole, err := r.f.Upload(slices.Concat(guard, values, guard))
	r.ok(err)
	view, err = whole.Slice(1, 1+len(values))
	r.ok(err)
	return view, func() []E {
		r.Helper()
		got, err := r.f.Download(whole)
		r.ok(err)
		r.same("the guards", []E{got[0], got[len(got)-1]}, slices.Repeat(guard, 2))
		return got[1 : len(got)-1]
	}
}

// operands are those of one call, on slices or on vectors.
type operands[E comparable, V zk.Data[E]] struct {
	zk.Field[E, V]
	dst, a, b V
}

type (
	onSlices[E comparable]  = operands[E, []E]
	onVectors[E comparable] = operands[E, *zk.Vector[E]]
)

// check runs an operation on slices, and on vectors. With inPlace the result on vectors replaces a.
func (r *fieldRig[E]) check(what string, want, a, b []E, inPlace bool, slice func(onSlices[E]) error, vector func(onVectors[E]) error) {
	r.Helper()
	got := slices.Repeat([]E{r.small(1)}, len(want))
	o := onVectors[E]{Field: r.f.Resident()}
	var read, readA func() []E
	o.dst, read = r.guarded(got)
	o.a, readA = r.guarded(a)
	o.b, _ = r.guarded(b)
	r.ok(slice(onSlices[E]{r.f, got, a, b}))
	r.same(what+" of slices", got, want)
	if inPlace {
		o.dst, read = o.a, readA
	}
	r.ok(vector(o))
	r.same(what+" of vectors", read(), want)
	if !inPlace {
		r.same("the input of "+what, readA(), a)
	}
}

func (suite) FieldArithmetic(t *testing.T) {
	beyondTheSample(t, func(r *rig) { r.onEveryField(fieldTests.arithmetic, 3, 65537, 1<<61-1, math.MaxUint64-58) })
}

func (r *fieldRig[E]) arithmetic() {
	for round, n := range []int{0, 1, 257, 1031, 17_001} {
		a, b, factor, inPlace := r.elements(n), r.elements(n), r.element(), round%2 == 0
		each := func(op func(x, y E) E) []E {
			want := make([]E, n)
			for i := range want {
				want[i] = op(a[i], b[i])
			}
			return want
		}
		got := slices.Clone(a)
		r.ok(r.f.Inverse(got, got))
		for i, x := range a {
			if zero := *new(E); x == zero && got[i] != zero || x != zero && r.mul(x, got[i]) != r.small(1) {
				r.Fatalf("the inverse of element %d of %d, %v, is not %v", i, n, x, got[i])
			}
		}
		r.check("Inverse", got, a, nil, inPlace,
			func(o onSlices[E]) error { return o.Inverse(o.dst, o.a) }, func(o onVectors[E]) error { return o.Inverse(o.dst, o.a) })
		if n > 2000 {
			continue
		}
		r.check("Add", each(r.add), a, b, inPlace,
			func(o onSlices[E]) error { return o.Add(o.dst, o.a, o.b) }, func(o onVectors[E]) error { return o.Add(o.dst, o.a, o.b) })
		r.check("Sub", each(r.sub), a, b, inPlace,
			func(o onSlices[E]) error { return o.Sub(o.dst, o.a, o.b) }, func(o onVectors[E]) error { return o.Sub(o.dst, o.a, o.b) })
		r.check("Mul", each(r.mul), a, b, inPlace,
			func(o onSlices[E]) error { return o.Mul(o.dst, o.a, o.b) }, func(o onVectors[E]) error { return o.Mul(o.dst, o.a, o.b) })
		r.check("Scale", each(func(x, _ E) E { return r.mul(x, factor) }), a, nil, inPlace,
			func(o onSlices[E]) error { return o.Scale(o.dst, o.a, factor) }, func(o onVectors[E]) error { return o.Scale(o.dst, o.a, factor) })
		r.check("Copy", a, a, nil, inPlace,
			func(o onSlices[E]) error { return o.Copy(o.dst, o.a) }, func(o onVectors[E]) error { return o.Copy(o.dst, o.a) })
	}
	a, order := append(r.elements(20), r.small(0)), new(big.Int).Sub(r.prime, big.NewInt(1))
	for _, e := range []*big.Int{new(big.Int), big.NewInt(1), big.NewInt(6), big.NewInt(-3), order, new(big.Int).SetBytes(r.randomBytes(50))} {
		var want []E
		for _, x := range a {
			want = append(want, r.exp(x, e))
		}
		r.check("Pow "+e.String(), want, a, nil, false,
			func(o onSlices[E]) error { return o.Pow(o.dst, o.a, e) }, func(o onVectors[E]) error { return o.Pow(o.dst, o.a, e) })
	}
}
