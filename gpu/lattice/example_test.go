package lattice_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	kem := s.Lattice().MLKEM(lattice.MLKEM768)
	pair := must(kem.GenerateKey())
	sent := must(kem.EncapsulateBatch([][]byte{pair.Public, []byte("no key")}))
	secret := must(kem.Decapsulate(pair.Private, sent[0].Ciphertext))
	fmt.Println(bytes.Equal(secret, sent[0].Secret))
	fmt.Println(sent[1].Err)
	// Output:
	// true
	// the key has the wrong length, or fails its check
}

func ExampleSigner() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	signer, context := s.Lattice().MLDSA(lattice.MLDSA65), []byte("payments")
	pair := must(signer.GenerateKey())
	signature := must(signer.Sign(pair.Private, []byte("pay 1"), lattice.SignOptions{Context: context}))
	for _, verdict := range must(signer.VerifyBatch(
		[][]byte{pair.Public}, [][]byte{[]byte("pay 1"), []byte("pay 2")}, [][]byte{signature, signature}, lattice.VerifyOptions{Context: context})) {
		fmt.Println(verdict.Valid)
	}
	// Output:
	// true
	// false
}

func ExampleRing() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	// (2 + X^255) × X = -1 + 2X, since X^256 = -1.
	product := must(s.Lattice().MLKEMRing().Mul(lattice.Polynomial{0: 2, 255: 1}, lattice.Polynomial{1: 1}))
	fmt.Println(product[:3])
	// Output: [3328 2 0]
}
