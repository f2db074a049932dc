package buildtest

import (
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

func TestNodlopenIsStatic(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has static binaries to tell apart")
	} else if !testenv.Full() {
		t.Skip("it compiles the library again, and runs with PUREGPU_BACKENDS set")
	}
	path := buildQuickstart(t, "nodlopen", "")
	binary := must(elf.Open(path))
	defer func() { _ = binary.Close() }()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Fatal("it needs a dynamic loader")
	}
	runInItsFolder(t, path)
}

func TestMuslCanLoadTheBinary(t *testing.T) {
	const loader = "/lib/ld-musl-x86_64.so.1"
	if !testenv.Full() || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs on linux/amd64, with PUREGPU_BACKENDS set")
	}
	testenv.NeedSystemFile(t, loader)
	path := buildQuickstart(t, "", "-I "+loader)
	copied := filepath.Join(filepath.Dir(path), loader)
	if err := errors.Join(os.Mkdir(filepath.Dir(copied), 0o700), os.WriteFile(copied, must(os.ReadFile(loader)), 0o700)); err != nil {
		t.Fatal(err)
	}
	runInItsFolder(t, path)
}

// runInItsFolder runs the quickstart with its own folder as the root.
func runInItsFolder(t *testing.T, path string) {
	chroot, err := exec.LookPath("chroot")
	if err != nil || exec.Command(chroot, "/", "true").Run() != nil {
		t.Skip("an empty root takes chroot and the right to use it")
	}
	t.Setenv("PUREGPU_BACKEND", "")
	if text := output(t, exec.Command(chroot, filepath.Dir(path), "/"+filepath.Base(path))); !strings.Contains(text, "cpu:0") {
		t.Errorf("in an empty root it printed %q", text)
	}
}
