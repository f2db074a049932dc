package tensorfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/puregpu/puregpu/internal/errs"
)

// Format is a kind of file, named by its extension.
type Format string

// The formats.
const (
	NPY         Format = npyExtension
	NPZ         Format = ".npz"
	Safetensors Format = safetensorsExtension
)

// Entry is a tensor to be written.
type Entry struct {
	Header
	// WriteData writes exactly Header.Size bytes of little-endian elements. It is
	// called once, never at the same time as another entry's, and may be nil if
	// there are no elements.
	WriteData func(io.Writer) error
}

// WriteOptions are the choices that a format offers. One that it lacks is an error.
type WriteOptions struct {
	// Compress deflates the members of a .npz.
	Compress bool
	// MaxShardSize, if not 0, splits safetensors into shards with at most that many
	// bytes of data each. A tensor is never split.
	MaxShardSize int64
	// Metadata is stored in a safetensors file, or in each of its shards.
	Metadata map[string]string
}

// FormatOf returns the format for a path's extension, in any letter case.
func FormatOf(path string) (Format, error) {
	if hasSuffixFold(path, safetensorsExtension+indexSuffix) {
		return Safetensors, nil
	}
	for _, format := range []Format{NPY, NPZ, Safetensors} {
		if hasSuffixFold(path, string(format)) {
			return format, nil
		}
	}
	return "", errs.BadArgument("%s does not end in %s, %s or %s", path, NPY, NPZ, Safetensors)
}

// Write saves entries in the format of path's extension. A .npy takes one entry,
// and drops its name. No file is replaced until all the data is written.
//
// If "x.safetensors" needs several shards, "x-00001-of-0000N.safetensors" and so
// on, with "x.safetensors.index.json", take its place. A path that names the
// index gets one even for a single shard.
func Write(path string, entries []Entry, opts WriteOptions) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	if err = validate(format, entries, opts); err == nil {
		err = writeFiles(path, format, entries, opts)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Encode writes entries to w as one file. It checks them all before it writes anything.
func Encode(w io.Writer, format Format, entries []Entry, opts WriteOptions) error {
	if w == nil {
		return errs.BadArgument("the writer is nil")
	}
	if opts.MaxShardSize != 0 {
		return errs.BadArgument("shards can only be written to a path")
	}
	if err := validate(format, entries, opts); err != nil {
		return err
	}
	return encode(w, format, entries, opts)
}

func writeFiles(path string, format Format, entries []Entry, opts WriteOptions) (err error) {
	var files staging
	defer files.discard()
	shards, superseded := splitShards(entries, opts.MaxShardSize), false
	switch {
	case hasSuffixFold(path, indexSuffix):
		err = files.stageShards(path, shards, opts.Metadata)
	case len(shards) > 1:
		superseded = true
		err = files.stageShards(path+indexSuffix, shards, opts.Metadata)
	default:
		err = files.stage(path, func(w io.Writer) error { return encode(w, format, entries, opts) })
	}
	if err == nil {
		err = files.commit()
	}
	if err == nil && superseded { // readers would prefer an older, whole file to the index
		if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	return err
}

func encode(w io.Writer, format Format, entries []Entry, opts WriteOptions) error {
	switch format {
	case NPY:
		return writeNPY(w, entries[0])
	case NPZ:
		return writeNPZ(w, entries, opts.Compress)
	}
	return writeSafetensors(w, entries, opts.Metadata)
}

var entryChecks = map[Format]func(Header) error{NPY: checkNPYEntry, NPZ: checkNPZEntry, Safetensors: checkSafetensorsEntry}

func validate(format Format, entries []Entry, opts WriteOptions) error {
	if err := opts.validate(format); err != nil {
		return err
	}
	if format == NPY && len(entries) != 1 {
		return errs.BadArgument("a .npy holds one tensor, not %d; write .npz or safetensors", len(entries))
	}
	names := make(map[string]bool, len(entries))
	var total int64
	for _, e := range entries {
		err := e.validate()
		switch {
		case err != nil:
		case names[e.Name]:
			err = errs.BadArgument("the name %.200q is used twice", e.Name)
		case !utf8.ValidString(e.Name):
			err = errs.BadArgument("the name is not UTF-8")
		case e.WriteData == nil && e.Size() > 0:
			err = errs.BadArgument("there is no data")
		case e.Size() > math.MaxInt64-total:
			err = errs.BadArgument("the total size overflows")
		default:
			err = entryChecks[format](e.Header)
		}
		if err != nil {
			return inTensor(e.Name, err)
		}
		names[e.Name] = true
		total += e.Size()
	}
	return nil
}

func (o WriteOptions) validate(format Format) error {
	switch {
	case entryChecks[format] == nil:
		return errs.BadArgument("unknown format %q", format)
	case o.MaxShardSize < 0:
		return errs.BadArgument("the shard size %d is negative", o.MaxShardSize)
	case o.Compress && format != NPZ:
		return errs.Unsupported("%s cannot be compressed; .npz can", format)
	case o.MaxShardSize > 0 && format != Safetensors:
		return errs.Unsupported("%s cannot be sharded; safetensors can", format)
	case len(o.Metadata) > 0 && format != Safetensors:
		return errs.Unsupported("%s holds no metadata; safetensors does", format)
	}
	for key, value := range o.Metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return errs.BadArgument("the metadata under %.200q is not UTF-8", key)
		}
	}
	return nil
}

// writeTo runs WriteData, and holds it to the size in the header.
func (e Entry) writeTo(w io.Writer) error {
	exact := exactWriter{w: w, left: e.Size()}
	var err error
	if e.WriteData != nil {
		err = e.WriteData(&exact)
	}
	if err == nil {
		err = exact.err
	}
	if err == nil && exact.left > 0 {
		err = errs.BadArgument("the data is %d bytes short of %v %v", exact.left, e.Type, e.Shape)
	}
	return inTensor(e.Name, err)
}

// exactWriter refuses more than a given number of bytes, and remembers its first error.
type exactWriter struct {
	w    io.Writer
	left int64
	err  error
}

func (x *exactWriter) Write(p []byte) (n int, err error) {
	if x.err == nil && int64(len(p)) > x.left {
		x.err = errs.BadArgument("the data is longer than its header says")
	}
	if x.err == nil {
		n, x.err = x.w.Write(p)
		x.left -= int64(n)
	}
	return n, x.err
}

func hasSuffixFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
