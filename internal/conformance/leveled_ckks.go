package conformance

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/bootstrapping"
	"github.com/tuneinsight/lattigo/v6/circuits/ckks/lintrans"
	"github.com/tuneinsight/lattigo/v6/circuits/ckks/polynomial"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
	"github.com/tuneinsight/lattigo/v6/utils/bignum"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

// approximate is a CKKS evaluator beside Lattigo's.
type approximate struct {
	homomorphic[complex128]
	parameters ckks.Parameters
	peer       *ckks.Evaluator
}

// toyCKKS is insecure.
func (r *rig) toyCKKS(logN, levels, auxiliaries int) ckks.Parameters {
	return succeeded[ckks.Parameters](r)(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{
		LogN: logN, LogQ: append([]int{55}, slices.Repeat([]int{40}, levels)...), LogP: slices.Repeat([]int{61}, auxiliaries), LogDefaultScale: 40,
	}))
}

func (r *rig) approximate(p ckks.Parameters, options leveled.Options, rotations ...int) approximate {
	h := newHomomorphic(r, succeeded[*leveled.Scheme[complex128]](r)(leveled.CKKS(p, options)), rotations...)
	return approximate{h, p, ckks.NewEvaluator(p, h.keys)}
}

func (r *rig) complexes(count int) []complex128 {
	return tabulate(count, func(int) complex128 { return complex(r.random.Float64()-0.5, r.random.Float64()-0.5) })
}

// errorOf returns the root of the mean square. Its log is the precision.
func errorOf(got []complex128, want func(i int) complex128) (total float64) {
	for i, value := range got {
		total = math.Hypot(total, cmplx.Abs(value-want(i)))
	}
	return total / math.Sqrt(float64(len(got)))
}

func (a approximate) asPrecise(what string, ours *leveled.Ciphertext, theirs *rlwe.Ciphertext, want func(i int) complex128) {
	a.Helper()
	got, bar := errorOf(a.open(ours), want), errorOf(a.decrypt(theirs), want)
	if !(got <= 2*bar && bar < 1e-3) || ours.Level() < theirs.Level() {
		a.Errorf("%s: the error is %.3g at level %d, and Lattigo's %.3g at level %d", what, got, ours.Level(), bar, theirs.Level())
	}
}

func (a approximate) rescaled(c *rlwe.Ciphertext, err error) *rlwe.Ciphertext {
	a.Helper()
	a.ok(a.peer.Rescale(a.theirs(c, err), c))
	return c
}

func (a approximate) checkLevel(level int) {
	slots := a.scheme.Slots()
	u, v, at := a.complexes(slots), a.complexes(slots), fmt.Sprintf(" at level %d", level)
	x, theirX := a.encrypt(u, level)
	y, theirY := a.encrypt(v, a.parameters.MaxLevel())
	const z = 0.3 - 1.7i
	term := succeeded[*leveled.Plaintext](a.rig)(a.EncodeTerm(v, x))
	a.asPrecise("Add"+at, a.get(a.Add(x, y)), a.theirs(a.peer.AddNew(theirX, theirY)), func(i int) complex128 { return u[i] + v[i] })
	a.asPrecise("Sub"+at, a.get(a.Sub(y, x)), a.theirs(a.peer.SubNew(theirY, theirX)), func(i int) complex128 { return v[i] - u[i] })
	a.asPrecise("AddPlain"+at, a.get(a.AddPlain(x, term)), a.theirs(a.peer.AddNew(theirX, v)), func(i int) complex128 { return u[i] + v[i] })
	a.asPrecise("SubPlain"+at, a.get(a.SubPlain(x, term)), a.theirs(a.peer.SubNew(theirX, v)), func(i int) complex128 { return u[i] - v[i] })
	a.asPrecise("AddConstant"+at, a.get(a.AddConstant(x, z)), a.theirs(a.peer.AddNew(theirX, z)), func(i int) complex128 { return u[i] + z })
	a.asPrecise("MulInteger"+at, a.get(a.MulInteger(x, -3)), a.theirs(a.peer.MulNew(theirX, -3)), func(i int) complex128 { return -3 * u[i] })
	a.asPrecise("Conjugate"+at, a.get(a.Conjugate(x)), a.theirs(a.peer.ConjugateNew(theirX)), func(i int) complex128 { return cmplx.Conj(u[i]) })
	steps := []int{1, 0, -3}
	for n, hoisted := range succeeded[[]*leveled.Ciphertext](a.rig)(a.RotateHoisted(x, steps)) {
		theirs, want := a.theirs(a.peer.RotateNew(theirX, steps[n])), func(i int) complex128 { return u[(i+steps[n]+slots)%slots] }
		a.asPrecise("RotateHoisted"+at, hoisted, theirs, want)
		a.asPrecise("Rotate"+at, a.get(a.Rotate(x, steps[n])), theirs, want)
	}
	if level < a.parameters.LevelsConsumedPerRescaling() {
		return
	}
	product, factor := func(i int) complex128 { return u[i] * v[i] }, succeeded[*leveled.Plaintext](a.rig)(a.EncodeFactor(v, x))
	a.asPrecise("Mul"+at, a.get(a.Mul(x, y)), a.theirs(a.peer.MulNew(theirX, theirY)), product)
	theirs, ours := a.rescaled(a.peer.MulRelinNew(theirX, theirY)), a.get(a.Rescale(a.get(a.MulRelin(x, y))))
	a.asPrecise("MulRelin"+at, ours, theirs, product)
	a.asPrecise("Relinearize"+at, a.get(a.Rescale(a.get(a.Relinearize(a.get(a.Mul(y, x)))))), theirs, product)
	a.asPrecise("MulPlain"+at, a.get(a.Rescale(a.get(a.MulPlain(x, factor)))), a.rescaled(a.peer.MulNew(theirX, v)), product)
	a.asPrecise("MulConstant"+at, a.get(a.Rescale(a.get(a.MulConstant(x, z)))), a.rescaled(a.peer.MulNew(theirX, z)), func(i int) complex128 { return z * u[i] })
	matched := a.get(a.MatchScale(x, ours))
	if got, bar := errorOf(a.open(matched), func(i int) complex128 { return u[i] }), errorOf(a.decrypt(theirs), product); got > 2*bar || !matched.Scale().Equal(theirs.Scale) {
		a.Errorf("MatchScale%s: the error is %.3g, and that of a product %.3g", at, got, bar)
	}
}

