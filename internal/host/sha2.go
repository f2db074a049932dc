package host

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"unsafe"

	"github.com/puregpu/puregpu/internal/simd"
)

// SHA256 returns the hasher that takes in prefix, which is shorter than a block, before each message.
func SHA256(prefix ...byte) Hasher {
	return func(ctx context.Context, digests []byte, messages Messages) error {
		return hashOnAllCores(ctx, digests, messages, max(vector.SHA256.Lanes, 1), func(b *digestsOf, start, end int) {
			var joined [256]byte
			var state hash.Hash
			copy(joined[:], prefix)
			sha2Part(ctx, &vector.SHA256, prefix, b, start, end, func(digest, message []byte) {
				switch {
				case len(prefix) == 0 && len(message) <= hashPiece:
					*(*[sha256.Size]byte)(digest) = sha256.Sum256(message)
				case len(prefix)+len(message) <= len(joined):
					*(*[sha256.Size]byte)(digest) = sha256.Sum256(append(joined[:len(prefix)], message...))
				default:
					if state == nil {
						state = sha256.New()
					}
					state.Reset()
					state.Write(prefix)
					sum(ctx, state, digest, message)
				}
			})
		})
	}
}

// SHA512 is a Hasher.
func SHA512(ctx context.Context, digests []byte, messages Messages) error {
	return hashOnAllCores(ctx, digests, messages, max(vector.SHA512.Lanes, 1), func(b *digestsOf, start, end int) {
		sha2Part(ctx, &vector.SHA512, nil, b, start, end, func(digest, message []byte) {
			if len(message) <= hashPiece {
				*(*[sha512.Size]byte)(digest) = sha512.Sum512(message)
			} else {
				sum(ctx, sha512.New(), digest, message)
			}
		})
	})
}

// sha2Lane is what is left to do for one message. It is idle once digest is nil.
type sha2Lane struct {
	prefix, message, digest []byte
	bits                    uint64
	marked                  bool // the bit that ends the message has been taken
}

// take fills a block with what comes next, and reports whether that is the last.
func (l *sha2Lane) take(block []byte) (last bool) {
	n := 0
	if len(l.prefix) > 0 {
		n, l.prefix = copy(block, l.prefix), nil
	}
	if len(l.message) > 0 {
		taken := copy(block[n:], l.message)
		if l.message, n = l.message[taken:], n+taken; n == len(block) {
			return false
		}
	}
	if clear(block[n:]); !l.marked {
		block[n], l.marked = 0x80, true
		n++
	}
	if lengthSize := len(block) / 8; n > len(block)-lengthSize {
		return false
	}
	binary.BigEndian.PutUint64(block[len(block)-8:], l.bits)
	return true
}

// longestInLanes returns a length that keeps at least about half of the lanes busy, or -1 if none does.
func longestInLanes(b *digestsOf, start, end, lanes int) int {
	if lanes == 0 || end-start < lanes/2 {
		return -1
	}
	const padding = 64
	total := (end - start) * padding
	for i := start; i < end; i++ {
		total += min(len(b.At(i)), maxLaneBytes)
	}
	return min(total/(lanes/2)-padding, maxLaneBytes)
}

var sha2States pool[simd.SHA2States]

// sha2Part gives a lane the next message as soon as it is idle, and the library those that would leave the others idle.
func sha2Part[W simd.SHA2Word](ctx context.Context, h *simd.SHA2[W], prefix []byte, b *digestsOf, next, end int, inLibrary func(digest, message []byte)) {
	longest := longestInLanes(b, next, end, h.Lanes)
	if longest < 0 {
		for ; next < end && ctx.Err() == nil; next++ {
			inLibrary(b.digest(next), b.At(next))
		}
		return
	}
	states := sha2States.get()
	defer sha2States.put(states)
	var all [simd.MaxSHA2Lanes]sha2Lane
	lanes, chain, blockSize := all[:h.Lanes], h.Chain(states), len(states.Blocks)/h.Lanes
	for ctx.Err() == nil {
		busy, ending := false, [simd.MaxSHA2Lanes]bool{}
		for column := range lanes {
			lane := &lanes[column]
			for ; lane.digest == nil && next < end; next++ {
				message := b.At(next)
				if len(message) > longest {
					inLibrary(b.digest(next), message)
					continue
				}
				lane.prefix, lane.message, lane.digest = prefix, message, b.digest(next)
				lane.bits, lane.marked = 8*uint64(len(prefix)+len(message)), false
				for i, word := range &h.Initial {
					chain[i*len(lanes)+column] = word
				}
			}
			if lane.digest != nil {
				busy, ending[column] = true, lane.take(states.Blocks[column*blockSize:][:blockSize])
			}
		}
		if !busy {
			return
		}
		h.Compress(states)
		for column := range lanes {
			if ending[column] {
				putColumn(lanes[column].digest, chain[column:], len(lanes))
				lanes[column].digest = nil
			}
		}
	}
}

// putColumn writes eight big-endian words.
func putColumn[W simd.SHA2Word](digest []byte, column []W, stride int) {
	for i := range 8 {
		if word := column[i*stride]; unsafe.Sizeof(word) == 4 {
			binary.BigEndian.PutUint32(digest[4*i:], uint32(word))
		} else {
			binary.BigEndian.PutUint64(digest[8*i:], uint64(word))
		}
	}
}
