package benchmark

import (
	"bytes"
	"errors"
	"math/big"
	"sync"

	curve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr/polynomial"

	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/internal/toysetup"
)

func blobRows() []Row {
	setup := sync.OnceValues(func() (*eip4844.Setup, error) {
		return eip4844.ReadSetup(bytes.NewReader(toysetup.Text(eip4844.ElementsPerBlob, 2)))
	})
	return []Row{
		{Name: "blob-commitment", Unit: Milliseconds, prepare: func(b *bench) Work { return blobCommitments(b, must(setup()), 1) }},
		{Name: "blob-commitment-in-batches", Unit: Milliseconds, prepare: func(b *bench) Work {
			return blobCommitments(b, must(setup()), sized(b, 128, 8, 2))
		}},
	}
}

func blobCommitments(b *bench, setup *eip4844.Setup, count int) Work {
	k := must(eip4844.New(b.s.ZK(), setup, eip4844.Options{Precompute: sized(b, 64, 0, 0)}))
	blobs, values := make([][]byte, count), []fr.Element(nil)
	for i := range blobs {
		values = drawScalars[fr.Element](b, eip4844.ElementsPerBlob, uniformScalars)
		for _, value := range values {
			blobs[i] = append(blobs[i], value.Marshal()...)
		}
	}
	var results []eip4844.Result
	return Work{Shape: []int{count}, Amount: float64(count), run: func() { results = must(k.BlobToCommitmentBatch(blobs)) }, check: func() {
		fft.NewDomain(eip4844.ElementsPerBlob).FFTInverse(values, fft.DIT)
		atSecret := new(polynomial.Polynomial(values)).Eval(new(fr.NewElement(toysetup.Secret)))
		if results[count-1].Point != new(curve.G1Affine).ScalarMultiplicationBase(atSecret.BigInt(new(big.Int))).Bytes() {
			ok(errors.New("the last commitment is wrong"))
		}
	}}
}
