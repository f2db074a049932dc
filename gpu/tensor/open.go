package tensor

import (
	"io"
	"maps"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/tensorfile"
)

// File is an open .npy, .npz or safetensors file, of which only the headers
// have been read. [Ops.LoadFrom] reads its tensors. It is safe for concurrent use.
type File struct {
	file *tensorfile.File
}

// Header describes a tensor in a file.
type Header struct {
	// Name is "" in a .npy.
	Name  string
	Type  DType
	Shape []int
}

// OpenFile opens a file, whose format it tells by content. For sharded
// safetensors, path names the index, with or without its ".index.json".
func OpenFile(path string) (*File, error) {
	file, err := tensorfile.Open(path)
	return opened("OpenFile", file, err)
}

// NewFile is OpenFile for the first size bytes of r, which Close leaves open.
func NewFile(r io.ReaderAt, size int64) (*File, error) {
	file, err := tensorfile.NewFile(r, size)
	return opened("NewFile", file, err)
}

func opened(op string, file *tensorfile.File, err error) (*File, error) {
	if err != nil {
		return nil, device.Queue{}.For(op).Fail(err)
	}
	return &File{file}, nil
}

func (f *File) wasOpened() bool { return f != nil && f.file != nil }

// Headers describes the tensors, in the order of their data.
func (f *File) Headers() (headers []Header) {
	if f.wasOpened() {
		for _, h := range f.file.Headers() {
			headers = append(headers, Header{h.Name, h.Type, slices.Clone(h.Shape)})
		}
	}
	return headers
}

// Metadata returns the __metadata__ of a safetensors file, or of all its shards.
func (f *File) Metadata() map[string]string {
	if !f.wasOpened() {
		return nil
	}
	return maps.Clone(f.file.Metadata())
}

// Close closes what OpenFile opened. Tensors that were loaded stay.
func (f *File) Close() error {
	if !f.wasOpened() {
		return nil
	}
	return device.Queue{}.For("Close").Fail(f.file.Close())
}
