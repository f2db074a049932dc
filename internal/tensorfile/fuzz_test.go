package tensorfile

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

// fuzzFormat checks that a file is either refused with a sentinel, or gives
// exactly the data that its headers promise, which the file is able to hold.
func fuzzFormat(f *testing.F, isSeed func(file string) bool) {
	for _, c := range soundFiles {
		if isSeed(c.file) {
			f.Add(c.file)
		}
	}
	for _, c := range refusedFiles {
		if isSeed(c.file) {
			f.Add(c.file)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		var contents []content
		file, err := parse(text)
		if err == nil {
			var total int64
			for _, h := range file.Headers() {
				must(t, h.validate())
				total += h.Size()
			}
			if total > int64(len(text))*maxDeflateRatio {
				t.Fatalf("%d bytes claim to hold %d", len(text), total)
			}
			contents, err = readAll(file)
		}
		if err != nil && errors.Is(err, errInvalid) == errors.Is(err, errUnsupported) {
			t.Fatalf("%v should wrap exactly one sentinel", err)
		}
		for _, c := range contents {
			if int64(len(c.data)) != c.Size() {
				t.Fatalf("%v gave %d bytes", c.Header, len(c.data))
			}
		}
	})
}

func FuzzNPY(f *testing.F) {
	fuzzFormat(f, func(file string) bool { return strings.HasPrefix(file, npyMagic) })
}

func FuzzNPZ(f *testing.F) {
	fuzzFormat(f, func(file string) bool { return strings.HasPrefix(file, "PK") && len(file) < 1000 })
}

func FuzzSafetensors(f *testing.F) {
	fuzzFormat(f, func(file string) bool { return isSafetensors([]byte(file)) })
}

func FuzzIndex(f *testing.F) {
	f.Add(`{"metadata": {"total_size": 1}, "weight_map": {"a": "x.safetensors", "b": "sub/y"}}`)
	f.Add(`{"weight_map": {"a": "../x"}}`)
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, text string) {
		shards, err := parseIndex([]byte(text))
		if err != nil {
			wantError(t, err, errInvalid, "")
			return
		}
		for shard := range shards {
			if path := filepath.Join("folder", shard); !strings.HasPrefix(path+string(filepath.Separator), "folder"+string(filepath.Separator)) {
				t.Fatalf("the shard %q leads to %s", shard, path)
			}
		}
	})
}
