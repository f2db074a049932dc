// Command router finds the best route of up to three hops for a trade, among random
// constant-product pools. The pools go to the device once, and every route is priced exactly.
//
//	router [-pools 100000] [-tokens 500] [-from 0] [-to 1] [-amount 1000000000000000000]
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/dex"
)

type settings struct {
	pools, tokens, from, to int
	amount                  string
}

func main() {
	log.SetFlags(0)
	var c settings
	flag.IntVar(&c.pools, "pools", 100_000, "the `number` of pools")
	flag.IntVar(&c.tokens, "tokens", 500, "the `number` of tokens")
	flag.IntVar(&c.from, "from", 0, "the `token` to sell")
	flag.IntVar(&c.to, "to", 1, "the `token` to buy")
	flag.StringVar(&c.amount, "amount", "1000000000000000000", "the `units` to sell")
	flag.Parse()
	if err := run(os.Stdout, c); err != nil {
		log.Fatal(err)
	}
}

// market is pools, and the tokens that each joins.
type market struct {
	pairs  []dex.Pair
	tokens [][2]int
}

// randomMarket gives each token a worth, about which its pools' prices stray by up to 1%.
func randomMarket(pools, tokens int) (m market) {
	random := rand.New(rand.NewPCG(1, 2))
	worth := func(token int) uint64 { return 1 + uint64(token)*7919%1000 }
	for range pools {
		first, depth := random.IntN(tokens), uint256.NewInt(1e15<<random.IntN(14))
		second := (first + 1 + random.IntN(tokens-1)) % tokens
		pair := dex.Pair{Fee: []uint32{500, 3000, 10_000}[random.IntN(3)]}
		pair.Reserve0.Mul(depth, uint256.NewInt(worth(second)*(1000+random.Uint64N(11))))
		pair.Reserve1.Mul(depth, uint256.NewInt(worth(first)*(1000+random.Uint64N(11))))
		m.pairs, m.tokens = append(m.pairs, pair), append(m.tokens, [2]int{first, second})
	}
	return m
}

func (m market) after(hop dex.Hop) int {
	if hop.ZeroForOne {
		return m.tokens[hop.Pair][1]
	}
	return m.tokens[hop.Pair][0]
}

// routes yields each way of up to three hops that passes no token twice.
func (m market) routes(from, to int, amount uint256.Int) iter.Seq[dex.Route] {
	leaving, finishing := map[int][]dex.Hop{}, map[int][]dex.Hop{}
	for i, tokens := range m.tokens {
		for side, token := range tokens {
			hop := dex.Hop{Pair: uint32(i), ZeroForOne: side == 0}
			if next := m.after(hop); next == to {
				finishing[token] = append(finishing[token], hop)
			} else if next != from {
				leaving[token] = append(leaving[token], hop)
			}
		}
	}
	return func(yield func(dex.Route) bool) {
		var walk func(token int, hops []dex.Hop) bool
		walk = func(token int, hops []dex.Hop) bool {
			for _, last := range finishing[token] {
				if !yield(dex.NewRoute(amount, append(hops, last)...)) {
					return false
				}
			}
			for i := 0; len(hops) < 2 && i < len(leaving[token]); i++ {
				if hop := leaving[token][i]; !walk(m.after(hop), append(hops, hop)) {
					return false
				}
			}
			return true
		}
		walk(from, make([]dex.Hop, 0, 3))
	}
}

// choice is the best of the routes so far.
type choice struct {
	route  dex.Route
	out    uint256.Int
	priced int
}

const batchSize = 1 << 16

func bestRoute(f dex.Formula[dex.Route, dex.Amount], routes iter.Seq[dex.Route]) (best choice, err error) {
	batch, amounts := make([]dex.Route, 0, batchSize), make([]dex.Amount, batchSize)
	price := func() error {
		if err := f.RunInto(amounts[:len(batch)], batch); err != nil {
			return err
		}
		for i := range batch {
			if amounts[i].Err == nil && amounts[i].Value.Gt(&best.out) {
				best.route, best.out = batch[i], amounts[i].Value
			}
		}
		best.priced, batch = best.priced+len(batch), batch[:0]
		return nil
	}
	for route := range routes {
		if batch = append(batch, route); len(batch) == batchSize {
			if err := price(); err != nil {
				return best, err
			}
		}
	}
	err = price()
	return best, err
}

func run(out io.Writer, c settings) (err error) {
	amount, err := uint256.FromDecimal(c.amount)
	if err != nil {
		return fmt.Errorf("the amount %q: %w", c.amount, err)
	}
	if c.from == c.to || min(c.from, c.to) < 0 || max(c.from, c.to) >= c.tokens {
		return fmt.Errorf("%d and %d are not two of the %d tokens", c.from, c.to, c.tokens)
	}
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	m := randomMarket(c.pools, c.tokens)
	table, err := s.DEX().NewPairTable(m.pairs)
	if err != nil {
		return err
	}
	start := time.Now()
	best, err := bestRoute(s.DEX().RouteOut(table), m.routes(c.from, c.to, *amount))
	if err != nil {
		return err
	}
	if best.out.IsZero() {
		return fmt.Errorf("none of %d routes buys anything", best.priced)
	}
	text := fmt.Sprintf("%d routes over %d pools in %v, on %s\ntoken %d", best.priced, table.Len(), time.Since(start).Round(time.Millisecond), s.Device(), c.from)
	for _, hop := range best.route.Hops[:best.route.Length] {
		text += fmt.Sprintf(" -[pool %d]-> token %d", hop.Pair, m.after(hop))
	}
	_, err = fmt.Fprintf(out, "%s\n%s buys %s\n", text, amount.Dec(), best.out.Dec())
	return err
}
