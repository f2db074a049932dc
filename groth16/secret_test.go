package groth16_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/groth16"
	"github.com/puregpu/puregpu/internal/testenv"
)

// endsAfter is a context that has ended once it has been asked so many times.
type endsAfter struct {
	context.Context
	cancel func()
	left   atomic.Int64
}

func (c *endsAfter) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestTheWitnessLeavesNoTrace(t *testing.T) {
	const x = 0x123456789abcdef
	f, wires := newFixture(chain{squarings: 7}), []fr.Element{fr.NewElement(x)}
	needles := [][]byte{device.Bytes(wires)}
	for i := range f.squarings - 1 { // the last square is public
		wires = append(wires, *new(fr.Element).Square(&wires[i]))
		needles = append(needles, device.Bytes(wires[i+1:]))
	}
	for name, d := range map[string]driver.Driver{"cpu": cpu.New(), "kernels": testenv.Disguise(cpu.New())} {
		t.Run(name, func(t *testing.T) {
			w := &testenv.Witness{Driver: d}
			s := must(gpu.NewSession(gpu.WithDriver(w)))
			defer func() { _ = must(0, s.Close()) }()
			w.Forget() // the self-test has given its own back
			prover := must(groth16.NewProver(s, f.system, f.pk, groth16.Options{}))
			// Proofs are cancelled ever later, until one is done.
			for looks, done := int64(0), false; !done; looks += 1 + looks/2 {
				ctx := new(endsAfter)
				ctx.Context, ctx.cancel = context.WithCancel(t.Context())
				ctx.left.Store(looks)
				_, err := prover.Prove(ctx, f.witness(x))
				if done = err == nil; !done && !errors.Is(err, context.Canceled) {
					t.Fatal(err)
				}
				if _ = must(0, s.Sync()); w.Holds(t, needles...) {
					t.Fatalf("memory holds a wire after %d looks at the context: %v", looks, err)
				}
			}
			if _ = must(0, errors.Join(must(bn254.On(s.ZK()).Upload(wires)).Close(), s.Sync())); !w.Holds(t, needles...) {
				t.Error("the search misses what was not wiped")
			}
		})
	}
}
