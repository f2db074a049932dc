package host

import (
	"context"
	"crypto/sha256"

	"github.com/puregpu/puregpu/internal/parallel"
)

// hashPiece is the most bytes hashed between two looks at the context.
const hashPiece = 1 << 20

// SHA256 sets each digests[i] to the hash of message(i), which it calls from
// several goroutines. When ctx ends, it soon returns ctx's error.
func SHA256(ctx context.Context, digests [][32]byte, message func(i int) []byte) error {
	// Even two messages may be worth two cores, so only their lengths can say that a batch is small.
	const fewMessages, fewBytes = 64, 16 << 10
	grain := 1
	if len(digests) <= fewMessages {
		total := 0
		for i := range digests {
			total += len(message(i))
		}
		if total <= fewBytes {
			grain = fewMessages
		}
	}
	parallel.For(len(digests), grain, func(start, end int) {
		for i := start; i < end && ctx.Err() == nil; i++ {
			if m := message(i); len(m) <= hashPiece {
				digests[i] = sha256.Sum256(m)
			} else {
				hashInPieces(ctx, &digests[i], m)
			}
		}
	})
	return ctx.Err()
}

func hashInPieces(ctx context.Context, digest *[32]byte, message []byte) {
	hash := sha256.New()
	for len(message) > 0 && ctx.Err() == nil {
		n := min(len(message), hashPiece)
		hash.Write(message[:n])
		message = message[n:]
	}
	hash.Sum(digest[:0])
}
