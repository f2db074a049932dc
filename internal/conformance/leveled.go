package conformance

import (
	"github.com/tuneinsight/lattigo/v6/core/rlwe"

	"github.com/puregpu/puregpu/gpu/fhe/leveled"
)

// homomorphic is an evaluator on the backend, with keys that Lattigo made.
type homomorphic[V leveled.Slot] struct {
	*rig
	*leveled.Evaluator[V]
	scheme *leveled.Scheme[V]
	secret *rlwe.SecretKey
	keys   *rlwe.MemEvaluationKeySet
}

var insecure = leveled.Options{AllowInsecure: true}

// succeeded returns a function that ends the test unless a call worked, and gives its result.
func succeeded[T any](r *rig) func(T, error) T {
	return func(result T, err error) T {
		r.Helper()
		r.ok(err)
		return result
	}
}

func newHomomorphic[V leveled.Slot](r *rig, scheme *leveled.Scheme[V], rotations ...int) homomorphic[V] {
	secret, _, err := scheme.GenerateKeys()
	r.ok(err)
	keys, err := scheme.GenerateEvaluationKeys(secret, leveled.KeyOptions{Rotations: rotations, Conjugation: rotations != nil})
	r.ok(err)
	e, err := scheme.NewEvaluator(r.s.FHE(), keys)
	r.ok(err)
	return homomorphic[V]{r, e, scheme, secret, keys}
}

func (h homomorphic[V]) close() { h.ok(h.Close()) }

func (h homomorphic[V]) get(c *leveled.Ciphertext, err error) *leveled.Ciphertext {
	h.Helper()
	h.ok(err)
	return c
}

func (h homomorphic[V]) theirs(c *rlwe.Ciphertext, err error) *rlwe.Ciphertext {
	h.Helper()
	h.ok(err)
	return c
}

// encrypt uses the secret key, whose small noise hides none that an operation adds.
func (h homomorphic[V]) encrypt(values []V, level int) (*leveled.Ciphertext, *rlwe.Ciphertext) {
	onHost := h.theirs(h.scheme.Encrypt(h.secret, values))
	onDevice := h.get(h.DropTo(h.get(h.Upload(onHost)), level))
	onHost.Resize(1, level)
	return onDevice, onHost
}

func (h homomorphic[V]) decrypt(c *rlwe.Ciphertext) []V {
	h.Helper()
	return succeeded[[]V](h.rig)(h.scheme.Decrypt(h.secret, c))
}

func (h homomorphic[V]) open(c *leveled.Ciphertext) []V {
	h.Helper()
	return h.decrypt(h.theirs(h.Download(c)))
}

func tabulate[V any](count int, value func(i int) V) []V {
	values := make([]V, count)
	for i := range values {
		values[i] = value(i)
	}
	return values
}
