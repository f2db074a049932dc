package tensorfile

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// content is a tensor as a test expects to find it.
type content struct {
	Header
	data string
}

func npyFile(version byte, dictionary, data string) string {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(dictionary)))
	if version == 1 {
		length = length[:2]
	}
	return npyMagic + string([]byte{version, 0}) + string(length) + dictionary + data
}

func array(descr, shape, data string) string {
	return npyFile(1, fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape), data)
}

func safetensorsFile(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func oneTensor(code, shape, offsets, data string) string {
	return safetensorsFile(fmt.Sprintf(`{"t":{"dtype":%q,"shape":%s,"data_offsets":%s}}`, code, shape, offsets), data)
}

// archiveOf packs pairs of name and content, and lets tamper falsify each member's header.
func archiveOf(method uint16, tamper func(*zip.FileHeader), pairs ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(pairs); i += 2 {
		data := []byte(pairs[i+1])
		stored := bytes.NewBuffer(data)
		if method == zip.Deflate {
			stored = new(bytes.Buffer)
			deflater, _ := flate.NewWriter(stored, flate.BestCompression)
			_, _ = deflater.Write(data)
			_ = deflater.Close()
		}
		header := &zip.FileHeader{
			Name: pairs[i], Method: method, CRC32: crc32.ChecksumIEEE(data),
			CompressedSize64: uint64(stored.Len()), UncompressedSize64: uint64(len(data)),
		}
		if tamper != nil {
			tamper(header)
		}
		w, _ := archive.CreateRaw(header)
		_, _ = stored.WriteTo(w)
	}
	_ = archive.Close()
	return out.String()
}

func parse(file string) (*File, error) { return NewFile(strings.NewReader(file), int64(len(file))) }

func readAll(f *File) ([]content, error) {
	var all []content
	for _, h := range f.Headers() {
		r, err := f.Data(h.Name)
		if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(r)
		if err = errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
		all = append(all, content{h, string(data)})
	}
	return all, nil
}

func wantContents(t *testing.T, f *File, want ...content) {
	t.Helper()
	if got, err := readAll(f); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v\nwant %#v", got, err, want)
	}
}

func wantError(t *testing.T, err, sentinel error, cause string) {
	t.Helper()
	if !errors.Is(err, sentinel) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q about %q", err, sentinel, cause)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func named(name string, t dtype.Type, data string, shape ...int) content {
	return content{Header{Name: name, Type: t, Shape: append([]int{}, shape...)}, data}
}

var (
	pair     = array("'<i2'", "(2,)", "abcd")
	manyZero = strings.Repeat("\x00", 1<<20)
)

var soundFiles = []struct {
	name, file string
	want       []content
}{
	{"version 1", pair, []content{named("", dtype.Int16, "abcd", 2)}},
	{"version 2", npyFile(2, "{'descr':'|u1','fortran_order':False,'shape':(1,2)}", "ab"), []content{named("", dtype.Uint8, "ab", 1, 2)}},
	{
		"version 3, Fortran order, other spelling",
		npyFile(3, "{ \"shape\" : ( 2L , 1L , ) ,\n u'fortran_order': True, \"descr\": \"=f2\" }  \n", "abcd"),
		[]content{{Header{Type: dtype.Float16, Shape: []int{2, 1}, ColumnMajor: true}, "abcd"}},
	},
	{"big-endian 2", array("'>u2'", "(2,)", "abcd"), []content{named("", dtype.Uint16, "badc", 2)}},
	{"big-endian 4", array("'>f4'", "(2,)", "abcdefgh"), []content{named("", dtype.Float32, "dcbahgfe", 2)}},
	{"big-endian scalar", array("'>i8'", "()", "abcdefgh"), []content{named("", dtype.Int64, "hgfedcba")}},
	{"empty", array("'<f8'", "(3, 0)", ""), []content{named("", dtype.Float64, "", 3, 0)}},
	{"loose bools", array("'|b1'", "(4,)", "\x00\x01\x02\xff"), []content{named("", dtype.Bool, "\x00\x01\x01\x01", 4)}},
	{
		"stored archive with clutter",
		archiveOf(zip.Store, nil, "b/x.npy", pair, "notes.txt", "hello", "__MACOSX/._x.npy", "junk", "A.NPY", array("'?'", "(0,)", "")),
		[]content{named("b/x", dtype.Int16, "abcd", 2), named("A", dtype.Bool, "", 0)},
	},
	{
		"archive deflated as far as it goes",
		archiveOf(zip.Deflate, nil, "z.npy", array("'>u8'", "(131072,)", manyZero)),
		[]content{named("z", dtype.Uint64, manyZero, 1<<17)},
	},
	{"empty archive", archiveOf(zip.Store, nil), nil},
	{
		"safetensors out of order",
		safetensorsFile(`{"b":{"dtype":"BOOL","shape":[],"data_offsets":[2,3]},"__metadata__":null,
			"a":{"dtype":"BF16","shape":[1],"data_offsets":[0,2]},"e":{"dtype":"F32","shape":[0],"data_offsets":[2,2]}}  `, "ab\x07"),
		[]content{named("a", dtype.BFloat16, "ab", 1), named("e", dtype.Float32, "", 0), named("b", dtype.Bool, "\x01")},
	},
	{"safetensors whose length reads as a brace", safetensorsFile("{}"+strings.Repeat(" ", '{'-2), ""), nil},
}

