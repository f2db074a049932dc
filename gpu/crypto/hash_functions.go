package crypto

import (
	"crypto/sha256"
	"crypto/sha512"
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/kernels/hash/gen"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/plan"
)

// Hash is a hash function with its output size, and its key if it has one. It is
// safe for concurrent use, on any session. The zero value is none.
//
// Functions make the values, so that a program links only the kernels of those that it names.
type Hash struct {
	name string
	size int
	// secret has the memory of a call wiped.
	secret bool
	onHost host.Hasher
	launch func(q device.Queue, digests device.Span, in hashInput) error
	// splitter, if set, hashes one message on many threads.
	splitter splitter
}

// hashInput is the messages of one launch.
type hashInput struct {
	hash.Batch
	data, table device.Span
	// first is the place of the first one in its call.
	first int
}

func (in *hashInput) grid() device.Grid { return device.Cover(in.Count, hash.GroupSize) }

// hashedByteCost is about the steps of the costliest hash for each byte.
const hashedByteCost = 64

// paced returns the queue for a launch. A message takes at least a block.
func (in *hashInput) paced(q device.Queue) device.Queue {
	const block = 128
	bytes := plan.Times(in.Count, in.Length)
	if in.table.Size() > 0 || in.Cut > 0 {
		bytes = in.data.Size()
	}
	return q.WithCost(plan.Times(bytes+in.Count*(block+in.Size), hashedByteCost))
}

// Size returns the number of bytes in a digest.
func (h Hash) Size() int { return h.size }

// String returns the function's name.
func (h Hash) String() string { return h.name }

func (h *Hash) check() error {
	switch {
	case h.launch == nil:
		return errs.BadArgument("no hash function is given")
	case h.size < 0 || h.size > math.MaxInt32:
		return errs.BadArgument("%s cannot give %d bytes", h.name, h.size)
	}
	return nil
}

// queue returns the queue for the function's work.
func (h *Hash) queue(q device.Queue) device.Queue {
	if h.secret {
		return q.Secret()
	}
	return q
}

// SHA256 is SHA-256, of FIPS 180-4.
func SHA256() Hash {
	return Hash{name: "SHA-256", size: sha256.Size, onHost: host.SHA256(), launch: func(q device.Queue, digests device.Span, in hashInput) error {
		if in.table.Size() > 0 || in.Cut > 0 {
			return launchSHA256(q, digests, in, hash.NoPrefix)
		}
		return gen.SHA256Rows(in.paced(q), in.grid(), device.Slice[[8]uint32](digests), in.data, in.Rows, hash.NewSHA256Padding(in.Length))
	}}
}

// prefixedSHA256 takes in one byte before each message.
func prefixedSHA256(prefix byte) Hash {
	return Hash{name: "SHA-256", size: sha256.Size, onHost: host.SHA256(prefix), launch: func(q device.Queue, digests device.Span, in hashInput) error {
		return launchSHA256(q, digests, in, int32(prefix))
	}}
}

func launchSHA256(q device.Queue, digests device.Span, in hashInput, prefix int32) error {
	return gen.SHA256(in.paced(q), in.grid(), device.Slice[[8]uint32](digests), in.data, device.Slice[hash.Message](in.table), in.Batch, prefix)
}

// SHA512 is SHA-512, of FIPS 180-4.
func SHA512() Hash {
	return Hash{name: "SHA-512", size: sha512.Size, onHost: host.SHA512, launch: func(q device.Queue, digests device.Span, in hashInput) error {
		return gen.SHA512(in.paced(q), in.grid(), device.Slice[[16]uint32](digests), in.data, device.Slice[hash.Message](in.table), in.Batch)
	}}
}

// SHA3_256 is SHA3-256, of FIPS 202.
func SHA3_256() Hash { return sponge("SHA3-256", keccak.Rate256, keccak.SHA3Suffix, 32) } //nolint:revive // the name in package crypto

// Keccak256 is the hash of Ethereum, which differs from SHA3-256 in its padding.
func Keccak256() Hash { return sponge("Keccak-256", keccak.Rate256, keccak.LegacySuffix, 32) }

// SHAKE128 is SHAKE128, of FIPS 202, with size bytes of output.
func SHAKE128(size int) Hash { return sponge("SHAKE128", keccak.Rate128, keccak.SHAKESuffix, size) }

// SHAKE256 is SHAKE256, of FIPS 202, with size bytes of output.
func SHAKE256(size int) Hash { return sponge("SHAKE256", keccak.Rate256, keccak.SHAKESuffix, size) }

func sponge(name string, rate int, suffix byte, size int) Hash {
	return Hash{name: name, size: size, onHost: host.Sponge{Rate: rate, Suffix: suffix}.Hash, launch: func(q device.Queue, digests device.Span, in hashInput) error {
		return gen.Keccak(in.paced(q), in.grid(), digests, in.data, device.Slice[hash.Message](in.table), in.Batch, hash.Sponge{Rate: int32(rate), Suffix: uint32(suffix)})
	}}
}
