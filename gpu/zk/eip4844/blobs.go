package eip4844

import (
	"cmp"
	"context"
	"errors"

	curve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/internal/algebra"
)

// mostBlobs bounds the blobs that are held as elements at a time.
const mostBlobs = 128

// item is what is known of one blob.
type item struct {
	commitment curve.G1Affine
	// point is the proof, or the commitment that is being made.
	point curve.G1Affine
	z, y  fr.Element
	err   error
}

// step works on items whose blobs are the rows of values. What it makes through o is freed after it.
type step func(o zk.Ops, items []item, values []fr.Element) error

// work parses blobs and what goes with them, and takes them through a step. A malformed item's row is zeros.
func (k *KZG) work(q device.Queue, blobs [][]byte, parseRest func(it *item, i int) error, run step) ([]item, error) {
	items, values := make([]item, len(blobs)), make([]fr.Element, min(len(blobs), mostBlobs)*ElementsPerBlob)
	for first := 0; first < len(blobs); first += mostBlobs {
		count := min(len(blobs)-first, mostBlobs)
		err := q.CallHost(func(ctx context.Context) error {
			return algebra.Each(ctx, count, 1, func(start, end int) {
				for i := start; i < end; i++ {
					it, row := &items[first+i], values[i*ElementsPerBlob:][:ElementsPerBlob]
					if it.err = cmp.Or(parseBlob(row, blobs[first+i]), parseRest(it, first+i)); it.err != nil {
						clear(row)
					}
				}
			})
		})
		if err == nil {
			scope := device.NewScope(nil)
			err = run(zk.On(q.WithScope(scope)), items[first:][:count], values[:count*ElementsPerBlob])
			scope.End()
		}
		if err != nil {
			return nil, renamed(q, err)
		}
	}
	return items, nil
}

// renamed reports the failure of a part under the name of the whole operation.
func renamed(q device.Queue, err error) error {
	if named, ok := errors.AsType[*driver.Error](err); ok {
		err = named.Err
	}
	return q.Fail(err)
}

func results(items []item) []Result {
	all := make([]Result, len(items))
	for i := range items {
		if all[i].Err = items[i].err; all[i].Err == nil {
			all[i].Point = items[i].point.Bytes()
		}
	}
	return all
}

func (k *KZG) commit(q device.Queue, blobs [][]byte) ([]Result, error) {
	items, err := k.work(q, blobs, func(*item, int) error { return nil }, func(o zk.Ops, items []item, values []fr.Element) error {
		sums := make([]curve.G1Affine, len(items))
		err := bls12381.G1(o).FixedMSM(sums, k.bases, values)
		for i := range items {
			items[i].point = sums[i]
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results(items), nil
}

func (it *item) parseCommitment(blob, commitment []byte) error {
	it.z = challenge(blob, commitment)
	return parsePoint(&it.commitment, "commitment", commitment)
}

func (k *KZG) prove(q device.Queue, blobs, commitments [][]byte) ([]Result, error) {
	items, err := k.work(q, blobs, func(it *item, i int) error { return it.parseCommitment(blobs[i], commitments[i]) }, k.open)
	if err != nil {
		return nil, err
	}
	return results(items), nil
}

// divide sets each item's y, and returns rows that hold y and then the quotient by X - z.
// Going through coefficients needs no inversion, and no special case for a z in the domain.
func (k *KZG) divide(f bls12381.Resident, items []item, values []fr.Element) (*bls12381.Vector, error) {
	rows, err := f.Upload(values)
	if err != nil {
		return nil, err
	}
	remainders, err := f.NewVector(len(items))
	if err != nil {
		return nil, err
	}
	err = f.InverseNTT(rows, rows, k.domain, zk.NTTOptions{ReversedInput: true})
	for i := 0; i < len(items) && err == nil; i++ {
		row := view(rows, i*ElementsPerBlob, ElementsPerBlob)
		if err = f.DivideByLinear(row, row, items[i].z); err == nil {
			err = f.Copy(view(remainders, i, 1), view(row, 0, 1))
		}
	}
	if err != nil {
		return nil, err
	}
	ys, err := f.Download(remainders)
	for i := range ys {
		items[i].y = ys[i]
	}
	return rows, err
}

// view is nil, which every operation refuses, for a range out of bounds.
func view(v *bls12381.Vector, start, length int) *bls12381.Vector {
	part, _ := v.Slice(start, start+length)
	return part
}

func (k *KZG) open(o zk.Ops, items []item, values []fr.Element) error {
	f := bls12381.On(o).Resident()
	rows, err := k.divide(f, items, values)
	if err != nil {
		return err
	}
	quotients, err := f.NewVector(len(values))
	for at := 0; at < len(values) && err == nil; at += ElementsPerBlob {
		err = f.Copy(view(quotients, at, ElementsPerBlob-1), view(rows, at+1, ElementsPerBlob-1))
	}
	if err == nil {
		err = f.NTT(quotients, quotients, k.domain, zk.NTTOptions{ReversedOutput: true})
	}
	proofs := make([]curve.G1Affine, len(items))
	if err == nil {
		err = bls12381.G1(o).FixedMSMVector(proofs, k.bases, quotients)
	}
	for i := range items {
		items[i].point = proofs[i]
	}
	return err
}

func (k *KZG) verify(q device.Queue, blobs, commitments, proofs [][]byte) ([]Verdict, error) {
	items, err := k.work(q, blobs, func(it *item, i int) error {
		return cmp.Or(it.parseCommitment(blobs[i], commitments[i]), parsePoint(&it.point, "proof", proofs[i]))
	}, func(o zk.Ops, items []item, values []fr.Element) error {
		_, err := k.divide(bls12381.On(o).Resident(), items, values)
		return err
	})
	if err != nil {
		return nil, err
	}
	return k.judge(q, items)
}

// judge tests the openings of the items that are well formed.
func (k *KZG) judge(q device.Queue, items []item) ([]Verdict, error) {
	var commitments []curve.G1Affine
	var proofs []kzg.OpeningProof
	var points []fr.Element
	for _, it := range items {
		if it.err == nil {
			commitments, points = append(commitments, it.commitment), append(points, it.z)
			proofs = append(proofs, kzg.OpeningProof{H: it.point, ClaimedValue: it.y})
		}
	}
	valid, err := bls12381.KZG(k.ops).Verify(k.key, commitments, proofs, points)
	if err != nil {
		return nil, renamed(q, err)
	}
	verdicts := make([]Verdict, len(items))
	for i, it := range items {
		if verdicts[i].Err = it.err; it.err == nil {
			verdicts[i].Valid, valid = valid[0], valid[1:]
		}
	}
	return verdicts, nil
}
