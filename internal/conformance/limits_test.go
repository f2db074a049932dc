package conformance

import (
	"errors"
	"runtime"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
	"github.com/puregpu/puregpu/internal/testenv"
)

// The limits are those of docs/limits.md. A refusal is quick if it has launched nothing, and taken next to no memory.
func TestPastALimitTheRefusalIsQuick(t *testing.T) {
	testenv.NeedSelected(t, "cpu")
	_, onCard := weakCards[0].open()
	defer func() { _ = onCard.Close() }()
	for _, s := range []*gpu.Session{onCPU(), onCard} {
		_, err := (&errand{body: func(c *caller) {
			for name, limit := range c.pastTheLimits() {
				var before, after runtime.MemStats
				launches := s.Stats().Launches
				runtime.ReadMemStats(&before)
				err := limit.call()
				runtime.ReadMemStats(&after)
				if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, limit.want) || taken > 4<<20 || s.Stats().Launches != launches {
					t.Errorf("%s on %s: %d bytes and %d launches later, the error is %v", name, s.Backend(), taken, s.Stats().Launches-launches, err)
				}
			}
		}}).run(s, 0)
		if err != nil {
			t.Error(err)
		}
	}
}

type limit struct {
	want error
	call func() error
}

func (c *caller) pastTheLimits() map[string]limit {
	o, shape, argument, memory := c.Tensor(), gpu.ErrInvalidShape, gpu.ErrInvalidArgument, gpu.ErrOutOfMemory
	view := func(t gpu.DType, shape ...int) *gpu.Tensor {
		return c.tensor(o.BroadcastTo(c.tensor(o.Zeros(t, 1)), shape...))
	}
	square, heads, image := view(gpu.Float32, 1<<24, 1<<24), view(gpu.Float32, 1, 1, 1<<40, 64), view(gpu.Float32, 1, 1, 1<<24, 1<<24)
	dot, bytes, nothing := view(gpu.Float32, 1, 1, 1, 1), view(gpu.Uint8, 1<<44, 1), crypto.List(make([][]byte, 1<<16))
	signer := c.Lattice().MLDSA(lattice.MLDSA44)
	key, message, signature := view(gpu.Uint8, 1, signer.Sizes().PublicKey), view(gpu.Uint8, 1, 256<<10+1), view(gpu.Uint8, 1, signer.Sizes().Signature)
	limits := map[string]limit{
		"rank":        {shape, func() error { return errOf(o.Zeros(gpu.Uint8, copies(1, 9)...)) }},
		"elements":    {shape, func() error { return errOf(o.BroadcastTo(dot, 1<<28, 1<<28, 2, 1)) }},
		"a buffer":    {memory, func() error { return errOf(c.NewBuffer(1 << 48)) }},
		"MatMul":      {memory, func() error { return errOf(o.MatMul(square, square)) }},
		"Attention":   {memory, func() error { return errOf(c.ML().Attention(heads, heads, heads, ml.AttentionOptions{})) }},
		"Conv":        {memory, func() error { return errOf(c.ML().Conv(image, dot, ml.ConvOptions{})) }},
		"a digest":    {argument, func() error { return errOf(c.Crypto().Hash(crypto.SHAKE128(1<<31), nothing)) }},
		"all digests": {memory, func() error { return errOf(c.Crypto().Hash(crypto.SHAKE128(1<<30), nothing)) }},
		"HashTensor":  {memory, func() error { return errOf(c.Crypto().HashTensor(crypto.SHA256(), bytes)) }},
		"a Merkle tree": {memory, func() error {
			return errOf(c.Crypto().MerkleRootTensor(crypto.RFC6962(), bytes))
		}},
		"shares": {argument, func() error { return errOf(c.Crypto().SplitSecrets([][]byte{{1}}, 256, 2)) }},
		"Sort": {memory, func() error {
			_, _, err := o.Sort(square, 0, tensor.SortOptions{})
			return err
		}},

		"a BN254 domain":      {shape, func() error { return errOf(bn254.On(c.ZK()).NewDomain(1 << 29)) }},
		"a BabyBear domain":   {shape, func() error { return errOf(babybear.On(c.ZK()).NewDomain(1 << 28)) }},
		"a BLS12-381 domain":  {shape, func() error { return errOf(bls12381.On(c.ZK()).NewDomain(1 << 31)) }},
		"a Goldilocks domain": {shape, func() error { return errOf(goldilocks.On(c.ZK()).NewDomain(1 << 31)) }},
		"a vector":            {memory, func() error { return errOf(bn254.On(c.ZK()).NewVector(1 << 44)) }},

		"keys":             {memory, func() error { return errOf(c.Lattice().MLKEM(lattice.MLKEM768).GenerateKeyBatch(1 << 40)) }},
		"an ML-DSA row":    {argument, func() error { return errOf(signer.VerifyTensor(key, message, signature, lattice.VerifyOptions{})) }},
		"a ring's degree":  {argument, func() error { return errOf(ntt.NewRing(c.FHE(), 1<<18, 0x1fffffffffe00001)) }},
		"a ring's primes":  {argument, func() error { return errOf(ntt.NewRing(c.FHE(), 16, copies[uint64](97, 257)...)) }},
		"an LWE dimension": {argument, func() error { return errOf2(tfhe.GenerateKeys(toyTFHE(2049), tfhe.KeyOptions{AllowInsecure: true})) }},
	}
	if !c.Queue().OnHost() {
		long, keys, signatures := view(gpu.Uint8, 1, 4<<20+1), view(gpu.Uint8, 1, 32), view(gpu.Uint8, 1, 64)
		limits["a signed row"] = limit{gpu.ErrNotSupported, func() error { return errOf(c.Crypto().VerifyBIP340Tensor(keys, long, signatures)) }}
	}
	return limits
}

func errOf2[A, B any](_ A, _ B, err error) error { return err }
