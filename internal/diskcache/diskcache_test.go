package diskcache

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (c *Cache) path(key string) string { return filepath.Join(c.dir, entryName(key)) }

func (c *Cache) has(key string) bool {
	_, ok := c.Get(key)
	return ok
}

func age(t *testing.T, path string, by time.Duration) {
	t.Helper()
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
}

func TestPutGetRemove(t *testing.T) {
	c := Open(filepath.Join(t.TempDir(), "new", "folder"))
	const key = "../any/text"
	for _, want := range []string{"first", "", "third"} {
		must(t, c.Put(key, []byte(want)))
		if got, ok := c.Get(key); !ok || string(got) != want {
			t.Errorf("got %q, %v, want %q", got, ok, want)
		}
	}
	for _, path := range []string{c.Dir(), c.path(key)} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	must(t, c.Remove(key))
	must(t, c.Remove(key))
	if _, ok := c.Get(key); ok {
		t.Error("a removed entry is still there")
	}
}

func TestFolderChoice(t *testing.T) {
	given, fromEnvironment := t.TempDir(), t.TempDir()
	t.Setenv("PUREGPU_CACHE", fromEnvironment)
	if filepath.Dir(Open(given).Dir()) != given || filepath.Dir(Open("").Dir()) != fromEnvironment {
		t.Errorf("got %q and %q", Open(given).Dir(), Open("").Dir())
	}
	t.Setenv("PUREGPU_CACHE", "")
	if base, err := os.UserCacheDir(); err == nil && Open("").Dir() != filepath.Join(base, "puregpu", userFolder()) {
		t.Errorf("the default is %q", Open("").Dir())
	}
	t.Setenv("PUREGPU_CACHE", "OFF")
	off := Open("")
	must(t, off.Put("key", []byte("data")))
	must(t, off.Remove("other"))
	if _, ok := off.Get("key"); ok || off != nil || off.Dir() != "" {
		t.Error("a cache that is off keeps entries")
	}
}

func TestAnyDamageIsAMiss(t *testing.T) {
	c := Open(t.TempDir())
	must(t, c.Put("key", []byte("some data")))
	entry, err := os.ReadFile(c.path("key"))
	must(t, err)
	for i := range entry {
		flipped := slices.Clone(entry)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, entry[:i], append(slices.Clone(entry), byte(i))} {
			must(t, os.WriteFile(c.path("key"), damaged, 0o600))
			if got, ok := c.Get("key"); ok {
				t.Fatalf("%x gave %q", damaged, got)
			}
		}
	}
	must(t, os.WriteFile(c.path("other"), entry, 0o600))
	if _, ok := c.Get("other"); ok {
		t.Error("one key's entry served another")
	}
}

func TestUnusableFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	c := Open(filepath.Join(file, "cache"))
	err := c.Put("key", []byte("data"))
	if _, ok := c.Get("key"); ok || err == nil {
		t.Errorf("Put gave %v, and Get %v", err, ok)
	}
}

func TestAbandonedFilesAreRemoved(t *testing.T) {
	c := Open(t.TempDir())
	must(t, c.Put("key", nil))
	ages := map[string]time.Duration{"old" + partialSuffix: 2 * abandonedAfter, "new" + partialSuffix: 0, "foreign": 2 * abandonedAfter}
	for name, by := range ages {
		must(t, os.WriteFile(filepath.Join(c.Dir(), name), nil, 0o600))
		age(t, filepath.Join(c.Dir(), name), by)
	}
	must(t, c.Put("key", nil))
	for name := range ages {
		if _, err := os.Stat(filepath.Join(c.Dir(), name)); (err != nil) != (name == "old"+partialSuffix) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheLeastRecentlyUsedEntriesMakeRoom(t *testing.T) {
	const size = 100
	for _, three := range []limits{{entries: 3, bytes: 1 << 20}, {entries: 100, bytes: 3 * int64(headerSize+size)}} {
		c := Open(t.TempDir())
		c.limits = three
		for i, key := range []string{"used", "unused", "younger"} {
			must(t, c.Put(key, make([]byte, size)))
			age(t, c.path(key), time.Duration(9-i)*markEvery)
		}
		c.Get("used")
		must(t, c.Put("new", make([]byte, size)))
		if !c.has("used") || c.has("unused") || !c.has("younger") || !c.has("new") {
			t.Errorf("%+v: the wrong entries went", three)
		}
	}
}

const writerVariable = "PUREGPU_TEST_CACHE_WRITER"

// The writers are this test in other processes. They replace and evict each other's entries.
func TestProcessesNeverMixTheirEntries(t *testing.T) {
	const size, kept = 50_000, 3
	if writer := os.Getenv(writerVariable); writer != "" {
		c, hits := Open(""), 0
		c.limits.entries = kept
		_, _ = io.Copy(io.Discard, os.Stdin) // so that all start together
		for i := range 200 {
			key := strconv.Itoa(i % (kept + 1))
			// Windows may refuse to replace a file that is in use.
			if err := c.Put(key, bytes.Repeat([]byte(writer+key), size)); err != nil && runtime.GOOS != "windows" {
				t.Fatal(err)
			}
			if got, ok := c.Get(key); ok {
				if hits++; !bytes.Equal(got, bytes.Repeat([]byte{got[0], key[0]}, size)) {
					t.Fatalf("entry %s has %d bytes that no one wrote", key, len(got))
				}
			}
		}
		if hits == 0 {
			t.Error("nothing was ever found")
		}
		return
	}
	dir := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	waiting, start, err := os.Pipe()
	must(t, err)
	for _, writer := range []string{"a", "b", "c"} {
		var output bytes.Buffer
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "PUREGPU_CACHE="+dir, writerVariable+"="+writer)
		child.Stdin, child.Stdout, child.Stderr = waiting, &output, &output
		must(t, child.Start())
		group.Go(func() {
			if err := child.Wait(); err != nil {
				t.Errorf("writer %s: %v\n%s", writer, err, &output)
			}
		})
	}
	must(t, errors.Join(start.Close(), waiting.Close()))
	group.Wait()
	if files, _ := os.ReadDir(Open(dir).Dir()); len(files) == 0 || len(files) > kept && runtime.GOOS != "windows" {
		t.Errorf("the folder holds %v", files)
	}
}

// FuzzEntry checks that a file is served only if it is what Put writes.
func FuzzEntry(f *testing.F) {
	c := Open(f.TempDir())
	f.Add(append(header("key", []byte("data")), "data"...))
	f.Add(header("other", nil))
	f.Fuzz(func(t *testing.T, file []byte) {
		must(t, os.MkdirAll(c.dir, 0o700))
		must(t, os.WriteFile(c.path("key"), file, 0o600))
		if data, ok := c.Get("key"); ok {
			must(t, c.Put("key", data))
			if written, err := os.ReadFile(c.path("key")); !bytes.Equal(written, file) {
				t.Errorf("%x was served, and Put writes %x, %v", file, written, err)
			}
		}
	})
}
