package benchmark

import (
	"bytes"
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/internal/parallel"
)

var blsSuite = []byte("BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_")

func blsRows() []Row {
	return []Row{
		{Name: "bls-batch-verify-host-slices", Unit: ThousandsPerS, prepare: blsBatch, prepareTwin: blsBatchInGnark},
		{Name: "bls-aggregate-host-slices", Unit: ThousandsPerS, prepare: blsAggregate, prepareTwin: blsAggregateInGnark},
	}
}

// blsItems signs messages that all differ, since the library hashes a repeated one only once.
func blsItems(b *bench, count int) (keys, messages, signatures [][]byte) {
	keys, messages, signatures = make([][]byte, count), make([][]byte, count), make([][]byte, count)
	for i := range messages {
		messages[i] = b.randomBytes(32)
	}
	parallel.For(count, 1, func(start, end int) {
		for i := start; i < end; i++ {
			secret, hash := new(big.Int).SetBytes(messages[i][:8]), must(bls12381.HashToG2(messages[i], blsSuite))
			keys[i] = new(new(bls12381.G1Affine).ScalarMultiplicationBase(secret).Bytes())[:]
			signatures[i] = new(hash.ScalarMultiplication(&hash, secret).Bytes())[:]
		}
	})
	return keys, messages, signatures
}

func blsBatchSize(b *bench) int { return sized(b, 1<<13, 1<<9, 1<<4) }

func blsBatch(b *bench) Work {
	keys, messages, signatures := blsItems(b, blsBatchSize(b))
	var verdicts []bool
	return verdictWork(len(keys), func() { verdicts = must(b.s.Crypto().BatchVerifyBLS(keys, messages, signatures)) }, func() []bool { return verdicts })
}

// blsBatchInGnark is the usual check of a whole batch on all cores, which names no bad item.
func blsBatchInGnark(b *bench) Work {
	keys, messages, signatures := blsItems(b, blsBatchSize(b))
	count, valid := len(keys), false
	return verdictWork(count, func() {
		points, weights := make([]bls12381.G2Affine, count), make([]fr.Element, count)
		var product bls12381.GT
		var mu sync.Mutex
		product.SetOne()
		parallel.For(count, 16, func(start, end int) {
			weighted, hashes := make([]bls12381.G1Affine, end-start), make([]bls12381.G2Affine, end-start)
			for i := start; i < end; i++ {
				key := &weighted[i-start]
				must(key.SetBytes(keys[i]))
				must(points[i].SetBytes(signatures[i]))
				key.ScalarMultiplication(key, weights[i].SetUint64(rand.Uint64()).BigInt(new(big.Int)))
				hashes[i-start] = must(bls12381.HashToG2(messages[i], blsSuite))
			}
			share := must(bls12381.MillerLoop(weighted, hashes))
			mu.Lock()
			defer mu.Unlock()
			product.Mul(&product, &share)
		})
		_, _, generator, _ := bls12381.Generators()
		sum := must(new(bls12381.G2Affine).MultiExp(points, weights, ecc.MultiExpConfig{}))
		last := must(bls12381.MillerLoop([]bls12381.G1Affine{*generator.Neg(&generator)}, []bls12381.G2Affine{*sum}))
		valid = new(bls12381.FinalExponentiation(&product, &last)).IsOne()
	}, func() []bool { return slices.Repeat([]bool{valid}, count) })
}

// blsCommittees is how many copies of one group of signatures are aggregated. Nothing caches a point.
func blsCommittees(b *bench) (group [][]byte, count int) {
	_, _, group = blsItems(b, sized(b, 128, 128, 16))
	return group, sized(b, 1<<10, 1<<4, 2)
}

func sumInGnark(signatures [][]byte) []byte {
	var sum bls12381.G2Jac
	var point bls12381.G2Affine
	sum.FromAffine(&point)
	for _, signature := range signatures {
		must(point.SetBytes(signature))
		sum.AddMixed(&point)
	}
	return new(point.FromJacobian(&sum).Bytes())[:]
}

func aggregationWork(group [][]byte, count int, run func(sums [][]byte)) Work {
	sums := make([][]byte, count)
	return Work{Shape: []int{count, len(group)}, Amount: float64(count * len(group)), run: func() { run(sums) }, check: func() {
		want := sumInGnark(group)
		if slices.ContainsFunc(sums, func(sum []byte) bool { return !bytes.Equal(sum, want) }) {
			ok(errors.New("a sum is wrong"))
		}
	}}
}

func blsAggregate(b *bench) Work {
	group, count := blsCommittees(b)
	groups := slices.Repeat([][][]byte{group}, count)
	return aggregationWork(group, count, func(sums [][]byte) {
		for i, sum := range must(b.s.Crypto().AggregateBLSSignatures(groups)) {
			sums[i] = sum.Point
		}
	})
}

func blsAggregateInGnark(b *bench) Work {
	group, count := blsCommittees(b)
	return aggregationWork(group, min(count, 1<<6), func(sums [][]byte) {
		parallel.For(len(sums), 1, func(start, end int) {
			for i := start; i < end; i++ {
				sums[i] = sumInGnark(group)
			}
		})
	})
}
