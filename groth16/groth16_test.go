package groth16_test

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/consensys/gnark-crypto/ecc"
	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	gnark "github.com/consensys/gnark/backend/groth16"
	gnarkbn254 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/frontend/cs/scs"
	"github.com/consensys/gnark/logger"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/groth16"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/webgpu"
)

func init() { logger.Disable() }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// chain says that squaring X so many times gives Y. With bits it also has wires that are 0 or 1.
type chain struct {
	X               frontend.Variable
	Y               frontend.Variable `gnark:",public"`
	squarings, bits int
	commits         bool
}

func (c *chain) Define(api frontend.API) error {
	x := c.X
	for range c.squarings {
		x = api.Mul(x, x)
	}
	api.AssertIsEqual(x, c.Y)
	if c.bits > 0 {
		api.ToBinary(c.X, c.bits)
	}
	if c.commits {
		api.AssertIsDifferent(must(api.(frontend.Committer).Commit(c.X)), 0)
	}
	return nil
}

type fixture struct {
	chain
	system constraint.ConstraintSystem
	pk     gnark.ProvingKey
	vk     gnark.VerifyingKey
}

func newFixture(c chain) *fixture {
	f := &fixture{chain: c, system: must(frontend.Compile(fr.Modulus(), r1cs.NewBuilder, &c))}
	var err error
	f.pk, f.vk, err = gnark.Setup(f.system)
	return must(f, err)
}

func (f *fixture) witness(x uint64) witness.Witness {
	y := new(fr.Element).Exp(fr.NewElement(x), new(big.Int).Lsh(big.NewInt(1), uint(f.squarings)))
	return must(frontend.NewWitness(&chain{X: x, Y: y}, fr.Modulus()))
}

func (f *fixture) verify(proof gnark.Proof, x uint64) error {
	return gnark.Verify(proof, f.vk, must(f.witness(x).Public()))
}

