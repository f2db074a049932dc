package tfhe

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/kernels/torus"
)

// A stored object is a header, 32-bit words, and the CRC-32 of both, all little-endian.
const formatVersion = 1

// kind is the first bytes of a stored object.
type kind [4]byte

var (
	secretKind      = kind{'T', 'F', 'S', 'K'}
	evaluationKind  = kind{'T', 'F', 'E', 'K'}
	ciphertextsKind = kind{'T', 'F', 'C', 'T'}

	kindNames = map[kind]string{secretKind: "a secret key", evaluationKind: "an evaluation key", ciphertextsKind: "ciphertexts"}
)

type header struct {
	Kind                              kind
	Version                           uint32
	LWEDimension                      uint32
	BootstrapBaseLog, BootstrapLevels uint8
	KeySwitchBaseLog, KeySwitchLevels uint8
	LWEDeviation, GLWEDeviation       float64
	ID                                [16]byte
}

func (f *family) marshal(k kind, parts ...any) []byte {
	p := &f.parameters
	parts = slices.Insert(parts, 0, any(header{
		k, formatVersion, uint32(p.LWEDimension),
		uint8(p.BootstrapBaseLog), uint8(p.BootstrapLevels), uint8(p.KeySwitchBaseLog), uint8(p.KeySwitchLevels),
		p.LWEDeviation, p.GLWEDeviation, f.id,
	}))
	size := crc32.Size
	for _, part := range parts {
		size += binary.Size(part)
	}
	data := make([]byte, 0, size)
	for _, part := range parts {
		data, _ = binary.Append(data, binary.LittleEndian, part) // every part has a fixed size
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", fhe.ErrDamaged, fmt.Sprintf(format, args...))
}

// unmarshal returns an object's family, and the bytes of its words.
func unmarshal(want kind, data []byte) (f family, payload []byte, err error) {
	var h header
	start, err := binary.Decode(data, binary.LittleEndian, &h)
	end := len(data) - crc32.Size
	switch {
	case err != nil || end < start:
		return f, nil, damaged("%d bytes are too few", len(data))
	case kindNames[h.Kind] == "":
		return f, nil, damaged("it does not start as a TFHE object does")
	case h.Kind != want:
		return f, nil, plan.BadArgument("the bytes hold %s, not %s", kindNames[h.Kind], kindNames[want])
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return f, nil, damaged("its checksum is wrong")
	case h.Version != formatVersion:
		return f, nil, fmt.Errorf("%w: version %d", fhe.ErrNewFormat, h.Version)
	}
	f = family{id: h.ID, parameters: Parameters{
		int(h.LWEDimension), h.LWEDeviation, h.GLWEDeviation,
		int(h.BootstrapBaseLog), int(h.BootstrapLevels), int(h.KeySwitchBaseLog), int(h.KeySwitchLevels),
	}}
	if err := f.parameters.check(); err != nil {
		return f, nil, fmt.Errorf("%w: %w", fhe.ErrDamaged, err)
	}
	return f, data[start:end], nil
}

func decodeWords(payload []byte, count int) ([]uint32, error) {
	if len(payload) != count*wordSize {
		return nil, damaged("it has %d bytes of data, not %d", len(payload), count*wordSize)
	}
	words := make([]uint32, count)
	_, err := binary.Decode(payload, binary.LittleEndian, words)
	return words, err
}

func checkReceiver[T any](receiver *T) error {
	if receiver == nil {
		return plan.BadArgument("there is nothing to read into")
	}
	return nil
}

// MarshalBinary returns the key as bytes, which are as secret as the key.
func (k *SecretKey) MarshalBinary() ([]byte, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	return k.marshal(secretKind, k.bits), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error k is unchanged.
func (k *SecretKey) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(secretKind, data)
	if err = cmp.Or(checkReceiver(k), err); err != nil {
		return err
	}
	keyBits, err := decodeWords(payload, f.parameters.LWEDimension)
	if err != nil {
		return err
	}
	if slices.Max(keyBits) > 1 {
		return damaged("the key is not made of bits")
	}
	*k = SecretKey{f, keyBits}
	return nil
}

func (k *EvaluationKey) check() error {
	if k == nil || k.switchBodies == nil {
		return plan.BadArgument("the evaluation key is nil, or was neither generated nor read")
	}
	return nil
}

// MarshalBinary returns the key as bytes: 13 MB under the default parameters.
func (k *EvaluationKey) MarshalBinary() ([]byte, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	return k.marshal(evaluationKind, k.seed[:], k.bootstrapBodies, k.switchBodies), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error k is unchanged.
func (k *EvaluationKey) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(evaluationKind, data)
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
	return c.marshal(ciphertextsKind, batchHeader{uint32(c.modulus), uint32(c.terms), uint32(c.count)}, c.words), nil
}

// UnmarshalBinary reads what MarshalBinary gave. On an error c is unchanged.
func (c *Ciphertexts) UnmarshalBinary(data []byte) error {
	f, payload, err := unmarshal(ciphertextsKind, data)
	if err = cmp.Or(checkReceiver(c), err); err != nil {
		return err
	}
	var h batchHeader
	used, err := binary.Decode(payload, binary.LittleEndian, &h)
	e := encoding{int(h.Modulus), int(h.Terms)}
	if err != nil || e != bits && (e.terms == 0 || checkIntegers(nil, e.modulus) != nil || f.parameters.checkNoise(e) != nil) {
		return damaged("no ciphertexts hold %v, each of %d terms", e, e.terms)
	}
	words, err := decodeWords(payload[used:], int(h.Count)*f.parameters.sampleWords())
	if err != nil {
		return err
	}
	*c = Ciphertexts{family: f, encoding: e, count: int(h.Count), words: words}
	return nil
}
