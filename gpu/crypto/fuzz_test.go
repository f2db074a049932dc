package crypto

import (
	"bytes"
	standard "crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/asn1"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	k1ecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/testenv"
)

// bothWays is the operations through the CPU's libraries, and through the kernels.
type bothWays [2]Ops

func openBothWays(f *testing.F) (both bothWays) {
	for i, kind := range []driver.Driver{cpu.New(), testenv.Disguise(cpu.New())} {
		d, err := device.Open(kind, 0, device.Options{})
		if err != nil {
			f.Fatal(err)
		}
		f.Cleanup(func() { _ = d.Close() })
		both[i] = On(d.Queue())
	}
	return both
}

// agreed returns the one item of a call, which both ways must give alike.
func agreed[T any](t *testing.T, both bothWays, call func(Ops) ([]T, error)) T {
	t.Helper()
	host, hostErr := call(both[0])
	kernels, kernelsErr := call(both[1])
	if hostErr != nil || kernelsErr != nil || !reflect.DeepEqual(host, kernels) {
		t.Fatalf("the CPU gives %v, %v, and the kernels %v, %v", host, hostErr, kernels, kernelsErr)
	}
	return host[0]
}

func one(item []byte) [][]byte { return [][]byte{item} }

// FuzzDER accepts exactly what encoding/asn1 writes for two numbers that fit.
func FuzzDER(f *testing.F) {
	type numbers struct{ R, S *big.Int }
	for _, bits := range []uint{0, 7, 255, 256} {
		seed, _ := asn1.Marshal(numbers{new(big.Int).Lsh(big.NewInt(1), bits), new(big.Int)})
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var n numbers
		_, err := asn1.Unmarshal(encoded, &n)
		again, _ := asn1.Marshal(n)
		want := err == nil && bytes.Equal(again, encoded) && min(n.R.Sign(), n.S.Sign()) >= 0 && max(n.R.BitLen(), n.S.BitLen()) <= 8*numberSize
		pair := make([]byte, pairSize)
		if got := parseDER(pair, encoded); got != want {
			t.Fatalf("accepted: %v", got)
		}
		if want && !bytes.Equal(pair, slices.Concat(n.R.FillBytes(make([]byte, numberSize)), n.S.FillBytes(make([]byte, numberSize)))) {
			t.Errorf("got %x for %v", pair, n)
		}
	})
}

func FuzzECDSA(f *testing.F) {
	both, secret := openBothWays(f), sha256.Sum256(nil)
	nist, _ := ecdsa.ParseRawPrivateKey(elliptic.P256(), secret[:])
	nistKey, _ := nist.PublicKey.Bytes()
	nistSignature, _ := nist.Sign(nil, secret[:], standard.SHA256)
	koblitz := secp256k1.PrivKeyFromBytes(secret[:])
	f.Add(true, true, nistKey, secret[:], nistSignature)
	f.Add(true, true, append([]byte{2 | nistKey[64]&1}, nistKey[1:33]...), secret[:], nistSignature)
	f.Add(false, true, koblitz.PubKey().SerializeUncompressed(), secret[:], k1ecdsa.Sign(koblitz, secret[:]).Serialize())
	f.Add(false, false, koblitz.PubKey().SerializeCompressed(), secret[:], k1ecdsa.SignCompact(koblitz, secret[:], false)[1:])
	f.Fuzz(func(t *testing.T, isP256, isDER bool, key, digest, signature []byte) {
		curve := map[bool]Curve{true: P256, false: Secp256k1}[isP256]
		valid := agreed(t, both, func(o Ops) ([]bool, error) {
			return o.VerifyECDSA(curve, one(key), one(digest), one(signature), ECDSAOptions{DER: isDER})
		})
		if public, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), key); err == nil && isP256 && isDER && valid != ecdsa.VerifyASN1(public, digest, signature) {
			t.Errorf("got %v, unlike crypto/ecdsa", valid)
		}
	})
}

