package groth16_test

import (
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/groth16"
	"github.com/puregpu/puregpu/internal/anyargs"
)

func TestNoArgumentDoesHarm(t *testing.T) {
	api := anyargs.NewAPI(groth16.NewProver, groth16.Prove).Without("^(gpu|driver|kernels)")
	api.CheckCovers(t, "groth16")
	s, closed := must(gpu.NewSession(gpu.WithBackend(gpu.CPU))), must(gpu.NewSession(gpu.WithBackend(gpu.CPU)))
	_ = must(0, closed.Close())
	defer func() { _ = s.Close() }()
	f, other, p := newFixture(chain{squarings: 2}), newFixture(chain{bits: 2}), anyargs.NewPool(rand.New(rand.NewPCG(1, 2)))
	p.Add(s, f.system, f.pk, f.witness(3))
	p.AddUnfit(closed, other.system, other.pk, must(f.witness(3).Public()))
	api.Try(t, p, 300, s.Sync)
}
