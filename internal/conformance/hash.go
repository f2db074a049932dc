package conformance

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/blake3"
	legacy "golang.org/x/crypto/sha3"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

func (r *rig) randomBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.random.Uint32())
	}
	return data
}

// checkedHash is a function with what a Go library gives for it.
type checkedHash struct {
	crypto.Hash
	want func(message []byte) []byte
}

func checkedSHA256() checkedHash {
	return checkedHash{crypto.SHA256(), func(m []byte) []byte { return new(sha256.Sum256(m))[:] }}
}

func checkedSHA512() checkedHash {
	return checkedHash{crypto.SHA512(), func(m []byte) []byte { return new(sha512.Sum512(m))[:] }}
}

func checkedKeccak() checkedHash {
	return checkedHash{crypto.Keccak256(), func(m []byte) []byte {
		state := legacy.NewLegacyKeccak256()
		state.Write(m)
		return state.Sum(nil)
	}}
}

func checkedSHAKE128(size int) checkedHash {
	return checkedHash{crypto.SHAKE128(size), func(m []byte) []byte { return sha3.SumSHAKE128(m, size) }}
}

func checkedBLAKE3(h crypto.Hash, state *blake3.Hasher) checkedHash {
	return checkedHash{h, func(m []byte) []byte {
		digest := make([]byte, h.Size())
		state.Reset()
		_, _ = state.Write(m)
		_, _ = state.Digest().Read(digest)
		return digest
	}}
}

func (r *rig) blake3Modes() []checkedHash {
	key, context := r.randomBytes(32), strings.Repeat("a context of several chunks ", 100)
	keyed, err := blake3.NewKeyed(key)
	r.ok(err)
	return []checkedHash{
		checkedBLAKE3(crypto.BLAKE3(32), blake3.New()),
		checkedBLAKE3(crypto.BLAKE3Keyed([32]byte(key), 21), keyed),
		checkedBLAKE3(crypto.BLAKE3DeriveKey(context, 136), blake3.NewDeriveKey(context)),
	}
}

// onEveryHash runs a subtest for each function. A sample has only SHA-256, beside the vectors.
func (r *rig) onEveryHash(test func(r *rig, h checkedHash)) {
	hashes := []checkedHash{checkedSHA256()}
	if r.full() || !r.emulated() {
		hashes = append(append(hashes, r.blake3Modes()...), checkedSHA512(), checkedKeccak(), checkedSHAKE128(168), checkedSHAKE128(339),
			checkedHash{crypto.SHA3_256(), func(m []byte) []byte { return new(sha3.Sum256(m))[:] }},
			checkedHash{crypto.SHAKE256(137), func(m []byte) []byte { return sha3.SumSHAKE256(m, 137) }})
	}
	for _, h := range hashes {
		r.run(fmt.Sprint(h, "-", h.Size()), func(r *rig) { test(r, h) })
	}
}

// expectDigests hashes a batch that holds messages.
func (r *rig) expectDigests(h checkedHash, batch crypto.Messages, messages [][]byte) {
	r.Helper()
	got, err := r.s.Crypto().Hash(h.Hash, batch)
	if r.ok(err); len(got) != len(messages)*h.Size() {
		r.Fatalf("got %d bytes for %d messages", len(got), len(messages))
	}
	for i, message := range messages {
		if !bytes.Equal(got[i*h.Size():][:h.Size()], h.want(message)) {
			r.Fatalf("%s of message %d of %d, of %d bytes, is wrong", h, i, len(messages), len(message))
		}
	}
}

func (r *rig) expectChunkDigests(h checkedHash, size, length int) {
	r.Helper()
	data := r.randomBytes(size)
	r.expectDigests(h, crypto.Chunks(data, length), slices.Collect(slices.Chunk(data, length)))
}

// expectLaunches checks that work ran on a GPU, in at least so many launches and with so many host steps.
func (r *rig) expectLaunches(launches, hostSteps uint64, work func()) {
	r.Helper()
	before := r.s.Stats()
	work()
	after := r.s.Stats()
	if r.s.Backend() != gpu.CPU && (after.Launches-before.Launches < launches || after.HostCalls-before.HostCalls != hostSteps) {
		r.Errorf("%d launches and %d host steps on a named GPU backend", after.Launches-before.Launches, after.HostCalls-before.HostCalls)
	}
}

func (suite) HashesOfEveryLength(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		r.onEveryHash(func(r *rig, h checkedHash) {
			source, messages, offsets := r.randomBytes(10<<10), [][]byte{}, []int{3}
			for length := range 2*168 + 2 {
				messages = append(messages, source[length:2*length])
			}
			for chunks := range 9 {
				messages = append(messages, source[:chunks<<10+1023], source[:chunks<<10+1024], source[:chunks<<10+1025])
			}
			for _, message := range messages {
				offsets = append(offsets, offsets[len(offsets)-1]+len(message))
			}
			r.expectLaunches(1, 0, func() { r.expectDigests(h, crypto.List(messages), messages) })
			r.expectDigests(h, crypto.Packed(slices.Concat(source[:3], slices.Concat(messages...), source[:5]), offsets), messages)
			for _, count := range []int{0, 1, 2} {
				r.expectDigests(h, crypto.List(messages[200:][:count]), messages[200:][:count])
			}
		})
	})
}

func (suite) HashesOfOneLength(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.onEveryHash(func(r *rig, h checkedHash) {
			for _, length := range []int{1, 32, 55, 56, 63, 64, 65, 111, 112, 119, 120, 128, 135, 136, 167, 168, 1025} {
				r.expectChunkDigests(h, 19*length, length)
			}
			r.expectChunkDigests(h, 130*64+1, 64)
			r.expectChunkDigests(h, 100, math.MaxInt)
			r.expectChunkDigests(h, 0, 7)
		})
	})
}

