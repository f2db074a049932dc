package conformance

import (
	"math/big"
	"slices"

	blscurve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
)

// job is one call whose work is in proportion to a number of items.
type job struct {
	name string
	// kernels starts the names of those that do the work, and steps is an item's multiply-adds in them, by the algorithm's count.
	kernels string
	steps   float64
	// The items of a job that takes the CPU a fraction of a second, of a large one, and of one that takes it very long.
	small, large, endless int
	// roomy marks a job whose arguments take the CPU long to make.
	roomy   bool
	prepare func(c *caller, n int) (call func(s *gpu.Session) error)
}

// The multiply-adds of 32 bits in some steps, which a GPU does at a quarter of the rate of floats.
const (
	product256  = 4 * 2 * 8 * 8
	product384  = 4 * 2 * 12 * 12
	permutation = 24 * 250 // Keccak's
)

// vast returns a tensor whose contents are of no account. On the CPU it is a view of one row.
func (c *caller) vast(t gpu.DType, shape ...int) *gpu.Tensor {
	if o := c.Tensor(); c.Queue().OnHost() {
		return c.tensor(o.BroadcastTo(c.tensor(o.Ones(t, shape[len(shape)-1])), shape...))
	}
	return c.tensor(c.Tensor().Zeros(t, shape...))
}

func closing(t *gpu.Tensor, err error) error {
	_ = t.Close() // which cannot fail
	return err
}

func copies[T any](item T, n int) []T { return slices.Repeat([]T{item}, n) }

func matMulJob(t gpu.DType, columns, depth int) func(c *caller, n int) func(s *gpu.Session) error {
	return func(c *caller, n int) func(s *gpu.Session) error {
		a, b := c.vast(t, n, depth), c.vast(t, depth, columns)
		return func(s *gpu.Session) error { return closing(s.Tensor().MatMul(a, b)) }
	}
}

func attentionJob(t gpu.DType) func(c *caller, n int) func(s *gpu.Session) error {
	return func(c *caller, n int) func(s *gpu.Session) error {
		q, kv := c.vast(t, 1, 4, n, 64), c.vast(t, 1, 4, 1<<15, 64)
		return func(s *gpu.Session) error { return closing(s.ML().Attention(q, kv, kv, ml.AttentionOptions{})) }
	}
}

func convJob(t gpu.DType) func(c *caller, n int) func(s *gpu.Session) error {
	return func(c *caller, n int) func(s *gpu.Session) error {
		x, weight := c.vast(t, n, 1024, 20, 20), c.vast(t, 256, 1024, 5, 5)
		return func(s *gpu.Session) error { return closing(s.ML().Conv(x, weight, ml.ConvOptions{})) }
	}
}

// scalars are spread over the field, without the cost of drawing each.
func scalars[E any, P interface {
	*E
	MustSetRandom() *E
}](n int) []E {
	const distinct = 4099
	return slices.Repeat(tabulate(distinct, func(int) E { return *P(new(E)).MustSetRandom() }), n/distinct+1)[:n]
}

var bootstrapKeys = tfheKeys(64)

