package doctest

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	bn "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/holiman/uint256"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
	"github.com/puregpu/puregpu/gpu/fhe/ntt"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
)

type calls map[string]func(s *gpu.Session) error

func each(name string, byType calls) operation {
	return over(name, byType, func(s *gpu.Session, call func(*gpu.Session) error) error { return call(s) })
}

func over[T any](name string, byType map[string]T, call func(*gpu.Session, T) error) operation {
	return operation{name, slices.Sorted(maps.Keys(byType)), func(s *gpu.Session, typ string) error { return call(s, byType[typ]) }}
}

func errOf[T any](_ T, err error) error { return err }

func item(size int) [][]byte { return [][]byte{bytes.Repeat([]byte{2}, size)} }

var _, _, blsG1, blsG2 = bls.Generators()

var cryptoOperations = []operation{
	over("Hashes, Merkle trees", map[string]crypto.Hash{
		"SHA-256": crypto.SHA256(), "SHA-512": crypto.SHA512(), "SHA3-256": crypto.SHA3_256(), "Keccak-256": crypto.Keccak256(),
		"SHAKE128": crypto.SHAKE128(32), "SHAKE256": crypto.SHAKE256(32), "BLAKE3": crypto.BLAKE3(32),
	}, func(s *gpu.Session, h crypto.Hash) error {
		_, _, err := s.Crypto().MerkleProofs(crypto.Pairwise(h, crypto.PromoteOdd), crypto.Flat([]byte("abc"), 1), []int{0})
		return errors.Join(err, errOf(s.Crypto().Hash(h, crypto.List(item(2000)))))
	}),
	each("Secret sharing", calls{"GF(2⁸)": func(s *gpu.Session) error {
		return errOf(s.Crypto().CombineShares(must(s.Crypto().SplitSecrets(item(8), 3, 2))))
	}}),
	over("ECDSA", map[string]crypto.Curve{"secp256k1": crypto.Secp256k1, "P-256": crypto.P256}, func(s *gpu.Session, c crypto.Curve) error {
		return errOf(s.Crypto().VerifyECDSA(c, item(33), item(32), item(64), crypto.ECDSAOptions{}))
	}),
	each("Key recovery, BIP-340", calls{"secp256k1": func(s *gpu.Session) error {
		return errors.Join(errOf(s.Crypto().RecoverSecp256k1(item(32), item(65), crypto.RecoverOptions{})),
			errOf(s.Crypto().VerifyBIP340(item(32), item(5), item(64))))
	}}),
	each("EdDSA", calls{"Ed25519": func(s *gpu.Session) error {
		return errOf(s.Crypto().VerifyEd25519(item(32), item(5), item(64), crypto.Ed25519Options{}))
	}}),
	each("BLS verification and aggregation", calls{"BLS12-381": func(s *gpu.Session) error {
		keys, signatures := slices.Repeat([][]byte{new(blsG1.Bytes())[:]}, 2), slices.Repeat([][]byte{new(blsG2.Bytes())[:]}, 2)
		return errors.Join(errOf(s.Crypto().BatchVerifyBLS(keys, keys, signatures)),
			errOf(s.Crypto().AggregateBLSKeys([][][]byte{keys})), errOf(s.Crypto().AggregateBLSSignatures([][][]byte{signatures})))
	}}),
}

func inField[E comparable](on func(zk.Ops) zk.Field[E, []E]) func(*gpu.Session) error {
	return func(s *gpu.Session) error {
		f, a, b := on(s.ZK()), make([]E, 4), make([]E, 4)
		d := must(f.NewDomain(4))
		return errors.Join(f.Mul(a, a, a), f.Inverse(a, a), f.NTT(a, a, d, zk.NTTOptions{}), f.Evaluate(b, a, a),
			f.DivideByLinear(a, a, d.Root()), f.Fold(b[:2], a, d, d.Root(), zk.FoldOptions{}))
	}
}

