package tfhe

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/fhe/internal/stored"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// header starts each stored object. 32-bit words follow.
type header struct {
	LWEDimension                      uint32
	BootstrapBaseLog, BootstrapLevels uint8
	KeySwitchBaseLog, KeySwitchLevels uint8
	LWEDeviation, GLWEDeviation       float64
	ID                                [16]byte
}

func (f *family) marshal(kind stored.Kind, parts ...any) []byte {
	p := &f.parameters
	return stored.Seal(kind, slices.Insert(parts, 0, any(header{
		uint32(p.LWEDimension), uint8(p.BootstrapBaseLog), uint8(p.BootstrapLevels), uint8(p.KeySwitchBaseLog), uint8(p.KeySwitchLevels),
		p.LWEDeviation, p.GLWEDeviation, f.id,
	}))...)
}

// unmarshal returns an object's family, and the bytes of its words.
func unmarshal(kind stored.Kind, data []byte) (f family, payload []byte, err error) {
	var h header
	if payload, err = stored.Open(kind, data); err == nil {
		payload, err = stored.Take(payload, &h)
	}
	if err != nil {
		return f, nil, err
	}
	f = family{id: h.ID, parameters: Parameters{
		int(h.LWEDimension), h.LWEDeviation, h.GLWEDeviation,
		int(h.BootstrapBaseLog), int(h.BootstrapLevels), int(h.KeySwitchBaseLog), int(h.KeySwitchLevels),
	}}
	if err := f.parameters.check(); err != nil {
		return f, nil, fmt.Errorf("%w: %w", fhe.ErrDamaged, err)
	}
	return f, payload, nil
}

func decodeWords(payload []byte, count int) ([]uint32, error) {
	if len(payload) != count*wordSize {
		return nil, stored.Damaged("it has %d bytes of data, not %d", len(payload), count*wordSize)
	}
	words := make([]uint32, count)
	_, err := binary.Decode(payload, binary.LittleEndian, words)
	return words, err
}

func checkReceiver[T any](receiver *T) error {
	if receiver == nil {
		return errs.BadArgument("there is nothing to read into")
	}
	return nil
}

// MarshalBinary returns the key as bytes, which are as secret as the key.
func (k *SecretKey) MarshalBinary() ([]byte, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	return k.marshal(stored.TFHESecretKey, k.bits), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error k is unchanged.
func (k *SecretKey) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(stored.TFHESecretKey, data)
	if err = cmp.Or(checkReceiver(k), err); err != nil {
		return err
	}
	keyBits, err := decodeWords(payload, f.parameters.LWEDimension)
	if err != nil {
		return err
	}
	if slices.Max(keyBits) > 1 {
		return stored.Damaged("the key is not made of bits")
	}
	*k = SecretKey{f, keyBits}
	return nil
}

func (k *EvaluationKey) check() error {
	if k == nil || k.switchBodies == nil {
		return errs.BadArgument("the evaluation key is nil, or was neither generated nor read")
	}
	return nil
}

// MarshalBinary returns the key as bytes: 13 MB under the default parameters.
func (k *EvaluationKey) MarshalBinary() ([]byte, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	return k.marshal(stored.TFHEEvaluationKey, k.seed[:], k.bootstrapBodies, k.switchBodies), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error k is unchanged.
func (k *EvaluationKey) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(stored.TFHEEvaluationKey, data)
	if err = cmp.Or(checkReceiver(k), err); err != nil {
		return err
	}
	read, bootstrapWords := EvaluationKey{family: f}, f.parameters.bootstrapRows()*torus.Degree
	bodies, err := decodeWords(payload[copy(read.seed[:], payload):], bootstrapWords+f.parameters.switchRows())
	if err != nil {
		return err
	}
	read.bootstrapBodies, read.switchBodies = bodies[:bootstrapWords], bodies[bootstrapWords:]
	*k = read
	return nil
}

type batchHeader struct{ Modulus, Terms, Count uint32 }

// MarshalBinary returns ciphertexts in Go memory as bytes: 3,224 for each under the default parameters.
func (c *Ciphertexts) MarshalBinary() ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if err := c.checkOnHost(); err != nil {
		return nil, err
	}
	return c.marshal(stored.TFHECiphertexts, batchHeader{uint32(c.modulus), uint32(c.terms), uint32(c.count)}, c.words), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error c is unchanged.
func (c *Ciphertexts) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(stored.TFHECiphertexts, data)
	if err = cmp.Or(checkReceiver(c), err); err != nil {
		return err
	}
	var h batchHeader
	used, err := binary.Decode(payload, binary.LittleEndian, &h)
	e := encoding{int(h.Modulus), int(h.Terms)}
	if err != nil || e != bits && (e.terms == 0 || checkIntegers(nil, e.modulus) != nil || f.parameters.checkNoise(e) != nil) {
		return stored.Damaged("no ciphertexts hold %v, each of %d terms", e, e.terms)
	}
	words, err := decodeWords(payload[used:], int(h.Count)*f.parameters.sampleWords())
	if err != nil {
		return err
	}
	*c = Ciphertexts{family: f, encoding: e, count: int(h.Count), words: words}
	return nil
}
