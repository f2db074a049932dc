package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// treeHash is the definition in RFC 6962, section 2.1.
func treeHash(leaves [][]byte) [32]byte {
	switch len(leaves) {
	case 0:
		return sha256.Sum256(nil)
	case 1:
		return sha256.Sum256(append([]byte{0}, leaves[0]...))
	}
	k := 1 << (bits.Len(uint(len(leaves)-1)) - 1)
	left, right := treeHash(leaves[:k]), treeHash(leaves[k:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func TestItPrintsTheRoot(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "cpu")
	const window = 4 * chunkSize
	path, data := filepath.Join(t.TempDir(), "file"), make([]byte, 12*window)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{0, 1, chunkSize, chunkSize + 1, window, window + 1, 3*window + 5, 4 * window, 7 * window, 11*window - 1} {
		if err := os.WriteFile(path, data[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		var out, progress strings.Builder
		err := run(&out, &progress, path, window)
		if want := fmt.Sprintf("%x\n", treeHash(slices.Collect(slices.Chunk(data[:size], chunkSize)))); err != nil || out.String() != want {
			t.Errorf("%d bytes: got %q, %v, want %q", size, out.String(), err, want)
		}
		if size > 0 && !strings.Contains(progress.String(), "100%") {
			t.Errorf("%d bytes: the progress was %q", size, progress.String())
		}
	}
	for _, unreadable := range []string{path + ".missing", filepath.Dir(path)} {
		if run(io.Discard, io.Discard, unreadable, window) == nil {
			t.Errorf("%s has a root", unreadable)
		}
	}
}
