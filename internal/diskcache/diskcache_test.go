package diskcache

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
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
	if Open(given).Dir() != given || Open("").Dir() != fromEnvironment {
		t.Errorf("got %q and %q", Open(given).Dir(), Open("").Dir())
	}
	t.Setenv("PUREGPU_CACHE", "")
	if base, err := os.UserCacheDir(); err == nil && Open("").Dir() != filepath.Join(base, "puregpu") {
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
	old := time.Now().Add(-2 * abandonedAfter)
	times := map[string]time.Time{partialPrefix + "old": old, partialPrefix + "new": time.Now(), "foreign": old}
	for name, modified := range times {
		must(t, os.WriteFile(filepath.Join(c.Dir(), name), nil, 0o600))
		must(t, os.Chtimes(filepath.Join(c.Dir(), name), modified, modified))
	}
	must(t, c.Put("key", nil))
	for name := range times {
		if _, err := os.Stat(filepath.Join(c.Dir(), name)); (err != nil) != (name == partialPrefix+"old") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// A Cache holds no state, so goroutines meet just as processes would.
func TestWritersNeverMix(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for writer := range byte(4) {
		group.Go(func() {
			c := Open(dir)
			for range 30 {
				err := c.Put("key", bytes.Repeat([]byte{writer}, 50_000))
				got, ok := c.Get("key")
				// Windows may refuse to replace or to read a file that is in use.
				if (err != nil || !ok) && runtime.GOOS != "windows" || ok && bytes.Count(got, got[:1]) != 50_000 {
					t.Errorf("Put gave %v, and Get %d bytes, %v", err, len(got), ok)
				}
			}
		})
	}
	group.Wait()
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}
