// Package tfhe computes on encrypted bits and small integers, in batches, by the TFHE scheme over
// the 32-bit torus. Every gate refreshes its result, so a circuit may have any depth.
//
// Making keys, encrypting and decrypting happen on the host and need no session.
// An [Evaluator] holds only the public [EvaluationKey].
package tfhe

import (
	"fmt"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// The shape of the ring in which bootstrapping works, under all parameters.
const (
	GLWEDimension  = torus.Width - 1
	PolynomialSize = torus.Degree
)

// Parameters sets the size and the noise of keys and ciphertexts.
type Parameters struct {
	// LWEDimension is the bits of the key that ciphertexts are under.
	LWEDimension int
	// The standard deviations of the noise, as fractions of the torus.
	LWEDeviation, GLWEDeviation float64
	// Bootstrapping and key switching keep Levels digits of BaseLog bits of each word.
	BootstrapBaseLog, BootstrapLevels int
	KeySwitchBaseLog, KeySwitchLevels int
}

// DefaultParameters returns the default boolean parameters of TFHE-rs, which give 128-bit security.
func DefaultParameters() Parameters {
	return Parameters{
		LWEDimension: 805, LWEDeviation: 5.8615896642671336e-06, GLWEDeviation: 9.315272083503367e-10,
		BootstrapBaseLog: 10, BootstrapLevels: 2, KeySwitchBaseLog: 3, KeySwitchLevels: 5,
	}
}

func (p *Parameters) check() error {
	const maxDimension = 2048
	// A larger base would bring the FFT's sums near the end of its precision.
	const maxBootstrapBaseLog, maxKeySwitchBaseLog = 12, 6
	isGadget := func(baseLog, maxBaseLog, levels int) bool {
		return baseLog >= 1 && baseLog <= maxBaseLog && levels >= 1 && levels <= 16 && baseLog*levels < 32
	}
	switch {
	case p.LWEDimension < 1 || p.LWEDimension > maxDimension:
		return errs.BadArgument("the LWE dimension %d is not from 1 to %d", p.LWEDimension, maxDimension)
	case !(p.LWEDeviation >= 0 && p.GLWEDeviation >= 0): // NaN too
		return errs.BadArgument("%g and %g are not both deviations", p.LWEDeviation, p.GLWEDeviation)
	case !isGadget(p.BootstrapBaseLog, maxBootstrapBaseLog, p.BootstrapLevels):
		return errs.BadArgument("bootstrapping cannot have %d levels of %d bits", p.BootstrapLevels, p.BootstrapBaseLog)
	case !isGadget(p.KeySwitchBaseLog, maxKeySwitchBaseLog, p.KeySwitchLevels):
		return errs.BadArgument("key switching cannot have %d levels of %d bits", p.KeySwitchLevels, p.KeySwitchBaseLog)
	}
	return checkFailure("a gate", p.GateFailure())
}

// checkSecurity accepts what is at least as hard to break as the default.
func (p *Parameters) checkSecurity() error {
	if known := DefaultParameters(); p.LWEDimension < known.LWEDimension || p.LWEDeviation < known.LWEDeviation || p.GLWEDeviation < known.GLWEDeviation {
		return fmt.Errorf("%w: the dimension or a deviation is below the default", fhe.ErrInsecure)
	}
	return nil
}

func (p *Parameters) bootstrapGadget() torus.Gadget {
	return torus.Gadget{BaseLog: uint32(p.BootstrapBaseLog), Levels: uint32(p.BootstrapLevels)}
}

func (p *Parameters) switchGadget() torus.Gadget {
	return torus.Gadget{BaseLog: uint32(p.KeySwitchBaseLog), Levels: uint32(p.KeySwitchLevels)}
}

func (p *Parameters) sampleWords() int { return p.LWEDimension + 1 }

func (p *Parameters) sampleSize() int { return wordSize * p.sampleWords() }

// bootstrapRows has a row for each bit of the key, each level and each polynomial, in that order.
func (p *Parameters) bootstrapRows() int { return p.LWEDimension * p.BootstrapLevels * torus.Width }

// switchRows has a row for each word of an accumulator's mask and each level.
func (p *Parameters) switchRows() int { return torus.MaskWords * p.KeySwitchLevels }

const wordSize = 4
