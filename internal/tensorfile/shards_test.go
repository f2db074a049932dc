package tensorfile

import (
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/puregpu/puregpu/kernels/dtype"
)

func TestShardsReplaceAWholeFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "m.safetensors")
	want := []content{
		named("z", dtype.Uint8, "ab", 2), named("y", dtype.Uint8, "cd", 2), named("big", dtype.Uint8, "efghi", 5), named("x", dtype.Uint8, "j"),
	}
	opts := WriteOptions{MaxShardSize: 4, Metadata: map[string]string{"format": "pt"}}
	must(t, Write(path, entriesOf(want[:2]...), opts))
	wantFiles(t, dir, "m.safetensors")
	must(t, Write(path, entriesOf(want...), opts))
	wantFiles(t, dir, "m-00001-of-00003.safetensors", "m-00002-of-00003.safetensors", "m-00003-of-00003.safetensors", "m.safetensors.index.json")
	for _, name := range []string{path, path + indexSuffix} {
		f := open(t, name)
		wantContents(t, f, want...)
		if f.Metadata()["format"] != "pt" {
			t.Errorf("the metadata is %v", f.Metadata())
		}
	}
	if index, _ := os.ReadFile(path + indexSuffix); !strings.Contains(string(index), `"total_size": 10`) {
		t.Errorf("the index is %s", index)
	}

	other := t.TempDir()
	must(t, Write(filepath.Join(other, "m.safetensors.INDEX.json"), entriesOf(want...), WriteOptions{}))
	wantFiles(t, other, "m-00001-of-00001.safetensors", "m.safetensors.INDEX.json")
}

func TestIndexes(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "model")
	must(t, os.MkdirAll(filepath.Join(dir, "sub"), 0o700))
	shard := oneTensor("U8", "[]", "[0,1]", "a")
	for name, text := range map[string]string{
		"é": shard, "sub/s": shard, "../outside": shard, "pointer": "version https://git-lfs.github.com/spec/v1\n", "array": pair,
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	path := filepath.Join(dir, "index")
	placing := func(shard string) string {
		return `{"metadata": {"total_size": 1}, "weight_map": {"t": "` + shard + `"}}`
	}
	wide := func(order binary.ByteOrder) string {
		text, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+placing("é"))))
		return string(text)
	}
	for _, index := range []string{
		placing("sub/s"), placing("./é"), "\ufeff\r\n" + placing("é") + "\r\n", wide(binary.LittleEndian), wide(binary.BigEndian),
	} {
		must(t, os.WriteFile(path, []byte(index), 0o600))
		wantContents(t, open(t, path), named("t", dtype.Uint8, "a"))
	}
	for _, c := range []struct {
		index    string
		sentinel error
		cause    string
	}{
		{placing("../outside"), errInvalid, "not inside"},
		{placing("sub/../../outside"), errInvalid, "not inside"},
		{placing(`..\\outside`), errInvalid, "not inside"},
		{placing(filepath.ToSlash(filepath.Join(outer, "outside"))), errInvalid, "not inside"},
		{placing("absent"), fs.ErrNotExist, "shard absent"},
		{placing("sub"), errInvalid, "a folder"},
		{placing("pointer"), errInvalid, "Git LFS"},
		{placing("array"), errInvalid, "not safetensors"},
		{placing("index"), errInvalid, "not safetensors"},
		{placing(`é", "t": "sub/s`), errInvalid, "twice"},
		{placing(`é", "u": "é`), errInvalid, `lacks the tensor "u"`},
		{`{"weight_map": {"t": null}}`, errInvalid, "not a file's name"},
		{`{"weight_map": []}`, errInvalid, "not a JSON object"},
		{`{"weight_map": {},}`, errInvalid, "at byte 19"},
		{`{"model_type": "gpt2"}`, errInvalid, "no weight_map"},
	} {
		must(t, os.WriteFile(path, []byte(c.index), 0o600))
		_, err := Open(path)
		wantError(t, err, c.sentinel, c.cause)
	}
}
