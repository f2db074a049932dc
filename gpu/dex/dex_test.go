package dex

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
	"github.com/puregpu/puregpu/internal/testenv"
)

func sameLayout(ours, kernels reflect.Type) bool {
	switch {
	case ours == reflect.TypeFor[uint256.Int]():
		return kernels == reflect.TypeFor[word]()
	case ours.Kind() != kernels.Kind() || ours.Size() != kernels.Size():
		return false
	case ours.Kind() == reflect.Array:
		return sameLayout(ours.Elem(), kernels.Elem())
	case ours.Kind() != reflect.Struct:
		return true
	}
	for field := range ours.Fields() {
		if twin, ok := kernels.FieldByName(field.Name); !ok || twin.Offset != field.Offset || !sameLayout(field.Type, twin.Type) {
			return false
		}
	}
	return ours.NumField() == kernels.NumField()
}

func TestTypesHaveTheKernelsLayouts(t *testing.T) {
	for _, pair := range [][2]any{
		{PairTrade{}, exchange.PairTrade{}}, {Pair{}, exchange.Pair{}}, {Route{}, exchange.Route{}}, {PriceMove{}, exchange.PriceMove{}},
		{PriceRange{}, exchange.PriceRange{}}, {Step{}, exchange.Step{}}, {Tick{}, exchange.Tick{}}, {Swap{}, exchange.Swap{}},
		{Deposit{}, exchange.Deposit{}}, {Holding{}, exchange.Holding{}}, {Position{}, exchange.Position{}}, {FeeGrowth{}, exchange.FeeGrowth{}},
		{Observation{}, exchange.Observation{}}, {Window{}, exchange.Window{}}, {Order{}, exchange.Order{}}, {Trade{}, exchange.Deal{}},
	} {
		if !sameLayout(reflect.TypeOf(pair[0]), reflect.TypeOf(pair[1])) {
			t.Errorf("%T differs from %T", pair[0], pair[1])
		}
	}
}

func TestTheCPUAllocatesNothingForAnItem(t *testing.T) {
	d, err := device.Open(cpu.New(), 0, device.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = d.Close() }()
	const n = 20_000
	o, price, amount := On(d.Queue()), uint256.Int{1: 1 << 32}, uint256.Int{1e18}
	trades, amounts := slices.Repeat([]PairTrade{{amount, price, price, 3000}}, n), make([]Amount, n)
	steps, stepped := slices.Repeat([]Step{{SqrtPrice: price, SqrtPriceTarget: amount, Liquidity: amount, Amount: amount}}, n), make([]StepResult, n)
	orders := slices.Repeat([][]Order{{{Price: amount, Quantity: amount, Side: Buy}, {Price: amount, Quantity: price, Side: Sell}}}, n)
	books, balances, deals := make([]Book, n), []uint256.Int{price, price}, slices.Repeat([]Trade{{Quantity: amount, Seller: 1}}, n)
	for name, call := range map[string]func() error{
		"AmountOut": func() error { return o.AmountOut().RunInto(amounts, trades) },
		"SwapStep":  func() error { return o.SwapStep().RunInto(stepped, steps) },
		"Match":     func() error { _, err := o.Match(books, orders); return err },
		"Depth":     func() error { _, err := o.Depth(books); return err },
		"Settle":    func() error { return o.Settle(balances, 1, deals) },
	} {
		if allocations := testing.AllocsPerRun(2, func() { err = call() }); err != nil || allocations > n/25 {
			t.Errorf("%s made %v allocations for %d items, with the error %v", name, allocations, n, err)
		}
	}
}

func TestAutoFindsATableOnBothSides(t *testing.T) {
	d, err := device.Open(testenv.Disguise(cpu.New()), 0, device.Options{HostShortcuts: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = d.Close() }()
	o := On(d.Queue())
	series, seriesErr := o.NewSeriesTable([][]Observation{{{uint256.Int{10}, 0}, {uint256.Int{40}, 2}}})
	pairs, pairsErr := o.NewPairTable(make([]Pair, 1))
	if err := errors.Join(seriesErr, pairsErr, o.UpdatePairs(pairs, []int{0}, []Pair{{uint256.Int{1}, uint256.Int{40}, 0}})); err != nil {
		t.Fatal(err)
	}
	const n, calls = 1000, 4
	want := slices.Repeat([]Amount{{Value: uint256.Int{20}}}, n)
	for range calls {
		means, meansErr := o.TWAP(series).Run(slices.Repeat([]Window{{End: 3}}, n))
		bought, boughtErr := o.RouteOut(pairs).Run(slices.Repeat([]Route{NewRoute(uint256.Int{1}, Hop{ZeroForOne: true})}, n))
		if err := errors.Join(meansErr, boughtErr); err != nil || !slices.Equal(means, want) || !slices.Equal(bought, want) {
			t.Fatalf("the results are wrong, with the error %v", err)
		}
	}
	if onHost := d.Stats().HostCalls; onHost == 0 || onHost == 2*calls {
		t.Errorf("%d of %d calls ran on the CPU", onHost, 2*calls)
	}
}

func TestResultsKeepTheirPlacesAcrossWindows(t *testing.T) {
	trades, want := make([]PairTrade, window+3), make([]Amount, window+3)
	for i := range trades {
		amount := uint64(i + 1)
		trades[i], want[i].Value[0] = PairTrade{uint256.Int{amount}, uint256.Int{1}, uint256.Int{3}, 0}, 3*amount
	}
	for _, on := range []driver.Driver{cpu.New(), testenv.Disguise(cpu.New())} {
		d, err := device.Open(on, 0, device.Options{})
		if err != nil {
			t.Fatal(err)
		}
		quote, read := On(d.Queue()).Quote(), make([]Amount, len(trades))
		streamed, runErr := quote.Run(trades)
		resident, uploadErr := quote.Upload(trades)
		err = errors.Join(runErr, uploadErr, quote.Launch(resident), quote.Read(read, resident), d.Close())
		if err != nil || !slices.Equal(streamed, want) || !slices.Equal(read, want) {
			t.Errorf("on a %T the results are wrong, with the error %v", on, err)
		}
	}
}