func (suite) CKKSAtEveryLevel(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		twoPrimesALevel := succeeded[ckks.Parameters](r)(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{
			LogN: 8, LogQ: []int{60, 40, 40, 40, 40, 40}, LogP: []int{61, 61}, LogDefaultScale: 80,
		}))
		for _, p := range []ckks.Parameters{r.toyCKKS(9, 6, 3), r.toyCKKS(12, 1, 1), twoPrimesALevel} {
			a := r.approximate(p, insecure, 1, -3)
			for level := p.LevelsConsumedPerRescaling() - 1; level <= p.MaxLevel(); level += p.LevelsConsumedPerRescaling() {
				a.checkLevel(level)
			}
			a.close()
		}
	})
}

func (suite) CKKSWithRealParameters(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(succeeded[ckks.Parameters](r)(leveled.CKKSParameters(leveled.N14)), leveled.Options{}, 5)
		defer a.close()
		u, launches := a.complexes(a.scheme.Slots()), r.s.Stats().Launches
		x, theirX := a.encrypt(u, a.parameters.MaxLevel())
		ours := a.get(a.Rotate(a.get(a.Rescale(a.get(a.MulRelin(x, x)))), 5))
		theirs := a.theirs(a.peer.RotateNew(a.rescaled(a.peer.MulRelinNew(theirX, theirX)), 5))
		a.asPrecise("a rotated square", ours, theirs, func(i int) complex128 { return u[(i+5)%len(u)] * u[(i+5)%len(u)] })
		if r.s.Backend() != gpu.CPU && r.s.Stats().Launches == launches {
			r.Error("no kernel was launched")
		}
	})
}

func (suite) CKKSPolynomials(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a := r.approximate(r.toyCKKS(9, 5, 2), insecure)
		defer a.close()
		u := tabulate(a.scheme.Slots(), func(int) complex128 { return complex(1.8*r.random.Float64()-0.9, 0) })
		x, theirX := a.encrypt(u, 5)
		for _, degree := range []int{1, 2, 3, 4, 7, 8, 12, 16, 31} {
			coefficients := a.complexes(degree + 1)
			theirs := func(p bignum.Polynomial) *rlwe.Ciphertext {
				return a.theirs(polynomial.NewEvaluator(a.parameters, a.peer).Evaluate(theirX, p, theirX.Scale))
			}
			sum := func(basis func(x complex128, n int) complex128) func(int) complex128 {
				return func(i int) (total complex128) {
					for n, coefficient := range coefficients {
						total += coefficient * basis(u[i], n)
					}
					return total
				}
			}
			a.asPrecise(fmt.Sprint("Polynomial of degree ", degree), a.get(a.Polynomial(x, coefficients)), theirs(bignum.NewPolynomial(bignum.Monomial, coefficients, nil)),
				sum(func(x complex128, n int) complex128 { return complex(math.Pow(real(x), float64(n)), 0) }))
			a.asPrecise(fmt.Sprint("Chebyshev of degree ", degree), a.get(a.Chebyshev(x, coefficients)), theirs(bignum.NewPolynomial(bignum.Chebyshev, coefficients, [2]float64{-1, 1})),
				sum(func(x complex128, n int) complex128 { return complex(math.Cos(float64(n)*math.Acos(real(x))), 0) }))
		}
	})
}

