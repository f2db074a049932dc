package host

import (
	"context"
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"testing"
)

func TestSHA256(t *testing.T) {
	data := make([]byte, 2*hashPiece+100)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	message := func(i int) []byte {
		if i == 5 {
			return data
		}
		return data[i : 2*i]
	}
	for _, n := range []int{0, 3, 10, 1000} {
		digests := make([][32]byte, n)
		if err := SHA256(t.Context(), digests, message); err != nil {
			t.Fatal(err)
		}
		for i, got := range digests {
			if want := sha256.Sum256(message(i)); got != want {
				t.Fatalf("digest %d of %d is %x, want %x", i, n, got, want)
			}
		}
	}
}

func TestSHA256StopsWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls atomic.Int64
	err := SHA256(ctx, make([][32]byte, 100000), func(int) []byte {
		cancel()
		calls.Add(1)
		return nil
	})
	if !errors.Is(err, context.Canceled) || calls.Load() > 1000 {
		t.Errorf("got %v after %d messages, want an early cancellation", err, calls.Load())
	}
}
