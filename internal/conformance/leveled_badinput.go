package conformance

import (
	"context"
	"math"
	"math/cmplx"
	"reflect"
	"testing"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

func (suite) LeveledSchemesRefuseBadCalls(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		a, other := r.approximate(r.toyCKKS(5, 2, 1), insecure, 1), r.approximate(r.toyCKKS(6, 2, 1), insecure)
		defer other.close()
		x, _ := a.encrypt(nil, 2)
		last, _ := a.encrypt(nil, 0)
		foreign, foreignOnHost := other.encrypt(nil, 2)
		square := a.get(a.Mul(x, x))
		r.fails(errOf(a.Add(x, foreign)), "Add", fhe.ErrMismatch, "other parameters")
		r.fails(errOf(a.Upload(foreignOnHost)), "Upload", fhe.ErrMismatch, "another degree")
		r.fails(errOf(a.scheme.NewEvaluator(r.s.FHE(), other.keys)), "NewEvaluator", fhe.ErrMismatch)
		r.fails(errOf(a.Add(x, square)), "Add", fhe.ErrScale, "2^40.0", "2^80.0")
		r.fails(errOf(a.Sub(x, a.get(a.Rescale(square)))), "Sub", fhe.ErrScale)
		r.fails(errOf(a.MatchScale(square, x)), "MatchScale", fhe.ErrScale)
		r.fails(errOf(a.Rotate(x, 2)), "Rotate", fhe.ErrMissingKey, "rotation by 2")
		r.fails(errOf(a.RotateHoisted(x, []int{1, -1})), "RotateHoisted", fhe.ErrMissingKey, "rotation by -1")
		r.fails(errOf(a.SumSlots(x, 4)), "SumSlots", fhe.ErrMissingKey, "rotation by 2")
		r.fails(errOf(other.Conjugate(foreign)), "Conjugate", fhe.ErrMissingKey, "conjugation")
		r.fails(errOf(a.Rescale(last)), "Rescale", fhe.ErrNoLevel)
		r.fails(errOf(a.MulRelin(last, x)), "MulRelin", fhe.ErrNoLevel)
		r.fails(errOf(a.Polynomial(x, []complex128{4: 1})), "Polynomial", fhe.ErrNoLevel, "takes 3")
		r.fails(errOf(a.Mul(square, x)), "Mul", gpu.ErrInvalidArgument, "relinearise")
		r.fails(errOf(a.AddConstant(x, cmplx.NaN())), "AddConstant", gpu.ErrInvalidArgument)
		r.fails(errOf(a.EncodeTerm(make([]complex128, 17), x)), "EncodeTerm", gpu.ErrInvalidArgument, "16 slots")
		tooWide := leveled.DiagonalsOf([][]complex128{{16: 1}})
		r.fails(errOf(a.EncodeMatrix(tooWide, x)), "EncodeMatrix", gpu.ErrInvalidArgument, "diagonal 16")
		r.fails(errOf(a.On(r.fresh().FHE()).Rescale(x)), "Rescale", gpu.ErrInvalidArgument, "another device")

		keyless := succeeded[*leveled.Evaluator[complex128]](r)(a.scheme.NewEvaluator(r.s.FHE(), nil))
		r.fails(errOf(keyless.Relinearize(square)), "Relinearize", fhe.ErrMissingKey, "relinearisation")
		r.ok(keyless.Close())
		shortKey := rlwe.NewKeyGenerator(a.parameters).GenRelinearizationKeyNew(a.secret, rlwe.EvaluationKeyParameters{LevelQ: new(1)})
		short := succeeded[*leveled.Evaluator[complex128]](r)(a.scheme.NewEvaluator(r.s.FHE(), rlwe.NewMemEvaluationKeySet(shortKey)))
		r.fails(errOf(short.Relinearize(square)), "Relinearize", fhe.ErrMissingKey, "level 2")
		if wrong := errorOf(a.open(a.get(short.Relinearize(a.get(a.DropTo(square, 1))))), func(int) complex128 { return 0 }); wrong > 1e-9 {
			r.Errorf("a key of fewer levels gave an error of %g", wrong)
		}
		r.ok(short.Close())

		ended, cancel := context.WithCancel(r.Context())
		cancel()
		r.fails(errOf(a.On(r.s.WithContext(ended).FHE()).Add(x, x)), "Add", context.Canceled)
		r.ok(square.Close())
		r.fails(errOf(a.Add(square, square)), "Add", gpu.ErrSessionClosed)
		a.close()
		r.fails(errOf(a.Add(x, x)), "Add", gpu.ErrSessionClosed, "evaluator")
	})
}

func (suite) NoLeveledArgumentPanics(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, r := range r.withQuickKernels() {
			r = new(*r)
			r.s = r.fresh()
			a := r.approximate(r.toyCKKS(4, 2, 1), insecure, 1, 2)
			tryOddArguments(a.homomorphic, 1, complex(math.MaxFloat64, 1), cmplx.Inf())
			r.inBGVAndBFV(r.toyBGV(2, 1), insecure, []int{1, 2}, func(e integers) { tryOddArguments(e.homomorphic, 1, math.MaxUint64) })
		}
	})
}

func tryOddArguments[V leveled.Slot](h homomorphic[V], numbers ...V) {
	o := newOddities(h.rig, h.s, h.s, h.s, h.TempDir(), false)
	x, onHost := h.encrypt(nil, 2)
	last, _ := h.encrypt(nil, 0)
	term, _ := h.EncodeTerm(nil, x)
	matrix, _ := h.EncodeMatrix(leveled.Diagonals[V]{0: {1}, 1: nil, 7: nil}, x)
	for _, number := range numbers {
		o.add(number)
	}
	o.add(x, x, last, h.get(h.Mul(x, x)), new(leveled.Ciphertext), (*leveled.Ciphertext)(nil), term, (*leveled.Plaintext)(nil), matrix, new(leveled.Matrix))
	o.add(onHost, new(rlwe.Ciphertext), (*rlwe.Ciphertext)(nil), h.secret, new(rlwe.SecretKey), (*rlwe.SecretKey)(nil), h.s.FHE(), gpu.FHEOps{})
	for _, receiver := range []any{h.Evaluator, new(leveled.Evaluator[V]), (*leveled.Evaluator[V])(nil), h.scheme, new(leveled.Scheme[V]), (*leveled.Scheme[V])(nil), new(leveled.Ciphertext), (*leveled.Ciphertext)(nil)} {
		for method := range reflect.TypeOf(receiver).Methods() {
			for round := 0; round < 20 && method.Name != "Close" && (method.Name != "NewEvaluator" || receiver != any(h.scheme)); round++ {
				if complaint := o.call(reflect.ValueOf(receiver), method.Name, h.s.Sync); complaint != "" {
					h.Fatalf("%T.%s: %s", receiver, method.Name, complaint)
				}
			}
		}
	}
}
