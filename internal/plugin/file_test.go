package plugin

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample() []byte { return must(os.ReadFile("testdata/version1.pgpu")) }

func split(file []byte) (manifest, builds []byte) {
	end := headerSize + int(binary.LittleEndian.Uint32(file[versionEnd:]))
	return file[headerSize:end], file[end : len(file)-sha256.Size]
}

func TestVersion1IsReadAndWrittenAsEver(t *testing.T) {
	if digest := fmt.Sprintf("%x", sha256.Sum256(sample())); digest != "a036b22bde3918d0ea57dd107cebadca7f993596b35d83fad59c39014f0fcd21" {
		t.Fatal("the sample stands for users' files, and must never be built again")
	}
	p := must(Decode(sample()))
	k := p.Kernels[0]
	if line := (Param{Name: "line", Type: "{int8,int64}", Size: 16, Align: 8}); k.Name != "sample.Mirror" || k.Params[1] != line || !k.NeedsSubgroups {
		t.Errorf("got %s with %+v", k.Name, k.Params)
	}
	if !bytes.Equal(must(p.Encode()), sample()) {
		t.Error("writing it again gives other bytes")
	}
}

func TestRefusalsGiveTheCause(t *testing.T) {
	file := sample()
	manifest, builds := split(file)
	patched := func(at int, with ...byte) []byte { return slices.Concat(file[:at], with, file[at+len(with):]) }
	edited := func(from, to string) []byte {
		return assemble(bytes.Replace(manifest, []byte(from), []byte(to), 1), builds)
	}
	for _, c := range []struct {
		cause string
		file  []byte
	}{
		{"cut short", nil},
		{"cut short", file[:headerSize-1]},
		{"cut short", file[:len(file)-1]},
		{"not a puregpu plugin", []byte("\x7fELF\x02\x01\x01")},
		{"damaged: it has", append(slices.Clone(file), 0)},
		{"checksum", patched(len(file)/2, ^file[len(file)/2])},
		{"header is damaged", patched(len(magic), 0)},
		{"header is damaged", patched(versionEnd, 0, 0, 1)},
		{"version 2 of the file format, which is newer", patched(len(magic), 2)},
		{"manifest is too large", patched(versionEnd, 1, 0, 16)},
		{"plugin is too large", patched(versionEnd+8, 1)},
		{"version 2 of the calling convention, which is newer", edited(`"convention":1`, `"convention":2`)},
		{"unknown calling convention", edited(`"convention":1,`, ``)},
		{"manifest is damaged", edited(`{`, `[`)},
		{"0 kernels", assemble([]byte(`{"convention":1}`), nil)},
		{"lies outside", assemble(manifest, builds[1:])},
		{"belong to no build", assemble(manifest, append(slices.Clone(builds), 0))},
		{"two kernels", edited("sample.Count", "sample.Mirror")},
		{"not printable", edited("sample.Count", `\n`)},
		{"groups of", edited("[64,1,1]", "[64,64,1]")},
		{"groups of", edited("[64,1,1]", "[64,0,1]")},
		{"shared memory", edited(`"sharedMemory":`, `"sharedMemory":99999`)},
		{"not made of numbers", edited(`"align":8`, `"align":3`)},
		{"bytes of values", edited(`"size":16,`, `"size":9223372036854775800,`)},
		{"repeated", edited("kernel.cl", "kernel.cu")},
		{"bytes of stack", edited(`"stack":`, `"stack":-`)},
		{"not a module", assemble(manifest, append([]byte("ELF"), builds[3:]...))},
	} {
		path := filepath.Join(t.TempDir(), "bad"+Extension)
		if err := os.WriteFile(path, c.file, 0o600); err != nil {
			t.Fatal(err)
		}
		kind := driver.ErrInvalidArgument
		if strings.HasSuffix(c.cause, "newer") {
			kind = driver.ErrNotSupported
		}
		if _, err := ReadFile(path); !errors.Is(err, kind) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("got %v, want %q", err, c.cause)
		}
	}
	if _, err := ReadFile("testdata"); !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("a folder gives %v", err)
	}
	if _, err := Decode(edited(`"kernel.cl"`, `"kernel.future","hint":1`)); err != nil {
		t.Errorf("an unknown format and an unknown field give %v", err)
	}
}

func TestSearchOrder(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	in := func(folder string) string { return filepath.Join(root, folder) }
	t.Setenv("PUREGPU_PLUGIN_PATH", strings.Join([]string{"", in("a"), in("b")}, string(filepath.ListSeparator)))
	t.Setenv("PLUGIN_PATH", in("c"))
	for _, variable := range []string{"HOME", "XDG_DATA_HOME", "AppData"} {
		t.Setenv(variable, in("home"))
	}
	add := func(folder string) string {
		path := filepath.Join(folder, "found"+Extension)
		if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		return path
	}
	add(".")
	if _, err := Find("found"); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), in("c")) {
		t.Errorf("with one in the working directory alone, got %v", err)
	}
	for _, folder := range []string{filepath.Join(usualBases()[0], "puregpu", "plugins"), in("c"), in("b"), in("a")} {
		if want := add(folder); must(Find("found")) != want {
			t.Errorf("found %s, want %s", must(Find("found")), want)
		}
	}
	for _, path := range []string{"found.pgpu", "./found", "other/found"} {
		if got := must(Find(path)); got != path {
			t.Errorf("the path %s became %s", path, got)
		}
	}
}

// FuzzDecode also seals its input as a file, since no mutation would get past the checksum.
func FuzzDecode(f *testing.F) {
	p := must(Decode(sample()))
	p.Kernels = p.Kernels[1:]
	p.Kernels[0].Builds = append(p.Kernels[0].Builds[:1], Build{Format: driver.PTX, Code: []byte("ptx")})
	small := must(p.Encode())
	manifest, builds := split(small)
	f.Add(manifest, builds)
	f.Add(small, []byte{})
	f.Fuzz(func(t *testing.T, manifest, builds []byte) {
		for _, file := range [][]byte{manifest, assemble(manifest, builds)} {
			p, err := Decode(file)
			if err != nil {
				if !errors.Is(err, driver.ErrInvalidArgument) && !errors.Is(err, driver.ErrNotSupported) {
					t.Fatalf("%v is of no known kind", err)
				}
				continue
			}
			again := must(Decode(must(p.Encode())))
			for i, k := range p.Kernels {
				if !reflect.DeepEqual(k.Builds, again.Kernels[i].Builds) {
					t.Fatalf("the builds of %s changed on their way through a file", k.Name)
				}
				if _, err := k.Function(Options{}); err != nil && !errors.Is(err, driver.ErrInvalidArgument) {
					t.Fatal(err)
				}
			}
		}
	})
}
