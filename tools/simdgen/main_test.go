package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		got, err := os.ReadFile(filepath.Join("..", "..", "internal", "simd", name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale (read error: %v); run go generate ./internal/simd", name, err)
		}
	}
}
