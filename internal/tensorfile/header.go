// Package tensorfile reads and writes tensors as NumPy's .npy and .npz, and as
// safetensors, whole or in shards. Data is streamed, as little-endian bytes.
//
// Opening a file reads only its headers, and checks every size in them against
// the file, so a caller may allocate what a [Header] asks for. A damaged file
// gives driver.ErrInvalidArgument, and a sound one that holds something other
// than tensors gives driver.ErrNotSupported.
package tensorfile

import (
	"fmt"
	"strconv"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Header describes a tensor in a file.
type Header struct {
	Name  string // "" in a .npy
	Type  dtype.Type
	Shape []int
	// ColumnMajor says that the first axis varies fastest in the data, as in
	// Fortran. The data is then the row-major transpose, whose shape is reversed.
	ColumnMajor bool
}

// Size returns the bytes of data of a valid header.
func (h Header) Size() int64 {
	size := int64(h.Type.Size())
	for _, dim := range h.Shape {
		size *= int64(dim)
	}
	return size
}

func (h Header) validate() error {
	if !h.Type.IsValid() {
		return errs.BadArgument("%v is not an element type", h.Type)
	}
	if len(h.Shape) > layout.MaxRank {
		return errs.Unsupported("a tensor has at most %d axes, not %d", layout.MaxRank, len(h.Shape))
	}
	for _, dim := range h.Shape {
		if dim < 0 {
			return errs.BadArgument("shape %v has a negative size", h.Shape)
		}
	}
	if _, err := layout.Dense(h.Shape...); err != nil {
		return errs.BadArgument("shape %v overflows", h.Shape)
	}
	return nil
}

// parseSize reads a size or an offset, written in decimal.
func parseSize(text string) (int, error) {
	size, err := strconv.Atoi(text)
	switch {
	case size < 0:
		return 0, errs.BadArgument("the size %.40s is negative", text)
	case err != nil && size > 0:
		return 0, errs.BadArgument("the size %.40s overflows", text)
	case err != nil:
		return 0, errs.BadArgument("the size %.40q is not a whole number", text)
	}
	return size, nil
}

// inTensor adds a tensor's name, if it has one, to an error.
func inTensor(name string, err error) error {
	if err == nil || name == "" {
		return err
	}
	return fmt.Errorf("tensor %.200q: %w", name, err)
}
