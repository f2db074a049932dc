package tfhe

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/parallel"
)

// inStreams covers count items on all cores. Each run of them has a ChaCha8 stream whose seed comes from entropy.
func inStreams(entropy io.Reader, count int, body func(random *rand.Rand, i int)) {
	const run = 64
	seeds := make([][32]byte, (count+run-1)/run)
	defer clear(seeds)
	draw(entropy, device.Bytes(seeds))
	parallel.For(len(seeds), 1, func(start, end int) {
		for n := start; n < end; n++ {
			random := rand.New(rand.NewChaCha8(seeds[n]))
			for i := n * run; i < min((n+1)*run, count); i++ {
				body(random, i)
			}
		}
	})
}

func draw(entropy io.Reader, dst []byte) {
	if _, err := io.ReadFull(entropy, dst); err != nil {
		panic(err) // as crypto/rand.Read: no key is better than a weak one
	}
}

func noise(random *rand.Rand, deviation float64) uint32 {
	return uint32(int64(math.Round(random.NormFloat64() * deviation * (1 << 32))))
}

// masks makes the public masks of an evaluation key from a seed, so that only the bodies need storing.
type masks struct{ cipher.Block }

// The keys that have masks.
const (
	bootstrapMasks = iota
	switchMasks
)

func masksOf(seed *[32]byte) masks {
	block, _ := aes.NewCipher(seed[:]) // the length is valid
	return masks{block}
}

func (m masks) fill(mask []uint32, key, row int) {
	var counter [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[:], uint64(key)<<32|uint64(row))
	clear(mask)
	cipher.NewCTR(m.Block, counter[:]).XORKeyStream(device.Bytes(mask), device.Bytes(mask))
}
