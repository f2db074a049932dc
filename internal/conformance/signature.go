package conformance

import (
	"bytes"
	"math/big"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

// signedBatch is the lists of a call, with what each item is and should give.
type signedBatch struct {
	names                      []string
	keys, messages, signatures [][]byte
	want                       []bool
}

func (b *signedBatch) add(name string, want bool, key, message, signature []byte) {
	b.names, b.want = append(b.names, name), append(b.want, want)
	b.keys, b.messages, b.signatures = append(b.keys, key), append(b.messages, message), append(b.signatures, signature)
}

// addDamaged adds a valid item, and copies with one part flipped, cut or extended.
func (b *signedBatch) addDamaged(r *rig, key, message, signature []byte) {
	b.add("valid", true, key, message, signature)
	for part, name := range []string{"key", "message", "signature"} {
		parts := [][]byte{key, message, signature}
		switch damaged := slices.Clone(parts[part]); {
		case len(damaged) > 0 && r.random.IntN(4) > 0:
			damaged[r.random.IntN(len(damaged))] ^= 1 << r.random.IntN(8)
			parts[part] = damaged
		case len(damaged) > 0 && r.random.IntN(2) == 0:
			parts[part] = damaged[:r.random.IntN(len(damaged))]
		default:
			parts[part] = append([]byte{1}, damaged...)
		}
		b.add("a damaged "+name, false, parts[0], parts[1], parts[2])
	}
}

type verifier func(keys, messages, signatures [][]byte) ([]bool, error)

func (r *rig) expectVerdicts(b *signedBatch, verify verifier) {
	r.Helper()
	before := r.s.Stats().Launches
	got, err := verify(b.keys, b.messages, b.signatures)
	r.ok(err)
	if len(got) != len(b.want) || len(got) == 0 {
		r.Fatalf("got %d verdicts for %d items", len(got), len(b.want))
	}
	for i, want := range b.want {
		if got[i] != want {
			r.Errorf("item %d, %s: got %t for key %x, message %.80x, signature %x", i, b.names[i], got[i], b.keys[i], b.messages[i], b.signatures[i])
		}
	}
	if r.s.Backend() != gpu.CPU && r.s.Stats().Launches == before {
		r.Error("nothing ran on the device")
	}
}

// onRowsOf passes the items whose parts have the given widths as views, and expects the same verdicts.
func (r *rig) onRowsOf(b *signedBatch, widths [3]int, verify func(keys, messages, signatures *gpu.Tensor) (*gpu.Tensor, error)) {
	r.Helper()
	var regular signedBatch
	for i, name := range b.names {
		if [3]int{len(b.keys[i]), len(b.messages[i]), len(b.signatures[i])} == widths {
			regular.add(name, b.want[i], b.keys[i], b.messages[i], b.signatures[i])
		}
	}
	r.expectVerdicts(&regular, func(keys, messages, signatures [][]byte) ([]bool, error) {
		return gpu.ToSlice[bool](r.must(verify(r.paddedRows(keys), r.paddedRows(messages), r.paddedRows(signatures))))
	})
}

// paddedRows returns a view at an odd offset, with a gap after each row.
func (r *rig) paddedRows(rows [][]byte) *gpu.Tensor {
	var flat []byte
	for _, row := range rows {
		flat = append(append(append(flat, 0xee), row...), 0xee, 0xee)
	}
	whole := r.must(gpu.FromSlice(r.s, flat, len(rows), len(rows[0])+3))
	return r.must(r.ops.Slice(whole, 1, 1, 1+len(rows[0]), 1))
}

func bytes32(numbers ...*big.Int) (joined []byte) {
	for _, n := range numbers {
		joined = append(joined, n.FillBytes(make([]byte, 32))...)
	}
	return joined
}

type signatureVector struct {
	ID                                 string
	PK, Msg, Sig, Digest, Qx, Qy, R, S hexBytes
	Valid                              bool
}

func (r *rig) signatureVectors(file vectorFile) *signedBatch {
	var b signedBatch
	for _, c := range decodeAll[signatureVector](r, file) {
		if c.Digest != nil {
			c.PK, c.Msg, c.Sig = slices.Concat([]byte{4}, c.Qx, c.Qy), c.Digest, slices.Concat(c.R, c.S)
		}
		b.add(c.ID, c.Valid, c.PK, c.Msg, c.Sig)
	}
	return &b
}

func runP256Vectors(r *rig, file vectorFile) {
	r.needFullTier()
	r.expectVerdicts(r.signatureVectors(file), r.ecdsa(crypto.P256, crypto.ECDSAOptions{}))
}

func runBIP340Vectors(r *rig, file vectorFile) {
	r.needFullTier()
	r.expectVerdicts(r.signatureVectors(file), r.s.Crypto().VerifyBIP340)
}

func runEd25519Vectors(r *rig, file vectorFile) {
	r.needFullTier()
	for _, zip215 := range []bool{false, true} {
		r.expectVerdicts(r.signatureVectors(file), r.ed25519(crypto.Ed25519Options{ZIP215: zip215}))
	}
}

func runRecoveryVectors(r *rig, file vectorFile) {
	r.needFullTier()
	cases := decodeAll[struct {
		ID, V                   string
		Hash, R, S, PK, Address hexBytes
		Error                   bool
	}](r, file)
	var digests, signatures [][]byte
	for _, c := range cases {
		v, _ := new(big.Int).SetString(c.V, 10)
		digests, signatures = append(digests, c.Hash), append(signatures, slices.Concat(c.R, c.S, v.Bytes()))
	}
	keys, err := r.s.Crypto().RecoverSecp256k1(digests, signatures, crypto.RecoverOptions{})
	r.ok(err)
	for i, c := range cases {
		address, err := keys[i].Address()
		if (err != nil) != c.Error || c.Error && keys[i] != (crypto.Recovered{Err: crypto.ErrInvalidSignature}) ||
			!c.Error && (keys[i].Err != nil || !bytes.Equal(keys[i].Key[1:], c.PK) || !bytes.Equal(address[:], c.Address)) {
			r.Errorf("%s: got the key %x and the address %x", c.ID, keys[i].Key, address)
		}
	}
}

func (suite) SignatureCallsRefuseBadInput(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		c, one, two := r.s.Crypto(), make([][]byte, 1), make([][]byte, 2)
		r.fails(errOf(c.VerifyECDSA(crypto.P256, one, two, two, crypto.ECDSAOptions{})), "VerifyECDSA", gpu.ErrInvalidArgument, "1 keys for 2")
		r.fails(errOf(c.VerifyECDSA(0, one, one, one, crypto.ECDSAOptions{})), "VerifyECDSA", gpu.ErrInvalidArgument, "no curve")
		r.fails(errOf(c.VerifyBIP340(two, two, one)), "VerifyBIP340", gpu.ErrInvalidArgument, "1 signatures for 2")
		r.fails(errOf(c.RecoverSecp256k1(one, two, crypto.RecoverOptions{})), "RecoverSecp256k1", gpu.ErrInvalidArgument)
		if verdicts, err := c.VerifyEd25519(nil, nil, nil, crypto.Ed25519Options{}); err != nil || len(verdicts) != 0 {
			r.Errorf("an empty batch gave %v, %v", verdicts, err)
		}

		rows := func(shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(gpu.Uint8, shape...)) }
		for detail, keys := range map[string]*gpu.Tensor{
			"nil": nil, "not 3 rows": rows(2, 32), "not rows of 32": rows(3, 33), "not uint8": r.must(r.ops.Zeros(gpu.Int8, 3, 32)),
		} {
			r.fails(errOf(c.VerifyBIP340Tensor(keys, rows(3, 5), rows(3, 64))), "VerifyBIP340Tensor", gpu.ErrInvalidArgument, detail)
		}
		r.fails(errOf(c.VerifyECDSATensor(crypto.P256, rows(1, 65), rows(1, 32), rows(1, 64), crypto.ECDSAOptions{DER: true})),
			"VerifyECDSATensor", gpu.ErrInvalidArgument, "DER")
		if shape := r.must(c.RecoverSecp256k1Tensor(rows(0, 32), rows(0, 65), crypto.RecoverOptions{})).Shape(); !slices.Equal(shape, []int{0, 65}) {
			r.Errorf("an empty batch gave the shape %v", shape)
		}
	})
}
