// Package standin builds the parts that stand-in GPU drivers share: a cache of
// libraries compiled at test time, and an executor that runs CUDA C on the host.
// It is for tests alone. A run on a stand-in is never a run on hardware.
package standin

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/testenv"
)

const compiler = "g++"

const canRun = runtime.GOOS == "linux" && dl.Supported

// Need ends the test unless stand-ins can be built and loaded here.
func Need(t testing.TB) {
	t.Helper()
	if !canRun {
		t.Skip("stand-ins need Linux, and a build that loads shared libraries")
	}
	testenv.NeedTool(t, compiler)
}

// Sources maps the names of C++ files to their contents.
type Sources map[string][]byte

// ReadSources returns the files of one folder.
func ReadSources(files fs.FS, folder string) (Sources, error) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	sources := Sources{}
	for _, entry := range entries {
		if sources[entry.Name()], err = fs.ReadFile(files, folder+"/"+entry.Name()); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// Symbols stay private to each library, so that copies of one share no state.
var commonFlags = []string{
	"-std=c++17", "-shared", "-fPIC", "-pipe", "-fvisibility=hidden", "-fno-gnu-unique",
	"-U_FORTIFY_SOURCE", "-Wl,-Bsymbolic", "-Wl,-z,defs",
}

var compilerVersion = sync.OnceValues(func() ([]byte, error) {
	if !canRun {
		return nil, fmt.Errorf("stand-ins do not run in this build for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	return exec.Command(compiler, "--version").Output()
})

// builds holds a lock for each library, so that a process compiles it once.
var builds sync.Map

// Build returns the path of the shared library that the compiler makes when it
// is given args in a folder that holds the sources. The result is cached by
// content, and several processes may ask for it at once.
func Build(sources Sources, args ...string) (string, error) {
	version, err := compilerVersion()
	if err != nil {
		return "", err
	}
	args = slices.Concat(commonFlags, args)
	key := fmt.Appendf(nil, "%s %q %q", runtime.GOARCH, version, args)
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		key = fmt.Appendf(key, " %q %x", name, sha256.Sum256(sources[name]))
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	path := filepath.Join(cache, "puregpu", "standin", fmt.Sprintf("%x.so", sha256.Sum256(key)))

	lock, _ := builds.LoadOrStore(path, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, compile(path, sources, args)
}

// compile works in a folder of its own and renames the result into place, so no
// other process sees half a library.
func compile(path string, sources Sources, args []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), "build")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for name, text := range sources {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o600); err != nil {
			return err
		}
	}
	command := exec.Command(compiler, slices.Concat(args, []string{"-o", "library.so"})...)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", compiler, err, output)
	}
	return os.Rename(filepath.Join(folder, "library.so"), path)
}

var copies atomic.Int64

// OpenCopy loads a copy of a library, which has global variables of its own.
// The file is gone on return, but the loader still knows the copy by its Name.
func OpenCopy(path string) (*dl.Library, error) {
	image, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), "copy")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	name := filepath.Join(folder, fmt.Sprintf("standin%d.so", copies.Add(1)))
	if err := os.WriteFile(name, image, 0o600); err != nil {
		return nil, err
	}
	return dl.Open(name)
}
