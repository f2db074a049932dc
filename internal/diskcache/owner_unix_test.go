//go:build linux || darwin

package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

const nobody = 65534

func TestWhatOthersCouldHaveWrittenIsNotUsed(t *testing.T) {
	swapForLink := func(path string) error {
		return errors.Join(os.Rename(path, path+"2"), os.Symlink(filepath.Base(path)+"2", path))
	}
	exposures := map[string]func(path string) error{
		"open to the group": func(path string) error { return os.Chmod(path, 0o720) },
		"open to all":       func(path string) error { return os.Chmod(path, 0o702) },
		"a link":            swapForLink,
		"a pipe":            func(path string) error { return errors.Join(os.RemoveAll(path), syscall.Mkfifo(path, 0o600)) },
	}
	if os.Geteuid() == 0 {
		exposures["another user's"] = func(path string) error { return os.Chown(path, nobody, nobody) }
	}
	for name, expose := range exposures {
		c := Open(t.TempDir())
		must(t, c.Put("key", []byte("data")))
		must(t, expose(c.path("key")))
		if c.has("key") {
			t.Errorf("an entry that is %s was served", name)
		}
		if err := c.Put("key", []byte("data")); err != nil || !c.has("key") {
			t.Errorf("an entry that is %s was not replaced: %v", name, err)
		}
		must(t, expose(c.dir))
		if c.has("key") || c.Put("other", nil) == nil || c.Remove("key") == nil {
			t.Errorf("a folder that is %s was used", name)
		}
	}
}

// becomeOrdinary gives up root's power over permissions until the test ends.
func becomeOrdinary(t *testing.T) {
	if os.Geteuid() != 0 {
		return
	}
	if err := syscall.Seteuid(nobody); err != nil {
		t.Skipf("root cannot become another user here: %v", err)
	}
	t.Cleanup(func() { must(t, syscall.Seteuid(0)) })
	if !isOpenToAll(os.TempDir()) {
		t.Skip("the temporary folder is root's own")
	}
}

func isOpenToAll(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode().Perm() == 0o777
}

func TestAReadOnlyFolderStillServes(t *testing.T) {
	becomeOrdinary(t)
	c := Open(t.TempDir())
	must(t, c.Put("key", []byte("data")))
	age(t, c.path("key"), 2*markEvery)
	must(t, errors.Join(os.Chmod(c.path("key"), 0o400), os.Chmod(c.dir, 0o500)))
	defer func() { must(t, os.Chmod(c.dir, 0o700)) }()
	for _, err := range []error{c.Put("key", []byte("other")), c.Remove("key")} {
		if !errors.Is(err, fs.ErrPermission) {
			t.Errorf("a change gave %v", err)
		}
	}
	if got, _ := c.Get("key"); string(got) != "data" {
		t.Errorf("got %q", got)
	}
}

// A container's volume is often open to all.
func TestAnOpenFolderHoldsAPrivateOne(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o777))
	if c := Open(dir); c.Put("key", nil) != nil || !c.has("key") {
		t.Error("the cache does not work")
	}
}
