package main

import (
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/fhe/tfhe"
)

// addPrivately is the side that holds the secret key. Bits go from the lowest up.
func addPrivately(s *gpu.Session, a, b byte) (sum int, err error) {
	secret, public, err := tfhe.GenerateKeys(tfhe.DefaultParameters(), tfhe.KeyOptions{})
	if err != nil {
		return 0, err
	}
	var c steps[*tfhe.Ciphertexts]
	encrypt := func(n byte) *tfhe.Ciphertexts {
		bits := make([]bool, 8)
		for i := range bits {
			bits[i] = n>>i&1 == 1
		}
		return c.get(secret.EncryptBits(bits))
	}
	encrypted := c.get(add(s, public, encrypt(a), encrypt(b)))
	if c.err != nil {
		return 0, c.err
	}
	bits, err := secret.DecryptBits(encrypted)
	for i, bit := range bits {
		if bit {
			sum |= 1 << i
		}
	}
	return sum, err
}

// add returns a bit more than it gets. Only the carries ripple: the other gates are two batches.
func add(s *gpu.Session, key *tfhe.EvaluationKey, a, b *tfhe.Ciphertexts) (*tfhe.Ciphertexts, error) {
	e, err := tfhe.NewEvaluator(s.FHE(), key, tfhe.EvaluatorOptions{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = e.Close() }()
	var c steps[*tfhe.Ciphertexts]
	bit := func(x *tfhe.Ciphertexts, i int) *tfhe.Ciphertexts { return c.get(x.Slice(i, i+1)) }
	differ, width := c.get(e.Xor(a, b)), a.Len()
	carries := c.get(e.And(bit(a, 0), bit(b, 0)))
	for i := 1; i < width; i++ {
		carries = c.get(e.Join(carries, c.get(e.Mux(bit(differ, i), bit(carries, i-1), bit(a, i)))))
	}
	middle := c.get(e.Xor(c.get(differ.Slice(1, width)), c.get(carries.Slice(0, width-1))))
	sum := c.get(e.Join(bit(differ, 0), middle, bit(carries, width-1)))
	return sum, c.err
}
