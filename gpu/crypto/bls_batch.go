package crypto

import (
	"crypto/rand"
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/bls"
	"github.com/puregpu/puregpu/internal/kernels/curve"
)

// weightedClaims is claims times their weights, as the leaves of a tree of sums.
type weightedClaims struct {
	keys []g1Point
	// signatureSum gives a node's sum. A node of level 0 is blsFanIn claims.
	signatureSum func(level, node int) g2Point
}

// findSuspects returns the claims that are left to check one by one.
//
// It tests the weighted sum of all, and then the children of each node that fails. The
// Miller loops of the claims are run once and kept, so a test costs about as much as one
// claim's own, and the whole tree has a seventh as many nodes as there are claims.
func (v blsVerifier) findSuspects(claims blsClaims) ([]int, error) {
	count := len(claims.keys)
	levels, weigh := sumLevels([]int{count}), v.weighOnHost
	if v.queue != nil {
		weigh = v.weighOnDevice
	}
	weighted, err := weigh(claims, randomWeights(count), levels)
	if err != nil {
		return nil, err
	}
	products := make([][]bls12381.GT, len(levels))
	for level, tasks := range levels {
		products[level] = make([]bls12381.GT, len(tasks))
		err := v.onAllCores(len(tasks), func(node int) {
			first, end, product := tasks[node].First, tasks[node].End, &products[level][node]
			if level == 0 {
				*product = millerLoop(weighted.keys[first:end], claims.hashes[first:end])
				return
			}
			product.SetOne()
			for child := first; child < end; child++ {
				product.Mul(product, &products[level-1][child])
			}
		})
		if err != nil {
			return nil, err
		}
	}
	suspects := []int{0}
	for level := len(levels) - 1; level >= 0 && len(suspects) > 0; level-- {
		passed := make([]bool, len(suspects))
		err := v.onAllCores(len(suspects), func(i int) {
			passed[i] = balances(&products[level][suspects[i]], weighted.signatureSum(level, suspects[i]))
		})
		if err != nil {
			return nil, err
		}
		var children []int
		for i, node := range suspects {
			if task := levels[level][node]; !passed[i] {
				children = appendRange(children, int(task.First), int(task.End))
			}
		}
		suspects = children
	}
	return suspects, nil
}

func appendRange(indices []int, first, end int) []int {
	for i := first; i < end; i++ {
		indices = append(indices, i)
	}
	return indices
}

// randomWeights has no 0, which would let any claim pass.
func randomWeights(count int) []uint64 {
	weights := make([]uint64, count)
	_, _ = rand.Read(device.Bytes(weights)) // it never fails
	for i := range weights {
		weights[i] = max(weights[i], 1)
	}
	return weights
}

func (v blsVerifier) weighOnDevice(claims blsClaims, weights []uint64, levels [][]bls.Task) (weightedClaims, error) {
	products := make([]bls.Task, len(weights))
	for i, weight := range weights {
		products[i] = bls.Task{Scalar: curve.ShortScalar{uint32(weight), uint32(weight >> 32)}, Factor: uint32(i)}
	}
	keys, err := v.keys.kernels.Combine(v.blsSite, claims.keys, [][]bls.Task{products})
	if err != nil {
		return weightedClaims{}, err
	}
	sums, err := v.signatures.kernels.Combine(v.blsSite, claims.signatures, append([][]bls.Task{products}, levels...))
	return weightedClaims{keys[0], func(level, node int) g2Point { return sums[1+level][node] }}, err
}

// weighOnHost forms a sum only when it is asked for: most batches need just the root's.
func (v blsVerifier) weighOnHost(claims blsClaims, weights []uint64, levels [][]bls.Task) (weightedClaims, error) {
	keys, scalars := make([]g1Point, len(weights)), make([]fr.Element, len(weights))
	err := v.onAllCores(len(weights), func(i int) {
		keys[i].ScalarMultiplication(&claims.keys[i], new(big.Int).SetUint64(weights[i]))
		scalars[i].SetUint64(weights[i])
	})
	return weightedClaims{keys, func(level, node int) (sum g2Point) {
		first, end := uint32(node), uint32(node+1)
		for ; level >= 0; level-- {
			first, end = levels[level][first].First, levels[level][end-1].End
		}
		_, _ = sum.MultiExp(claims.signatures[first:end], scalars[first:end], ecc.MultiExpConfig{}) // the lengths are equal
		return sum
	}}, err
}
