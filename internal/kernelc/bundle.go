package kernelc

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"io"
	"maps"
	"slices"

	"github.com/puregpu/puregpu/driver"
)

// Bundle packs builds as driver.Program.Bundle holds them. The same builds give the same bytes.
func (builds Builds) Bundle() ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	for _, format := range slices.Sorted(maps.Keys(builds)) {
		file, err := archive.Create(string(format))
		if err != nil {
			return nil, err
		}
		if _, err := file.Write(builds[format]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

// holds reports whether a bundle has each of the builds, unchanged.
func holds(bundle []byte, builds Builds) bool {
	packed := driver.Program{Bundle: string(bundle)}
	for format, want := range builds {
		if got, err := packed.Build(format); err != nil || !bytes.Equal(got, want) {
			return false
		}
	}
	return true
}

// isCurrent reports whether a bundle was compiled from the translation's sources.
func (t *Translation) isCurrent(bundle []byte) bool {
	packed := driver.Program{Bundle: string(bundle)}
	for _, c := range compilers {
		if _, err := packed.Build(c.to); err != nil && t.Sources[c.from] != nil && !c.isOptional() {
			return false
		}
	}
	return holds(bundle, t.Sources)
}

// isComplete reports whether a bundle has every binary that this machine can make.
func (t *Translation) isComplete(bundle []byte) bool {
	packed := driver.Program{Bundle: string(bundle)}
	return !slices.ContainsFunc(compilers, func(c compiler) bool {
		_, err := packed.Build(c.to)
		return err != nil && c.applies(t)
	})
}
