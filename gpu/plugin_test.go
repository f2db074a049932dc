package gpu_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/plugin"
)

const samplePlugin = "../internal/plugin/testdata/version1.pgpu"

// counter launches the sample's kernel Count on the CPU.
type counter struct {
	*testing.T
	s      *gpu.Session
	kernel *gpu.Kernel
}

func newCounter(t *testing.T, options gpu.PluginOptions) counter {
	t.Setenv("PUREGPU_CACHE", "off")
	loadErr := gpu.LoadPluginWith(samplePlugin, options)
	kernel, lookupErr := gpu.LookupKernel("sample.Count")
	s, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
	if err := errors.Join(loadErr, lookupErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return counter{t, s, kernel}
}

func (c counter) start(words, groups, index, rounds int) *gpu.Tensor {
	counts, err := c.s.Tensor().Zeros(gpu.Uint32, words)
	if err == nil {
		err = c.s.Launch(c.kernel, gpu.Cover(groups, 1), counts, index, rounds)
	}
	if err != nil {
		c.Fatal(err)
	}
	return counts
}

func (c counter) expectWorking() {
	c.Helper()
	if got, err := gpu.ToSlice[uint32](c.start(2, 200, 1, 500)); err != nil || !slices.Equal(got, []uint32{0, 100_000}) {
		c.Errorf("counted %v, %v", got, err)
	}
}

func TestASessionOutlivesAPluginsFailures(t *testing.T) {
	const limit = 300 * time.Millisecond
	for name, c := range map[string]struct {
		options                      gpu.PluginOptions
		words, groups, index, rounds int
		want                         error
		cause                        string
	}{
		"trap":           {gpu.PluginOptions{}, 1, 9, 1 << 28, 1, gpu.ErrKernelFailed, "out of bounds memory access"},
		"untrusted trap": {gpu.PluginOptions{Untrusted: true}, 1, 9, 1 << 28, 1, gpu.ErrKernelFailed, "out of bounds memory access"},
		"memory":         {gpu.PluginOptions{MemoryLimit: 1 << 20}, 1 << 18, 1, 0, 1, gpu.ErrOutOfMemory, "limit is 1048576"},
		"endless loop":   {gpu.PluginOptions{Untrusted: true, TimeLimit: limit}, 1, 4, 0, -1, context.DeadlineExceeded, "limit of 300ms"},
		"endless grid":   {gpu.PluginOptions{TimeLimit: limit}, 1, 1 << 30, 0, 1000, context.DeadlineExceeded, "limit of 300ms"},
	} {
		t.Run(name, func(t *testing.T) {
			counter := newCounter(t, c.options)
			counter.start(c.words, c.groups, c.index, c.rounds)
			runtime.GC() // which a kernel must not hold up
			if err := counter.s.Sync(); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("got %v, want %q", err, c.cause)
			}
			if got, err := gpu.ToSlice[uint32](counter.start(1, 3, 0, 2)); err != nil || got[0] != 6 {
				t.Errorf("afterwards it counted %v, %v", got, err)
			}
		})
	}
}

func TestCloseStopsAPlugin(t *testing.T) {
	for rounds, options := range map[int]gpu.PluginOptions{1000: {}, -1: {Untrusted: true, TimeLimit: time.Hour}} {
		c := newCounter(t, options)
		c.expectWorking()
		c.start(1, 1<<30, 0, rounds)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		err := c.s.SyncContext(ctx)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the wait gave %v", err)
		}
		if err := c.s.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestLoadingPlugins(t *testing.T) {
	t.Cleanup(gpu.ForgetPlugins)
	newCounter(t, gpu.PluginOptions{}).expectWorking()
	dir := t.TempDir()
	t.Setenv("PUREGPU_PLUGIN_PATH", dir)
	p, err := plugin.ReadFile(samplePlugin)
	if err != nil {
		t.Fatal(err)
	}
	install := func(name string, kernels ...string) error {
		for i, kernel := range kernels {
			p.Kernels[i].Name = kernel
		}
		file, err := p.Encode()
		return errors.Join(err, os.WriteFile(filepath.Join(dir, name+".pgpu"), file, 0o600), gpu.LoadPlugin(name))
	}
	if err := errors.Join(install("copy"), install("other", "other.A", "other.B"), install("other", "other.A", "other.C")); err != nil {
		t.Fatal(err)
	}
	if err := install("rival", "rival.A", "sample.Count"); !errors.Is(err, gpu.ErrInvalidArgument) || !strings.Contains(err.Error(), "already loaded") {
		t.Errorf("a second sample.Count gave %v", err)
	}
	if got := gpu.PluginKernels(); !slices.Equal(got, []string{"other.A", "other.C", "sample.Count", "sample.Mirror"}) {
		t.Errorf("the kernels are %v", got)
	}
	if _, err := gpu.LookupKernel("other.B"); !errors.Is(err, gpu.ErrInvalidArgument) {
		t.Errorf("a kernel that was replaced gave %v", err)
	}
	if err := gpu.LoadPlugin("absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing plugin gave %v", err)
	}
	if err := gpu.LoadPluginWith(samplePlugin, gpu.PluginOptions{MemoryLimit: -1}); !errors.Is(err, gpu.ErrInvalidArgument) {
		t.Errorf("a negative limit gave %v", err)
	}
}
