package dex_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
)

func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	amounts := must(s.DEX().AmountOut().Run([]dex.PairTrade{
		{Amount: n(1000), ReserveIn: n(50_000), ReserveOut: n(100_000), Fee: 3000},
		{Amount: n(1000), Fee: 3000},
	}))
	fmt.Println(amounts[0].Value.Dec())
	fmt.Println(amounts[1].Err)
	// Output:
	// 1955
	// the pool is empty
}

func ExampleOps_Match() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	book := dex.Book{Base: 0, Quote: 1, Asks: []dex.Order{{Price: n(10), Quantity: n(5), Account: 0}}}
	buy := dex.Order{Price: n(12), Quantity: n(3), Account: 1, Side: dex.Buy}
	matched := must(s.DEX().Match([]dex.Book{book}, [][]dex.Order{{buy}}))[0]
	fmt.Println(matched.Trades[0].Quantity.Dec(), "for", matched.Trades[0].Cost.Dec())

	balances := []uint256.Int{n(5), n(0), n(0), n(29)} // two assets for each account
	if refusal, ok := errors.AsType[*dex.SettlementError](s.DEX().Settle(balances, 2, matched.Trades)); ok {
		fmt.Println(refusal)
	}
	// Output:
	// 3 for 30
	// account 1, asset 1: the balance would go below zero
}

func n(value uint64) uint256.Int { return *uint256.NewInt(value) }

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