func TestSoundFiles(t *testing.T) {
	for _, c := range soundFiles {
		t.Run(c.name, func(t *testing.T) {
			f, err := parse(c.file)
			must(t, err)
			wantContents(t, f, c.want...)
			for _, want := range c.want { // again, in pieces that split elements
				r, err := f.Data(want.Name)
				must(t, err)
				must(t, iotest.TestReader(r, []byte(want.data)))
			}
			_, err = f.Data("absent")
			wantError(t, err, driver.ErrInvalidArgument, `no tensor "absent"`)
		})
	}
}

var (
	errInvalid     = driver.ErrInvalidArgument
	errUnsupported = driver.ErrNotSupported
)

var refusedFiles = []struct {
	file     string
	sentinel error
	cause    string
}{
	{"", errInvalid, "empty"},
	{"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", errInvalid, "Git LFS pointer"},
	{"<!DOCTYPE html><html>", errInvalid, "<!DOCTYPE"},
	{"\x80\x04some pickled thing", errUnsupported, "pickle"},
	{"GGUF\x03\x00\x00\x00\x00\x00", errUnsupported, "GGUF"},
	{`{"weight_map": {}}`, errUnsupported, "by its path"},

	{npyFile(4, "{}", ""), errUnsupported, "version 4.0"},
	{npyMagic + "\x02\x00\xff\xff\xff\xff{", errInvalid, "cut short"},
	{array("'<f4'", "(1000000000000,)", "abcd"), errInvalid, "needs 4000000000000 bytes"},
	{array("'<f4'", "(4294967296, 4294967296)", ""), errInvalid, "overflows"},
	{array("'<f4'", "(0, 4294967296, 4294967296)", ""), errInvalid, "overflows"},
	{array("'<f4'", "(99999999999999999999,)", ""), errInvalid, "overflows"},
	{array("'<f4'", "(-1,)", ""), errInvalid, "negative"},
	{array("'<f4'", "(1.5,)", ""), errInvalid, "malformed"},
	{array("'|u1'", "(1,1,1,1,1,1,1,1,1)", "a"), errUnsupported, "at most 8 axes"},
	{pair + pair, errInvalid, "several arrays"},
	{array("[('a', '<f4')]", "(1,)", "abcd"), errUnsupported, "records"},
	{array("'<U1'", "(1,)", "abcd"), errUnsupported, "strings"},
	{array("'|O'", "(1,)", "abcd"), errUnsupported, "objects"},
	{array("'<c8'", "(0,)", ""), errUnsupported, "complex"},
	{array("'<V2'", "(0,)", ""), errUnsupported, "bfloat16"},
	{array("'<f16'", "(0,)", ""), errUnsupported, `unknown type "<f16"`},
	{array("'<f4', 'descr': '<i4'", "(0,)", ""), errInvalid, "twice"},
	{array("'<f4', 'more': 1", "(0,)", ""), errInvalid, "unknown key"},
	{npyFile(1, "{'descr': '|u1', 'shape': ()}", "a"), errInvalid, "lacks \"fortran_order\""},
	{npyFile(1, "{'descr': '|u1', 'shape': (), 'fortran_order': False} x", "a"), errInvalid, "malformed"},

	{archiveOf(zip.Store, nil, "x.npy", pair, "x.npy", pair), errInvalid, "twice"},
	{archiveOf(zip.Store, nil, "x.npy", "plain text here"), errInvalid, `tensor "x"`},
	{archiveOf(zip.Store, nil, "model/data.pkl", ""), errUnsupported, "PyTorch"},
	{archiveOf(zip.Store, nil, "sheet.xml", ""), errUnsupported, "no .npy"},
	{archiveOf(12, nil, "x.npy", pair), errUnsupported, "method 12"},
	{archiveOf(zip.Store, func(h *zip.FileHeader) { h.Flags = 1 }, "x.npy", pair), errUnsupported, "encrypted"},
	{archiveOf(zip.Store, func(h *zip.FileHeader) { h.UncompressedSize64++ }, "x.npy", pair), errInvalid, "cannot hold"},
	{archiveOf(zip.Deflate, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 40 }, "x.npy", pair), errInvalid, "cannot hold"},
	{archiveOf(zip.Deflate, func(h *zip.FileHeader) { h.CompressedSize64 = 1 << 40 }, "x.npy", pair), errInvalid, "cut short"},
	{archiveOf(zip.Deflate, func(h *zip.FileHeader) { h.CompressedSize64 += 60 }, "x.npy", pair, "y.npy", pair), errInvalid, "overlap"},

	{"\xff\xff\xff\x7f\x00\x00\x00\x00{}", errInvalid, "cut short"},
	{"\xff\xff\xff\xff\xff\xff\xff\xff{\"t\"", errInvalid, "length"},
	{safetensorsFile(`{"t":`, ""), errInvalid, "JSON"},
	{safetensorsFile("{\"\xff\":1}", ""), errInvalid, "UTF-8"},
	{safetensorsFile(`{"__metadata__":{"n":1}}`, ""), errInvalid, "strings to strings"},
	{safetensorsFile(`{"t":{"dtype":"U8","data_offsets":[0,1]}}`, "a"), errInvalid, "a shape"},
	{oneTensor("U8", "[1]", `[0,1]},"t":{`, "a"), errInvalid, "twice"},
	{oneTensor("U8", "[2]", `[0,2]},"u":{"dtype":"U8","shape":[2],"data_offsets":[1,3]`, "abc"), errInvalid, "overlap"},
	{oneTensor("U8", "[1]", "[1,2]", "ab"), errInvalid, "no tensor"},
	{oneTensor("U8", "[1]", "[0,1]", "ab"), errInvalid, "follow"},
	{oneTensor("U8", "[2]", "[0,1]", "a"), errInvalid, "needs 2 bytes"},
	{oneTensor("U8", "[null]", "[0,0]", ""), errInvalid, "whole number"},
	{oneTensor("U8", "[1]", "[-1,0]", ""), errInvalid, "negative"},
	{oneTensor("U8", "[1099511627776]", "[0,1099511627776]", ""), errInvalid, "cut short"},
	{oneTensor("F64", "[2305843009213693952]", "[0,0]", ""), errInvalid, "overflows"},
	{oneTensor("U8", "[1,1,1,1,1,1,1,1,1]", "[0,1]", "a"), errUnsupported, "at most 8 axes"},
	{oneTensor("C64", "[0]", "[0,0]", ""), errUnsupported, "complex"},
	{oneTensor("F4", "[0]", "[0,0]", ""), errUnsupported, `unknown type "F4"`},
}

