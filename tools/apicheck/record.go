package main

import (
	"archive/zip"
	"bytes"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/tools/go/gcexportdata"
)

// The record is a zip archive of each package's export data, which is what apidiff reads.

func readRecord(path string) (public []*types.Package, err error) {
	packed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	files, imports := token.NewFileSet(), map[string]*types.Package{}
	for _, entry := range archive.File {
		data, err := fs.ReadFile(archive, entry.Name)
		if err != nil {
			return nil, err
		}
		pkg, err := gcexportdata.Read(bytes.NewReader(data), files, imports, strings.TrimSuffix(entry.Name, suffix))
		if err != nil {
			return nil, err
		}
		public = append(public, pkg)
	}
	return public, nil
}

// suffix keeps a package's file apart from the folder of those below it.
const suffix = ".export"

func writeRecord(path string, public []*types.Package) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, pkg := range public {
		entry, err := archive.Create(pkg.Path() + suffix)
		if err != nil {
			return err
		}
		// An empty set of files leaves out the positions, which name the writer's folders.
		if err := gcexportdata.Write(entry, token.NewFileSet(), pkg); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}
