package crypto

import (
	"slices"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
)

const blsSuite = "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_"

// blsVerifier judges at most its site's limit of items in a call.
type blsVerifier struct {
	blsSite
	keys       *blsGroup[g1Point]
	signatures *blsGroup[g2Point]
}

// blsClaims says for each i that e(keys[i], hashes[i]) = e(generator, signatures[i]).
// All its points lie in the subgroups.
type blsClaims struct {
	keys               []g1Point
	hashes, signatures []g2Point
}

func (v blsVerifier) verify(verdicts []bool, keys pointGroups, messages, signatures [][]byte, weighted bool) error {
	keySums, err := sumGroups(v.blsSite, v.keys, keys)
	if err != nil {
		return err
	}
	decoded, err := sumGroups(v.blsSite, v.signatures, listed(signatures[:len(verdicts)]))
	if err != nil {
		return err
	}
	var claims blsClaims
	var items []int
	var signed [][]byte
	for i := range verdicts {
		if verdicts[i] = keySums[i].valid() && !keySums[i].point.IsInfinity() && decoded[i].valid(); verdicts[i] {
			claims.keys, claims.signatures = append(claims.keys, keySums[i].point), append(claims.signatures, decoded[i].point)
			items, signed = append(items, i), append(signed, messages[i])
		}
	}
	if claims.hashes, err = v.hash(signed); err != nil {
		return err
	}
	suspects := appendRange(nil, 0, len(items))
	if weighted && len(items) > 1 {
		if suspects, err = v.findSuspects(claims); err != nil {
			return err
		}
	}
	return v.onAllCores(len(suspects), func(n int) {
		i := suspects[n]
		product := millerLoop([]g1Point{claims.keys[i], negatedGenerator()}, []g2Point{claims.hashes[i], claims.signatures[i]})
		verdicts[items[i]] = pairsToOne(&product)
	})
}

func (v blsVerifier) verifyAggregates(verdicts []bool, keys, messages [][][]byte, signatures [][]byte) error {
	decoded, err := sumGroups(v.blsSite, v.signatures, listed(signatures[:len(verdicts)]))
	if err != nil {
		return err
	}
	products := make([]bls12381.GT, len(verdicts))
	for i := range verdicts {
		verdicts[i] = decoded[i].valid() && len(keys[i]) > 0 && len(keys[i]) == len(messages[i])
		products[i].SetOne()
	}
	wanted := pointGroups{len(verdicts), func(i int) [][]byte {
		if !verdicts[i] {
			return nil
		}
		return keys[i]
	}}
	for encodings, runs := range wanted.windows(v.limit) {
		points, err := sumGroups(v.blsSite, v.keys, listed(encodings))
		if err != nil {
			return err
		}
		// A share is a few of an item's pairs, from the index first on in sound.
		var shares []pointRun
		var sound []g1Point
		var signed [][]byte
		for _, run := range runs {
			own := points[:run.count]
			points = points[run.count:]
			if slices.ContainsFunc(own, func(key blsSum[g1Point]) bool { return !key.valid() }) {
				verdicts[run.group] = false
			}
			for i := 0; i < run.count && verdicts[run.group]; i++ {
				if i%blsFanIn == 0 {
					shares = append(shares, pointRun{run.group, len(sound), min(blsFanIn, run.count-i)})
				}
				sound, signed = append(sound, own[i].point), append(signed, messages[run.group][run.first+i])
			}
		}
		if err := v.multiplyPairs(products, shares, sound, signed); err != nil {
			return err
		}
	}
	return v.onAllCores(len(verdicts), func(i int) {
		verdicts[i] = verdicts[i] && balances(&products[i], decoded[i].point)
	})
}

// multiplyPairs multiplies each share's product by the Miller loop of its keys and messages.
func (v blsVerifier) multiplyPairs(products []bls12381.GT, shares []pointRun, keys []g1Point, messages [][]byte) error {
	hashes, err := v.hash(messages)
	if err != nil {
		return err
	}
	loops := make([]bls12381.GT, len(shares))
	err = v.onAllCores(len(shares), func(i int) {
		first, end := shares[i].first, shares[i].first+shares[i].count
		loops[i] = millerLoop(keys[first:end], hashes[first:end])
	})
	for i, share := range shares {
		products[share.group].Mul(&products[share.group], &loops[i])
	}
	return err
}

// hash maps messages to G2, and one that repeats only once.
func (v blsVerifier) hash(messages [][]byte) ([]g2Point, error) {
	const longestRemembered = 128 // which bounds the map's memory
	hashes, originals, seen := make([]g2Point, len(messages)), make([]int, len(messages)), map[string]int{}
	for i, message := range messages {
		if originals[i] = i; len(message) > longestRemembered {
			continue
		}
		if original, ok := seen[string(message)]; ok {
			originals[i] = original
		} else {
			seen[string(message)] = i
		}
	}
	err := v.onAllCores(len(messages), func(i int) {
		if originals[i] == i {
			hashes[i], _ = bls12381.HashToG2(messages[i], []byte(blsSuite)) // only too long a tag fails
		}
	})
	for i, original := range originals {
		hashes[i] = hashes[original]
	}
	return hashes, err
}

func negatedGenerator() g1Point {
	_, _, generator, _ := bls12381.Generators()
	return *generator.Neg(&generator)
}

func millerLoop(p []g1Point, q []g2Point) bls12381.GT {
	product, _ := bls12381.MillerLoop(p, q) // it fails only on empty or unequal lists, with a 0 that passes no test
	return product
}

func pairsToOne(product *bls12381.GT) bool {
	pairing := bls12381.FinalExponentiation(product)
	return pairing.IsOne()
}

// balances reports whether a product of Miller loops comes to the pairing of the generator and a signature.
func balances(product *bls12381.GT, signature g2Point) bool {
	whole := millerLoop([]g1Point{negatedGenerator()}, []g2Point{signature})
	return pairsToOne(whole.Mul(&whole, product))
}
