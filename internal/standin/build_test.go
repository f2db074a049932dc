package standin

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func counter(start string) Sources {
	return Sources{"counter.cc": []byte(`inline int count = ` + start + `;
extern "C" __attribute__((visibility("default"))) int next() { return count++; }`)}
}

func mustBuild(t *testing.T, sources Sources) string {
	t.Helper()
	path, err := Build(sources, "counter.cc")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBuildIsCachedByContent(t *testing.T) {
	Need(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	path := mustBuild(t, counter("1"))
	before, _ := os.Stat(path)
	after, _ := os.Stat(mustBuild(t, counter("1")))
	if !os.SameFile(before, after) {
		t.Error("the same source was compiled again")
	}
	if mustBuild(t, counter("2")) == path {
		t.Error("another source got the same library")
	}
}

// Calling compile directly passes over the lock, as separate processes do.
func TestRivalBuildsLeaveOneLibraryWhoseCopiesShareNothing(t *testing.T) {
	Need(t)
	path := filepath.Join(t.TempDir(), "counter.so")
	var rivals sync.WaitGroup
	for range 3 {
		rivals.Go(func() {
			if err := compile(path, counter("7"), append([]string{"counter.cc"}, commonFlags...)); err != nil {
				t.Error(err)
				return
			}
			library, err := OpenCopy(path)
			if err != nil {
				t.Error(err)
			} else if first := int32(library.Lookup("next").Call()); first != 7 {
				t.Errorf("a copy starts counting at %d, want 7", first)
			}
		})
	}
	rivals.Wait()
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}
