package crypto

import (
	"math/bits"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/hash/gen"
)

// BLAKE3 is BLAKE3 with size bytes of output; the usual size is 32. Many threads,
// or all cores, share a long message.
func BLAKE3(size int) Hash { return blake3Mode{host.PlainBLAKE3()}.function("BLAKE3", size) }

// BLAKE3Keyed is BLAKE3 under a key. Device and staging memory that held the key,
// the messages or the digests is wiped; the result keeps a copy of the key in Go memory.
func BLAKE3Keyed(key [32]byte, size int) Hash {
	return blake3Mode{host.KeyedBLAKE3(key)}.function("keyed BLAKE3", size)
}

// BLAKE3DeriveKey derives size bytes from each message, for the purpose that
// context names. Device and staging memory that held either is wiped.
func BLAKE3DeriveKey(context string, size int) Hash {
	return blake3Mode{host.DerivingBLAKE3(context)}.function("BLAKE3 key derivation", size)
}

const chainSize = 32

type blake3Mode struct{ *host.BLAKE3 }

func (m blake3Mode) function(name string, size int) Hash {
	h := m.stage(hash.BLAKE3Root, size)
	h.name, h.onHost, h.splitter = name, m.Hash, m
	return h
}

// stage returns the device's function for whole messages, chunks, parents or the root, as flags say.
func (m blake3Mode) stage(flags uint32, size int) Hash {
	return Hash{size: size, secret: m.IsSecret(), launch: func(q device.Queue, digests device.Span, in hashInput) error {
		params, secretKey := hash.BLAKE3Params{Flags: m.Mode | flags, FirstChunk: in.first}, device.Span{}
		if m.Mode == hash.BLAKE3Keyed {
			key, err := batch.Upload(q.Secret(), device.Bytes(m.Key[:]))
			if err != nil {
				return err
			}
			defer batch.Free(key)
			secretKey = key.Span()
		} else {
			params.Key = m.Key
		}
		return gen.BLAKE3(in.paced(q), in.grid(), digests, in.data, device.Slice[hash.Message](in.table), device.Slice[[8]uint32](secretKey), in.Batch, params)
	}}
}

// A long message is a Merkle tree of chunks, up to the two children of its root.
func (m blake3Mode) tree() *Tree {
	return &Tree{leaf: m.stage(0, chainSize), node: m.stage(hash.BLAKE3Parent, chainSize)}
}

func halves(chunks int) []int {
	left := 1 << (bits.Len(uint(chunks-1)) - 1)
	return []int{left, chunks - left}
}

func (m blake3Mode) hashMessage(q device.Queue, digest, message []byte) error {
	chunks := host.Pieces(message, hash.BLAKE3ChunkSize)
	children := make([]byte, 2*chainSize)
	defer clear(children)
	tree := m.tree()
	if err := tree.forest(&deviceRunner{q: q, tree: tree}, children, chunks, halves(chunks.Count), nil); err != nil {
		return err
	}
	root := m.stage(hash.BLAKE3Parent|hash.BLAKE3Root, len(digest))
	return root.stream(q, digest, host.Pieces(children, len(children)))
}

func (m blake3Mode) hashRows(q device.Queue, digests device.Span, in hashInput) error {
	rows, size := in.Count, in.Size
	in.Cut, in.Parts = hash.BLAKE3ChunkSize, (in.Length-1)/hash.BLAKE3ChunkSize+1
	in.Count *= in.Parts
	children, err := q.WithScope(nil).Scratch(2 * rows * chainSize)
	if err != nil {
		return err
	}
	defer batch.Free(children)
	tree, sizes := m.tree(), halves(in.Parts)
	trees := slices.Repeat([]subtree{{leaves: sizes[0]}, {leaves: sizes[1]}}, rows)
	if err := tree.launchAll(q, children.Span(), tree.planForest(trees), in); err != nil {
		return err
	}
	return m.stage(hash.BLAKE3Parent|hash.BLAKE3Root, size).launch(q, digests, denseRows(children.Span(), rows, 2*chainSize, size))
}
