package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

// outsideModule copies testdata/outside to a module of its own, which depends on this checkout.
func outsideModule(t *testing.T) string {
	const library = "github.com/puregpu/puregpu"
	testenv.NeedTool(t, "go")
	root, dir := testenv.Root(t), t.TempDir()
	err := os.CopyFS(dir, os.DirFS("testdata/outside"))
	for _, name := range []string{"go.mod", "go.sum"} {
		text, readErr := os.ReadFile(filepath.Join(root, name))
		if name == "go.mod" {
			text = fmt.Appendf([]byte(strings.Replace(string(text), library, "example.com/outside", 1)),
				"require %[1]s v0.0.0\nreplace %[1]s => %[2]q\ntool %[1]s/cmd/puregpu\n", library, root)
		}
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		err = os.WriteFile(filepath.Join(dir, name), text, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// goIn runs the go command, and expects it to print each of want.
func goIn(t *testing.T, dir string, fails bool, args []string, want ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if (err != nil) != fails {
		t.Fatalf("go %v gave %v:\n%s", args, err, output)
	}
	for _, text := range want {
		if !strings.Contains(string(output), text) {
			t.Errorf("go %v did not print %q:\n%s", args, text, output)
		}
	}
}

func TestAnotherModuleBuildsKernelsAndADriver(t *testing.T) {
	dir := outsideModule(t)
	goIn(t, dir, true, []string{"tool", "puregpu", "vet", "./refused"}, "refused.go:8:", "append", "refused.go:15:", "barrier")
	goIn(t, dir, true, []string{"tool", "puregpu", "build", "."}, "is marked //simt:kernel")
	goIn(t, dir, false, []string{"tool", "puregpu", "vet", "--json", "./sums"}, `"sums.Totals"`)

	path := os.Getenv("PATH")
	t.Setenv("PATH", filepath.Dir(testenv.NeedTool(t, "go")))
	if _, err := exec.LookPath("glslangValidator"); err != nil {
		// In this process: with no C compiler on the path, go tool would compile the whole library again.
		t.Chdir(filepath.Join(dir, "sums"))
		if stdout, stderr := invoke(t, 0, "build"); !strings.Contains(stdout+stderr, "install glslangValidator") {
			t.Errorf("without the compilers, build printed %s%s", stdout, stderr)
		}
	}
	t.Setenv("PATH", path)

	if !testenv.Full() {
		t.Skip("the rest, which compiles the whole suite again, runs with PUREGPU_BACKENDS set")
	}
	testenv.NeedTool(t, "glslangValidator")
	testenv.NeedTool(t, "nvcc")
	goIn(t, dir, false, []string{"generate", "./sums"}, "wrote")
	want := []string{"ran on outside", "--- PASS: TestConformance/MatMulOnRandomViews/outside"}
	for _, backend := range gpu.Backends() {
		want = append(want, "ran on "+backend.String())
	}
	if library := testenv.WebGPULibrary(); library != "" {
		alone := t.TempDir() // its neighbours would hide the system's libraries
		if err := os.Symlink(library, filepath.Join(alone, filepath.Base(library))); err != nil {
			t.Fatal(err)
		}
		t.Setenv("LD_LIBRARY_PATH", alone)
		want = append(want, "ran on webgpu")
	}
	goIn(t, dir, false, []string{"test", "-v", "-run", "Kernels|Conformance/(Copies|Streams|Events|MatMulOnRandomViews)", "."}, want...)
}
