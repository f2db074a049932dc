package main

import (
	"io"
	"maps"
	"math/big"
	"strings"
	"testing"
)

// mostBought keeps, hop by hop, the most that can be had of each token.
func mostBought(m market, from, to int, amount int64) *big.Int {
	held := map[int]*big.Int{from: big.NewInt(amount)}
	for range 3 {
		before := maps.Clone(held)
		for i, pair := range m.pairs {
			reserves := [2]*big.Int{pair.Reserve0.ToBig(), pair.Reserve1.ToBig()}
			for side, token := range m.tokens[i] {
				if next := m.tokens[i][1-side]; before[token] != nil && token != to && next != from {
					kept := new(big.Int).Mul(before[token], big.NewInt(int64(1e6-pair.Fee)))
					divisor := new(big.Int).Mul(reserves[side], big.NewInt(1e6))
					divisor.Add(divisor, kept)
					if got := kept.Div(kept.Mul(kept, reserves[1-side]), divisor); held[next] == nil || got.Cmp(held[next]) > 0 {
						held[next] = got
					}
				}
			}
		}
	}
	return held[to]
}

func TestItFindsTheBestRoute(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	c := settings{pools: 3000, tokens: 20, from: 3, to: 8, amount: "1000000000000000000"}
	var out strings.Builder
	err := run(&out, c)
	if want := mostBought(randomMarket(c.pools, c.tokens), c.from, c.to, 1e18); err != nil || !strings.HasSuffix(out.String(), "token 8\n"+c.amount+" buys "+want.String()+"\n") {
		t.Errorf("got %q, %v, want %s", out.String(), err, want)
	}
	for _, bad := range []settings{{10, 5, 1, 1, "1"}, {10, 5, 0, 5, "1"}, {10, 5, 0, 1, "x"}, {10, 5, 0, 1, "0"}, {0, 5, 0, 1, "1"}} {
		if run(io.Discard, bad) == nil {
			t.Errorf("%+v has a route", bad)
		}
	}
}