func (suite) HashesInSeveralJobs(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		source := r.randomBytes(1<<20 + 1)
		messages := [][]byte{nil, source, source[:256<<10]} // the second is a host step
		for i := range 3000 {
			messages = append(messages, source[i:][:3000+i%70])
		}
		r.expectLaunches(3, 1, func() {
			digests, err := r.s.Crypto().SHA256(messages)
			if r.ok(err); !slices.EqualFunc(digests, messages, func(digest [32]byte, m []byte) bool { return digest == sha256.Sum256(m) }) {
				r.Error("a digest is wrong")
			}
		})
		if r.emulated() && !r.full() {
			return
		}
		r.expectLaunches(2, 0, func() { r.expectChunkDigests(checkedSHA256(), 70_000*64+5, 64) })
		r.expectLaunches(2, 0, func() { r.expectChunkDigests(checkedSHAKE128(5000), 900, 1) })
		r.expectLaunches(0, 1, func() { r.expectChunkDigests(checkedSHAKE128(2<<20), 2, 1) })
		r.onEveryHash(func(r *rig, h checkedHash) { r.expectDigests(h, crypto.List(messages[:2]), messages[:2]) })
	})
}

func (suite) BLAKE3OfLongMessages(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		source := r.randomBytes(1 << 20)
		for _, h := range r.blake3Modes() {
			messages := [][]byte{source[:4097], source[:255<<10+1], source[:256<<10], source[:256<<10+1], source[:513<<10], source}
			r.expectLaunches(10, 0, func() { r.expectDigests(h, crypto.List(messages), messages) })
			for _, message := range messages {
				r.expectDigests(h, crypto.List([][]byte{message}), [][]byte{message})
			}
		}
		// The counters go on from job to job and, in the larger size, from circuit to circuit.
		long := bytes.Repeat(source, 5)
		if r.s.Backend() == gpu.CUDA || r.s.Backend() != gpu.CPU && !r.emulated() {
			long = bytes.Repeat(source, 194)
		}
		r.expectDigests(r.blake3Modes()[1], crypto.Flat(long[1:], len(long)-1), [][]byte{long[1:]})
	})
}

func (suite) AVeryLongRowOfATensorIsAHostStep(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const length = 4<<20 + 1
		data := bytes.Repeat(r.randomBytes(1001), 2*length/1001+1)[:2*length]
		rows, before := r.must(gpu.FromSlice(r.s, data, 2, length)), r.s.Stats().HostCalls
		first, second := sha256.Sum256(data[:length]), sha256.Sum256(data[length:])
		r.expectBytes("the digests", r.must(r.s.Crypto().HashTensor(crypto.SHA256(), rows)).Span(), append(first[:], second[:]...))
		if steps := r.s.Stats().HostCalls - before; !r.s.Queue().OnHost() && steps != 2 {
			r.Errorf("there were %d host steps", steps)
		}
	})
}

func (suite) HashesOfTensors(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.onEveryHash(func(r *rig, h checkedHash) {
			for _, shape := range [][]int{{64}, {3, 0}, {0, 5}, {130, 64}, {2, 5, 77}, {7, 128}, {9, 16}, {3, 7 << 10}, {2, 5000}} {
				messages, last := r.randomArray(gpu.Uint8, shape...), len(shape)-1
				var want []byte
				for i, data := 0, messages.bytes(); i < count(shape[:last]); i++ {
					want = append(want, h.want(data[i*shape[last]:][:shape[last]])...)
				}
				got := r.must(r.s.Crypto().HashTensor(h.Hash, r.view(messages)))
				r.expect("HashTensor", got, fromBytes(gpu.Uint8, append(shape[:last:last], h.Size()), want), exact)
			}
		})
	})
}

func (suite) HashesRefuseBadCalls(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		c, h, data, invalid := r.s.Crypto(), crypto.SHA256(), make([]byte, 10), gpu.ErrInvalidArgument
		r.fails(errOf(c.Hash(h, crypto.Flat(data, 3))), "Hash", invalid, "10", "3")
		r.fails(errOf(c.Hash(h, crypto.Flat(nil, 0))), "Hash", invalid, "positive")
		for _, offsets := range [][]int{{-1, 2}, {3, 2}, {0, 11}} {
			r.fails(errOf(c.Hash(h, crypto.Packed(data, offsets))), "Hash", invalid, "offset")
		}
		r.fails(errOf(c.Hash(crypto.Hash{}, crypto.Flat(data, 5))), "Hash", invalid, "no hash")
		r.fails(errOf(c.Hash(crypto.SHAKE256(-1), crypto.Flat(data, 5))), "Hash", invalid, "-1")
		r.fails(errOf(c.Hash(crypto.BLAKE3(1<<30), crypto.Flat(make([]byte, 1<<20), 1))), "Hash", gpu.ErrOutOfMemory)
		r.fails(c.HashInto(data, h, crypto.Flat(data, 5)), "HashInto", invalid, "10", "32")
		r.fails(errOf(c.HashTensor(h, r.upload(r.randomArray(gpu.Float32, 4)))), "HashTensor", invalid, "float32")
		r.fails(errOf(c.HashTensor(h, nil)), "HashTensor", invalid)
		r.ok(c.HashInto(nil, crypto.SHAKE128(0), crypto.Flat(data, 5)))
	})
}
