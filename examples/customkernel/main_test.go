package main

import (
	"bytes"
	"image/png"
	"os"
	"path/filepath"
	"testing"
)

func TestItWritesACheckedPicture(t *testing.T) {
	output := filepath.Join(t.TempDir(), "out.png")
	if err := run(output); err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	if config, err := png.DecodeConfig(bytes.NewReader(file)); err != nil || config.Width != 500 || config.Height != 300 {
		t.Errorf("got %+v, %v", config, err)
	}
}
