// Package eip4844 commits to Ethereum's blobs, and proves and verifies their values, over a trusted setup that the user gives.
//
// The calls on one blob are those of the consensus specification. Those on many give a result or an
// error for each. Transforms and sums of points run on the device. Parsing, hashing and pairings are host steps.
package eip4844

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/internal/errs"
)

// KZG is a setup on a session's device. It is safe for concurrent use.
type KZG struct {
	ops    zk.Ops
	key    *kzg.VerifyingKey
	bases  *bls12381.G1Bases
	domain *bls12381.Domain
}

// Options says what a device keeps.
type Options struct {
	// Precompute is that of [zk.BasesOptions]. Each multiple of the setup takes 384 KiB.
	Precompute int
}

// New puts a setup on the device.
func New(o zk.Ops, setup *Setup, options Options) (*KZG, error) {
	if setup == nil || setup.lagrange == nil {
		return nil, o.Queue().For("New").Fail(errs.BadArgument("the setup was not made by ReadSetup"))
	}
	bases, err := bls12381.G1(o).NewBases(setup.lagrange, zk.BasesOptions{Precompute: options.Precompute, SkipSubgroupCheck: true})
	if err != nil {
		return nil, err
	}
	domain, err := bls12381.On(o).NewDomain(ElementsPerBlob)
	if err != nil {
		return nil, errors.Join(err, bases.Close())
	}
	return &KZG{o, &setup.key, bases, domain}, nil
}

// On returns k under another view of its session, such as one with a request's context and stream.
func (k *KZG) On(o zk.Ops) *KZG {
	if k == nil {
		return nil
	}
	return &KZG{o, k.key, k.bases, k.domain}
}

// Keep marks k to outlive the scope that it was made in, and returns it.
func (k *KZG) Keep() *KZG {
	if k != nil {
		k.bases.Keep()
		k.domain.Keep()
	}
	return k
}

// Close frees the device's copy of the setup, for all views. Closing twice does nothing.
func (k *KZG) Close() error {
	if k == nil {
		return nil
	}
	return errors.Join(k.bases.Close(), k.domain.Close())
}

// begin returns the queue of an operation on lists of the given lengths, or why it cannot run.
func (k *KZG) begin(op string, lengths ...int) (device.Queue, error) {
	if k == nil || k.key == nil {
		return device.Queue{}, device.Queue{}.For(op).Fail(errs.BadArgument("the KZG was not made by New"))
	}
	q := k.ops.Queue().For(op)
	for _, length := range lengths {
		if length != lengths[0] {
			return q, q.Fail(errs.BadShape("the lists have the lengths %v", lengths))
		}
	}
	// A sum of nothing only checks that the setup is open, and on this device.
	return q, renamed(q, bls12381.G1(k.ops).FixedMSM(nil, k.bases, nil))
}

// Result is a blob's commitment or proof, or why it has none.
type Result struct {
	Point [PointSize]byte
	// Err wraps ErrInvalidArgument.
	Err error
}

// Verdict says whether a blob's proof holds, or why the item is malformed.
type Verdict struct {
	Valid bool
	// Err wraps ErrInvalidArgument.
	Err error
}

// BlobToCommitment is the specification's blob_to_kzg_commitment.
func (k *KZG) BlobToCommitment(blob []byte) ([PointSize]byte, error) {
	q, err := k.begin("BlobToCommitment")
	if err != nil {
		return [PointSize]byte{}, err
	}
	results, err := k.commit(q, [][]byte{blob})
	return only(q, results, err)
}

// BlobToCommitmentBatch is BlobToCommitment for many blobs at once.
func (k *KZG) BlobToCommitmentBatch(blobs [][]byte) ([]Result, error) {
	q, err := k.begin("BlobToCommitmentBatch")
	if err != nil {
		return nil, err
	}
	return k.commit(q, blobs)
}

