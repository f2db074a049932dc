// Package fhe is what a session's FHE method returns, and what the schemes share. Each scheme
// is a package below this one, so that a program links only those that it uses:
//
//	e, err := tfhe.NewEvaluator(s.FHE(), evaluationKey, tfhe.EvaluatorOptions{})
//	e, err := scheme.NewEvaluator(s.FHE(), evaluationKeys) // CKKS, BGV or BFV, from package leveled
//
// Evaluators hold public keys alone. The code has not been audited, and does not promise constant time.
package fhe

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
)

// Ops is the way to homomorphic evaluation on one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }

// Queue returns where the work goes, for the schemes' packages.
func (o Ops) Queue() device.Queue { return o.queue }

// Why a call is refused. Each wraps ErrInvalidArgument.
var (
	ErrInsecure   = errs.Reason("the parameters are not known to give 128-bit security")
	ErrMismatch   = errs.Reason("the operands do not belong together")
	ErrScale      = errs.Reason("the scales differ")
	ErrNoLevel    = errs.Reason("no level is left")
	ErrMissingKey = errs.Reason("an evaluation key is missing")
	ErrTooNoisy   = errs.Reason("the noise would make the result unreliable")
	ErrDamaged    = errs.Reason("the serialised object is damaged")
	ErrNewFormat  = errs.Reason("the serialised object has a format from a later release")
)
