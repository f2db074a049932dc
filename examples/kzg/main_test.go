package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu/zk/eip4844"
	"github.com/puregpu/puregpu/internal/toysetup"
)

func TestItCommitsToAFile(t *testing.T) {
	setup, file := filepath.Join(t.TempDir(), "setup.txt"), filepath.Join(t.TempDir(), "data")
	for path, data := range map[string][]byte{setup: toysetup.Text(eip4844.ElementsPerBlob, 2), file: bytes.Repeat([]byte{0xff}, 2*blobPayload+1)} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := run(&out, setup, file)
	lines := strings.Split(out.String(), "\n")
	if err != nil || len(lines) != 5 || !strings.HasSuffix(lines[3], ": 3") || lines[0][1:] != lines[1][1:] || lines[1][1:] == lines[2][1:] {
		t.Errorf("two equal blobs and a short one gave %q, %v", out.String(), err)
	}
	if run(&out, file, file) == nil {
		t.Error("a file that is no setup was accepted")
	}
}
