package conformance

import (
	"crypto/ed25519"
	"crypto/mlkem"
	"crypto/sha256"
	"math/big"
	"slices"
	"sync"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/holiman/uint256"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"

	"github.com/puregpu/puregpu/examples/customkernel/filter"
	filtergen "github.com/puregpu/puregpu/examples/customkernel/filter/gen"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

var errands = []*errand{
	{"streams", true, func(c *caller) { c.do(serveRequest(c.Session, nil, c.seed)) }},
	{"timing", true, timeACopy},
	{"hashes", true, hashMessages},
	{"own kernel", true, shiftAnImage},
	{"tensor", false, multiplyMatrices},
	{"ml", false, runLayers},
	{"signatures", false, verifySignatures},
	{"bls", false, verifyBLS},
	{"secrets", false, shareASecret},
	{"ntt", false, transformAPolynomial},
	{"msm", false, sumPoints},
	{"kem", false, agreeOnASecret},
	{"mldsa", false, signAMessage},
	{"tfhe", false, evaluateAGate},
	{"bgv", false, squareACiphertext},
	{"dex", false, tradeAndSettle},
}

func errandNamed(name string) *errand {
	return errands[slices.IndexFunc(errands, func(e *errand) bool { return e.name == name })]
}

func timeACopy(c *caller) {
	want := []float32{float32(c.number()), 7}
	src, dst := c.floats(want), c.floats([]float32{0, 0})
	start := gives(c.RecordEvent()).by(c)
	c.do(c.Copy(dst.Span(), src.Span()))
	c.do(errOf(gives(c.RecordEvent()).by(c).Since(start)))
	_, _, err := c.MemoryInfo()
	c.do(err)
	c.expectFloats("the copy", dst, want...)
}

func hashMessages(c *caller) {
	messages := [][]byte{nil, {byte(c.number())}, slices.Repeat([]byte{byte(c.seed)}, 1000)}
	c.expect("the digests", gives(c.Crypto().SHA256(messages)).by(c), tabulate(len(messages), func(i int) [32]byte { return sha256.Sum256(messages[i]) }))
}

func shiftAnImage(c *caller) {
	n := uint32(c.number())
	src, dst := c.tensor(gpu.FromSlice(c.Session, []uint32{1, n, 3, 4, 5, n})), gives(c.NewBuffer(6*4)).by(c)
	var fromTheRight filter.Weights
	fromTheRight[filter.Radius][filter.Radius+1] = 1
	c.do(filtergen.Convolve(c.Session, gpu.Grid{1, 1, 1}, dst, src, filter.Size{Width: 3, Height: 2}, fromTheRight, 1))
	got := make([]uint32, 6)
	c.do(c.Read(device.Bytes(got), dst.Span()))
	c.expect("the image", got, []uint32{n, 3, 3, 5, n, n})
}

func multiplyMatrices(c *caller) {
	const side = 20
	n, o := float32(c.number()), c.Tensor()
	a := c.floats(tabulate(side*side, func(i int) float32 { return n + float32(i/side) }), side, side)
	sums := c.tensor(o.Sum(c.tensor(o.MatMul(a, c.tensor(o.Ones(gpu.Float32, side, side)))), 1))
	picked := c.tensor(o.IndexSelect(sums, 0, c.tensor(gpu.FromSlice(c.Session, []int64{3, 0}))))
	c.expectFloats("the sums of two rows", picked, side*side*(n+3), side*side*n)
}

func runLayers(c *caller) {
	n, o := float32(c.number()), c.ML()
	x := c.floats([]float32{n, -2, 3, 4}, 1, 1, 2, 2)
	c.expectFloats("the convolution", c.tensor(o.Conv(x, c.floats([]float32{1, 2}, 1, 1, 1, 2), ml.ConvOptions{})), n-4, 11)
	active, zeros := c.tensor(o.ReLU(x)), c.floats(make([]float32, 4), 1, 1, 2, 2)
	c.expectFloats("even attention", c.tensor(o.Attention(x, zeros, active, ml.AttentionOptions{})), (n+3)/2, 2, (n+3)/2, 2)
}

// withOneForged returns a batch of two items, of which the seed picks one to have another message.
func (c *caller) withOneForged(key, message, signature []byte) (keys, messages, signatures [][]byte, want []bool) {
	messages, want = [][]byte{message, message}, []bool{true, true}
	messages[c.seed%2], want[c.seed%2] = []byte("forged"), false
	return [][]byte{key, key}, messages, [][]byte{signature, signature}, want
}

var signedByEd25519 = sync.OnceValues(func() (key, signature []byte) {
	secret := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	return secret[ed25519.SeedSize:], ed25519.Sign(secret, nil)
})

func verifySignatures(c *caller) {
	key, signature := signedByEd25519()
	keys, messages, signatures, want := c.withOneForged(key, nil, signature)
	c.expect("the verdicts", gives(c.Crypto().VerifyEd25519(keys, messages, signatures, crypto.Ed25519Options{})).by(c), want)
}

var signedByBLS = sync.OnceValues(func() (key, signature []byte) { return blsSign(12345, nil) })

func verifyBLS(c *caller) {
	key, signature := signedByBLS()
	keys, messages, signatures, want := c.withOneForged(key, nil, signature)
	c.expect("the verdicts", gives(c.Crypto().VerifyBLS(keys, messages, signatures)).by(c), want)
}

func shareASecret(c *caller) {
	secret := []byte{byte(c.number()), 2, 3}
	shares := gives(c.Crypto().SplitSecrets([][]byte{secret}, 3, 2)).by(c)
	c.expect("the secret", gives(c.Crypto().CombineShares([][][]byte{shares[0][1:]})).by(c), []crypto.Combined{{Secret: secret}})
}

// The polynomial nX takes the values n·ω^i.
func transformAPolynomial(c *caller) {
	const size = 16
	f, n := bn254.On(c.ZK()).Resident(), fr.NewElement(uint64(c.number()))
	d, coefficients, want := gives(f.NewDomain(size)).by(c), make([]fr.Element, size), []fr.Element{n}
	for coefficients[1] = n; len(want) < size; {
		want = append(want, *new(fr.Element).Mul(&want[len(want)-1], new(d.Root())))
	}
	v := gives(f.Upload(coefficients)).by(c)
	c.do(f.NTT(v, v, d, zk.NTTOptions{}))
	c.expect("the values", gives(f.Download(v)).by(c), want)
}

func multipleOfG1(k int) curve.G1Affine {
	return *new(curve.G1Affine).ScalarMultiplicationBase(big.NewInt(int64(k)))
}

func sumPoints(c *caller) {
	g, points := bn254.G1(c.ZK()), []curve.G1Affine{multipleOfG1(2), multipleOfG1(3)}
	sums := make([]curve.G1Affine, 1)
	c.do(g.FixedMSM(sums, gives(g.NewBases(points, zk.BasesOptions{})).by(c), []fr.Element{fr.NewElement(uint64(c.number())), fr.NewElement(5)}))
	c.expect("the sum", sums[0], multipleOfG1(2*c.number()+15))
}

var kemKey = sync.OnceValue(func() *mlkem.DecapsulationKey768 { return valueOf(mlkem.GenerateKey768()) })

func agreeOnASecret(c *caller) {
	secret, ciphertext, err := c.Lattice().MLKEM(lattice.MLKEM768).Encapsulate(kemKey().EncapsulationKey().Bytes())
	c.do(err)
	c.expect("the secret", secret, valueOf(kemKey().Decapsulate(ciphertext)))
}

// onCPU serves what errands and jobs prepare once.
var onCPU = sync.OnceValue(func() *gpu.Session { return valueOf(gpu.NewSession(gpu.WithBackend(gpu.CPU))) })

// signedByMLDSA is a key, and CIRCL's deterministic signature of the empty message.
var signedByMLDSA = sync.OnceValues(func() (lattice.KeyPair, []byte) {
	signer := onCPU().Lattice().MLDSA(lattice.MLDSA44)
	key := valueOf(signer.DeriveKey(make([]byte, signer.Sizes().Seed)))
	return key, valueOf(signer.Sign(key.Private, nil, lattice.SignOptions{Deterministic: true}))
})

func signAMessage(c *caller) {
	key, want := signedByMLDSA()
	c.expect("the signature", gives(c.Lattice().MLDSA(lattice.MLDSA44).Sign(key.Private, nil, lattice.SignOptions{Deterministic: true})).by(c), want)
}

func tfheKeys(dimension int) func() (*tfhe.SecretKey, *tfhe.EvaluationKey) {
	return sync.OnceValues(func() (*tfhe.SecretKey, *tfhe.EvaluationKey) {
		secret, public, err := tfhe.GenerateKeys(toyTFHE(dimension), tfhe.KeyOptions{AllowInsecure: true})
		return secret, valueOf(public, err)
	})
}

var gateKeys = tfheKeys(2)

func evaluateAGate(c *caller) {
	secret, public := gateKeys()
	e, a, b := gives(tfhe.NewEvaluator(c.FHE(), public, tfhe.EvaluatorOptions{})).by(c), c.seed%2 == 0, c.seed%3 == 0
	encrypt := func(bit bool) *tfhe.Ciphertexts {
		return gives(e.Upload(valueOf(secret.EncryptBits([]bool{bit})))).by(c)
	}
	gate := gives(e.Xor(encrypt(a), encrypt(b))).by(c)
	c.expect("the gate", valueOf(secret.DecryptBits(gives(e.Download(gate)).by(c))), []bool{a != b})
}

type bgvKeys struct {
	*leveled.Scheme[uint64]
	secret *rlwe.SecretKey
	public *rlwe.MemEvaluationKeySet
}

var toyBGVKeys = sync.OnceValue(func() bgvKeys {
	literal := bgv.ParametersLiteral{LogN: 6, LogQ: []int{60, 50}, LogP: []int{61}, PlaintextModulus: plainModulus}
	scheme := valueOf(leveled.BGV(valueOf(bgv.NewParametersFromLiteral(literal)), insecure))
	secret, _, err := scheme.GenerateKeys()
	return bgvKeys{scheme, secret, valueOf(scheme.GenerateEvaluationKeys(valueOf(secret, err), leveled.KeyOptions{}))}
})

func squareACiphertext(c *caller) {
	k, n := toyBGVKeys(), uint64(c.number())
	e := gives(k.NewEvaluator(c.FHE(), k.public)).by(c)
	x := gives(e.Upload(valueOf(k.Encrypt(k.secret, []uint64{n, 3})))).by(c)
	square := gives(e.Download(gives(e.MulRelin(x, x)).by(c))).by(c)
	c.expect("the squares", valueOf(k.Decrypt(k.secret, square))[:3], []uint64{n * n, 9, 0})
}

func tradeAndSettle(c *caller) {
	n, o := uint64(c.number()), c.DEX()
	trade := dex.PairTrade{Amount: uint256.Int{n}, ReserveIn: uint256.Int{n}, ReserveOut: uint256.Int{4 * n}}
	c.expect("the amount", gives(o.AmountOut().Run([]dex.PairTrade{trade})).by(c), []dex.Amount{{Value: uint256.Int{2 * n}}})

	book := dex.Book{Quote: 1, Asks: []dex.Order{{Price: uint256.Int{n}, Quantity: uint256.Int{5}}}}
	buy := dex.Order{Price: uint256.Int{n + 1}, Quantity: uint256.Int{3}, Account: 1, Side: dex.Buy}
	trades := gives(o.Match([]dex.Book{book}, [][]dex.Order{{buy}})).by(c)[0].Trades
	before, after := []uint256.Int{{5}, {}, {}, {4 * n}}, []uint256.Int{{2}, {3 * n}, {3}, {n}}
	balances := slices.Clone(before)
	err := o.Settle(balances, 2, trades)
	if err != nil {
		after = before
	}
	c.expect("the balances", balances, after)
	c.do(err)
}
