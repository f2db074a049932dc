package host

import (
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"io"

	"github.com/puregpu/puregpu/internal/parallel"
)

// Hasher fills digests with a digest of one size for each message, on all cores.
// When ctx ends, it soon returns ctx's error.
type Hasher func(ctx context.Context, digests []byte, messages Messages) error

const (
	// hashPiece is the most bytes hashed between two looks at the context.
	hashPiece = 1 << 20
	// hashGrain is about the bytes that take as long to hash as another core takes to join in.
	hashGrain = 4 << 10
)

// digestsOf is a batch with the place for its results.
type digestsOf struct {
	Messages
	digests []byte
	size    int
}

func (b *digestsOf) digest(i int) []byte { return b.digests[i*b.size:][:b.size] }

// hashOnAllCores gives each core parts of a batch, of a multiple of lanes messages where there are enough.
func hashOnAllCores(ctx context.Context, digests []byte, messages Messages, lanes int, part func(b *digestsOf, start, end int)) error {
	if messages.Count == 0 {
		return ctx.Err()
	}
	b := &digestsOf{messages, digests, len(digests) / messages.Count}
	grain := max(hashGrain/(messages.TypicalLength()+b.size+32), 1)
	if grain > 1 || messages.Count >= lanes*parallel.Workers() {
		grain = (grain + lanes - 1) / lanes * lanes
	}
	parallel.For(messages.Count, grain, func(start, end int) { part(b, start, end) })
	return ctx.Err()
}

// inPieces reads or writes all of data, unless ctx ends. A hash never fails to.
func inPieces(ctx context.Context, data []byte, move func([]byte) (int, error)) {
	for len(data) > 0 && ctx.Err() == nil {
		n, _ := move(data[:min(len(data), hashPiece)])
		data = data[n:]
	}
}

// sum hashes a message after what state has taken in.
func sum(ctx context.Context, state hash.Hash, digest, message []byte) {
	inPieces(ctx, message, state.Write)
	state.Sum(digest[:0])
}

// extend is sum for output of any length.
func extend(ctx context.Context, state io.ReadWriter, digest, message []byte) {
	inPieces(ctx, message, state.Write)
	inPieces(ctx, digest, state.Read)
}

// SHA256 returns the hasher that takes in prefix before each message.
func SHA256(prefix ...byte) Hasher {
	return func(ctx context.Context, digests []byte, messages Messages) error {
		return hashOnAllCores(ctx, digests, messages, 1, func(b *digestsOf, start, end int) {
			var joined [256]byte
			var state hash.Hash
			copy(joined[:], prefix)
			for i := start; i < end && ctx.Err() == nil; i++ {
				switch message, digest := b.At(i), (*[sha256.Size]byte)(b.digest(i)); {
				case len(prefix) == 0 && len(message) <= hashPiece:
					*digest = sha256.Sum256(message)
				case len(prefix)+len(message) <= len(joined):
					*digest = sha256.Sum256(append(joined[:len(prefix)], message...))
				default:
					if state == nil {
						state = sha256.New()
					}
					state.Reset()
					state.Write(prefix)
					sum(ctx, state, digest[:], message)
				}
			}
		})
	}
}

// SHA512 is a Hasher.
func SHA512(ctx context.Context, digests []byte, messages Messages) error {
	return hashOnAllCores(ctx, digests, messages, 1, func(b *digestsOf, start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			if message := b.At(i); len(message) <= hashPiece {
				*(*[sha512.Size]byte)(b.digest(i)) = sha512.Sum512(message)
			} else {
				sum(ctx, sha512.New(), b.digest(i), message)
			}
		}
	})
}
