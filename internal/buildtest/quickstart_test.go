package buildtest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	text, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, text)
	}
	return string(text)
}

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Env = testenv.Root(t), append(os.Environ(), "CGO_ENABLED=0")
	return output(t, command)
}

// buildQuickstart returns a stripped binary, alone in its folder.
func buildQuickstart(t *testing.T, tags, linkerFlags string) string {
	path := filepath.Join(t.TempDir(), "quickstart.exe")
	goCommand(t, "build", "-tags", tags, "-ldflags", "-s -w "+linkerFlags, "-o", path, "./examples/quickstart")
	return path
}

func TestQuickstart(t *testing.T) {
	t.Setenv("PUREGPU_BACKEND", "")
	path := buildQuickstart(t, "", "")
	if text := output(t, exec.Command(path)); !strings.Contains(text, "GFLOP/s, result checked") {
		t.Errorf("it printed %q", text)
	}

	t.Run("multiplies files", func(t *testing.T) {
		s := must(gpu.NewSession(gpu.WithBackend(gpu.CPU)))
		defer func() { _ = s.Close() }()
		t.Chdir(t.TempDir())
		a := must(gpu.FromSlice(s, []float64{1, 2, 3, 4, 5, 6}, 2, 3))
		if err := errors.Join(s.Tensor().Save("a.npy", a), s.Tensor().Save("b.npy", must(s.Tensor().Transpose(a)))); err != nil {
			t.Fatal(err)
		}
		output(t, exec.Command(path, "a.npy", "b.npy", "c.npy"))
		if c := must(gpu.ToSlice[float64](must(s.Tensor().Load("c.npy")))); !slices.Equal(c, []float64{14, 32, 32, 77}) {
			t.Errorf("the product is %v", c)
		}
		if text, err := exec.Command(path, "a.npy", "a.npy", "d.npy").CombinedOutput(); err == nil || !bytes.Contains(text, []byte("[2 3]")) {
			t.Errorf("for shapes that do not fit it printed %q", text)
		}
	})

	// Go compiles a generic type's methods in each package that can reach it through a session's methods.
	t.Run("compiles little of the library again", func(t *testing.T) {
		archive := strings.TrimSpace(goCommand(t, "list", "-export", "-f", "{{.Export}}", "./examples/quickstart"))
		if size := must(os.Stat(archive)).Size(); size > 4<<20 {
			t.Errorf("its own package compiles to %d bytes", size)
		}
	})

	t.Run("is small and holds only the kernels that it can call", func(t *testing.T) {
		binary := must(os.ReadFile(path))
		if len(binary) > 20_000_000 {
			t.Errorf("it has %d bytes", len(binary))
		}
		for family, wanted := range map[string]bool{"matmul": true, "hash": false, "pq": false, "reduce": false} {
			bundles := must(filepath.Glob(filepath.Join(testenv.Root(t), "internal", "kernels", family, "gen", "builds", "*.zip")))
			linked := slices.ContainsFunc(bundles, func(bundle string) bool { return bytes.Contains(binary, must(os.ReadFile(bundle))) })
			if linked != wanted || len(bundles) == 0 {
				t.Errorf("of the %d kernels of %s, some are linked: %t", len(bundles), family, linked)
			}
		}
	})
}
