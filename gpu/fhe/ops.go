// Package fhe is what a session's FHE method returns, and what the schemes share. Each scheme
// is a package below this one, so that a program links only those that it uses:
//
//	e, err := tfhe.NewEvaluator(s.FHE(), evaluationKey, tfhe.EvaluatorOptions{})
//	e, err := scheme.NewEvaluator(s.FHE(), evaluationKeys) // CKKS, BGV or BFV, from package leveled
//
// Evaluators hold public keys alone. The code has not been audited, and does not promise constant time.
package fhe

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
)

// Ops is the way to homomorphic evaluation on one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }

// Queue returns where the work goes, for the schemes' packages.
func (o Ops) Queue() device.Queue { return o.queue }

// Why a call is refused. Each is also a [driver.ErrInvalidArgument].
var (
	ErrInsecure   = invalid("the parameters are not known to give 128-bit security")
	ErrMismatch   = invalid("the operands do not belong together")
	ErrScale      = invalid("the scales differ")
	ErrNoLevel    = invalid("no level is left")
	ErrMissingKey = invalid("an evaluation key is missing")
	ErrTooNoisy   = invalid("the noise would make the result unreliable")
	ErrDamaged    = invalid("the serialised object is damaged")
	ErrNewFormat  = invalid("the serialised object has a format from a later release")
)

func invalid(why string) error { return fmt.Errorf("%w: %s", driver.ErrInvalidArgument, why) }
