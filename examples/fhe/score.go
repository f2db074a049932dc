package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

// The model is made up. With features from −1 to 1, its logit stays within ±reach.
var weights = []complex128{0.9, -1.4, 0.3, 1.1, -0.6, 0.2, -0.8, 0.4}

const bias, reach = -0.3, 6

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// scorePrivately is the side that holds the secret key. Each person's features are adjacent slots.
func scorePrivately(s *gpu.Session) (people int, worstError float64, err error) {
	parameters, err := leveled.CKKSParameters(leveled.N14)
	if err != nil {
		return 0, 0, err
	}
	scheme, err := leveled.CKKS(parameters, leveled.Options{})
	if err != nil {
		return 0, 0, err
	}
	secret, public, err := scheme.GenerateKeys()
	if err != nil {
		return 0, 0, err
	}
	keys, err := scheme.GenerateEvaluationKeys(secret, leveled.KeyOptions{Rotations: leveled.SumRotations(len(weights))})
	if err != nil {
		return 0, 0, err
	}
	features := make([]complex128, scheme.Slots())
	for i := range features {
		features[i] = complex(2*rand.Float64()-1, 0)
	}
	var c steps[*rlwe.Ciphertext]
	encrypted := c.get(score(s, scheme, keys, c.get(scheme.Encrypt(public, features))))
	if c.err != nil {
		return 0, 0, c.err
	}
	scores, err := scheme.Decrypt(secret, encrypted)
	for first := 0; first < len(scores); first += len(weights) {
		logit := bias
		for i, weight := range weights {
			logit += real(weight * features[first+i])
		}
		worstError = max(worstError, math.Abs(real(scores[first])-sigmoid(logit)))
	}
	return len(scores) / len(weights), worstError, err
}

// score leaves each person's score in the slot of their first feature.
func score(s *gpu.Session, scheme *leveled.Scheme[complex128], keys rlwe.EvaluationKeySet, features *rlwe.Ciphertext) (scores *rlwe.Ciphertext, err error) {
	shared, err := scheme.NewEvaluator(s.FHE(), keys)
	if err != nil {
		return nil, err
	}
	defer func() { _ = shared.Close() }()
	err = s.Scope(func(s *gpu.Session) error { // which frees every ciphertext
		e, c, scaled := shared.On(s.FHE()), steps[*leveled.Ciphertext]{}, slices.Repeat(weights, scheme.Slots()/len(weights))
		for i := range scaled {
			scaled[i] /= reach
		}
		x := c.get(e.Upload(features))
		factor, err := e.EncodeFactor(scaled, x)
		products := c.get(e.MulPlain(c.get(x, err), factor))
		logits := c.get(e.AddConstant(c.get(e.Rescale(c.get(e.SumSlots(products, len(weights))))), bias/reach))
		if x = c.get(e.Chebyshev(logits, interpolate(func(x float64) float64 { return sigmoid(reach * x) }, 16))); c.err != nil {
			return c.err
		}
		scores, err = e.Download(x)
		return err
	})
	return scores, err
}

// interpolate returns the Chebyshev series that meets f at count nodes between −1 and 1.
func interpolate(f func(float64) float64, count int) []complex128 {
	coefficients := make([]complex128, count)
	for node := range count {
		angle := math.Pi * (float64(node) + 0.5) / float64(count)
		for n := range coefficients {
			coefficients[n] += complex(2*f(math.Cos(angle))*math.Cos(float64(n)*angle)/float64(count), 0)
		}
	}
	coefficients[0] /= 2
	return coefficients
}
