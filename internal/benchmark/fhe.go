package benchmark

import (
	"errors"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu/fhe/leveled"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/internal/parallel"
)

func fheRows() []Row {
	return []Row{
		leveledRow("ckks-mul-relin", ckksProblem, false),
		leveledRow("ckks-rotate", ckksProblem, true),
		leveledRow("bfv-mul-relin", bfvProblem, false),
		{Name: "tfhe-gates-host-slices", Unit: PerSecond, prepare: func(b *bench) Work { return tfheGates(b, sized(b, 4096, 64, 2)) }},
		{Name: "tfhe-one-gate-host-slices", Unit: Microseconds, prepare: func(b *bench) Work { return tfheGates(b, 1) }},
	}
}

type lattigoEvaluator interface {
	MulRelin(a *rlwe.Ciphertext, b rlwe.Operand, out *rlwe.Ciphertext) error
	Automorphism(in *rlwe.Ciphertext, galois uint64, out *rlwe.Ciphertext) error
}

// leveledProblem is a scheme, and what a benchmark needs to know of its slots.
type leveledProblem[V leveled.Slot] struct {
	*leveled.Scheme[V]
	parameters rlwe.Parameters
	random     func() V
	isNear     func(got, want V) bool
	lattigo    func(rlwe.EvaluationKeySet) lattigoEvaluator
}

func leveledSet(b *bench) leveled.Set { return leveled.Set(sized(b, 15, 15, 13)) }

func ckksProblem(b *bench) leveledProblem[complex128] {
	p := must(leveled.CKKSParameters(leveledSet(b)))
	return leveledProblem[complex128]{
		must(leveled.CKKS(p, leveled.Options{})), p.Parameters,
		func() complex128 { return complex(rand.Float64(), rand.Float64()) },
		func(got, want complex128) bool { return cmplx.Abs(got-want) < 1e-4 },
		func(keys rlwe.EvaluationKeySet) lattigoEvaluator { return ckks.NewEvaluator(p, keys) },
	}
}

type lattigoBFV struct{ *bgv.Evaluator }

func (e lattigoBFV) MulRelin(a *rlwe.Ciphertext, b rlwe.Operand, out *rlwe.Ciphertext) error {
	return e.MulRelinScaleInvariant(a, b, out)
}

func bfvProblem(b *bench) leveledProblem[uint64] {
	p := must(leveled.BGVParameters(leveledSet(b)))
	return leveledProblem[uint64]{
		must(leveled.BFV(p, leveled.Options{})), p.Parameters,
		func() uint64 { return rand.Uint64N(p.PlaintextModulus()) },
		func(got, want uint64) bool { return got == want%p.PlaintextModulus() },
		func(keys rlwe.EvaluationKeySet) lattigoEvaluator { return lattigoBFV{bgv.NewEvaluator(p, keys)} },
	}
}

// inputs returns two ciphertexts, and work that lacks its run and checks what result gives.
func (p *leveledProblem[V]) inputs(rotate bool, result func() *rlwe.Ciphertext) (keys rlwe.EvaluationKeySet, x [2]*rlwe.Ciphertext, work Work) {
	secret, _, err := p.GenerateKeys()
	ok(err)
	var values [2][]V
	for n := range values {
		for range p.Slots() {
			values[n] = append(values[n], p.random())
		}
		x[n] = must(p.Encrypt(secret, values[n]))
	}
	work = Work{Shape: []int{p.parameters.N(), p.parameters.QCount(), p.parameters.PCount()}, Amount: 1, check: func() {
		for i, got := range must(p.Decrypt(secret, result()))[:100] {
			if rotate && !p.isNear(got, values[0][i+1]) || !rotate && !p.isNear(got, values[0][i]*values[1][i]) {
				ok(errors.New("a slot is wrong"))
			}
		}
	}}
	return must(p.GenerateEvaluationKeys(secret, leveled.KeyOptions{Rotations: []int{1}})), x, work
}

// leveledRow times one operation at a time. Its twin gives each core one, as Lattigo has no other way to use them.
func leveledRow[V leveled.Slot](name string, problem func(*bench) leveledProblem[V], rotate bool) Row {
	return Row{Name: name, Unit: Microseconds, prepare: func(b *bench) Work {
		var e *leveled.Evaluator[V]
		var result *leveled.Ciphertext
		p := problem(b)
		keys, onHost, work := p.inputs(rotate, func() *rlwe.Ciphertext {
			defer func() { ok(e.Close()) }()
			return must(e.Download(result))
		})
		e = must(p.NewEvaluator(b.s.FHE(), keys))
		x, y := must(e.Upload(onHost[0])), must(e.Upload(onHost[1]))
		work.run = func() {
			if ok(result.Close()); rotate {
				result = must(e.Rotate(x, 1))
			} else {
				result = must(e.MulRelin(x, y))
			}
		}
		return work
	}, prepareTwin: func(b *bench) Work {
		p, results := problem(b), make([]*rlwe.Ciphertext, parallel.Workers())
		keys, x, work := p.inputs(rotate, func() *rlwe.Ciphertext { return results[0] })
		evaluators := make([]lattigoEvaluator, len(results))
		for i := range results {
			evaluators[i], results[i] = p.lattigo(keys), x[0].CopyNew()
		}
		work.Amount, work.run = float64(len(results)), func() {
			parallel.For(len(results), 1, func(start, end int) {
				for i := start; i < end; i++ {
					if rotate {
						ok(evaluators[i].Automorphism(x[0], p.parameters.GaloisElement(1), results[i]))
					} else {
						ok(evaluators[i].MulRelin(x[0], x[1], results[i]))
					}
				}
			})
		}
		return work
	}}
}

func tfheGates(b *bench, count int) Work {
	secret, public, err := tfhe.GenerateKeys(tfhe.DefaultParameters(), tfhe.KeyOptions{})
	ok(err)
	e := must(tfhe.NewEvaluator(b.s.FHE(), public, tfhe.EvaluatorOptions{}))
	u, v, want := make([]bool, count), make([]bool, count), make([]bool, count)
	for i, bits := range b.randomBytes(count) {
		u[i], v[i], want[i] = bits&1 != 0, bits&2 != 0, bits&3 != 3
	}
	x, y := must(secret.EncryptBits(u)), must(secret.EncryptBits(v))
	var result *tfhe.Ciphertexts
	return Work{Shape: []int{count}, Amount: float64(count), run: func() { result = must(e.Nand(x, y)) }, check: func() {
		if ok(e.Close()); !slices.Equal(must(secret.DecryptBits(result)), want) {
			ok(errors.New("a gate is wrong"))
		}
	}}
}
