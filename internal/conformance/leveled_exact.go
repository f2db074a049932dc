package conformance

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"

	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

const plainModulus = 65537

// integers is a BGV or BFV evaluator.
type integers struct {
	homomorphic[uint64]
	parameters bgv.Parameters
}

// toyBGV is insecure.
func (r *rig) toyBGV(levels, auxiliaries int) bgv.Parameters {
	return succeeded[bgv.Parameters](r)(bgv.NewParametersFromLiteral(bgv.ParametersLiteral{
		LogN: 6, LogQ: append([]int{60}, slices.Repeat([]int{50}, levels)...), LogP: slices.Repeat([]int{61}, auxiliaries), PlaintextModulus: plainModulus,
	}))
}

func (r *rig) inBGVAndBFV(p bgv.Parameters, options leveled.Options, rotations []int, test func(e integers)) {
	for name, newScheme := range map[string]func(bgv.Parameters, leveled.Options) (*leveled.Scheme[uint64], error){"BGV": leveled.BGV, "BFV": leveled.BFV} {
		r.run(name, func(r *rig) {
			e := integers{newHomomorphic(r, succeeded[*leveled.Scheme[uint64]](r)(newScheme(p, options)), rotations...), p}
			defer e.close()
			test(e)
		})
	}
}

func (r *rig) residues(count int) []uint64 {
	return tabulate(count, func(int) uint64 { return r.random.Uint64N(plainModulus) })
}

func (e integers) holds(what string, c *leveled.Ciphertext, want func(i int) uint64) {
	e.Helper()
	for i, got := range e.open(c) {
		if got != want(i)%e.parameters.PlaintextModulus() {
			e.Errorf("%s at level %d: slot %d is %d, want %d", what, c.Level(), i, got, want(i)%e.parameters.PlaintextModulus())
			return
		}
	}
}

// moved returns the slot that a rotation brings to slot i.
func (e integers) moved(i, steps int) int {
	mask := e.scheme.Slots()/2 - 1
	return i&^mask | (i+steps)&mask
}

func (suite) ExactSchemesAtEveryLevel(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.inBGVAndBFV(r.toyBGV(4, 2), insecure, []int{1, -3}, func(e integers) {
			u, v := e.residues(e.scheme.Slots()), e.residues(e.scheme.Slots())
			x, _ := e.encrypt(u, 4)
			y, _ := e.encrypt(v, 4)
			for { // each rescaling gives x another scale than y has
				term, factor := succeeded[*leveled.Plaintext](e.rig)(e.EncodeTerm(v, x)), succeeded[*leveled.Plaintext](e.rig)(e.EncodeFactor(v, x))
				sum, difference, product := func(i int) uint64 { return u[i] + v[i] }, func(i int) uint64 { return u[i] + plainModulus - v[i] }, func(i int) uint64 { return u[i] * v[i] }
				e.holds("Add", e.get(e.Add(x, y)), sum)
				e.holds("Sub", e.get(e.Sub(x, y)), difference)
				e.holds("AddPlain", e.get(e.AddPlain(x, term)), sum)
				e.holds("SubPlain", e.get(e.SubPlain(x, term)), difference)
				e.holds("AddConstant", e.get(e.AddConstant(x, 1<<40)), func(i int) uint64 { return u[i] + 1<<40 })
				e.holds("MulConstant", e.get(e.MulConstant(x, 65000)), func(i int) uint64 { return u[i] * 65000 })
				e.holds("MulInteger", e.get(e.MulInteger(x, -plainModulus<<40-2)), func(i int) uint64 { return u[i] * (plainModulus - 2) })
				e.holds("MulPlain", e.get(e.MulPlain(x, factor)), product)
				e.holds("Mul", e.get(e.Mul(x, y)), product)
				e.holds("MulRelin", e.get(e.MulRelin(y, x)), product)
				e.holds("a sum of degree 2", e.get(e.Relinearize(e.get(e.Add(x, e.get(e.Mul(y, y)))))), func(i int) uint64 { return u[i] + v[i]*v[i] })
				e.holds("Rotate", e.get(e.Rotate(x, -3)), func(i int) uint64 { return u[e.moved(i, -3)] })
				e.holds("Conjugate", e.get(e.Conjugate(x)), func(i int) uint64 { return u[i^len(u)/2] })
				if x.Level() == 0 {
					break
				}
				x, u = e.get(e.Rescale(e.get(e.MulRelin(x, y)))), tabulate(len(u), func(i int) uint64 { return product(i) % plainModulus })
			}
		})
	})
}

func (suite) ExactPolynomialsMatricesAndSums(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		rows := tabulate(5, func(int) []uint64 { return r.residues(12) })
		diagonals := leveled.DiagonalsOf(rows)
		r.inBGVAndBFV(r.toyBGV(5, 1), insecure, slices.Concat(leveled.MatrixRotations(diagonals), leveled.SumRotations(32)), func(e integers) {
			u := e.residues(e.scheme.Slots())
			x, _ := e.encrypt(u, 5)
			x = e.get(e.Rescale(x))
			for _, coefficients := range [][]uint64{nil, {7}, {0, 0, 0}, {0, 1, 0}, {0, 0, 0, 0, 0, 0, 0, 0, 3}, {1, 0, 0, 0, 0, 2}, e.residues(3), e.residues(10), e.residues(16)} {
				e.holds(fmt.Sprint("Polynomial ", coefficients), e.get(e.Polynomial(x, coefficients)), func(i int) (total uint64) {
					for _, coefficient := range slices.Backward(coefficients) {
						total = (total*u[i] + coefficient) % plainModulus
					}
					return total
				})
			}
			for _, count := range []int{1, 2, 11, 32} {
				e.holds(fmt.Sprint("SumSlots of ", count), e.get(e.SumSlots(x, count)), func(i int) (total uint64) {
					for n := range count {
						total += u[e.moved(i, n)]
					}
					return total
				})
			}
			e.holds("MulMatrix", e.get(e.MulMatrix(succeeded[*leveled.Matrix](e.rig)(e.EncodeMatrix(diagonals, x)), x)), func(i int) (total uint64) {
				for j := 0; i < len(rows) && j < len(rows[i]); j++ {
					total += rows[i][j] * u[j]
				}
				return total
			})
		})
	})
}

func (suite) ExactSchemesWithRealParameters(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.inBGVAndBFV(succeeded[bgv.Parameters](r)(leveled.BGVParameters(leveled.N13)), leveled.Options{}, nil, func(e integers) {
			u, public := e.residues(e.scheme.Slots()), rlwe.NewKeyGenerator(e.parameters).GenPublicKeyNew(e.secret)
			x := e.get(e.Upload(e.theirs(e.scheme.Encrypt(public, u))))
			for range 3 {
				x, u = e.get(e.Rescale(e.get(e.MulRelin(x, x)))), tabulate(len(u), func(i int) uint64 { return u[i] * u[i] % plainModulus })
			}
			e.holds("three squarings", x, func(i int) uint64 { return u[i] })
		})
	})
}