var jobs = []job{
	{"MatMul", "matmul.", 1 << 26, 16, 1 << 11, 1 << 16, false, matMulJob(gpu.Float32, 1<<12, 1<<14)},
	{"MatMul of float16", "matmul.", 1 << 26, 16, 1 << 12, 1 << 16, false, matMulJob(gpu.Float16, 1<<12, 1<<14)},
	{"MatMul of int64", "matmul.", 4 << 24, 1, 1 << 11, 1 << 16, false, matMulJob(gpu.Int64, 1<<10, 1<<14)},
	{"a dot product of integers", "matmul.", 64 * 64, 1 << 22, 1 << 24, 0, false, func(c *caller, n int) func(s *gpu.Session) error {
		return matMulJob(gpu.Int32, 1, n)(c, 1) // a device fills a whole tile
	}},
	{"Attention", "attention.", 4 * 128 << 15, 64, 1 << 13, 1 << 18, false, attentionJob(gpu.Float32)},
	{"Attention of float16", "attention.", 4 * 128 << 15, 64, 1 << 14, 1 << 18, false, attentionJob(gpu.Float16)},
	{"Conv", "conv.", 256 * 256 * 1024 * 25, 1, 64, 2048, false, convJob(gpu.Float32)},
	{"Conv of float16", "conv.", 256 * 256 * 1024 * 25, 1, 128, 2048, false, convJob(gpu.Float16)},
	{"MaxPool", "pool.", 4 * 256 * 256 * 127 * 127, 1, 16, 512, false, func(c *caller, n int) func(s *gpu.Session) error {
		x, options := c.vast(gpu.Float32, n, 1, 256, 256), ml.PoolOptions{Stride: []int{1, 1}, Padding: []int{63, 63}}
		return func(s *gpu.Session) error { return closing(s.ML().MaxPool(x, []int{127, 127}, options)) }
	}},
	{"Sort", "order.Sort", 256, 1 << 18, 1 << 20, 1 << 25, true, func(c *caller, n int) func(s *gpu.Session) error {
		x := c.tensor(c.Tensor().Uniform(gpu.Float32, 1, n))
		return func(s *gpu.Session) error {
			values, indices, err := s.Tensor().Sort(x, 0, tensor.SortOptions{})
			return closing(values, closing(indices, err))
		}
	}},

	{"SHA256", "hash.", 1 << 16 * 32, 1 << 10, 1 << 9, 1 << 20, false, func(_ *caller, n int) func(s *gpu.Session) error {
		messages := copies(make([]byte, 1<<16), n)
		return func(s *gpu.Session) error { return errOf(s.Crypto().SHA256(messages)) }
	}},
	{"HashTensor", "hash.", 1 << 16 / 136 * permutation, 1 << 9, 1 << 15, 1 << 21, false, func(c *caller, n int) func(s *gpu.Session) error {
		messages := c.vast(gpu.Uint8, n, 1<<16)
		return func(s *gpu.Session) error { return closing(s.Crypto().HashTensor(crypto.Keccak256(), messages)) }
	}},
	{"MerkleRoot", "hash.", 1 << 16 * 32, 1 << 10, 1 << 9, 1 << 20, false, func(_ *caller, n int) func(s *gpu.Session) error {
		leaves := crypto.List(copies(make([]byte, 1<<16), n))
		return func(s *gpu.Session) error { return errOf(s.Crypto().MerkleRoot(crypto.RFC6962(), leaves)) }
	}},
	{"VerifyEd25519", "signature.Combine", 3000 * product256, 1 << 10, 1 << 15, 1 << 20, false, func(_ *caller, n int) func(s *gpu.Session) error {
		key, signature := signedByEd25519()
		keys, messages, signatures := copies(key, n), make([][]byte, n), copies(signature, n)
		return func(s *gpu.Session) error {
			return errOf(s.Crypto().VerifyEd25519(keys, messages, signatures, crypto.Ed25519Options{}))
		}
	}},
	{"VerifyEd25519Tensor", "signature.Combine", 3000 * product256, 1 << 10, 1 << 17, 1 << 22, false, func(c *caller, n int) func(s *gpu.Session) error {
		key, signature := signedByEd25519()
		rows := func(row []byte) *gpu.Tensor {
			return c.tensor(c.Tensor().BroadcastTo(c.tensor(gpu.FromSlice(c.Session, row)), n, len(row)))
		}
		keys, signatures := rows(key), rows(signature)
		return func(s *gpu.Session) error {
			return closing(s.Crypto().VerifyEd25519Tensor(keys, keys, signatures, crypto.Ed25519Options{}))
		}
	}},
	{"AggregateBLSSignatures", "bls.", 6000 * product384, 1 << 8, 1 << 14, 1 << 20, false, func(_ *caller, n int) func(s *gpu.Session) error {
		_, signature := signedByBLS()
		groups := [][][]byte{copies(signature, n)}
		return func(s *gpu.Session) error { return errOf(s.Crypto().AggregateBLSSignatures(groups)) }
	}},

	{"NTT", "ntt.", 8 << 16 * product256, 4, 1 << 8, 1 << 8, true, func(c *caller, n int) func(s *gpu.Session) error {
		f := bn254.On(c.ZK()).Resident()
		d, v := gives(f.NewDomain(1<<16)).by(c), gives(f.NewVector(n<<16)).by(c)
		return func(s *gpu.Session) error { return bn254.On(s.ZK()).Resident().NTT(v, v, d, zk.NTTOptions{}) }
	}},
	{"Pow", "vector.", 380 * product256, 1 << 12, 1 << 19, 1 << 23, true, func(c *caller, n int) func(s *gpu.Session) error {
		v := gives(bn254.On(c.ZK()).Resident().NewVector(n)).by(c)
		return func(s *gpu.Session) error { return bn254.On(s.ZK()).Resident().Pow(v, v, big.NewInt(-1)) }
	}},
	{"Poseidon", "poseidon.", 800 * product256, 1 << 11, 1 << 18, 1 << 21, true, func(c *caller, n int) func(s *gpu.Session) error {
		v, h := gives(bn254.On(c.ZK()).Resident().NewVector(3*n)).by(c), valueOf(bn254.Poseidon(2))
		return func(s *gpu.Session) error { return bn254.On(s.ZK()).Resident().Permute(v, v, h) }
	}},
	{"MSM", "msm.Accumulate", 16 * 10 * product256, 1 << 14, 1 << 18, 1 << 22, true, func(_ *caller, n int) func(s *gpu.Session) error {
		points, weights := slices.Repeat(tabulate(64, func(i int) curve.G1Affine { return multipleOfG1(i*i*i + 1) }), n/64), scalars[fr.Element](n)
		return func(s *gpu.Session) error { return errOf(bn254.G1(s.ZK()).MSM(points, weights)) }
	}},
	{"FixedMSMVector in G2", "msm.Accumulate", 16 * 30 * product384, 1 << 11, 1 << 15, 1 << 20, true, func(c *caller, n int) func(s *gpu.Session) error {
		g, sum := bls12381.G2(c.ZK()), make([]blscurve.G2Affine, 1)
		points := tabulate(64, func(i int) blscurve.G2Affine {
			return *new(blscurve.G2Affine).ScalarMultiplicationBase(big.NewInt(int64(i*i*i + 1)))
		})
		bases := gives(g.NewBases(slices.Repeat(points, n/64), zk.BasesOptions{SkipSubgroupCheck: true})).by(c)
		weights := gives(g.Scalars().Upload(scalars[blsfr.Element](n))).by(c)
		return func(s *gpu.Session) error { return bls12381.G2(s.ZK()).FixedMSMVector(sum, bases, weights) }
	}},
	{"ScalarMul", "msm.Multiply", 380 * 10 * product256, 1 << 10, 1 << 14, 1 << 20, true, func(_ *caller, n int) func(s *gpu.Session) error {
		points, weights := copies(multipleOfG1(3), n), scalars[fr.Element](n)
		return func(s *gpu.Session) error { return bn254.G1(s.ZK()).ScalarMul(points, points, weights) }
	}},
	{"blob commitments", "msm.Accumulate", 4096 * 20 * 10 * product384, 2, 32, 1 << 13, true, func(c *caller, n int) func(s *gpu.Session) error {
		k := gives(eip4844.New(c.ZK(), valueOf(toySetup()), eip4844.Options{})).by(c)
		var blob []byte
		for _, value := range scalars[blsfr.Element](eip4844.ElementsPerBlob) {
			blob = append(blob, value.Marshal()...)
		}
		return func(s *gpu.Session) error { return errOf(k.On(s.ZK()).BlobToCommitmentBatch(copies(blob, n))) }
	}},

	{"ML-DSA", "pq.Sample", 16 * 5 * permutation, 1 << 9, 1 << 12, 1 << 20, true, func(_ *caller, n int) func(s *gpu.Session) error {
		key, signature := signedByMLDSA()
		keys, messages, signatures := copies(key.Public, n), make([][]byte, n), copies(signature, n)
		return func(s *gpu.Session) error {
			return errOf(s.Lattice().MLDSA(lattice.MLDSA44).VerifyBatch(keys, messages, signatures, lattice.VerifyOptions{}))
		}
	}},
	{"SLH-DSA", "slhdsa.Chains", 512 * 35 * 16 * permutation, 1, 64, 1 << 12, false, func(_ *caller, n int) func(s *gpu.Session) error {
		return func(s *gpu.Session) error { return errOf(s.Lattice().SLHDSA(lattice.SHAKE_128s).GenerateKeyBatch(n)) }
	}},
	{"TFHE", "torus.Rotate", 64 * 12 * 1024 * 16, 1 << 6, 1 << 12, 1 << 17, true, func(c *caller, n int) func(s *gpu.Session) error {
		secret, public := bootstrapKeys()
		e := gives(tfhe.NewEvaluator(c.FHE(), public, tfhe.EvaluatorOptions{})).by(c)
		some := valueOf(secret.EncryptBits(make([]bool, 64)))
		bits := gives(e.Upload(valueOf(e.Join(some, copies(some, n/64-1)...)))).by(c)
		return func(s *gpu.Session) error {
			result, err := e.On(s.FHE()).And(bits, bits)
			_ = result.Close() // which cannot fail
			return err
		}
	}},
	{"negacyclic NTT", "rns.", 6 << 12 * 64, 1 << 9, 1 << 16, 1 << 14, true, func(c *caller, n int) func(s *gpu.Session) error {
		ring := gives(ntt.NewRing(c.FHE(), 1<<12, 0x1fffffffffe00001)).by(c)
		dst, src := gives(c.NewBuffer(n*8<<12)).by(c), gives(c.NewBuffer(n*8<<12)).by(c)
		return func(s *gpu.Session) error { return ring.On(s.FHE()).NTTSpan(dst.Span(), src.Span()) }
	}},
	{"TickAtSqrtPrice", "exchange.", 40 * product256, 1 << 14, 1 << 16, 1 << 22, true, func(_ *caller, n int) func(s *gpu.Session) error {
		prices := copies(uint256.Int{1, 1 << 40}, n)
		return func(s *gpu.Session) error { return errOf(s.DEX().TickAtSqrtPrice().Run(prices)) }
	}},
	{"Match", "exchange.", 64 * 256, 1 << 9, 1 << 9, 1 << 15, true, func(_ *caller, n int) func(s *gpu.Session) error {
		orders := tabulate(64, func(i int) dex.Order {
			return dex.Order{Price: uint256.Int{uint64(1 + i*7%10)}, Quantity: uint256.Int{3}, Side: []dex.Side{dex.Buy, dex.Sell}[i%2]}
		})
		books, arrivals := make([]dex.Book, n), copies(orders, n)
		return func(s *gpu.Session) error { return errOf(s.DEX().Match(books, arrivals)) }
	}},
}
