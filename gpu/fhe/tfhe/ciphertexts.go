package tfhe

import (
	cryptorand "crypto/rand"
	"fmt"
	"math/rand/v2"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Ciphertexts is a batch of encrypted bits, or of encrypted integers below one modulus.
// It lies in Go memory unless it comes from [Evaluator.Upload], and never changes.
type Ciphertexts struct {
	family
	encoding
	count int
	words []uint32

	onDevice bool
	span     device.Span
	owner    *device.Buffer // nil for a view
}

// encoding says how a phase stands for a value.
type encoding struct {
	// modulus is 0 for bits, which are ±1/8. An integer m is m/(2·modulus): a bootstrap
	// can read only half of the torus freely.
	modulus int
	// terms is how many fresh or bootstrapped ciphertexts were added to make each.
	terms int
}

var bits = encoding{terms: 1}

const eighth = 1 << 29

func (e encoding) name() string {
	if e.modulus == 0 {
		return "bits"
	}
	return fmt.Sprintf("integers below %d", e.modulus)
}

func (e encoding) encode(value int) uint32 {
	if e.modulus == 0 {
		return uint32(2*value-1) * eighth
	}
	return uint32(value << 31 / e.modulus)
}

func (e encoding) decode(phase uint32) int {
	if e.modulus == 0 {
		return int(^phase >> 31)
	}
	return (int(phase)*e.modulus + 1<<30) >> 31 % e.modulus
}

func checkIntegers(values []int, modulus int) error {
	if modulus < 2 || modulus > torus.Degree {
		return errs.BadArgument("the modulus %d is not from 2 to %d", modulus, torus.Degree)
	}
	for i, value := range values {
		if value < 0 || value >= modulus {
			return errs.BadArgument("value %d is not from 0 to %d", i, modulus-1)
		}
	}
	return nil
}

// Len returns the number of ciphertexts.
func (c *Ciphertexts) Len() int {
	if c == nil {
		return 0
	}
	return c.count
}

// Modulus returns the bound of the integers, or 0 for bits.
func (c *Ciphertexts) Modulus() int {
	if c == nil {
		return 0
	}
	return c.modulus
}

// Slice returns a view of the ciphertexts from start to end. On a device it lasts as long as c.
func (c *Ciphertexts) Slice(start, end int) (*Ciphertexts, error) {
	if c == nil || start < 0 || end < start || end > c.count {
		return nil, errs.BadArgument("%d to %d is not within %d ciphertexts", start, end, c.Len())
	}
	view, size := *c, c.parameters.sampleWords()
	if view.count, view.owner = end-start, nil; c.onDevice {
		view.span = c.span.Range(start*size*wordSize, view.count*size*wordSize)
	} else {
		view.words = c.words[start*size : end*size]
	}
	return &view, nil
}

// Keep marks ciphertexts on a device to outlive the scope that they were made in, and returns them.
func (c *Ciphertexts) Keep() *Ciphertexts {
	if c != nil {
		c.owner.Keep()
	}
	return c
}

// Close frees ciphertexts that are on a device. It does nothing for a view, or in Go memory.
func (c *Ciphertexts) Close() error {
	if c == nil || c.owner == nil {
		return nil
	}
	return c.owner.Close()
}

func (c *Ciphertexts) check() error {
	if c == nil || c.terms == 0 {
		return errs.BadArgument("the ciphertexts are nil, or were not made by a key")
	}
	return nil
}

// checkOwner refuses ciphertexts of other keys.
func (f *family) checkOwner(c *Ciphertexts) error {
	switch err := c.check(); {
	case err != nil:
		return err
	case c.parameters != f.parameters:
		return fmt.Errorf("%w: the ciphertexts have other parameters than the key", fhe.ErrMismatch)
	case c.id != f.id:
		return fmt.Errorf("%w: the ciphertexts are under another key", fhe.ErrMismatch)
	}
	return nil
}

func (c *Ciphertexts) checkModulus(want encoding) error {
	if c.modulus != want.modulus {
		return fmt.Errorf("%w: the ciphertexts hold %v, not %v", fhe.ErrMismatch, c.name(), want.name())
	}
	return nil
}

func (c *Ciphertexts) checkOnHost() error {
	if c.onDevice {
		return errs.BadArgument("the ciphertexts are on a device: download them first")
	}
	return nil
}

func (k *SecretKey) check() error {
	if k == nil || k.bits == nil {
		return errs.BadArgument("the secret key is nil, or was neither generated nor read")
	}
	return nil
}

// EncryptBits returns a ciphertext for each value, for the gates.
func (k *SecretKey) EncryptBits(values []bool) (*Ciphertexts, error) {
	return k.encrypt(bits, len(values), func(i int) int { return int(device.Bytes(values)[i]) })
}

// Encrypt returns a ciphertext for each value from 0 to modulus − 1, for [Evaluator.Bootstrap].
// A modulus that the parameters cannot bootstrap is refused.
func (k *SecretKey) Encrypt(values []int, modulus int) (*Ciphertexts, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	if err := checkIntegers(values, modulus); err != nil {
		return nil, err
	}
	integers := encoding{modulus, 1}
	if err := k.parameters.checkNoise(integers); err != nil {
		return nil, err
	}
	return k.encrypt(integers, len(values), func(i int) int { return values[i] })
}

func (p *Parameters) checkNoise(e encoding) error {
	return checkFailure(fmt.Sprintf("a bootstrap of %v, each of %d terms,", e, e.terms), p.BootstrapFailure(e.modulus, e.terms))
}

func (k *SecretKey) encrypt(e encoding, count int, value func(i int) int) (*Ciphertexts, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	c, err := k.newOnHost(e, count)
	if err != nil {
		return nil, err
	}
	n := k.parameters.LWEDimension
	inStreams(cryptorand.Reader, count, func(random *rand.Rand, i int) {
		sample := c.words[i*(n+1):][:n+1]
		for j := range n {
			sample[j] = random.Uint32()
		}
		sample[n] = k.dot(sample) + e.encode(value(i)) + noise(random, k.parameters.LWEDeviation)
	})
	return c, nil
}

func (f *family) newOnHost(e encoding, count int) (*Ciphertexts, error) {
	if err := batch.CheckResultSize(count, f.parameters.sampleSize()); err != nil {
		return nil, err
	}
	return &Ciphertexts{family: *f, encoding: e, count: count, words: make([]uint32, count*f.parameters.sampleWords())}, nil
}

// DecryptBits returns the values of encrypted bits.
func (k *SecretKey) DecryptBits(c *Ciphertexts) ([]bool, error) {
	return decrypt(k, c, true, func(value int) bool { return value == 1 })
}

// Decrypt returns the values of encrypted integers.
func (k *SecretKey) Decrypt(c *Ciphertexts) ([]int, error) {
	return decrypt(k, c, false, func(value int) int { return value })
}

func decrypt[T any](k *SecretKey, c *Ciphertexts, wantBits bool, convert func(int) T) ([]T, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	if err := k.checkOwner(c); err != nil {
		return nil, err
	}
	if wantBits != (c.modulus == 0) {
		return nil, fmt.Errorf("%w: the ciphertexts hold %v", fhe.ErrMismatch, c.name())
	}
	if err := c.checkOnHost(); err != nil {
		return nil, err
	}
	values := make([]T, c.count)
	parallel.For(c.count, 256, func(start, end int) {
		for i := start; i < end; i++ {
			values[i] = convert(c.decode(k.phase(c, i)))
		}
	})
	return values, nil
}

func (k *SecretKey) phase(c *Ciphertexts, i int) uint32 {
	sample := c.words[i*k.parameters.sampleWords():]
	return sample[k.parameters.LWEDimension] - k.dot(sample)
}