// FuzzRecovery also verifies under the key that it recovers, which makes valid signatures of most inputs.
func FuzzRecovery(f *testing.F) {
	both := openBothWays(f)
	f.Add([]byte{1}, []byte{1}, []byte{1}, byte(27))
	f.Add([]byte{}, secp256k1.Params().Gx.Bytes(), secp256k1.Params().N.Bytes(), byte(28))
	f.Fuzz(func(t *testing.T, digest, r, s []byte, v byte) {
		widened := func(number []byte) []byte { return slices.Concat(make([]byte, numberSize), number)[len(number):] }
		digest, signature := widened(digest), slices.Concat(widened(r), widened(s), []byte{v})
		key := agreed(t, both, func(o Ops) ([]Recovered, error) {
			return o.RecoverSecp256k1(one(digest), one(signature), RecoverOptions{})
		})
		if (key.Err == nil) != agreed(t, both, func(o Ops) ([]bool, error) {
			return o.VerifyECDSA(Secp256k1, one(key.Key[:]), one(digest), one(signature[:pairSize]), ECDSAOptions{})
		}) {
			t.Errorf("the signature does not verify under its key %x", key.Key)
		}
	})
}

func FuzzSchnorr(f *testing.F) {
	both, private := openBothWays(f), ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	f.Add([]byte(private.Public().(ed25519.PublicKey)), []byte("text"), ed25519.Sign(private, []byte("text")))
	f.Add([]byte{1, 31: 0}, []byte{}, []byte{1, 31: 0x80, 63: 0}) // the identity, and an R that is not canonical
	f.Add(secp256k1.Params().Gx.Bytes(), []byte{}, append(secp256k1.Params().Gx.Bytes(), make([]byte, numberSize)...))
	f.Fuzz(func(t *testing.T, key, message, signature []byte) {
		ed := func(options Ed25519Options) bool {
			return agreed(t, both, func(o Ops) ([]bool, error) { return o.VerifyEd25519(one(key), one(message), one(signature), options) })
		}
		strict, lenient := ed(Ed25519Options{}), ed(Ed25519Options{ZIP215: true})
		if strict != (len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message, signature)) || strict && !lenient {
			t.Errorf("got %v, and %v by ZIP 215", strict, lenient)
		}
		agreed(t, both, func(o Ops) ([]bool, error) { return o.VerifyBIP340(one(key), one(message), one(signature)) })
	})
}

// FuzzBLSPoints checks that a point has one encoding.
func FuzzBLSPoints(f *testing.F) {
	both := openBothWays(f)
	for _, seed := range [][]byte{keyOf(0), keyOf(5), new(new(hashOf(nil)).Bytes())[:], {0xc0, 95: 0}, {0x80, 47: 0}} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, encoding []byte) {
		for _, aggregate := range []func(Ops, [][][]byte) ([]BLSAggregate, error){Ops.AggregateBLSKeys, Ops.AggregateBLSSignatures} {
			sum := agreed(t, both, func(o Ops) ([]BLSAggregate, error) { return aggregate(o, [][][]byte{{encoding}}) })
			if sum.Err == nil && !bytes.Equal(sum.Point, encoding) {
				t.Errorf("it was read as %x", sum.Point)
			}
		}
	})
}

// FuzzShares checks that any shares give a secret or a reason, whatever their order.
func FuzzShares(f *testing.F) {
	both := openBothWays(f)
	f.Add([]byte("secret\x01,SECRET\x02,s3cr3t\xff"))
	f.Add([]byte("a\x01,b\x01,\x00,"))
	f.Fuzz(func(t *testing.T, list []byte) {
		shares := bytes.Split(list, []byte(","))
		combine := func(o Ops) ([]Combined, error) { return o.CombineShares([][][]byte{shares}) }
		forwards := agreed(t, both, combine)
		slices.Reverse(shares)
		backwards := agreed(t, both, combine)
		if !bytes.Equal(forwards.Secret, backwards.Secret) || (forwards.Err == nil) != (backwards.Err == nil) || forwards.Err == nil && len(forwards.Secret) != len(shares[0])-1 {
			t.Errorf("got %v, and backwards %v", forwards, backwards)
		}
	})
}