func hashing[E comparable](on func(zk.Ops) zk.Field[E, []E], h *zk.Hasher[E]) func(*gpu.Session) error {
	return func(s *gpu.Session) error {
		state := make([]E, h.Width())
		return on(s.ZK()).Permute(state, state, h)
	}
}

func inGroup[P, E comparable](on func(zk.Ops) zk.Group[P, E], generator P) func(*gpu.Session) error {
	return func(s *gpu.Session) error {
		g, points := on(s.ZK()), []P{generator}
		scalars := []E{must(g.Scalars().NewDomain(4)).Root()}
		return errors.Join(errOf(g.MSM(points, scalars)), g.ScalarMul(points, points, scalars), g.Add(points, points, points))
	}
}

var _, _, bnG1, bnG2 = bn.Generators()

var zkOperations = []operation{
	each("Field arithmetic, NTT, polynomials", calls{
		"BN254": inField(bn254.On), "BLS12-381": inField(bls12381.On), "Goldilocks": inField(goldilocks.On), "BabyBear": inField(babybear.On),
		"primes below 2⁶⁴": inField(func(o zk.Ops) zk.Field[uint64, []uint64] { return must(zk.Prime(o, 97)) }),
	}),
	each("Poseidon", calls{"BN254": hashing(bn254.On, must(bn254.Poseidon(2)))}),
	each("Poseidon2", calls{
		"BN254": hashing(bn254.On, must(bn254.Poseidon2(2, 6, 50))), "BLS12-381": hashing(bls12381.On, must(bls12381.Poseidon2(2, 6, 50))),
		"Goldilocks": hashing(goldilocks.On, must(goldilocks.Poseidon2(8, 6, 17))), "BabyBear": hashing(babybear.On, must(babybear.Poseidon2(16, 8, 13))),
	}),
	each("FFT", calls{"complex64": func(s *gpu.Session) error { return s.ZK().FFT(make([]complex64, 4), make([]complex64, 4), 4) }}),
	each("MSM, point sums and products", calls{
		"BN254 G1": inGroup(bn254.G1, bnG1), "BN254 G2": inGroup(bn254.G2, bnG2),
		"BLS12-381 G1": inGroup(bls12381.G1, blsG1), "BLS12-381 G2": inGroup(bls12381.G2, blsG2),
	}),
}

func signAndVerify(signer lattice.Signer) error {
	pair := must(signer.GenerateKey())
	return errOf(signer.Verify(pair.Public, nil, must(signer.Sign(pair.Private, nil, lattice.SignOptions{})), lattice.VerifyOptions{}))
}

var latticeOperations = []operation{
	each("Keys, encapsulation, decapsulation", calls{"ML-KEM": func(s *gpu.Session) error {
		kem := s.Lattice().MLKEM(lattice.MLKEM512)
		pair := must(kem.GenerateKey())
		return errOf(kem.Decapsulate(pair.Private, must(kem.EncapsulateMany(pair.Public, 1))[0].Ciphertext))
	}}),
	each("Keys, signing, verification", calls{
		"ML-DSA":        func(s *gpu.Session) error { return signAndVerify(s.Lattice().MLDSA(lattice.MLDSA44)) },
		"SLH-DSA-SHA2":  func(s *gpu.Session) error { return signAndVerify(s.Lattice().SLHDSA(lattice.SHA2_128f)) },
		"SLH-DSA-SHAKE": func(s *gpu.Session) error { return signAndVerify(s.Lattice().SLHDSA(lattice.SHAKE_128f)) },
	}),
	over("Ring arithmetic", map[string]func(lattice.Ops) lattice.Ring{"ML-KEM": lattice.Ops.MLKEMRing, "ML-DSA": lattice.Ops.MLDSARing},
		func(s *gpu.Session, ring func(lattice.Ops) lattice.Ring) error {
			return errOf(ring(s.Lattice()).Mul(lattice.Polynomial{}, lattice.Polynomial{}))
		}),
}

