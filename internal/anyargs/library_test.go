package anyargs_test

import (
	"bytes"
	"flag"
	"io"
	"log/slog"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	gnarkbls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blskzg "github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"
	gnarkbn "github.com/consensys/gnark-crypto/ecc/bn254"
	bnkzg "github.com/consensys/gnark-crypto/ecc/bn254/kzg"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/cuda"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
	"github.com/puregpu/puregpu/internal/anyargs"
	"github.com/puregpu/puregpu/internal/testenv"
	"github.com/puregpu/puregpu/internal/toysetup"
	"github.com/puregpu/puregpu/kernels/simt"
	"github.com/puregpu/puregpu/metal"
	"github.com/puregpu/puregpu/opencl"
	"github.com/puregpu/puregpu/rocm"
	"github.com/puregpu/puregpu/vulkan"
	"github.com/puregpu/puregpu/webgpu"
)

var (
	rounds = flag.Int("rounds", 64, "how often to call each function")
	seed   = flag.Uint64("seed", 1, "the seed of the arguments")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryExportedFunctionIsCalled(t *testing.T) {
	library().CheckCovers(t, ".", exempt...)
}

func TestNoArgumentDoesHarm(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	t.Setenv("PUREGPU_CACHE", "off")
	t.Chdir(t.TempDir()) // any string may be taken for a path
	t.Run("cpu", func(t *testing.T) {
		p, s := newPool(t, cpu.New())
		addBlobs(p, s)
		library().Try(t, p, *rounds, s.Sync)
	})
	t.Run("kernels", func(t *testing.T) {
		if !testenv.Full() {
			t.Skip("it runs with PUREGPU_BACKENDS set")
		}
		p, s := newPool(t, testenv.Disguise(cpu.New()))
		library().Without("^(cpu|cuda|driver|kernels|metal|opencl|rocm|vulkan|webgpu)", "BLS").Try(t, p, *rounds/2, s.Sync) // the suite has the slow BLS
	})
}

func newPool(t *testing.T, d driver.Driver) (*anyargs.Pool, *gpu.Session) {
	open := func() *gpu.Session {
		s := must(gpu.NewSession(gpu.WithDriver(d), gpu.WithMemoryLimit(64<<20)))
		t.Cleanup(func() { _ = s.Close() })
		return s
	}
	p, s, other, closed, folder := anyargs.NewPool(rand.New(rand.NewPCG(*seed, 0))), open(), open(), open(), t.TempDir()
	_ = must(0, closed.Close())
	p.AddSession(t, s, other, closed, folder, false)
	for _, from := range []*gpu.Session{s, other, closed} {
		add := map[bool]func(...any){true: p.Add, false: p.AddUnfit}[from == s]
		add(from, from.Queue(), from.Queue().Device(), from.Tensor(), from.ML(), from.Crypto(), from.ZK(), from.Lattice(), from.FHE(), from.DEX())
	}
	saved := filepath.Join(folder, "x.npy")
	_ = must(0, s.Tensor().Save(saved, must(s.Tensor().Zeros(gpu.Float32, 2))))
	file := must(tensor.OpenFile(saved))
	t.Cleanup(func() { _ = file.Close() })
	p.Add(file, bytes.NewReader(must(os.ReadFile(saved))), io.Discard, slog.New(slog.DiscardHandler), big.NewInt(3), device.Groups(1), device.Layout{})
	p.AddEveryUnfit(device.Grid{-1, 1, 1}, device.Grid{1, 0, 1}, device.Grid{math.MaxInt, math.MaxInt, math.MaxInt})
	p.AddEveryUnfit(simt.Grid{Groups: [3]int{-1}, GroupSize: [3]int{1}}, simt.Grid{Groups: [3]int{1}, GroupSize: [3]int{1 << 40}},
		simt.Grid{Groups: [3]int{1 << 40, 1<<40 + 1}, GroupSize: [3]int{1}}, simt.Grid{GroupSize: [3]int{1}, SubgroupSize: 3})
	for _, width := range []int{33, 64, 65} {
		p.Add(must(s.Tensor().Zeros(gpu.Uint8, 2, width)))
	}
	addDrivers(p, filepath.Join(folder, "absent"))
	addCryptography(p)
	addFHE(p, s)
	return p, s
}

// addDrivers gives ones that find no library: a real one would follow the addresses and handles that it is given.
func addDrivers(p *anyargs.Pool, absent string) {
	p.Add(cpu.New(), cuda.New(cuda.Options{Library: absent, RuntimeLibrary: absent}), &cuda.Runtime{}, &metal.Driver{})
	p.Add(opencl.New(opencl.Options{Library: absent}), rocm.New(rocm.Options{Library: absent}))
	p.Add(vulkan.New(vulkan.Options{Library: absent}), webgpu.New(webgpu.Options{Library: absent}))
}

func addCryptography(p *anyargs.Pool) {
	for _, size := range []int{2, 16, 16, 32, 32, 32, 33, 48, 64, 64, 65, 96} {
		p.Add(bytes.Repeat([]byte{2}, size))
	}
	p.Add(crypto.SHA256(), crypto.SHAKE128(3), crypto.BLAKE3(32), crypto.Flat(make([]byte, 64), 32), crypto.RFC6962())
	p.Add(lattice.MLKEM512, lattice.MLDSA44, lattice.SHA2_128f)
	_, _, bn1, bn2 := gnarkbn.Generators()
	_, _, bls1, bls2 := gnarkbls.Generators()
	p.Add(bn1, bn2, bls1, bls2, &must(bnkzg.NewSRS(2, big.NewInt(5))).Vk, &must(blskzg.NewSRS(2, big.NewInt(5))).Vk)
	p.Add(must(bn254.Poseidon(2)), must(bn254.Poseidon2(2, 2, 1)), must(bls12381.Poseidon2(2, 2, 1)), must(babybear.Poseidon2(16, 2, 1)), must(goldilocks.Poseidon2(8, 2, 1)))
}

// addBlobs is for the CPU alone, since a blob would take the kernels seconds.
func addBlobs(p *anyargs.Pool, s *gpu.Session) {
	setup := must(eip4844.ReadSetup(bytes.NewReader(toysetup.Text(eip4844.ElementsPerBlob, 2))))
	p.Add(setup, must(eip4844.New(s.ZK(), setup, eip4844.Options{})), make([]byte, eip4844.BlobSize), []byte{0xc0, 47: 0})
}

func addFHE(p *anyargs.Pool, s *gpu.Session) {
	toy := tfhe.DefaultParameters()
	toy.LWEDimension = 1
	secret, public, err := tfhe.GenerateKeys(toy, tfhe.KeyOptions{AllowInsecure: true})
	e := must(tfhe.NewEvaluator(s.FHE(), must(public, err), tfhe.EvaluatorOptions{}))
	bits := must(secret.EncryptBits([]bool{true}))
	p.Add(toy, secret, public, e, bits, must(e.Upload(bits)), must(secret.Encrypt([]int{1}, 2)), must(ntt.NewRing(s.FHE(), 16, 97)))

	logQ, logP, insecure := []int{50, 40, 40}, []int{55}, leveled.Options{AllowInsecure: true}
	approximate := must(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{LogN: 5, LogQ: logQ, LogP: logP, LogDefaultScale: 40}))
	exact := must(bgv.NewParametersFromLiteral(bgv.ParametersLiteral{LogN: 5, LogQ: logQ, LogP: logP, PlaintextModulus: 193}))
	p.Add(approximate, exact, rlwe.NewPlaintext(approximate), rlwe.NewPlaintext(exact))
	addScheme(p, s, must(leveled.CKKS(approximate, insecure)))
	addScheme(p, s, must(leveled.BGV(exact, insecure)))
	addScheme(p, s, must(leveled.BFV(exact, insecure)))
}

func addScheme[V leveled.Slot](p *anyargs.Pool, s *gpu.Session, scheme *leveled.Scheme[V]) {
	secret, public, err := scheme.GenerateKeys()
	keys := must(scheme.GenerateEvaluationKeys(must(secret, err), leveled.KeyOptions{Rotations: []int{1, 2}, Conjugation: true}))
	e, values := must(scheme.NewEvaluator(s.FHE(), keys)), []V{1, 2}
	encrypted := must(scheme.Encrypt(public, values))
	x := must(e.Upload(encrypted))
	p.Add(scheme, secret, public, keys, e, encrypted, x, must(e.Mul(x, x)), must(e.EncodeFactor(values, x)), must(e.EncodeTerm(values, x)))
	p.Add(must(e.EncodeMatrix(leveled.Diagonals[V]{1: values}, x)))
}
