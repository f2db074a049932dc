package conformance

import (
	"errors"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/bootstrapping"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

func (suite) ExactSchemesWithUnusualModuli(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for name, literal := range map[string]bgv.ParametersLiteral{
			"one prime":           {LogN: 4, LogQ: []int{60}, LogP: []int{61}, PlaintextModulus: 97},
			"fewer slots than N":  {LogN: 7, LogQ: []int{55, 45, 45}, LogP: []int{56}, PlaintextModulus: 97},
			"more P than Q":       {LogN: 5, LogQ: []int{50, 40}, LogP: []int{30, 30, 30}, PlaintextModulus: 193},
			"t above some primes": {LogN: 5, LogQ: []int{60, 60, 60, 60, 60, 35}, LogP: []int{61, 36}, PlaintextModulus: 1125899906826241},
		} {
			r.run(name, func(r *rig) {
				p, diagonals := succeeded[bgv.Parameters](r)(bgv.NewParametersFromLiteral(literal)), leveled.Diagonals[uint64]{}
				modulus := p.PlaintextModulus()
				random := func() []uint64 { return tabulate(p.MaxSlots(), func(int) uint64 { return r.random.Uint64N(modulus) }) }
				times := func(a, b uint64) uint64 { return productModulo(a, b, modulus) }
				u, v := random(), random()
				diagonals[1], diagonals[-2] = u, v
				r.inBGVAndBFV(p, insecure, append(leveled.MatrixRotations(diagonals), 3), func(e integers) {
					x, _ := e.encrypt(u, p.MaxLevel())
					y, _ := e.encrypt(v, p.MaxLevel())
					square := e.get(e.MulRelin(x, x))
					e.holds("a square plus y", e.get(e.Add(square, y)), func(i int) uint64 { return times(u[i], u[i]) + v[i] })
					e.holds("MulInteger", e.get(e.MulInteger(x, math.MinInt64)), func(i int) uint64 { return modulus - times(u[i], 1<<63) })
					e.holds("AddConstant", e.get(e.AddConstant(square, math.MaxUint64)), func(i int) uint64 { return times(u[i], u[i]) + math.MaxUint64%modulus })
					e.holds("MulPlain", e.get(e.MulPlain(x, succeeded[*leveled.Plaintext](e.rig)(e.EncodeFactor(v, x)))), func(i int) uint64 { return times(u[i], v[i]) })
					e.holds("Rotate", e.get(e.Rotate(x, 3)), func(i int) uint64 { return u[e.moved(i, 3)] })
					e.holds("Conjugate", e.get(e.Conjugate(x)), func(i int) uint64 { return u[i^len(u)/2] })
					e.holds("MulMatrix", e.get(e.MulMatrix(succeeded[*leveled.Matrix](e.rig)(e.EncodeMatrix(diagonals, x)), x)), func(i int) uint64 {
						return times(u[i], u[e.moved(i, 1)]) + times(v[i], u[e.moved(i, -2)])
					})
					if p.MaxLevel() > 0 {
						e.holds("MatchScale", e.get(e.MatchScale(x, square)), func(i int) uint64 { return u[i] })
						e.holds("Polynomial", e.get(e.Polynomial(x, []uint64{v[0], v[1]})), func(i int) uint64 { return v[0] + times(v[1], u[i]) })
					}
				})
			})
		}
	})
}

// Lattigo picks the primes that widen BFV's products without regard to Q.
func (suite) BFVWithTheLargestPrimes(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		p := r.toyBGV(1, 1)
		p = succeeded[bgv.Parameters](r)(bgv.NewParametersFromLiteral(bgv.ParametersLiteral{
			LogN: p.LogN(), Q: p.RingQMul().ModuliChain()[:2], LogP: []int{60, 60}, PlaintextModulus: plainModulus,
		}))
		r.inBGVAndBFV(p, insecure, nil, func(e integers) {
			u := e.residues(e.scheme.Slots())
			x, _ := e.encrypt(u, 1)
			e.holds("a square", e.get(e.MulRelin(x, x)), func(i int) uint64 { return u[i] * u[i] })
		})
	})
}

