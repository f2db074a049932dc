package host

import (
	"context"
	"encoding/binary"
	"sync"
	"unsafe"

	"github.com/zeebo/blake3"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/parallel"
)

const (
	blockSize = hash.BLAKE3BlockSize
	chunkSize = hash.BLAKE3ChunkSize
	chainSize = 32
	// subtreeChunks is the part of a long message that one core takes at a time.
	subtreeChunks = 64
)

// BLAKE3 is one mode of the hash. The library hashes one message on one core, so
// short messages share the SIMD lanes here, and a long one the cores.
type BLAKE3 struct {
	Key  [8]uint32
	Mode uint32 // flags of package hash
	// template returns the library's hasher in the same mode, to be copied.
	template func() *blake3.Hasher
}

// PlainBLAKE3 returns the mode without a key.
func PlainBLAKE3() *BLAKE3 { return &BLAKE3{Key: hash.BLAKE3Initial(), template: plainTemplate} }

var plainTemplate = sync.OnceValue(blake3.New)

// KeyedBLAKE3 returns the mode with a key.
func KeyedBLAKE3(key [32]byte) *BLAKE3 {
	return &BLAKE3{Key: keyWords(&key), Mode: hash.BLAKE3Keyed, template: sync.OnceValue(func() *blake3.Hasher {
		keyed, _ := blake3.NewKeyed(key[:]) // only a wrong length fails
		return keyed
	})}
}

// DerivingBLAKE3 returns the mode that derives keys for a purpose.
func DerivingBLAKE3(purpose string) *BLAKE3 {
	var key [32]byte
	first := BLAKE3{Key: hash.BLAKE3Initial(), Mode: hash.BLAKE3Context}
	if len(purpose) > chunkSize {
		first.onAllCores(context.Background(), key[:], []byte(purpose))
	} else {
		first.withLanes(func(l *blake3Lanes) {
			l.add(key[:], []byte(purpose), 0)
			l.flush(hash.BLAKE3Root)
		})
	}
	return &BLAKE3{Key: keyWords(&key), Mode: hash.BLAKE3Material, template: sync.OnceValue(func() *blake3.Hasher { return blake3.NewDeriveKey(purpose) })}
}

func keyWords(key *[32]byte) (words [8]uint32) {
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(key[4*i:])
	}
	return words
}

// IsSecret reports whether the mode's key or its messages are.
func (h *BLAKE3) IsSecret() bool { return h.Mode != 0 }

var blake3Hashers pool[blake3.Hasher]

// memoryOf lets a hasher's 11 KB be copied and cleared by the runtime, several times faster than by an assignment.
func memoryOf(state *blake3.Hasher) []blake3.Hasher { return unsafe.Slice(state, 1) }

// Hash is a Hasher.
func (h *BLAKE3) Hash(ctx context.Context, digests []byte, messages Messages) error {
	return hashOnAllCores(ctx, digests, messages, vector.BLAKE3Lanes(), func(b *digestsOf, start, end int) {
		if end-start == 1 && h.Mode == 0 && b.size <= blockSize && len(b.At(start)) <= chunkSize {
			digest := blake3.Sum512(b.At(start))
			copy(b.digest(start), digest[:])
			return
		}
		var state *blake3.Hasher
		h.withLanes(func(l *blake3Lanes) {
			for i := start; i < end && ctx.Err() == nil; i++ {
				switch message := b.At(i); {
				case len(message) <= chunkSize && b.size <= chainSize && (end-start > 1 || len(message) <= 2*blockSize):
					if l.add(b.digest(i), message, 0) {
						l.flush(hash.BLAKE3Root)
					}
				case h.isWorthSharing(len(message), messages.Count):
					h.onAllCores(ctx, b.digest(i), message)
				default:
					if state == nil {
						state = blake3Hashers.get()
						copy(memoryOf(state), memoryOf(h.template()))
					}
					h.inLibrary(ctx, state, b.digest(i), message)
				}
			}
			l.flush(hash.BLAKE3Root)
		})
		if state != nil {
			if h.IsSecret() {
				clear(memoryOf(state))
			}
			blake3Hashers.put(state)
		}
	})
}

// isWorthSharing reports whether a message could leave cores idle if one of them hashed it.
func (*BLAKE3) isWorthSharing(length, messages int) bool {
	const subtreeSize = subtreeChunks * chunkSize
	workers := parallel.Workers()
	return workers > 1 && length >= 4*subtreeSize && (messages < workers || length >= 16*hashPiece)
}

func (h *BLAKE3) inLibrary(ctx context.Context, state *blake3.Hasher, digest, message []byte) {
	state.Reset()
	if len(digest) == chainSize {
		sum(ctx, state, digest, message)
		return
	}
	inPieces(ctx, message, state.Write)
	output := state.Digest()
	inPieces(ctx, digest, output.Read)
	*output = blake3.Digest{}
}

// onAllCores hashes a message of more than one chunk.
func (h *BLAKE3) onAllCores(ctx context.Context, digest, message []byte) {
	perSubtree := subtreeChunks
	if len(message) <= perSubtree*chunkSize {
		perSubtree = 1 // so that there are at least two
	}
	subtrees := Pieces(message, perSubtree*chunkSize)
	chains := make([]byte, subtrees.Count*chainSize)
	defer clear(chains)
	parallel.For(subtrees.Count, 1, func(start, end int) {
		h.withLanes(func(l *blake3Lanes) {
			for i := start; i < end && ctx.Err() == nil; i++ {
				copy(chains[i*chainSize:], l.subtree(subtrees.At(i), i*perSubtree))
			}
		})
	})
	h.withLanes(func(l *blake3Lanes) { l.reduce(chains, 2) })
	var block [16]uint32
	for i := range block {
		block[i] = binary.LittleEndian.Uint32(chains[4*i:])
	}
	for counter := uint64(0); len(digest) > 0 && ctx.Err() == nil; counter++ {
		var output [blockSize]byte
		for i, word := range hash.BLAKE3Compress(h.Key, block, counter, blockSize, h.Mode|hash.BLAKE3Parent|hash.BLAKE3Root) {
			binary.LittleEndian.PutUint32(output[4*i:], word)
		}
		digest = digest[copy(digest, output[:]):]
	}
}