func only(q device.Queue, results []Result, err error) ([PointSize]byte, error) {
	if err != nil {
		return [PointSize]byte{}, err
	}
	return results[0].Point, q.Fail(results[0].Err)
}

// ComputeProof is compute_kzg_proof: it returns the blob's value y at z, with its proof.
func (k *KZG) ComputeProof(blob, z []byte) (proof [PointSize]byte, y [ScalarSize]byte, err error) {
	q, err := k.begin("ComputeProof")
	if err != nil {
		return proof, y, err
	}
	items, err := k.work(q, [][]byte{blob}, func(it *item, _ int) error { return parseScalar(&it.z, "z", z) }, k.open)
	if proof, err = only(q, results(items), err); err != nil {
		return proof, y, err
	}
	return proof, items[0].y.Bytes(), nil
}

// ComputeBlobProof is compute_blob_kzg_proof. Like that, it does not test that the commitment is the blob's.
func (k *KZG) ComputeBlobProof(blob, commitment []byte) ([PointSize]byte, error) {
	q, err := k.begin("ComputeBlobProof")
	if err != nil {
		return [PointSize]byte{}, err
	}
	results, err := k.prove(q, [][]byte{blob}, [][]byte{commitment})
	return only(q, results, err)
}

// ComputeBlobProofBatch is ComputeBlobProof for many blobs at once.
func (k *KZG) ComputeBlobProofBatch(blobs, commitments [][]byte) ([]Result, error) {
	q, err := k.begin("ComputeBlobProofBatch", len(blobs), len(commitments))
	if err != nil {
		return nil, err
	}
	return k.prove(q, blobs, commitments)
}

// VerifyProof is verify_kzg_proof. What is malformed is an error, and a wrong proof is false.
func (k *KZG) VerifyProof(commitment, z, y, proof []byte) (bool, error) {
	q, err := k.begin("VerifyProof")
	if err != nil {
		return false, err
	}
	var it item
	it.err = cmp.Or(parsePoint(&it.commitment, "commitment", commitment), parseScalar(&it.z, "z", z), parseScalar(&it.y, "y", y), parsePoint(&it.point, "proof", proof))
	if it.err != nil {
		return false, q.Fail(it.err)
	}
	verdicts, err := k.judge(q, []item{it})
	return err == nil && verdicts[0].Valid, err
}

// VerifyBlobProof is verify_blob_kzg_proof. What is malformed is an error, and a wrong proof is false.
func (k *KZG) VerifyBlobProof(blob, commitment, proof []byte) (bool, error) {
	q, err := k.begin("VerifyBlobProof")
	if err != nil {
		return false, err
	}
	verdicts, err := k.verify(q, [][]byte{blob}, [][]byte{commitment}, [][]byte{proof})
	if err != nil {
		return false, err
	}
	return verdicts[0].Valid, q.Fail(verdicts[0].Err)
}

// VerifyBlobProofBatch is verify_blob_kzg_proof_batch: true if all proofs hold, and an error if any item is malformed.
func (k *KZG) VerifyBlobProofBatch(blobs, commitments, proofs [][]byte) (bool, error) {
	q, err := k.begin("VerifyBlobProofBatch", len(blobs), len(commitments), len(proofs))
	if err != nil {
		return false, err
	}
	verdicts, err := k.verify(q, blobs, commitments, proofs)
	valid := err == nil
	for i, verdict := range verdicts {
		if valid = valid && verdict.Valid; verdict.Err != nil {
			return false, q.Fail(fmt.Errorf("item %d: %w", i, verdict.Err))
		}
	}
	return valid, err
}

// VerifyEachBlobProof gives a verdict for each blob. If all are valid, that takes one test of pairings.
func (k *KZG) VerifyEachBlobProof(blobs, commitments, proofs [][]byte) ([]Verdict, error) {
	q, err := k.begin("VerifyEachBlobProof", len(blobs), len(commitments), len(proofs))
	if err != nil {
		return nil, err
	}
	return k.verify(q, blobs, commitments, proofs)
}
