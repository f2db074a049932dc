// Package stored is the envelope of every serialised key and ciphertext: four letters
// for its kind, a 32-bit version, its parts, and the CRC-32 of all that. Numbers are little-endian.
package stored

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/errs"
)

const version = 1

// Kind is the first bytes of an object.
type Kind string

// The kinds.
const (
	TFHESecretKey          Kind = "TFSK"
	TFHEEvaluationKey      Kind = "TFEK"
	TFHECiphertexts        Kind = "TFCT"
	SecretKey              Kind = "RLSK"
	PublicKey              Kind = "RLPK"
	GenerateEvaluationKeys Kind = "RLEK"
	Ciphertext             Kind = "RLCT"
)

var names = map[Kind]string{
	TFHESecretKey: "a TFHE secret key", TFHEEvaluationKey: "a TFHE evaluation key", TFHECiphertexts: "TFHE ciphertexts",
	SecretKey: "a leveled secret key", PublicKey: "a leveled public key", GenerateEvaluationKeys: "leveled evaluation keys", Ciphertext: "a leveled ciphertext",
}

const kindSize, startSize = 4, 8

// Seal returns an object of parts that have fixed sizes, in the sense of encoding/binary.
func Seal(kind Kind, parts ...any) []byte {
	size := startSize + crc32.Size
	for _, part := range parts {
		size += binary.Size(part)
	}
	data := binary.LittleEndian.AppendUint32(append(make([]byte, 0, size), kind...), version)
	for _, part := range parts {
		data, _ = binary.Append(data, binary.LittleEndian, part) // it fails only for other types
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// Open returns the bytes of an object's parts.
func Open(want Kind, data []byte) ([]byte, error) {
	end := len(data) - crc32.Size
	if end < startSize {
		return nil, Damaged("%d bytes are too few", len(data))
	}
	switch kind, has := Kind(data[:kindSize]), binary.LittleEndian.Uint32(data[kindSize:]); {
	case names[kind] == "":
		return nil, Damaged("it does not start as a key or a ciphertext does")
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return nil, Damaged("its checksum is wrong")
	case kind != want:
		return nil, errs.BadArgument("the bytes hold %s, not %s", names[kind], names[want])
	case has != version:
		return nil, fmt.Errorf("%w: version %d", fhe.ErrNewFormat, has)
	}
	return data[startSize:end], nil
}

// Take reads a part, and returns the bytes after it.
func Take(data []byte, part any) ([]byte, error) {
	used, err := binary.Decode(data, binary.LittleEndian, part)
	if err != nil {
		return nil, Damaged("it ends too soon")
	}
	return data[used:], nil
}

// Damaged returns an [fhe.ErrDamaged] that says how.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", fhe.ErrDamaged, fmt.Sprintf(format, args...))
}
