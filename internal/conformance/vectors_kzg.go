package conformance

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
)

// kzgCase is a line of any of the files on EIP-4844.
type kzgCase struct {
	ID                            string
	BlobID                        string   `json:"blob_id"`
	BlobIDs                       []string `json:"blob_ids"`
	Blob, Commitment, Proof, Z, Y hexBytes
	Commitments, Proofs           []hexBytes
	Valid, Error                  bool
}

// kzgFixture is what those files share. There is one folder of them, and it is read once.
var kzgFixture struct {
	once  sync.Once
	setup *eip4844.Setup
	blobs map[string][]byte
}

func (r *rig) loadKZGFixture(dir string) {
	text, err := os.ReadFile(filepath.Join(dir, "kzg_blobs.jsonl"))
	r.ok(err)
	kzgFixture.blobs = map[string][]byte{}
	for _, c := range decodeAll[kzgCase](r, vectorFile{lines: slices.Collect(bytes.Lines(bytes.TrimSpace(text)))}) {
		kzgFixture.blobs[c.ID] = c.Blob
	}
	kzgFixture.setup, err = eip4844.LoadSetup(filepath.Join(dir, "kzg_trusted_setup.txt"))
	r.ok(err)
}

// kzgVectors runs each line through agrees, which reports whether the outputs are the line's.
func kzgVectors(agrees func(k *eip4844.KZG, c kzgCase, blobs [][]byte) (bool, error)) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		r.needFullTier()
		kzgFixture.once.Do(func() { r.loadKZGFixture(file.dir) })
		k, err := eip4844.New(r.optimized().s.ZK(), kzgFixture.setup, eip4844.Options{})
		r.ok(err)
		defer func() { r.ok(k.Close()) }()
		for _, c := range decodeAll[kzgCase](r, file) {
			if c.BlobID != "" {
				c.BlobIDs = []string{c.BlobID}
			}
			var blobs [][]byte
			for _, id := range c.BlobIDs {
				if blobs = append(blobs, kzgFixture.blobs[id]); kzgFixture.blobs[id] == nil {
					r.Fatalf("%s: there is no blob %q", c.ID, id)
				}
			}
			same, err := agrees(k, c, blobs)
			if refused := errors.Is(err, gpu.ErrInvalidArgument) || errors.Is(err, gpu.ErrInvalidShape); refused != c.Error || !c.Error && (err != nil || !same) {
				r.Errorf("%s: the outputs agree: %v, with the error %v", c.ID, same, err)
			}
		}
	}
}

// runBlobVectors checks the file that the others refer to.
func runBlobVectors(r *rig, file vectorFile) {
	for _, c := range decodeAll[kzgCase](r, file) {
		if len(c.Blob) != eip4844.BlobSize {
			r.Errorf("%s has %d bytes", c.ID, len(c.Blob))
		}
	}
}

func commitmentAgrees(k *eip4844.KZG, c kzgCase, blobs [][]byte) (bool, error) {
	commitment, err := k.BlobToCommitment(blobs[0])
	return bytes.Equal(commitment[:], c.Commitment), err
}

func proofAgrees(k *eip4844.KZG, c kzgCase, blobs [][]byte) (bool, error) {
	proof, y, err := k.ComputeProof(blobs[0], c.Z)
	return bytes.Equal(proof[:], c.Proof) && bytes.Equal(y[:], c.Y), err
}

func verdictAgrees(k *eip4844.KZG, c kzgCase, _ [][]byte) (bool, error) {
	valid, err := k.VerifyProof(c.Commitment, c.Z, c.Y, c.Proof)
	return valid == c.Valid, err
}

func blobVerdictAgrees(k *eip4844.KZG, c kzgCase, blobs [][]byte) (bool, error) {
	valid, err := k.VerifyBlobProof(blobs[0], c.Commitment, c.Proof)
	return valid == c.Valid, err
}

func batchVerdictAgrees(k *eip4844.KZG, c kzgCase, blobs [][]byte) (bool, error) {
	valid, err := k.VerifyBlobProofBatch(blobs, plainBytes(c.Commitments), plainBytes(c.Proofs))
	return valid == c.Valid, err
}
