package leveled

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/cmplx"
	"os"
	"slices"
	"testing"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/bgv"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	toyQ, toyP = []uint64{0x80000000080001, 0x10000048001}, []uint64{0x1fffffffffe00001}
	toy        = must(CKKS(must(ckks.NewParametersFromLiteral(ckks.ParametersLiteral{LogN: 4, Q: toyQ, P: toyP, LogDefaultScale: 40})), Options{AllowInsecure: true}))
	toyExact   = must(BFV(must(bgv.NewParametersFromLiteral(bgv.ParametersLiteral{LogN: 4, Q: toyQ, P: toyP, PlaintextModulus: 97})), Options{AllowInsecure: true}))
)

func oneOfEach() map[string]any {
	return map[string]any{"secret": new(rlwe.SecretKey), "public": new(rlwe.PublicKey), "keys": new(rlwe.MemEvaluationKeySet), "ciphertext": new(rlwe.Ciphertext)}
}

// The samples are under toy, and must never be made again.
func sample(name string) []byte { return must(os.ReadFile("testdata/version1." + name)) }

func TestVersion1StillComputes(t *testing.T) {
	objects := oneOfEach()
	for name, object := range objects {
		if err := toy.Unmarshal(sample(name), object); err != nil || !bytes.Equal(must(toy.Marshal(object)), sample(name)) {
			t.Fatalf("%s does not come back: %v", name, err)
		}
	}
	s := must(gpu.NewSession(gpu.WithBackend(gpu.CPU)))
	defer func() { _ = s.Close() }()
	e := must(toy.NewEvaluator(s.FHE(), objects["keys"].(*rlwe.MemEvaluationKeySet)))
	x, y := must(e.Upload(objects["ciphertext"].(*rlwe.Ciphertext))), must(e.Upload(must(toy.Encrypt(objects["public"].(*rlwe.PublicKey), []complex128{3, 5}))))
	product := must(e.Download(must(e.Rescale(must(e.MulRelin(must(e.Rotate(x, 1)), y))))))
	var stored rlwe.Ciphertext
	if err := toy.Unmarshal(must(toy.Marshal(product)), &stored); err != nil || !stored.Equal(product) {
		t.Fatalf("a scale that is no integer does not come back: %v", err)
	}
	if got := must(toy.Decrypt(objects["secret"].(*rlwe.SecretKey), &stored)); cmplx.Abs(got[0]-6)+cmplx.Abs(got[1]-15i) > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func TestExactCiphertextsComeBack(t *testing.T) {
	secret, public, _ := toyExact.GenerateKeys()
	data, stored := must(toyExact.Marshal(must(toyExact.Encrypt(public, []uint64{96, 100})))), new(rlwe.Ciphertext)
	if err := toyExact.Unmarshal(data, stored); err != nil || !slices.Equal(must(toyExact.Decrypt(secret, stored))[:3], []uint64{96, 3, 0}) {
		t.Errorf("it does not decrypt: %v", err)
	}
	if err := toy.Unmarshal(data, stored); !errors.Is(err, fhe.ErrMismatch) {
		t.Errorf("under CKKS: got %v", err)
	}
}

func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

func TestDamageIsNamed(t *testing.T) {
	for name, object := range oneOfEach() {
		data := sample(name)
		body := data[:len(data)-crc32.Size]
		for what, damaged := range map[string][]byte{
			"nothing":         nil,
			"a short file":    data[:len(data)-1],
			"a word too few":  sealed(body[:len(body)-8]),
			"a word too many": sealed(append(slices.Clone(body), 0, 0, 0, 0, 0, 0, 0, 0)),
			"a large residue": sealed(append(slices.Clone(body[:len(body)-1]), 0x80)),
			"a huge header":   sealed(slices.Concat(body[:24], bytes.Repeat([]byte{0xff}, 8), body[32:])),
		} {
			if err := toy.Unmarshal(damaged, object); !errors.Is(err, fhe.ErrDamaged) {
				t.Errorf("%s for %s: got %v", what, name, err)
			}
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	for name := range oneOfEach() {
		f.Add(sample(name)[:len(sample(name))-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for name, object := range oneOfEach() {
			var err error
			testenv.LimitAllocation(t, 8*len(body), func() { err = toy.Unmarshal(sealed(body), object) })
			if err == nil && !bytes.Equal(must(toy.Marshal(object)), sealed(body)) {
				t.Errorf("%s does not come back", name)
			}
		}
	})
}
