package exchange

import "github.com/puregpu/puregpu/kernels/simt"

// Step is a swap within one range of liquidity.
type Step struct {
	SqrtPrice, SqrtPriceTarget, Liquidity, Amount Word
	Fee                                           uint32
	ExactOutput                                   bool
}

// StepResult is where a step ends, and what it trades.
type StepResult struct {
	SqrtPrice, AmountIn, AmountOut, FeeAmount Word
	Status                                    Status
}

// fitsSigned reports whether the contracts can hold an amount, which they negate for an output.
func fitsSigned(amount Word, exactOutput bool) bool {
	return amount.W3>>63 == 0 || exactOutput && amount == Word{W3: 1 << 63}
}

// SwapStep is takeStep for any request.
func SwapStep[A Arithmetic](a A, r *Step, result *StepResult) {
	status := checkPrices(r.SqrtPrice, r.SqrtPriceTarget, r.Liquidity)
	switch {
	case status != OK:
	case r.SqrtPrice.isZero() || r.SqrtPriceTarget.isZero():
		status = PriceOutOfRange
	case r.Fee >= WholeFee:
		status = InvalidFee
	case !fitsSigned(r.Amount, r.ExactOutput):
		status = Overflow
	default:
		status = takeStep(a, r, result)
	}
	if result.Status = OK; status != OK {
		*result = StepResult{Status: status}
	}
}

// takeStep goes to the target if the amount allows, and otherwise as far as it does.
func takeStep[A Arithmetic](a A, r *Step, result *StepResult) Status {
	// The contracts tell an output by its sign, and so take one of 0 for an input.
	exactOutput := r.ExactOutput && !r.Amount.isZero()
	zeroForOne := !r.SqrtPrice.less(r.SqrtPriceTarget)
	exactIs0, kept := zeroForOne != exactOutput, small(uint64(WholeFee-r.Fee))
	available := r.Amount
	if !exactOutput {
		available, _ = a.MulDiv(r.Amount, kept, small(WholeFee), false)
	}

	// The second round, if there is one, prices the shorter move with the code of the first.
	next, exact := r.SqrtPriceTarget, Word{}
	for round := range 2 {
		exact = amountBetween(a, r.SqrtPrice, next, r.Liquidity, exactIs0, !exactOutput)
		if round == 1 || !available.less(exact) {
			break
		}
		var status Status
		if next, status = priceAfter(a, r.SqrtPrice, r.Liquidity, available, zeroForOne, exactOutput); status != OK {
			return status
		}
	}
	in, out := exact, amountBetween(a, r.SqrtPrice, next, r.Liquidity, !exactIs0, exactOutput)
	if exactOutput {
		in, out = out, lesser(exact, r.Amount)
	}
	fee := r.Amount.minus(in) // an input that stops short leaves all the rest to the pool
	if exactOutput || next == r.SqrtPriceTarget {
		fee, _ = a.MulDiv(in, small(uint64(r.Fee)), kept, true) // 224 bits by 20
	}
	result.SqrtPrice, result.AmountIn, result.AmountOut, result.FeeAmount = next, in, out, fee
	return OK
}

// Steps is SwapStep for each request.
//
//simt:kernel group=128
func Steps(t *simt.Thread, results []StepResult, requests []Step) {
	if i := t.GlobalX(); i < len(results) {
		request, result := requests[i], StepResult{}
		SwapStep(Limbs{}, &request, &result)
		results[i] = result
	}
}
