package tensorfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
)

// File is an open file of tensors. It is safe for concurrent use.
type File struct {
	tensors  []tensor
	byName   map[string]int
	metadata map[string]string
	opened   []*os.File
}

type tensor struct {
	Header
	bigEndian bool
	// open returns the stored data, which ends exactly where the header says.
	open func() (io.ReadCloser, error)
}

// Open opens a file of any of the formats, which it tells apart by content. For
// a set of shards, path names their index, with or without its ".index.json".
func Open(path string) (*File, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(path + indexSuffix); err == nil {
			path += indexSuffix
		}
	}
	f := new(File)
	src, err := f.openSource(path)
	if err != nil {
		return nil, err
	}
	if err := f.load(src, filepath.Dir(path)); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// NewFile is like Open for the first size bytes of r, which Close leaves open.
// It refuses an index of shards, having no folder to find them in.
func NewFile(r io.ReaderAt, size int64) (*File, error) {
	if r == nil || size < 0 {
		return nil, errs.BadArgument("the reader is nil, or its size %d is negative", size)
	}
	f := new(File)
	if err := f.load(newSource(r, size), ""); err != nil {
		return nil, err
	}
	return f, nil
}

// Headers describes the tensors, in the order of their data.
func (f *File) Headers() []Header {
	headers := make([]Header, len(f.tensors))
	for i, t := range f.tensors {
		headers[i] = t.Header
		headers[i].Shape = slices.Clone(t.Shape)
	}
	return headers
}

// Metadata returns the __metadata__ of a safetensors file, or of all its shards.
func (f *File) Metadata() map[string]string { return maps.Clone(f.metadata) }

// Data returns a reader of a tensor's elements: exactly Header.Size bytes, in
// little-endian order, with each bool 0 or 1. If the data turns out to be
// damaged, the reader fails before it gives the last byte.
func (f *File) Data(name string) (io.ReadCloser, error) {
	i, ok := f.byName[name]
	if !ok {
		return nil, errs.BadArgument("the file has no tensor %q", name)
	}
	t := &f.tensors[i]
	stored, err := t.open()
	if err != nil {
		return nil, inTensor(name, err)
	}
	return &dataReader{tensor: t, stored: stored, left: t.Size()}, nil
}

// Close closes the files that Open opened.
func (f *File) Close() error {
	var errs []error
	for _, file := range f.opened {
		if err := file.Close(); !errors.Is(err, fs.ErrClosed) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (f *File) add(t tensor) error {
	if _, ok := f.byName[t.Name]; ok {
		return errs.BadArgument("the name %.200q is used twice", t.Name)
	}
	if f.byName == nil {
		f.byName = map[string]int{}
	}
	f.byName[t.Name] = len(f.tensors)
	f.tensors = append(f.tensors, t)
	return nil
}

func (f *File) openSource(path string) (*io.SectionReader, error) {
	// Checked before opening, which would block on a pipe.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errs.BadArgument("%s is a folder, a pipe or a device, not a file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	f.opened = append(f.opened, file)
	return newSource(file, info.Size()), nil
}

// load reads the headers of src. Shards are looked for in dir, unless that is "".
func (f *File) load(src *io.SectionReader, dir string) error {
	start, err := readStart(src)
	switch {
	case err != nil:
		return err
	case isSafetensors(start): // first, since its length field can look like anything
		return f.loadSafetensors(src)
	case bytes.HasPrefix(start, []byte(npyMagic)):
		return f.loadNPY(src)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("PK\x05\x06")):
		return f.loadNPZ(src)
	case isIndex(start) && dir == "":
		return errs.Unsupported("an index of shards can only be opened by its path")
	case isIndex(start):
		return f.loadShards(src, dir)
	}
	return explainUnknown(start, ".npy, .npz or safetensors")
}

// readStart returns enough of a file to tell its format.
func readStart(src *io.SectionReader) ([]byte, error) {
	start := make([]byte, min(src.Size(), 256))
	_, err := io.ReadFull(io.NewSectionReader(src, 0, src.Size()), start)
	return start, damaged(err)
}

// explainUnknown says what a file is instead, for the mistakes that are common.
func explainUnknown(start []byte, want string) error {
	has := func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) }
	switch {
	case len(start) == 0:
		return errs.BadArgument("the file is empty")
	case has("version https://git-lfs."):
		return errs.BadArgument("the file is a Git LFS pointer, not the data; fetch that with `git lfs pull`")
	case has("GGUF"):
		return errs.Unsupported("the file is GGUF, not %s", want)
	case has("\x89HDF"):
		return errs.Unsupported("the file is HDF5, not %s", want)
	case has("\x1f\x8b"):
		return errs.Unsupported("the file is compressed with gzip; unpack it first")
	case len(start) <= lengthFieldSize:
		return errs.BadArgument("the file is cut short, at %d bytes", len(start))
	case bytes.HasPrefix(start[lengthFieldSize:], []byte(`{"`)):
		return errs.BadArgument("the length of the safetensors header is damaged: it reads %d", binary.LittleEndian.Uint64(start))
	case start[0] == 0x80 && start[1] >= 2 && start[1] <= 5:
		return errs.Unsupported("the file is a Python pickle, not %s", want)
	}
	return errs.BadArgument("the file is not %s: it starts with %q", want, start[:min(len(start), 24)])
}
