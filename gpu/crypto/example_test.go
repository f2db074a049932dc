package crypto_test

import (
	"fmt"
	"log"

	"crypto/ed25519"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

func Example() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	digests := must(s.Crypto().SHA256([][]byte{[]byte("abc"), nil}))
	fmt.Printf("%x %x\n", digests[0][:4], digests[1][:4])
	// Output: ba7816bf e3b0c442
}

// A bad item is false, and spoils no other.
func ExampleOps_VerifyEd25519() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	signature := ed25519.Sign(private, []byte("pay 5"))
	fmt.Println(must(s.Crypto().VerifyEd25519(
		[][]byte{public, public},
		[][]byte{[]byte("pay 5"), []byte("pay 500")},
		[][]byte{signature, signature},
		crypto.Ed25519Options{})))
	// Output: [true false]
}

func ExampleOps_MerkleProofs() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	c, tree := s.Crypto(), crypto.RFC6962()
	root, proofs, err := c.MerkleProofs(tree, crypto.Flat([]byte("abcde"), 1), []int{3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(c.VerifyMerkleProofs(tree, [][]byte{root}, crypto.Flat([]byte("d"), 1), proofs)))
	// Output: [true]
}

func ExampleOps_SplitSecrets() {
	s := must(gpu.NewSession())
	defer func() { _ = s.Close() }()

	shares := must(s.Crypto().SplitSecrets([][]byte{[]byte("swordfish")}, 5, 3))[0]
	for _, combined := range must(s.Crypto().CombineShares([][][]byte{shares[2:], shares[:1]})) {
		fmt.Printf("%q %v\n", combined.Secret, combined.Err)
	}
	// Output:
	// "swordfish" <nil>
	// "" there are fewer than two shares
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