func (suite) CKKSWithFewSlots(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(r.toyCKKS(7, 2, 1), insecure, 1, 2, 4, -1, -2)
		defer a.close()
		for _, logSlots := range []int{0, 1, 3} {
			u, v, plain := a.complexes(1<<logSlots), a.complexes(1<<logSlots), ckks.NewPlaintext(a.parameters, 2)
			plain.LogDimensions.Cols = logSlots
			r.ok(a.peer.Encode(u, plain))
			x, mask := a.get(a.Upload(a.theirs(rlwe.NewEncryptor(a.parameters, a.secret).EncryptNew(plain)))), len(u)-1
			near := func(what string, c *leveled.Ciphertext, want func(i int) complex128) {
				if wrong := errorOf(a.open(c), want); !(wrong < 1e-8) {
					r.Errorf("%s of %d slots: the error is %g", what, len(u), wrong)
				}
			}
			near("AddPlain", a.get(a.AddPlain(x, succeeded[*leveled.Plaintext](r)(a.EncodeTerm(v, x)))), func(i int) complex128 { return u[i] + v[i] })
			near("MulConstant", a.get(a.MulConstant(x, 2i)), func(i int) complex128 { return 2i * u[i] })
			near("Rotate", a.get(a.Rotate(x, -1)), func(i int) complex128 { return u[(i-1)&mask] })
			diagonals := leveled.Diagonals[complex128]{-min(1, mask): u, min(2, mask): v}
			near("MulMatrix", a.get(a.MulMatrix(succeeded[*leveled.Matrix](r)(a.EncodeMatrix(diagonals, x)), x)), func(i int) (total complex128) {
				for k, diagonal := range diagonals {
					total += diagonal[i] * u[(i+k)&mask]
				}
				return total
			})
			near("SumSlots", a.get(a.SumSlots(x, len(u))), func(int) (total complex128) {
				for _, z := range u {
					total += z
				}
				return total
			})
		}
	})
}

func (suite) CKKSRefusesWhatCannotBeRight(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(r.toyCKKS(5, 7, 1), insecure)
		defer a.close()
		x, _ := a.encrypt(nil, 7)
		last, _ := a.encrypt(nil, 0)
		huge := slices.Repeat([]complex128{math.MaxFloat64}, 16)
		r.fails(errOf(a.Chebyshev(x, huge)), "Chebyshev", fhe.ErrNoLevel, "too large")
		r.fails(errOf(a.MulConstant(x, 1e100)), "MulConstant", fhe.ErrNoLevel, "too large")
		r.fails(errOf(a.AddConstant(last, 1e5i)), "AddConstant", fhe.ErrNoLevel, "too large")
		r.fails(errOf(a.EncodeTerm([]complex128{0, -1e5}, last)), "EncodeTerm", fhe.ErrNoLevel, "value 1 is too large")
		r.fails(errOf(a.EncodeMatrix(leveled.Diagonals[complex128]{0: huge}, x)), "EncodeMatrix", fhe.ErrNoLevel, "too large")
		if _, err := a.scheme.Encrypt(a.secret, []complex128{1e100}); !errors.Is(err, fhe.ErrNoLevel) {
			r.Errorf("Encrypt of a value past the modulus: got %v", err)
		}
		if wrong := errorOf(a.open(a.get(a.AddConstant(last, 16000))), func(int) complex128 { return 16000 }); !(wrong < 1e-8) {
			r.Errorf("a value that just fits has an error of %g", wrong)
		}
		r.fails(errOf(a.Rescale(x)), "Rescale", fhe.ErrScale, "drowns")
		r.fails(errOf(a.Polynomial(a.get(a.MulRelin(x, x)), []complex128{0, 0.3, 0.3})), "Polynomial", fhe.ErrScale, "rescale it first")
		r.fails(errOf(a.Bootstrap(x, (*bootstrapping.Evaluator)(nil))), "Bootstrap", gpu.ErrInvalidArgument)
	})
}

func (suite) LeveledSchemesFromManyGoroutines(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(r.toyCKKS(8, 2, 1), insecure)
		defer a.close()
		var group sync.WaitGroup
		for range 4 {
			u := a.complexes(a.scheme.Slots())
			group.Go(func() {
				for range 5 {
					x, _ := a.encrypt(u, 2)
					if wrong := errorOf(a.open(a.get(a.MulRelin(x, x))), func(i int) complex128 { return u[i] * u[i] }); !(wrong < 1e-8) {
						r.Errorf("the error is %g", wrong)
					}
				}
			})
		}
		group.Wait()
	})
}