func open(t *testing.T, backend gpu.Backend) *gpu.Session {
	testenv.NeedSelected(t, backend.String())
	option := gpu.WithBackend(backend)
	switch backend {
	case gpu.OpenCL:
		option = gpu.WithDriver(opencl.New(opencl.Options{CacheDir: "off", CompilerFlags: testenv.OpenCLFlags()}))
	case gpu.WebGPU:
		option = gpu.WithDriver(webgpu.New(webgpu.Options{Library: testenv.WebGPULibrary()}))
	}
	s, err := gpu.NewSession(option)
	testenv.NeedBackend(t, backend.String(), err)
	t.Cleanup(func() {
		if used := s.Stats().BytesInUse; used != 0 {
			t.Errorf("%d bytes of device memory leaked", used)
		}
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	if s.Device().IsSoftware && !testenv.Named(backend.String()) {
		t.Skipf("an emulated device runs it with PUREGPU_BACKENDS=%s", backend)
	}
	return s
}

func TestGnarkVerifiesTheProofs(t *testing.T) {
	// They have 1 constraint, 2, exactly 16, and several hundred.
	fixtures := []*fixture{newFixture(chain{}), newFixture(chain{squarings: 1}), newFixture(chain{squarings: 15}), newFixture(chain{squarings: 500, bits: 64})}
	for _, backend := range []gpu.Backend{gpu.CPU, gpu.CUDA, gpu.Metal, gpu.ROCm, gpu.Vulkan, gpu.OpenCL, gpu.WebGPU} {
		t.Run(backend.String(), func(t *testing.T) {
			s := open(t, backend)
			for _, f := range fixtures {
				proof, err := groth16.Prove(s, f.system, f.pk, f.witness(3))
				if err != nil {
					t.Fatal(err)
				}
				if right, wrong := f.verify(proof, 3), f.verify(proof, 4); right != nil || wrong == nil {
					t.Errorf("%d constraints: its statement gives %v, and another %v", f.system.GetNbConstraints(), right, wrong)
				}
			}
			proveAtOnce(t, s, fixtures[2])
		})
	}
}

func proveAtOnce(t *testing.T, s *gpu.Session, f *fixture) {
	var prover *groth16.Prover
	_ = must(0, s.Scope(func(s *gpu.Session) error {
		prover = must(groth16.NewProver(s, f.system, f.pk, groth16.Options{})).Keep()
		return nil
	}))
	secrets := []uint64{5, 5, 0, 1 << 63}
	proofs := make([]*gnarkbn254.Proof, len(secrets))
	var calls sync.WaitGroup
	for i, x := range secrets {
		calls.Go(func() {
			proof, err := prover.Prove(t.Context(), f.witness(x))
			if err == nil {
				proofs[i], err = proof.(*gnarkbn254.Proof), f.verify(proof, x)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	if calls.Wait(); !t.Failed() && (proofs[0].Ar == proofs[1].Ar || proofs[0].Bs == proofs[1].Bs) {
		t.Error("two proofs of one witness are not blinded apart")
	}
	if err := prover.Close(); err != nil {
		t.Error(err)
	}
}

func TestBadInput(t *testing.T) {
	s, f := open(t, gpu.CPU), newFixture(chain{squarings: 3})
	good, committing := f.witness(3), newFixture(chain{commits: true})
	altered := func(change func(pk *gnarkbn254.ProvingKey)) gnark.ProvingKey {
		pk := *f.pk.(*gnarkbn254.ProvingKey)
		pk.G1.K, pk.G2.B = slices.Clone(pk.G1.K), slices.Clone(pk.G2.B)
		change(&pk)
		return &pk
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	closed := must(groth16.NewProver(s, f.system, f.pk, groth16.Options{}))
	if err := errors.Join(closed.Close(), closed.Close()); err != nil {
		t.Fatal(err)
	}
	fails := func(want error, detail string) func(gnark.Proof, error) {
		return func(proof gnark.Proof, err error) {
			t.Helper()
			if _, named := errors.AsType[*gpu.Error](err); proof != nil || !named || !errors.Is(err, want) || !strings.Contains(err.Error(), detail) {
				t.Errorf("got the error %v, want %q with %q", err, want, detail)
			}
		}
	}
	invalid := gpu.ErrInvalidArgument
	fails(gpu.ErrNotSupported, "commitments")(groth16.Prove(s, committing.system, committing.pk, good))
	fails(invalid, "no R1CS")(groth16.Prove(s, nil, f.pk, good))
	fails(invalid, "no R1CS")(groth16.Prove(s, must(frontend.Compile(fr.Modulus(), scs.NewBuilder, &chain{})), f.pk, good))
	fails(invalid, "not Groth16's on BN254")(groth16.Prove(s, f.system, gnark.NewProvingKey(ecc.BLS12_381), good))
	fails(invalid, "not for a circuit")(groth16.Prove(s, f.system, newFixture(chain{squarings: 4}).pk, good))
	fails(invalid, "not for a circuit")(groth16.Prove(s, f.system, gnark.NewProvingKey(ecc.BN254), good))
	fails(invalid, "flags")(groth16.Prove(s, f.system, altered(func(pk *gnarkbn254.ProvingKey) { pk.G1.A = nil }), good))
	fails(zk.ErrNotOnCurve, "G1.K")(groth16.Prove(s, f.system, altered(func(pk *gnarkbn254.ProvingKey) { pk.G1.K[1].X.SetOne() }), good))
	fails(zk.ErrOutsideSubgroup, "G2")(groth16.Prove(s, f.system, altered(func(pk *gnarkbn254.ProvingKey) {
		pk.G2.B[1] = curve.MapToCurve2(&curve.E2{A0: fp.NewElement(7)})
	}), good))
	fails(invalid, "unblinded")(groth16.Prove(s, f.system, altered(func(pk *gnarkbn254.ProvingKey) { pk.G1.Delta.SetInfinity() }), good))
	fails(invalid, "witness is nil")(groth16.Prove(s, f.system, f.pk, nil))
	fails(invalid, "option is nil")(groth16.Prove(s, f.system, f.pk, good, nil))
	fails(invalid, "not over BN254")(groth16.Prove(s, f.system, f.pk, must(witness.New(ecc.BLS12_381.ScalarField()))))
	fails(invalid, "witness size")(groth16.Prove(s, f.system, f.pk, must(good.Public())))
	fails(invalid, "not satisfied")(groth16.Prove(s, f.system, f.pk, must(frontend.NewWitness(&chain{X: 3, Y: 3}, fr.Modulus()))))
	fails(context.Canceled, "")(closed.Prove(ended, good))
	fails(gpu.ErrSessionClosed, "closed")(closed.Prove(t.Context(), good))
	fails(invalid, "NewProver")((*groth16.Prover)(nil).Prove(t.Context(), good))
	if _, err := groth16.Prove(nil, f.system, f.pk, good); err == nil {
		t.Error("a nil session was accepted")
	}
}
