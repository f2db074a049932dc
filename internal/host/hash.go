package host

import (
	"context"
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
	// maxLaneBytes bounds how long one message can keep the other lanes idle.
	maxLaneBytes = 256 << 10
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