func (suite) LeveledObjectsOutliveAScope(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(r.toyCKKS(8, 2, 1), insecure)
		defer a.close()
		u := a.complexes(a.scheme.Slots())
		x, _ := a.encrypt(u, 2)
		var doubled, dropped *leveled.Ciphertext
		var term *leveled.Plaintext
		var identity *leveled.Matrix
		r.ok(r.s.Scope(func(s *gpu.Session) error {
			e, ones := a.On(s.FHE()), slices.Repeat([]complex128{1}, len(u))
			doubled, dropped = a.get(e.Add(x, x)).Keep(), a.get(e.Add(x, x))
			term = succeeded[*leveled.Plaintext](r)(e.EncodeTerm(u, x)).Keep()
			identity = succeeded[*leveled.Matrix](r)(e.EncodeMatrix(leveled.Diagonals[complex128]{0: ones}, x)).Keep()
			return nil
		}))
		tripled := a.open(a.get(a.MulMatrix(identity, a.get(a.AddPlain(doubled, term)))))
		if wrong := errorOf(tripled, func(i int) complex128 { return 3 * u[i] }); !(wrong < 1e-8) {
			r.Errorf("the error is %g", wrong)
		}
		r.fails(errOf(a.Download(dropped)), "Download", gpu.ErrSessionClosed)
	})
}

// The room grows in small steps, so that an operation fails at many of its allocations.
func (suite) LeveledSchemesRunOutOfMemory(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, r := range r.withQuickKernels() {
			r = new(*r)
			r.s = r.fresh(gpu.WithMemoryLimit(1 << 20))
			a := r.approximate(r.toyCKKS(5, 4, 2), insecure, 1, 2, 4)
			starve(a.homomorphic, a.Chebyshev)
			r.inBGVAndBFV(r.toyBGV(4, 2), insecure, []int{1, 2, 4}, func(e integers) { starve(e.homomorphic, e.Polynomial) })
		}
	})
}

func starve[V leveled.Slot](h homomorphic[V], series func(*leveled.Ciphertext, []V) (*leveled.Ciphertext, error)) {
	const step = 8192
	x := h.get(h.Upload(h.theirs(h.scheme.Encrypt(h.secret, []V{1})))) // with no garbage whose collection would make room
	matrix := succeeded[*leveled.Matrix](h.rig)(h.EncodeMatrix(leveled.Diagonals[V]{0: {1}, 1: {1}, 4: {1}, 5: {1}}, x))
	for name, operation := range map[string]func() (*leveled.Ciphertext, error){
		"a series":  func() (*leveled.Ciphertext, error) { return series(x, slices.Repeat([]V{1}, 8)) },
		"MulMatrix": func() (*leveled.Ciphertext, error) { return h.MulMatrix(matrix, x) },
		"SumSlots":  func() (*leveled.Ciphertext, error) { return h.SumSlots(x, 3) },
	} {
		var ballast []*gpu.Buffer
		for buffer, err := h.s.NewBuffer(step); err == nil; buffer, err = h.s.NewBuffer(step) {
			ballast = append(ballast, buffer)
		}
		for freed, err := 0, gpu.ErrOutOfMemory; errors.Is(err, gpu.ErrOutOfMemory); freed++ {
			before := h.s.Stats().BytesInUse
			var result *leveled.Ciphertext
			if result, err = operation(); err != nil && !errors.Is(err, gpu.ErrOutOfMemory) || err == nil && freed == 0 {
				h.Fatalf("%s in %d bytes: got %v", name, freed*step, err)
			}
			if h.ok(errors.Join(result.Close(), h.s.Sync())); h.s.Stats().BytesInUse > before {
				h.Fatalf("%s in %d bytes leaks", name, freed*step)
			}
			h.ok(ballast[freed].Close())
		}
		for _, buffer := range ballast {
			h.ok(buffer.Close())
		}
	}
	h.ok(errors.Join(x.Close(), matrix.Close()))
}
