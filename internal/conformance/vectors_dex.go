package conformance

import (
	"encoding/json"
	"strings"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/dex"
)

// dexCase is a line of any of the files. A field that it lacks reads as zero.
type dexCase map[string]json.RawMessage

func (c dexCase) text(field string) string { return strings.Trim(string(c[field]), `"`) }

func (c dexCase) is(field string) bool { return c.text(field) == "true" }

// size returns a number without its sign.
func (c dexCase) size(field string) uint256.Int {
	return *uint256.MustFromDecimal("0" + strings.TrimPrefix(c.text(field), "-"))
}

func (c dexCase) isNegative(field string) bool { return strings.HasPrefix(c.text(field), "-") }

func (c dexCase) small(field string) int32 {
	if c.isNegative(field) {
		return -int32(c.size(field)[0])
	}
	return int32(c.size(field)[0])
}

// dexVectors returns a runner. parse gives a line's request and result, and split takes the error off a result.
func dexVectors[Q any, R comparable](formula func(dex.Ops) dex.Formula[Q, R], parse func(dexCase) (Q, R), split func(*R) *error) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		if _, isCheap := any(*new(Q)).(dex.PairTrade); !isCheap {
			r.needFullTier()
		}
		cases := decodeAll[dexCase](r, file)
		requests, want := make([]Q, len(cases)), make([]R, len(cases))
		for i, c := range cases {
			requests[i], want[i] = parse(c)
		}
		got, err := formula(r.s.DEX()).Run(requests)
		r.ok(err)
		for i, c := range cases {
			why := *split(&got[i])
			if *split(&got[i]) = nil; c.is("error") != (why != nil) || got[i] != want[i] {
				r.Errorf("%s: got %+v and the error %v, want %+v", c.text("id"), got[i], why, want[i])
			}
		}
	}
}

func amountVectors[Q any](formula func(dex.Ops) dex.Formula[Q, dex.Amount], result string, parse func(dexCase) Q) func(*rig, vectorFile) {
	return dexVectors(formula, func(c dexCase) (Q, dex.Amount) { return parse(c), dex.Amount{Value: c.size(result)} }, func(a *dex.Amount) *error { return &a.Err })
}

func pairVectors(formula func(dex.Ops) dex.Formula[dex.PairTrade, dex.Amount], amount, in, out, result string) func(*rig, vectorFile) {
	return amountVectors(formula, result, func(c dexCase) dex.PairTrade {
		return dex.PairTrade{Amount: c.size(amount), ReserveIn: c.size(in), ReserveOut: c.size(out), Fee: 3000}
	})
}

func moveVectors(amount string, exactOutput bool) func(*rig, vectorFile) {
	return amountVectors(dex.Ops.NextSqrtPrice, "sqrt_price_next_x96", func(c dexCase) dex.PriceMove {
		return dex.PriceMove{
			SqrtPrice: c.size("sqrt_price_x96"), Liquidity: c.size("liquidity"), Amount: c.size(amount), ZeroForOne: c.is("zero_for_one"), ExactOutput: exactOutput,
		}
	})
}

func (c dexCase) priceRange() dex.PriceRange {
	return dex.PriceRange{SqrtPriceA: c.size("sqrt_price_a_x96"), SqrtPriceB: c.size("sqrt_price_b_x96"), Liquidity: c.size("liquidity"), RoundUp: c.is("round_up")}
}

func (c dexCase) deposit() dex.Deposit {
	return dex.Deposit{
		SqrtPrice: c.size("sqrt_price_x96"), SqrtPriceA: c.size("sqrt_price_a_x96"), SqrtPriceB: c.size("sqrt_price_b_x96"), Amount0: c.size("amount0"), Amount1: c.size("amount1"),
	}
}

var (
	runSqrtPriceVectors = amountVectors(dex.Ops.SqrtPriceAtTick, "sqrt_price_x96", func(c dexCase) int32 { return c.small("tick") })

	runTickVectors = dexVectors(dex.Ops.TickAtSqrtPrice, func(c dexCase) (uint256.Int, dex.TickResult) {
		return c.size("sqrt_price_x96"), dex.TickResult{Tick: c.small("tick")}
	}, func(t *dex.TickResult) *error { return &t.Err })

	runStepVectors = dexVectors(dex.Ops.SwapStep, func(c dexCase) (dex.Step, dex.StepResult) {
		step := dex.Step{
			SqrtPrice: c.size("sqrt_price_x96"), SqrtPriceTarget: c.size("sqrt_price_target_x96"), Liquidity: c.size("liquidity"),
			Amount: c.size("amount_remaining"), ExactOutput: c.isNegative("amount_remaining"), Fee: uint32(c.small("fee_pips")),
		}
		return step, dex.StepResult{SqrtPrice: c.size("sqrt_price_next_x96"), AmountIn: c.size("amount_in"), AmountOut: c.size("amount_out"), FeeAmount: c.size("fee_amount")}
	}, func(s *dex.StepResult) *error { return &s.Err })

	runHoldingVectors = dexVectors(dex.Ops.AmountsForLiquidity, func(c dexCase) (dex.Holding, dex.Amounts) {
		d := c.deposit()
		return dex.Holding{SqrtPrice: d.SqrtPrice, SqrtPriceA: d.SqrtPriceA, SqrtPriceB: d.SqrtPriceB, Liquidity: c.size("liquidity")}, dex.Amounts{Amount0: d.Amount0, Amount1: d.Amount1}
	}, func(a *dex.Amounts) *error { return &a.Err })
)
