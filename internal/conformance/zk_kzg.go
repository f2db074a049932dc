package conformance

import (
	"bytes"
	"errors"
	"math/big"
	"slices"
	"sync"
	"testing"

	blscurve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	blskzg "github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"
	bnkzg "github.com/consensys/gnark-crypto/ecc/bn254/kzg"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/internal/toysetup"
)

const referenceStringLength = 45

func (suite) KZG(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		bn, err := bnkzg.NewSRS(referenceStringLength, big.NewInt(toysetup.Secret))
		r.ok(err)
		testKZG(r.bn254G1(), bn254.KZG(r.s.ZK()), bn.Pk.G1, &bn.Vk, bn.Pk, bnkzg.Open)
		bls, err := blskzg.NewSRS(referenceStringLength, big.NewInt(toysetup.Secret))
		r.ok(err)
		testKZG(r.bls12381G1(), bls12381.KZG(r.s.ZK()), bls.Pk.G1, &bls.Vk, bls.Pk, blskzg.Open)
	})
}

func testKZG[P, E comparable, Proof ~zk.Opening[P, E], Key any, Gnark interface{ Commit([]E) (P, error) }](
	r *groupRig[P, E], k zk.KZG[P, E, Proof, Key], powers []P, vk *Key, gnark Gnark, open func([]E, E, Gnark) (Proof, error),
) {
	key, err := r.g.NewBases(powers, zk.BasesOptions{})
	r.ok(err)
	lengths := []int{referenceStringLength, 2, 17, 1, 0}
	commitments, proofs, points := make([]P, len(lengths)), make([]Proof, len(lengths)), r.uniform(len(lengths))
	for i, n := range lengths {
		polynomial := r.uniform(n)
		commitments[i], err = k.Commit(key, polynomial)
		r.ok(err)
		proofs[i], err = k.Open(key, polynomial, points[i])
		r.ok(err)
		vector, err := r.g.Scalars().Upload(polynomial)
		r.ok(err)
		again, err := k.OpenVector(key, vector, points[i])
		r.ok(err)
		padded := append(polynomial, make([]E, max(2-n, 0))...)
		wantCommitment, err := gnark.Commit(padded)
		r.ok(err)
		wantProof, err := open(padded, points[i], gnark)
		r.ok(err)
		if want := zk.Opening[P, E](wantProof); commitments[i] != wantCommitment || zk.Opening[P, E](proofs[i]) != want || zk.Opening[P, E](again) != want {
			r.Errorf("%d coefficients: the commitment or the proof is not gnark-crypto's", n)
		}
	}
	expect := func(what string, want ...bool) {
		r.Helper()
		got, err := k.Verify(vk, commitments[:len(want)], proofs[:len(want)], points[:len(want)])
		if r.ok(err); !slices.Equal(got, want) {
			r.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	expect("none")
	expect("one", true)
	expect("all", true, true, true, true, true)
	for i, change := range []int64{1, -1} {
		proof := zk.Opening[P, E](proofs[i])
		proof.ClaimedValue = r.field.add(proof.ClaimedValue, r.number(change))
		proofs[i] = Proof(proof)
	}
	expect("errors that cancel", false, false, true, true, true)
	device.Bytes(commitments[2:])[0] ^= 1
	if len(r.outsiders) > 0 {
		r.ok(r.g.Add(commitments[3:4], commitments[3:4], r.outsiders[1:2]))
	}
	expect("points outside G1", false, false, false, len(r.outsiders) == 0, true)

	long := r.uniform(referenceStringLength + 1)
	r.fails(errOf(k.Commit(key, long)), "Commit", gpu.ErrInvalidShape)
	r.fails(errOf(k.Open(key, long, points[0])), "Open", gpu.ErrInvalidShape)
	r.fails(errOf(k.Open(nil, nil, points[0])), "Open", gpu.ErrInvalidArgument)
	r.fails(errOf(k.OpenVector(key, nil, points[0])), "OpenVector", gpu.ErrInvalidArgument)
	r.fails(errOf(k.Verify(nil, nil, nil, nil)), "Verify", gpu.ErrInvalidArgument)
	r.fails(errOf(k.Verify(new(Key), commitments, proofs, points)), "Verify", gpu.ErrInvalidArgument)
	r.fails(errOf(k.Verify(vk, commitments, proofs[1:], points)), "Verify", gpu.ErrInvalidShape)
	r.fails(errOf(zk.KZG[P, E, Proof, Key]{}.Open(key, nil, points[0])), "Open", gpu.ErrInvalidArgument)
}

var toySetup = sync.OnceValues(func() (*eip4844.Setup, error) {
	return eip4844.ReadSetup(bytes.NewReader(toysetup.Text(eip4844.ElementsPerBlob, 2)))
})

func (suite) Blobs(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		setup, err := toySetup()
		r.ok(err)
		k, err := eip4844.New(r.s.ZK(), setup, eip4844.Options{})
		r.ok(err)

		// The blob of the polynomial X holds the domain's points, and commits to the secret.
		g, values := r.bls12381G1(), make([]blsfr.Element, eip4844.ElementsPerBlob)
		values[1].SetOne()
		g.field.gnarkNTT(values, false)
		var identity []byte
		for _, value := range values {
			identity = append(identity, value.Marshal()...)
		}
		blobs := [][]byte{identity, bytes.Repeat([]byte{0xff}, eip4844.BlobSize), make([]byte, eip4844.BlobSize), identity[1:]}
		wellFormed := []bool{true, false, true, false}
		expect := func(what string, logs ...int64) func([]eip4844.Result, error) [][]byte {
			return func(results []eip4844.Result, err error) (points [][]byte) {
				r.ok(err)
				for i, result := range results {
					want := new(blscurve.G1Affine).ScalarMultiplicationBase(big.NewInt(logs[i])).Bytes()
					if errors.Is(result.Err, gpu.ErrInvalidArgument) == wellFormed[i] || wellFormed[i] && result.Point != want {
						r.Errorf("%s %d: got %x, %v", what, i, result.Point, result.Err)
					}
					points = append(points, want[:])
				}
				return points
			}
		}
		commitments := expect("commitment", toysetup.Secret, 0, 0, 0)(k.BlobToCommitmentBatch(blobs))
		proofs := expect("proof", 1, 0, 0, 0)(k.ComputeBlobProofBatch(blobs, commitments))
		for _, want := range [][]bool{wellFormed, {true, false, false, false}} {
			verdicts, err := k.On(r.s.ZK()).VerifyEachBlobProof(blobs, commitments, proofs)
			r.ok(err)
			for i, verdict := range verdicts {
				if verdict.Valid != want[i] || (verdict.Err == nil) != wellFormed[i] {
					r.Errorf("verdict %d: got %v, want %v", i, verdict, want[i])
				}
			}
			proofs[2] = proofs[0]
		}

		if !r.emulated() { // more blobs than are held at a time
			results, err := k.BlobToCommitmentBatch(append(slices.Repeat(blobs[2:3], 129), identity))
			if r.ok(err); !bytes.Equal(results[128].Point[:], commitments[2]) || !bytes.Equal(results[129].Point[:], commitments[0]) {
				r.Errorf("the last of many commitments are %v", results[128:])
			}
		}

		outsider := g.outsiders[0].Bytes()
		r.fails(errOf(k.BlobToCommitment(blobs[1])), "BlobToCommitment", gpu.ErrInvalidArgument, "element 0", "out of range")
		r.fails(errOf(k.VerifyProof(outsider[:], identity[:32], identity[:32], proofs[0])), "VerifyProof", zk.ErrOutsideSubgroup, "commitment")
		r.fails(errOf(k.VerifyBlobProof(blobs[2], commitments[2], nil)), "VerifyBlobProof", zk.ErrPointLength, "proof")
		r.fails(errOf(k.VerifyBlobProofBatch(blobs[1:3], commitments[1:3], proofs[1:3])), "VerifyBlobProofBatch", gpu.ErrInvalidArgument, "item 0")
		r.fails(errOf(k.ComputeBlobProofBatch(blobs, nil)), "ComputeBlobProofBatch", gpu.ErrInvalidShape)
		r.fails(errOf(eip4844.New(r.s.ZK(), &eip4844.Setup{}, eip4844.Options{})), "New", gpu.ErrInvalidArgument)
		r.fails(errOf((*eip4844.KZG)(nil).BlobToCommitment(identity)), "BlobToCommitment", gpu.ErrInvalidArgument)
		r.ok(k.Close())
		r.fails(errOf(k.BlobToCommitment(identity)), "BlobToCommitment", gpu.ErrSessionClosed)
		r.fails(errOf(k.VerifyProof(nil, nil, nil, nil)), "VerifyProof", gpu.ErrSessionClosed)
	})
}
