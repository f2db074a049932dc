package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/plugin"
	"github.com/puregpu/puregpu/internal/testenv"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestCommittedPluginsAreCurrent(t *testing.T) {
	testenv.NeedTool(t, "go")
	all, err := kernelc.Packages(".", kernelc.Options{}, "../../examples/plugin/stats", "../../internal/benchmark/custom")
	if succeed(t, err); len(all) != 2 {
		t.Fatalf("found %d packages", len(all))
	}
	for packages := range slices.Chunk(all, 1) {
		source := filepath.Dir(packages[0].Dir)
		p, err := plugin.ReadFile(source + plugin.Extension)
		succeed(t, err)
		if !kernelc.IsPluginOf(p, packages) {
			t.Errorf("%s.pgpu is stale; run go generate in its folder", source)
		}
		if p.Kernels[0].SourceDigest = ""; kernelc.IsPluginOf(p, packages) {
			t.Error("a plugin of other sources passes for current")
		}
	}
}

func TestBuildingAPlugin(t *testing.T) {
	invoke(t, 1, "build", "-o", "stats.pgpu")
	t.Setenv("PUREGPU_CACHE", "off")
	tools := []string{testenv.NeedTool(t, "go"), testenv.NeedTool(t, "clang-19"), testenv.NeedTool(t, "wasm-ld-19")}
	bin, output := t.TempDir(), filepath.Join(t.TempDir(), "out.pgpu")
	args := []string{"build", "-plugin", "-o", output, "../../examples/plugin/stats"}
	t.Setenv("PATH", bin)
	install := func(tool string) { succeed(t, os.Symlink(tool, filepath.Join(bin, filepath.Base(tool)))) }

	install(tools[0])
	if _, stderr := invoke(t, 1, args...); !strings.Contains(stderr, "install clang and wasm-ld") {
		t.Errorf("without clang it printed %q", stderr)
	}
	install(tools[1])
	install(tools[2])
	var files [2][]byte
	for i := range files {
		if stdout, _ := invoke(t, 0, args...); !strings.Contains(stdout, "install nvcc") {
			t.Errorf("without nvcc it printed %q", stdout)
		}
		var err error
		files[i], err = os.ReadFile(output)
		succeed(t, err)
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("two builds differ")
	}
	p, err := plugin.Decode(files[0])
	succeed(t, err)
	if f32x4Div := []byte{0xfd, 0xe7, 0x01}; !bytes.Contains(p.Kernels[0].Builds[0].Code, f32x4Div) {
		t.Errorf("%s was not vectorised", p.Kernels[0].Name)
	}

	succeed(t, gpu.LoadPlugin(output))
	rescale, err := gpu.LookupKernel("stats.Rescale")
	succeed(t, err)
	s, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
	succeed(t, err)
	defer func() { succeed(t, s.Close()) }()
	// The last group is whole, nearly whole, and nearly empty. What follows the buffer must stay.
	for _, count := range []int{512, 511, 513} {
		x, err := gpu.FromSlice(s, slices.Repeat([]float32{3}, 1024), 1024)
		succeed(t, err)
		succeed(t, s.Launch(rescale, gpu.Cover(1024, 256), x.Span().Range(0, 4*count), float32(2), float32(6)))
		got, err := gpu.ToSlice[float32](x)
		succeed(t, err)
		if !slices.Equal(got, append(slices.Repeat([]float32{0.25}, count), slices.Repeat([]float32{3}, 1024-count)...)) {
			t.Errorf("%d elements became %v", count, got)
		}
	}
}