func TestRefusedFiles(t *testing.T) {
	for _, c := range refusedFiles {
		_, err := parse(c.file)
		wantError(t, err, c.sentinel, c.cause)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, c := range soundFiles {
		for size := range len(c.file) {
			if _, err := parse(c.file[:size]); !errors.Is(err, errInvalid) {
				t.Fatalf("%s, cut to %d bytes: %v", c.name, size, err)
			}
		}
	}
}

func TestDamageSurfacesBeforeTheLastByte(t *testing.T) {
	wrongChecksum := func(h *zip.FileHeader) { h.CRC32++ }
	for _, c := range []struct{ file, cause string }{
		{archiveOf(zip.Store, wrongChecksum, "x.npy", pair), "checksum"},
		{archiveOf(zip.Deflate, wrongChecksum, "x.npy", pair), "checksum"},
		{archiveOf(zip.Deflate, func(h *zip.FileHeader) { h.UncompressedSize64++ }, "x.npy", pair[:len(pair)-1]), "cut short"},
		{archiveOf(zip.Deflate, func(h *zip.FileHeader) { h.UncompressedSize64-- }, "x.npy", pair+"e"), "damaged"},
	} {
		for _, pace := range []func(io.Reader) io.Reader{iotest.OneByteReader, func(r io.Reader) io.Reader { return r }} {
			f, err := parse(c.file)
			must(t, err)
			r, err := f.Data("x")
			must(t, err)
			_, err = io.ReadFull(pace(r), make([]byte, 4))
			wantError(t, err, errInvalid, c.cause)
		}
	}
}

type failingStorage struct {
	io.ReaderAt
	err error
}

func (s *failingStorage) ReadAt(p []byte, offset int64) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	return s.ReaderAt.ReadAt(p, offset)
}

func TestStorageErrorsAreNotBlamedOnTheFile(t *testing.T) {
	for _, file := range []string{pair, archiveOf(zip.Deflate, nil, "x.npy", pair), oneTensor("U8", "[1]", "[0,1]", "a")} {
		storage := &failingStorage{ReaderAt: strings.NewReader(file)}
		f, err := NewFile(storage, int64(len(file)))
		must(t, err)
		storage.err = errors.New("disk failure")
		if _, err := readAll(f); !errors.Is(err, storage.err) || errors.Is(err, errInvalid) {
			t.Errorf("got %v", err)
		}
	}
}
