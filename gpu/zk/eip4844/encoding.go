package eip4844

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/errs"
)

// The sizes of the encodings. A scalar is big-endian, and a commitment or proof is a compressed point.
const (
	ElementsPerBlob = 4096
	ScalarSize      = fr.Bytes
	BlobSize        = ElementsPerBlob * ScalarSize
	PointSize       = bls12381.SizeOfG1AffineCompressed
)

func decompress[P any, Methods interface {
	*P
	SetBytes([]byte) (int, error)
}](encoding []byte, size int) (point P, _ error) {
	if len(encoding) != size {
		return point, fmt.Errorf("%w: %d bytes, not %d", zk.ErrPointLength, len(encoding), size)
	}
	var decoded P
	if _, err := Methods(&decoded).SetBytes(encoding); err == nil {
		return decoded, nil
	} else if bls12381.NewDecoder(bytes.NewReader(encoding), bls12381.NoSubgroupChecks()).Decode(&decoded) == nil {
		return point, zk.ErrOutsideSubgroup
	}
	return point, fmt.Errorf("%w, or is not compressed canonically", zk.ErrNotOnCurve)
}

func decompressG1(encoding []byte) (bls12381.G1Affine, error) {
	return decompress[bls12381.G1Affine](encoding, PointSize)
}

func decompressG2(encoding []byte) (bls12381.G2Affine, error) {
	return decompress[bls12381.G2Affine](encoding, 2*PointSize)
}

func parsePoint(dst *bls12381.G1Affine, name string, encoding []byte) (err error) {
	if *dst, err = decompressG1(encoding); err != nil {
		return fmt.Errorf("the %s: %w", name, err)
	}
	return nil
}

func parseScalar(dst *fr.Element, name string, encoding []byte) error {
	if len(encoding) != ScalarSize {
		return errs.BadArgument("%s has %d bytes, not %d", name, len(encoding), ScalarSize)
	} else if dst.SetBytesCanonical(encoding) != nil {
		return errs.BadArgument("%s is out of range", name)
	}
	return nil
}

// parseBlob leaves elements in range even where it fails.
func parseBlob(dst []fr.Element, blob []byte) (err error) {
	if len(blob) != BlobSize {
		return errs.BadArgument("the blob has %d bytes, not %d", len(blob), BlobSize)
	}
	for i := range dst {
		if dst[i], err = fr.BigEndian.Element((*[ScalarSize]byte)(blob[i*ScalarSize:])); err != nil {
			return errs.BadArgument("element %d of the blob is out of range", i)
		}
	}
	return nil
}

// challenge returns the point at which a blob's proof opens it.
func challenge(blob, commitment []byte) (z fr.Element) {
	var degree [16]byte
	binary.BigEndian.PutUint64(degree[8:], ElementsPerBlob)
	h := sha256.New()
	for _, part := range [][]byte{[]byte("FSBLOBVERIFY_V1_"), degree[:], blob, commitment} {
		h.Write(part)
	}
	return *z.SetBytes(h.Sum(nil))
}

// VersionedHash returns the name by which a transaction refers to a commitment.
func VersionedHash(commitment [PointSize]byte) [32]byte {
	hash := sha256.Sum256(commitment[:])
	hash[0] = 1
	return hash
}