func (suite) CKKSMatricesAndSums(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		p := r.toyCKKS(9, 3, 2)
		diagonals, theirDiagonals, slots := leveled.Diagonals[complex128]{}, lintrans.Diagonals[complex128]{}, p.MaxSlots()
		for k := -9; k < 14; k++ {
			diagonals[k] = r.complexes(slots)
			theirDiagonals[k] = diagonals[k]
		}
		a := r.approximate(p, insecure, slices.Concat(leveled.MatrixRotations(diagonals), leveled.SumRotations(slots))...)
		defer a.close()
		u := a.complexes(slots)
		top, _ := a.encrypt(u, p.MaxLevel())
		matrix := succeeded[*leveled.Matrix](r)(a.EncodeMatrix(diagonals, top))
		peerWith := func(elements []uint64) *ckks.Evaluator {
			return a.peer.WithKey(rlwe.NewMemEvaluationKeySet(nil, rlwe.NewKeyGenerator(p).GenGaloisKeysNew(elements, a.secret)...))
		}
		for level := 1; level <= p.MaxLevel(); level++ {
			x, theirX := a.encrypt(u, level)
			theirMatrix := lintrans.NewTransformation(p, lintrans.Parameters{
				DiagonalsIndexList: theirDiagonals.DiagonalsIndexList(), LevelQ: level, LevelP: p.MaxLevelP(),
				Scale: rlwe.NewScale(p.Q()[level]), LogDimensions: p.LogMaxDimensions(), LogBabyStepGiantStepRatio: 1,
			})
			r.ok(lintrans.Encode(ckks.NewEncoder(p), theirDiagonals, theirMatrix))
			theirs := a.rescaled(lintrans.NewEvaluator(peerWith(theirMatrix.GaloisElements(p))).EvaluateNew(theirX, theirMatrix))
			a.asPrecise("MulMatrix", a.get(a.Rescale(a.get(a.MulMatrix(matrix, x)))), theirs, func(i int) (total complex128) {
				for k, diagonal := range diagonals {
					total += diagonal[i] * u[(i+k+slots)%slots]
				}
				return total
			})
		}
		for _, count := range []int{1, 4, 7} {
			x, theirs := a.encrypt(u, 2)
			r.ok(peerWith(p.GaloisElementsForInnerSum(1, count)).RotateAndAdd(theirs, 1, count, theirs))
			a.asPrecise(fmt.Sprint("SumSlots of ", count), a.get(a.SumSlots(x, count)), theirs, func(i int) (total complex128) {
				for n := range count {
					total += u[(i+n)%slots]
				}
				return total
			})
		}
	})
}

func (suite) CKKSBootstrapsOnTheHost(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		p := succeeded[ckks.Parameters](r)(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{
			LogN: 8, LogQ: []int{55, 40, 40}, LogP: []int{61}, LogDefaultScale: 40, Xs: ring.Ternary{H: 64},
		}))
		a := r.approximate(p, insecure)
		defer a.close()
		parameters := succeeded[bootstrapping.Parameters](r)(bootstrapping.NewParametersFromLiteral(p, bootstrapping.ParametersLiteral{LogN: new(p.LogN()), Xs: p.Xs()}))
		parameters.Mod1ParametersLiteral.LogMessageRatio += 6 // fewer slots average out less of the error
		keys, _, err := parameters.GenEvaluationKeys(a.secret)
		r.ok(err)
		bootstrapper := succeeded[*bootstrapping.Evaluator](r)(bootstrapping.NewEvaluator(parameters, keys))
		u, hostCalls := a.complexes(p.MaxSlots()), r.s.Stats().HostCalls
		spent, theirSpent := a.encrypt(u, 0)
		fresh, theirs := a.get(a.Bootstrap(spent, bootstrapper)), a.theirs(bootstrapper.Bootstrap(theirSpent))
		a.asPrecise("a square after Bootstrap", a.get(a.MulRelin(fresh, fresh)), a.theirs(a.peer.MulRelinNew(theirs, theirs)), func(i int) complex128 { return u[i] * u[i] })
		if fresh.Level() != p.MaxLevel() || r.s.Stats().HostCalls == hostCalls {
			r.Errorf("the level is %d, and the host calls went from %d to %d", fresh.Level(), hostCalls, r.s.Stats().HostCalls)
		}
	})
}
