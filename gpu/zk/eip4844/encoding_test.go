package eip4844

import (
	"bytes"
	"errors"
	"math/big"
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/driver"
)

// FuzzEncodings checks that a point and a scalar have one encoding each, since a challenge hashes those.
func FuzzEncodings(f *testing.F) {
	_, _, generator, _ := bls12381.Generators()
	for _, seed := range [][]byte{new(generator.Bytes())[:], {0xc0, 47: 0}, {0xe0, 47: 0}, {0x40, 47: 0}, {0x80, 47: 0}, fr.Modulus().Bytes()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, encoding []byte) {
		point, err := decompressG1(encoding)
		if err != nil && !errors.Is(err, driver.ErrInvalidArgument) || err == nil && (!point.IsInSubGroup() || !bytes.Equal(new(point.Bytes())[:], encoding)) {
			t.Errorf("as a point it gives %v, %v", point, err)
		}
		var scalar fr.Element
		err = parseScalar(&scalar, "z", encoding)
		if fits := len(encoding) == ScalarSize && new(big.Int).SetBytes(encoding).Cmp(fr.Modulus()) < 0; fits != (err == nil) || fits && !bytes.Equal(scalar.Marshal(), encoding) {
			t.Errorf("as a scalar it gives %v, %v", scalar, err)
		}
	})
}