func evaluating[V leveled.Slot](scheme *leveled.Scheme[V]) func(*gpu.Session) error {
	return func(s *gpu.Session) error {
		secret, _, err := scheme.GenerateKeys()
		e := must(scheme.NewEvaluator(s.FHE(), must(scheme.GenerateEvaluationKeys(secret, leveled.KeyOptions{Rotations: []int{1}}))))
		x := must(e.Upload(must(scheme.Encrypt(secret, []V{1}))))
		return errors.Join(err, errOf(e.Rescale(must(e.MulRelin(must(e.Add(x, x)), must(e.Rotate(x, 1)))))), e.Close())
	}
}

var (
	toy      = leveled.Options{AllowInsecure: true}
	toyCKKS  = must(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{LogN: 6, LogQ: []int{55, 45}, LogP: []int{58}, LogDefaultScale: 45}))
	toyExact = must(bgv.NewParametersFromLiteral(bgv.ParametersLiteral{LogN: 6, LogQ: []int{55, 45}, LogP: []int{58}, PlaintextModulus: 65537}))
)

var fheOperations = []operation{
	each("Sums, products, rotations, rescaling", calls{
		"CKKS": evaluating(must(leveled.CKKS(toyCKKS, toy))), "BGV": evaluating(must(leveled.BGV(toyExact, toy))), "BFV": evaluating(must(leveled.BFV(toyExact, toy))),
	}),
	each("Gates, lookup tables", calls{"TFHE": func(s *gpu.Session) error {
		p := tfhe.DefaultParameters()
		p.LWEDimension = 2
		secret, public, err := tfhe.GenerateKeys(p, tfhe.KeyOptions{AllowInsecure: true})
		e, bit := must(tfhe.NewEvaluator(s.FHE(), public, tfhe.EvaluatorOptions{})), must(secret.EncryptBits([]bool{true}))
		return errors.Join(err, errOf(e.Nand(bit, bit)), errOf(e.Bootstrap(must(secret.Encrypt([]int{1}, 2)), []int{1, 0})), e.Close())
	}}),
	each("Negacyclic NTT", calls{"primes below 2⁶¹": func(s *gpu.Session) error {
		ring := must(ntt.NewRing(s.FHE(), 16, 97))
		return errors.Join(errOf(ring.InverseNTT(must(ring.NTT(make([]uint64, 16))))), ring.Close())
	}}),
}

func answer[Q, R any](f dex.Formula[Q, R]) error { return errOf(f.Run(make([]Q, 1))) }

func onAmounts(name string, call func(d dex.Ops) error) operation {
	return each(name, calls{"uint256": func(s *gpu.Session) error { return call(s.DEX()) }})
}

var dexOperations = []operation{
	onAmounts("Constant product", func(d dex.Ops) error {
		return errors.Join(answer(d.AmountOut()), answer(d.AmountIn()), answer(d.Quote()), answer(d.RouteOut(must(d.NewPairTable(make([]dex.Pair, 1))))))
	}),
	onAmounts("concentrated liquidity", func(d dex.Ops) error {
		return errors.Join(answer(d.SqrtPriceAtTick()), answer(d.TickAtSqrtPrice()), answer(d.NextSqrtPrice()), answer(d.Amount0Delta()),
			answer(d.SwapStep()), answer(d.Swap(must(d.NewPoolTable(make([]dex.Pool, 1))))), answer(d.LiquidityForAmounts()),
			answer(d.AmountsForLiquidity()), answer(d.PositionValue()), answer(d.FeesOwed()))
	}),
	onAmounts("average prices", func(d dex.Ops) error { return answer(d.TWAP(must(d.NewSeriesTable([][]dex.Observation{{{}}})))) }),
	onAmounts("matching, settlement", func(d dex.Ops) error {
		order := dex.Order{Price: uint256.Int{1}, Quantity: uint256.Int{1}, Side: dex.Buy}
		book := must(d.Match(make([]dex.Book, 1), [][]dex.Order{{order}}))[0].Book
		return errors.Join(errOf(d.Depth([]dex.Book{book})), d.Settle(make([]uint256.Int, 1), 1, make([]dex.Trade, 1)))
	}),
}
