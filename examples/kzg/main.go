// Command kzg commits to a file as EIP-4844 blobs, proves each, and checks the proofs.
//
//	go run ./examples/kzg -setup trusted_setup.txt FILE
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
)

func main() {
	setup := flag.String("setup", "", "the `path` of Ethereum's trusted_setup.txt, as c-kzg-4844 ships it")
	flag.Parse()
	log.SetFlags(0)
	if *setup == "" || flag.NArg() != 1 {
		log.Fatal("usage: kzg -setup trusted_setup.txt FILE")
	}
	if err := run(os.Stdout, *setup, flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

const (
	// payloadSize leaves each element's top byte 0, which keeps it in range.
	payloadSize = eip4844.ScalarSize - 1
	blobPayload = payloadSize * eip4844.ElementsPerBlob
	blobsAtOnce = 64
)

// toBlobs pads the last blob with zeros.
func toBlobs(data []byte) (blobs [][]byte) {
	for payload := range slices.Chunk(data, blobPayload) {
		blob := make([]byte, eip4844.BlobSize)
		for i := 0; i*payloadSize < len(payload); i++ {
			copy(blob[i*eip4844.ScalarSize+1:][:payloadSize], payload[i*payloadSize:])
		}
		blobs = append(blobs, blob)
	}
	return blobs
}

func run(out io.Writer, setupPath, path string) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	setup, err := eip4844.LoadSetup(setupPath)
	if err != nil {
		return err
	}
	s, err := gpu.NewSession()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	k, err := eip4844.New(s.ZK(), setup, eip4844.Options{})
	if err != nil {
		return err
	}

	for count := 0; ; {
		data, err := io.ReadAll(io.LimitReader(file, blobsAtOnce*blobPayload))
		if err != nil {
			return err
		} else if len(data) == 0 {
			_, err := fmt.Fprintf(out, "blobs committed to and checked on %s: %d\n", s.Device(), count)
			return err
		}
		commitments, err := commitAndCheck(k, toBlobs(data))
		if err != nil {
			return err
		}
		for _, commitment := range commitments {
			if _, err := fmt.Fprintf(out, "%d %x\n", count, commitment); err != nil {
				return err
			}
			count++
		}
	}
}

func commitAndCheck(k *eip4844.KZG, blobs [][]byte) ([][]byte, error) {
	commitments, err := points(k.BlobToCommitmentBatch(blobs))
	if err != nil {
		return nil, err
	}
	proofs, err := points(k.ComputeBlobProofBatch(blobs, commitments))
	if err != nil {
		return nil, err
	}
	valid, err := k.VerifyBlobProofBatch(blobs, commitments, proofs)
	if err == nil && !valid {
		err = errors.New("a proof does not hold")
	}
	return commitments, err
}

func points(results []eip4844.Result, err error) ([][]byte, error) {
	encodings := make([][]byte, len(results))
	for i, result := range results {
		encodings[i], err = result.Point[:], errors.Join(err, result.Err)
	}
	return encodings, err
}
