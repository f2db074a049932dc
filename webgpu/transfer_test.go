package webgpu

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func randomBytes(size int, seed byte) []byte {
	contents := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(contents) // never fails
	return contents
}

func TestTransfersAtAnyAlignment(t *testing.T) {
	r := newRig(t, fullDriver)
	const room = 2 * (largeReadback + 64)
	source, want := randomBytes(room, 1), randomBytes(room, 2)
	fromHost, other, x := r.host(source), r.buffer(source), r.buffer(want)
	for _, size := range []int{1, 2, 3, 4, 5, 8, 11, 1025, maxStagedUpload + 9, largeReadback + 5} {
		for pair := range 16 {
			if size > maxStagedUpload && pair%7 != 0 {
				continue
			}
			to, from, watched := 4+pair/4, pair%4, 2*size+16
			for name, change := range map[string]func() error{
				"Upload": func() error {
					copy(want[to:][:size], source[from+8:])
					return r.s.Upload(part(x, to, size), fromHost, from+8)
				},
				"Copy": func() error {
					copy(want[to:][:size], source[from:])
					return r.s.Copy(part(x, to, size), part(other, from, size))
				},
				"Copy within a buffer": func() error {
					copy(want[to:][:size], want[to+size+from:])
					return r.s.Copy(part(x, to, size), part(x, to+size+from, size))
				},
				"Zero": func() error {
					clear(want[to:][:size])
					return r.s.Zero(part(x, to, size))
				},
			} {
				if r.must(change()); !bytes.Equal(r.read(part(x, from, watched)), want[from:][:watched]) {
					t.Fatalf("%s of %d bytes from %d to %d is wrong", name, size, from, to)
				}
			}
		}
	}
}

func TestUploadsAndDownloadsKeepTheirOrder(t *testing.T) {
	r := newRig(t, fullDriver)
	const size = 2 * maxStagedUpload
	first, second := randomBytes(size, 1), randomBytes(size, 2)
	x, y, z, relay := r.buffer(first), r.buffer(second), r.buffer(second), r.host(second)
	r.must(r.s.Copy(y, x))
	r.must(r.s.Upload(x, r.host(second), 0)) // must not overtake the copy
	r.must(r.s.Download(relay, 0, y))
	r.must(r.s.Upload(z, relay, 0)) // must see the download
	if !bytes.Equal(r.read(z), first) || !bytes.Equal(r.read(x), second) {
		t.Error("a transfer ran out of order")
	}
}
