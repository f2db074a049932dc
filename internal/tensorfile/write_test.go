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
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/kernels/dtype"
)

func entriesOf(contents ...content) []Entry {
	entries := make([]Entry, len(contents))
	for i, c := range contents {
		entries[i] = Entry{c.Header, func(w io.Writer) error {
			_, _ = io.WriteString(w, c.data) // the writer must notice a failure by itself
			return nil
		}}
	}
	return entries
}

func open(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, f.Close()) })
	return f
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	if got, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}

func TestRoundTrip(t *testing.T) {
	for element := dtype.Bool; element.IsValid(); element++ {
		data := func(n int) string { return strings.Repeat("\x01\x00\x00", 8*n)[:n*element.Size()] }
		tensors := []content{
			named("größe/<0>", element, data(6), 2, 3), named("scalar", element, data(1)), named("", element, "", 0, 2),
		}
		for path, opts := range map[string]WriteOptions{
			"a.SafeTensors": {Metadata: map[string]string{"format": "pt"}}, "b.npz": {}, "c.NPZ": {Compress: true}, "d.npy": {},
		} {
			want := tensors
			if path == "d.npy" {
				want = []content{{Header{Type: element, Shape: []int{3, 2}, ColumnMajor: true}, data(6)}}
			}
			full := filepath.Join(t.TempDir(), path)
			err := Write(full, entriesOf(want...), opts)
			if npyTypes[element] == "" && opts.Metadata == nil {
				wantError(t, err, errUnsupported, element.String())
				continue
			}
			must(t, err)
			f := open(t, full)
			wantContents(t, f, want...)
			if !maps.Equal(f.Metadata(), opts.Metadata) {
				t.Errorf("%s has the metadata %v", path, f.Metadata())
			}
		}
	}
}

func TestExactBytes(t *testing.T) {
	narrow, wide := named("n", dtype.Int8, "a", 1), named("w", dtype.Float32, "bcde")
	for _, c := range []struct {
		format  Format
		entries []Entry
		want    string
	}{
		{NPY, entriesOf(narrow), npyFile(1, fmt.Sprintf("%-117s\n", "{'descr': '|i1', 'fortran_order': False, 'shape': (1,), }"), "a")},
		{Safetensors, entriesOf(narrow, wide), safetensorsFile(fmt.Sprintf("%-112s",
			`{"n":{"dtype":"I8","shape":[1],"data_offsets":[4,5]},"w":{"dtype":"F32","shape":[],"data_offsets":[0,4]}}`), "bcdea")},
	} {
		var out strings.Builder
		must(t, Encode(&out, c.format, c.entries, WriteOptions{}))
		if out.String() != c.want {
			t.Errorf("got  %q\nwant %q", out.String(), c.want)
		}
	}
}

// So many members take the zip64 form of the directory.
func TestZip64(t *testing.T) {
	entries := make([]Entry, 1<<16+1)
	for i := range entries {
		entries[i] = entriesOf(named(fmt.Sprint(i), dtype.Uint32, string(binary.LittleEndian.AppendUint32(nil, uint32(i)))))[0]
	}
	var out bytes.Buffer
	must(t, Encode(&out, NPZ, entries, WriteOptions{}))
	f, err := parse(out.String())
	must(t, err)
	r, err := f.Data("65536")
	must(t, err)
	if data, err := io.ReadAll(r); err != nil || string(data) != "\x00\x00\x01\x00" || len(f.Headers()) != len(entries) {
		t.Errorf("the last of %d tensors is %q, %v", len(f.Headers()), data, err)
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	good := named("x", dtype.Uint8, "ab", 2)
	errSource := errors.New("the source failed")
	failing := Entry{named("y", dtype.Uint8, "", 2).Header, func(io.Writer) error { return errSource }}
	for _, c := range []struct {
		path     string
		entries  []Entry
		opts     WriteOptions
		sentinel error
		cause    string
	}{
		{"f.txt", entriesOf(good), WriteOptions{}, errInvalid, "does not end in"},
		{"f.npy", nil, WriteOptions{}, errInvalid, "one tensor"},
		{"f.npy", entriesOf(good), WriteOptions{Compress: true}, errUnsupported, "compressed"},
		{"f.npz", entriesOf(good), WriteOptions{MaxShardSize: 1}, errUnsupported, "sharded"},
		{"f.npz", entriesOf(good), WriteOptions{Metadata: map[string]string{"a": "b"}}, errUnsupported, "metadata"},
		{"f.npz", entriesOf(good, good), WriteOptions{}, errInvalid, "twice"},
		{"f.npz", entriesOf(named("a\x00", dtype.Uint8, "a")), WriteOptions{}, errInvalid, "NUL"},
		{"f.npz", entriesOf(named("\xff", dtype.Uint8, "a")), WriteOptions{}, errInvalid, "UTF-8"},
		{"f.npz", entriesOf(named("x", 0, "")), WriteOptions{}, errInvalid, "element type"},
		{"f.npz", entriesOf(named("x", dtype.Uint8, "", -1)), WriteOptions{}, errInvalid, "negative"},
		{"f.npz", []Entry{{Header: good.Header}}, WriteOptions{}, errInvalid, "no data"},
		{"f.npy", entriesOf(named("", dtype.Uint8, "a", 2)), WriteOptions{}, errInvalid, "1 bytes short"},
		{"f.npy", entriesOf(named("", dtype.Uint8, "a", 0)), WriteOptions{}, errInvalid, "longer"},
		{"f.safetensors", entriesOf(named(metadataKey, dtype.Uint8, "a")), WriteOptions{}, errInvalid, "reserves"},
		{"f.safetensors", []Entry{{Header: Header{Type: dtype.Bool, Shape: []int{0}, ColumnMajor: true}}}, WriteOptions{}, errUnsupported, "row-major"},
		{"f.safetensors", entriesOf(good), WriteOptions{MaxShardSize: -1}, errInvalid, "negative"},
		{"f.safetensors", append(entriesOf(good), failing), WriteOptions{MaxShardSize: 2}, errSource, `"y"`},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, c.path)
		must(t, os.WriteFile(path, []byte("old"), 0o600))
		wantError(t, Write(path, c.entries, c.opts), c.sentinel, c.cause)
		wantFiles(t, dir, c.path)
		if data, _ := os.ReadFile(path); string(data) != "old" {
			t.Errorf("%s now holds %q", c.path, data)
		}
	}
	wantError(t, Encode(io.Discard, Safetensors, nil, WriteOptions{MaxShardSize: 1}), errInvalid, "path")
	wantError(t, Encode(io.Discard, ".pt", nil, WriteOptions{}), errInvalid, "unknown format")
	wantError(t, Write(filepath.Join(t.TempDir(), "absent", "f.npz"), nil, WriteOptions{}), fs.ErrNotExist, "f.npz")
}

func TestReplacingKeepsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	path := filepath.Join(t.TempDir(), "private.npz")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, Write(path, nil, WriteOptions{}))
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() == 0 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestConcurrentReaders(t *testing.T) {
	want := []content{named("a", dtype.Uint8, strings.Repeat("abc", 50_000), 150_000), named("b", dtype.Uint8, "d")}
	path := filepath.Join(t.TempDir(), "f.npz")
	must(t, Write(path, entriesOf(want...), WriteOptions{Compress: true}))
	f := open(t, path)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { wantContents(t, f, want...) })
	}
	group.Wait()
	must(t, f.Close())
	if _, err := readAll(f); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}
