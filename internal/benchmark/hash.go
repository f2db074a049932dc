package benchmark

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"slices"

	"github.com/zeebo/blake3"
	"golang.org/x/crypto/sha3"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/internal/parallel"
)

const messageLength = 64

// hashing is a computation on bytes in three forms.
type hashing struct {
	name string
	unit Unit
	// long makes all of the data one message.
	long bool
	// size is the bytes of the result for count messages.
	size      func(count int) int
	onSlices  func(c gpu.CryptoOps, result []byte, messages crypto.Messages) error
	onTensors func(c gpu.CryptoOps, messages *gpu.Tensor) (*gpu.Tensor, error)
	inLibrary func(result, data []byte, length int)
}

// batchOf takes a plain loop over a library's hash, for one core.
func batchOf(name string, h crypto.Hash, loop func(digests, data []byte, length int)) hashing {
	return hashing{
		name: name, unit: MillionsPerS, size: func(count int) int { return count * h.Size() },
		onSlices:  func(c gpu.CryptoOps, digests []byte, m crypto.Messages) error { return c.HashInto(digests, h, m) },
		onTensors: func(c gpu.CryptoOps, m *gpu.Tensor) (*gpu.Tensor, error) { return c.HashTensor(h, m) },
		inLibrary: func(digests, data []byte, length int) {
			size := h.Size()
			parallel.For(len(data)/length, 64, func(start, end int) {
				loop(digests[start*size:end*size], data[start*length:end*length], length)
			})
		},
	}
}

func loopSHA256(digests, data []byte, length int) {
	for ; len(data) > 0; digests, data = digests[sha256.Size:], data[length:] {
		*(*[sha256.Size]byte)(digests) = sha256.Sum256(data[:length])
	}
}

func loopSHA512(digests, data []byte, length int) {
	for ; len(data) > 0; digests, data = digests[sha512.Size:], data[length:] {
		*(*[sha512.Size]byte)(digests) = sha512.Sum512(data[:length])
	}
}

func loopBLAKE3(digests, data []byte, length int) {
	for ; len(data) > 0; digests, data = digests[32:], data[length:] {
		*(*[32]byte)(digests) = blake3.Sum256(data[:length])
	}
}

func loopKeccak(digests, data []byte, length int) {
	for state := sha3.NewLegacyKeccak256(); len(data) > 0; digests, data = digests[32:], data[length:] {
		state.Reset()
		state.Write(data[:length])
		state.Sum(digests[:0])
	}
}

// libraryRoot builds the tree of RFC 6962 over a power of two of leaves, on all cores.
func libraryRoot(root, data []byte, length int) {
	for prefix := byte(0); ; prefix, length = 1, 2*sha256.Size {
		below, level := data, make([]byte, len(data)/length*sha256.Size)
		parallel.For(len(below)/length, 64, func(start, end int) {
			joined := append(make([]byte, 0, 1+length), prefix)
			for i := start; i < end; i++ {
				*(*[sha256.Size]byte)(level[i*sha256.Size:]) = sha256.Sum256(append(joined, below[i*length:][:length]...))
			}
		})
		if data = level; len(level) == sha256.Size {
			copy(root, level)
			return
		}
	}
}

func hashRows() (rows []Row) {
	shortBLAKE3 := batchOf("blake3", crypto.BLAKE3(32), loopBLAKE3)
	longBLAKE3 := shortBLAKE3
	longBLAKE3.name, longBLAKE3.unit, longBLAKE3.long = "blake3-long", GBPerSecond, true
	for _, h := range []hashing{
		batchOf("sha256", crypto.SHA256(), loopSHA256),
		batchOf("sha512", crypto.SHA512(), loopSHA512),
		batchOf("keccak256", crypto.Keccak256(), loopKeccak), shortBLAKE3, longBLAKE3,
		{
			name: "merkle-root", unit: MillionsPerS, size: func(int) int { return sha256.Size }, inLibrary: libraryRoot,
			onSlices: func(c gpu.CryptoOps, result []byte, leaves crypto.Messages) error {
				root, err := c.MerkleRoot(crypto.RFC6962(), leaves)
				copy(result, root)
				return err
			},
			onTensors: func(c gpu.CryptoOps, leaves *gpu.Tensor) (*gpu.Tensor, error) {
				return c.MerkleRootTensor(crypto.RFC6962(), leaves)
			},
		},
	} {
		rows = append(rows,
			Row{Name: h.name + "-on-device", Unit: h.unit, GPUOnly: true, prepare: h.onDevice, prepareTwin: h.withLibrary},
			Row{Name: h.name + "-host-slices", Unit: h.unit, prepare: h.fromSlices, prepareTwin: h.withLibrary})
	}
	return append(rows, Row{Name: "shamir-split-host-slices", Unit: MillionsPerS, prepare: splitKeys})
}

// work has data for count short messages. prepare returns how to run on it, and how to get the result.
func (h hashing) work(b *bench, count int, prepare func(data []byte, count, length int) (func(), func() []byte)) Work {
	data, length, amount := b.randomBytes(count*messageLength), messageLength, count
	if h.long {
		count, length, amount = 1, len(data), len(data)
	}
	run, result := prepare(data, count, length)
	return Work{Shape: []int{count, length}, Amount: float64(amount), run: run, check: func() {
		want := make([]byte, h.size(count))
		if h.inLibrary(want, data, length); !bytes.Equal(result(), want) {
			ok(fmt.Errorf("the result of %s is wrong", h.name))
		}
	}}
}

func (h hashing) onDevice(b *bench) Work {
	return h.work(b, sized(b, 1<<24, 0, 1<<16), func(data []byte, count, length int) (func(), func() []byte) {
		messages := must(gpu.FromSlice(b.s, data, count, length))
		l := &latest{compute: func() (*gpu.Tensor, error) { return h.onTensors(b.s.Crypto(), messages) }}
		return l.run, func() []byte { return must(gpu.ToSlice[byte](l.result)) }
	})
}

func (h hashing) onHost(b *bench, count int, compute func(result, data []byte, length int)) Work {
	return h.work(b, count, func(data []byte, count, length int) (func(), func() []byte) {
		result := make([]byte, h.size(count))
		return func() { compute(result, data, length) }, func() []byte { return result }
	})
}

func (h hashing) fromSlices(b *bench) Work {
	return h.onHost(b, sized(b, 1<<23, 1<<20, 1<<16), func(result, data []byte, length int) {
		ok(h.onSlices(b.s.Crypto(), result, crypto.Flat(data, length)))
	})
}

func (h hashing) withLibrary(b *bench) Work {
	return h.onHost(b, sized(b, 1<<20, 1<<20, 1<<16), h.inLibrary)
}

// splitKeys makes five shares of each 32-byte key, of which it takes three.
func splitKeys(b *bench) Work {
	keys := slices.Collect(slices.Chunk(b.randomBytes(32*sized(b, 1<<18, 1<<18, 1<<12)), 32))
	var shares [][][]byte
	return Work{Shape: []int{len(keys), 32}, Amount: float64(len(keys)), run: func() { shares = must(b.s.Crypto().SplitSecrets(keys, 5, 3)) }, check: func() {
		for i, combined := range must(b.s.Crypto().CombineShares(shares)) {
			if !bytes.Equal(combined.Secret, keys[i]) {
				ok(fmt.Errorf("key %d did not come back", i))
			}
		}
	}}
}
