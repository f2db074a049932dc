package tensor

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/plan"
	"github.com/puregpu/puregpu/internal/tensorfile"
)

// Load reads a file that holds one tensor, as a .npy does.
func (o Ops) Load(path string) (t *Tensor, err error) {
	q := o.queue.For("Load")
	err = withFile(q, path, func(file *tensorfile.File) error {
		headers := file.Headers()
		if len(headers) != 1 {
			return errs.BadArgument("%s holds %d tensors; use LoadAll", path, len(headers))
		}
		t, err = load(q, file, headers[0])
		return err
	})
	return t, err
}

// LoadAll reads every tensor of a file, by name.
func (o Ops) LoadAll(path string) (map[string]*Tensor, error) {
	q := o.queue.For("LoadAll")
	tensors := map[string]*Tensor{}
	err := withFile(q, path, func(file *tensorfile.File) (err error) {
		for _, header := range file.Headers() {
			if tensors[header.Name], err = load(q, file, header); err != nil {
				return fmt.Errorf("tensor %q of %s: %w", header.Name, path, unwrapOp(err))
			}
		}
		return nil
	})
	if err != nil {
		for _, t := range tensors {
			plan.Free(t)
		}
		return nil, err
	}
	return tensors, nil
}

// unwrapOp leaves the operation's name out of an error that will get it again.
func unwrapOp(err error) error {
	if named, ok := errors.AsType[*driver.Error](err); ok {
		return named.Err
	}
	return err
}

// LoadFrom reads one tensor of an open file.
func (o Ops) LoadFrom(file *File, name string) (*Tensor, error) {
	q := o.queue.For("LoadFrom")
	if !file.wasOpened() {
		return nil, q.Fail(errs.BadArgument("the file is nil, or was not opened"))
	}
	for _, header := range file.file.Headers() {
		if header.Name == name {
			return load(q, file.file, header)
		}
	}
	return nil, q.Fail(errs.BadArgument("the file has no tensor %q", name))
}

func withFile(q device.Queue, path string, use func(*tensorfile.File) error) error {
	if err := q.Err(); err != nil {
		return err
	}
	file, err := tensorfile.Open(path)
	if err != nil {
		return q.Fail(err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return q.Fail(use(file))
}

// load streams a tensor to the device. One in Fortran's order becomes a transposed view.
func load(q device.Queue, file *tensorfile.File, header tensorfile.Header) (*Tensor, error) {
	shape := slices.Clone(header.Shape)
	if header.ColumnMajor {
		slices.Reverse(shape)
	}
	stored, err := create(q, header.Type, shape, func(dst plan.Operand) error {
		data, err := file.Data(header.Name)
		if err != nil {
			return err
		}
		defer func() { _ = data.Close() }() // damage shows in the reads
		return q.WriteFunc(dst.Storage, func(piece []byte, _ int) error {
			_, err := io.ReadFull(data, piece)
			return err
		})
	})
	if err != nil || !header.ColumnMajor {
		return stored, err
	}
	defer plan.Free(stored)
	return On(q).Transpose(stored)
}

// SaveOptions are the choices that a format offers. One that it lacks is an error.
type SaveOptions struct {
	// Compress deflates the members of a .npz.
	Compress bool
	// MaxShardSize, if not 0, splits safetensors into shards with at most that many
	// bytes of data each. A tensor is never split.
	MaxShardSize int64
	// Metadata is stored in a safetensors file, or in each of its shards.
	Metadata map[string]string
}

// Save writes one tensor in the format of path's extension. Where the format
// has names, it is called "arr_0", as NumPy would call it.
func (o Ops) Save(path string, t *Tensor) error {
	return save(o.queue.For("Save"), path, map[string]*Tensor{"arr_0": t}, SaveOptions{})
}

// SaveAll writes named tensors as .npz or safetensors, by path's extension. No
// file is replaced until all the data is written.
func (o Ops) SaveAll(path string, tensors map[string]*Tensor, options SaveOptions) error {
	return save(o.queue.For("SaveAll"), path, tensors, options)
}

func save(q device.Queue, path string, tensors map[string]*Tensor, options SaveOptions) error {
	if err := q.Check(slices.Collect(maps.Values(tensors))...); err != nil {
		return err
	}
	var entries []tensorfile.Entry
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		t := tensors[name]
		entries = append(entries, tensorfile.Entry{
			Header:    tensorfile.Header{Name: name, Type: t.DType(), Shape: t.Shape()},
			WriteData: func(w io.Writer) error { return writeData(q, w, t) },
		})
	}
	return q.Fail(tensorfile.Write(path, entries, tensorfile.WriteOptions(options)))
}

func writeData(q device.Queue, w io.Writer, t *Tensor) error {
	var temps plan.Temps
	defer temps.Close()
	span, err := packedSpan(q, &temps, t)
	if err != nil {
		return err
	}
	return q.ReadFunc(span, func(piece []byte, _ int) error {
		_, err := w.Write(piece)
		return err
	})
}
