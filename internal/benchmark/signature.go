package benchmark

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"math/big"
	"slices"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	k1ecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/internal/parallel"
)

// signatureScheme is how a row signs, how the Go library checks, and how a session does.
type signatureScheme struct {
	sign      func(seed, message []byte) (key, signature []byte)
	inLibrary func(key, message, signature []byte) bool
	onSlices  func(c gpu.CryptoOps, keys, messages, signatures [][]byte) ([]bool, error)
	onTensors func(c gpu.CryptoOps, keys, messages, signatures *gpu.Tensor) (*gpu.Tensor, error)
}

func signatureRows() []Row {
	return slices.Concat(
		secp256k1Scheme().rows("secp256k1-verify"), p256Scheme().rows("p256-verify"),
		ed25519Scheme().rows("ed25519-verify"), recoveryScheme().rows("secp256k1-recover"))
}

func ecdsaScheme(curve crypto.Curve) signatureScheme {
	return signatureScheme{
		onSlices: func(c gpu.CryptoOps, keys, digests, signatures [][]byte) ([]bool, error) {
			return c.VerifyECDSA(curve, keys, digests, signatures, crypto.ECDSAOptions{})
		},
		onTensors: func(c gpu.CryptoOps, keys, digests, signatures *gpu.Tensor) (*gpu.Tensor, error) {
			return c.VerifyECDSATensor(curve, keys, digests, signatures, crypto.ECDSAOptions{})
		},
	}
}

// signRecoverably returns r, s and v.
func signRecoverably(seed, digest []byte) (key, signature []byte) {
	secret := secp256k1.PrivKeyFromBytes(seed)
	compact := k1ecdsa.SignCompact(secret, digest, false)
	return secret.PubKey().SerializeUncompressed(), append(compact[1:], compact[0])
}

func secp256k1Scheme() signatureScheme {
	scheme := ecdsaScheme(crypto.Secp256k1)
	scheme.sign = func(seed, digest []byte) (key, signature []byte) {
		key, signature = signRecoverably(seed, digest)
		return key, signature[:64]
	}
	scheme.inLibrary = func(key, digest, signature []byte) bool {
		var r, s secp256k1.ModNScalar
		r.SetByteSlice(signature[:32])
		s.SetByteSlice(signature[32:])
		return k1ecdsa.NewSignature(&r, &s).Verify(digest, must(secp256k1.ParsePubKey(key)))
	}
	return scheme
}

func p256Scheme() signatureScheme {
	scheme := ecdsaScheme(crypto.P256)
	scheme.sign = func(seed, digest []byte) (key, signature []byte) {
		secret := must(ecdsa.ParseRawPrivateKey(elliptic.P256(), seed))
		r, s, err := ecdsa.Sign(rand.Reader, secret, digest)
		ok(err)
		return must(secret.PublicKey.Bytes()), append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...)
	}
	scheme.inLibrary = func(key, digest, signature []byte) bool {
		parsed := must(ecdsa.ParseUncompressedPublicKey(elliptic.P256(), key))
		return ecdsa.Verify(parsed, digest, new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:]))
	}
	return scheme
}

func ed25519Scheme() signatureScheme {
	return signatureScheme{
		sign: func(seed, message []byte) (key, signature []byte) {
			secret := ed25519.NewKeyFromSeed(seed)
			return secret[ed25519.SeedSize:], ed25519.Sign(secret, message)
		},
		inLibrary: func(key, message, signature []byte) bool { return ed25519.Verify(key, message, signature) },
		onSlices: func(c gpu.CryptoOps, keys, messages, signatures [][]byte) ([]bool, error) {
			return c.VerifyEd25519(keys, messages, signatures, crypto.Ed25519Options{})
		},
		onTensors: func(c gpu.CryptoOps, keys, messages, signatures *gpu.Tensor) (*gpu.Tensor, error) {
			return c.VerifyEd25519Tensor(keys, messages, signatures, crypto.Ed25519Options{})
		},
	}
}

func recoveryScheme() signatureScheme {
	return signatureScheme{
		sign: signRecoverably,
		inLibrary: func(key, digest, signature []byte) bool {
			recovered, _, err := k1ecdsa.RecoverCompact(slices.Concat(signature[64:], signature[:64]), digest)
			return err == nil && slices.Equal(recovered.SerializeUncompressed(), key)
		},
		onSlices: func(c gpu.CryptoOps, keys, digests, signatures [][]byte) ([]bool, error) {
			recovered, err := c.RecoverSecp256k1(digests, signatures, crypto.RecoverOptions{})
			verdicts := make([]bool, len(recovered))
			for i := range recovered {
				verdicts[i] = recovered[i].Key == [65]byte(keys[i])
			}
			return verdicts, err
		},
	}
}

// signedLists repeats fewer items than it lists, since signing is slow. Nothing that checks them caches a key.
func (s signatureScheme) signedLists(b *bench) (lists [3][][]byte) {
	const distinct = 1024
	for i := range sized(b, 1<<20, 1<<11, 1<<6) {
		var item [3][]byte
		if i < distinct {
			item[1] = b.randomBytes(32)
			item[0], item[2] = s.sign(b.randomBytes(32), item[1])
		} else {
			item = [3][]byte{lists[0][i%distinct], lists[1][i%distinct], lists[2][i%distinct]}
		}
		for part := range lists {
			lists[part] = append(lists[part], item[part])
		}
	}
	return lists
}

func verdictWork(count int, run func(), verdicts func() []bool) Work {
	return Work{Shape: []int{count}, Amount: float64(count), run: run, check: func() {
		if got := verdicts(); len(got) != count || slices.Contains(got, false) {
			ok(errors.New("a valid signature was refused"))
		}
	}}
}

func (s signatureScheme) rows(name string) []Row {
	rows := []Row{{Name: name + "-host-slices", Unit: ThousandsPerS, prepare: s.fromSlices, prepareTwin: s.withLibrary}}
	if s.onTensors != nil {
		rows = append(rows, Row{Name: name + "-on-device", Unit: ThousandsPerS, GPUOnly: true, prepare: s.onDevice, prepareTwin: s.withLibrary})
	}
	return rows
}

func (s signatureScheme) fromSlices(b *bench) Work {
	lists := s.signedLists(b)
	var verdicts []bool
	return verdictWork(len(lists[0]), func() { verdicts = must(s.onSlices(b.s.Crypto(), lists[0], lists[1], lists[2])) }, func() []bool { return verdicts })
}

func (s signatureScheme) onDevice(b *bench) Work {
	var tensors [3]*gpu.Tensor
	for part, list := range s.signedLists(b) {
		tensors[part] = must(gpu.FromSlice(b.s, slices.Concat(list...), len(list), len(list[0])))
	}
	l := &latest{compute: func() (*gpu.Tensor, error) { return s.onTensors(b.s.Crypto(), tensors[0], tensors[1], tensors[2]) }}
	return verdictWork(tensors[0].Shape()[0], l.run, func() []bool { return must(gpu.ToSlice[bool](l.result)) })
}

func (s signatureScheme) withLibrary(b *bench) Work {
	lists := s.signedLists(b)
	verdicts := make([]bool, min(len(lists[0]), 1<<13))
	return verdictWork(len(verdicts), func() {
		parallel.For(len(verdicts), 1, func(start, end int) {
			for i := start; i < end; i++ {
				verdicts[i] = s.inLibrary(lists[0][i], lists[1][i], lists[2][i])
			}
		})
	}, func() []bool { return verdicts })
}
