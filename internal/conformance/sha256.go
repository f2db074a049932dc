package conformance

import (
	"crypto/sha256"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

func runSHA256Vectors(r *rig, file vectorFile) {
	cases := decodeAll[struct {
		ID          string
		Msg, Digest hexBytes
	}](r, file)
	var messages [][]byte
	for _, c := range cases {
		messages = append(messages, c.Msg)
	}
	digests, err := r.s.Crypto().SHA256(messages)
	r.ok(err)
	for i, c := range cases {
		if !slices.Equal(digests[i][:], c.Digest) {
			r.Errorf("%s: got %x, want %x", c.ID, digests[i], []byte(c.Digest))
		}
	}
}

func (r *rig) randomBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.random.Uint32())
	}
	return data
}

func (r *rig) expectDigests(got [][32]byte, messages [][]byte) {
	r.Helper()
	if len(got) != len(messages) {
		r.Fatalf("got %d digests for %d messages", len(got), len(messages))
	}
	for i, message := range messages {
		if got[i] != sha256.Sum256(message) {
			r.Fatalf("the digest of message %d, of %d bytes, is wrong", i, len(message))
		}
	}
}

func (suite) SHA256OfMixedLengths(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		source := r.randomBytes(300 << 10)
		messages := [][]byte{nil, source, source[:256<<10]} // the second is a host step
		for length := range 260 {
			messages = append(messages, source[length:2*length])
		}
		for i := range 3000 { // enough for several jobs
			messages = append(messages, source[i:][:3000+i%70])
		}
		before := r.s.Stats()
		digests, err := r.s.Crypto().SHA256(messages)
		r.ok(err)
		r.expectDigests(digests, messages)
		if launches := r.s.Stats().Launches - before.Launches; r.s.Backend() != gpu.CPU && launches < 3 {
			r.Errorf("%d launches on a named GPU backend", launches)
		}
		digests, err = r.s.Crypto().SHA256(nil)
		r.ok(err)
		r.expectDigests(digests, nil)
	})
}

func (suite) SHA256OfEqualLengths(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for length, messages := range map[int]int{1: 5, 32: 129, 55: 3, 56: 3, 63: 3, 64: 70_000, 65: 130, 119: 2, 120: 2, 128: 9, 300 << 10: 2} {
			data := r.randomBytes(length * messages)
			digests, err := r.s.Crypto().SHA256Flat(data, length)
			r.ok(err)
			r.expectDigests(digests, slices.Collect(slices.Chunk(data, length)))
		}
		empty := make([][32]byte, 3)
		r.ok(r.s.Crypto().SHA256FlatInto(empty, nil))
		r.expectDigests(empty, make([][]byte, 3))
		r.fails(errOf(r.s.Crypto().SHA256Flat(make([]byte, 10), 3)), "SHA256Flat", gpu.ErrInvalidArgument, "10", "3")
		r.fails(errOf(r.s.Crypto().SHA256Flat(nil, 0)), "SHA256Flat", gpu.ErrInvalidArgument)
		r.fails(r.s.Crypto().SHA256FlatInto(nil, []byte{1}), "SHA256FlatInto", gpu.ErrInvalidArgument)
	})
}

func (suite) SHA256OfTensors(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, shape := range [][]int{{64}, {3, 0}, {0, 5}, {130, 64}, {2, 5, 77}, {7, 128}, {9, 16}} {
			messages, last := r.randomArray(gpu.Uint8, shape...), len(shape)-1
			var want []byte
			for i := range count(shape[:last]) {
				digest := sha256.Sum256(messages.bytes()[i*shape[last]:][:shape[last]])
				want = append(want, digest[:]...)
			}
			got := r.must(r.s.Crypto().SHA256Tensor(r.view(messages)))
			r.expect("SHA256Tensor", got, fromBytes(gpu.Uint8, append(shape[:last:last], 32), want), exact)
		}
		floats := r.upload(r.randomArray(gpu.Float32, 4))
		r.fails(errOf(r.s.Crypto().SHA256Tensor(floats)), "SHA256Tensor", gpu.ErrInvalidArgument, "float32")
	})
}
