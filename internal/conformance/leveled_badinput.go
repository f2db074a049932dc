package conformance

import (
	"context"
	"math/cmplx"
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
