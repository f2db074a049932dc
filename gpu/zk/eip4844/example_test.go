package eip4844_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/internal/toysetup"
)

func Example() {
	// A real program calls LoadSetup on the ceremony's trusted_setup.txt.
	setup, err := eip4844.ReadSetup(bytes.NewReader(toysetup.Text(eip4844.ElementsPerBlob, 2)))
	check(err)
	s, err := gpu.NewSession()
	check(err)
	defer func() { _ = s.Close() }()
	k, err := eip4844.New(s.ZK(), setup, eip4844.Options{})
	check(err)

	blob := make([]byte, eip4844.BlobSize)
	copy(blob[1:], "a rollup's data")
	commitment, err := k.BlobToCommitment(blob)
	check(err)
	proof, err := k.ComputeBlobProof(blob, commitment[:])
	check(err)
	fmt.Println(k.VerifyBlobProof(blob, commitment[:], proof[:]))
	// Output: true <nil>
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
