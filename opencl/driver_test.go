package opencl

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/kernels/selftest/gen"
	"github.com/puregpu/puregpu/internal/standin"
	"github.com/puregpu/puregpu/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err, want error, detail string) {
	t.Helper()
	if !errors.Is(err, want) || !strings.Contains(err.Error(), detail) {
		t.Errorf("got %v, want %q about %q", err, want, detail)
	}
}

func openFirst(t *testing.T, cacheDir string) *device {
	testenv.NeedSelected(t, "opencl")
	opened, err := New(Options{CacheDir: cacheDir}).Open(0)
	testenv.NeedBackend(t, "opencl", err)
	t.Cleanup(func() { must(t, opened.Close()) })
	return opened.(*device)
}

func TestAMissingOrOldLoaderSaysWhy(t *testing.T) {
	standin.Need(t)
	old, err := standin.Build(standin.Sources{"old.cc": []byte(`extern "C" __attribute__((visibility("default"))) void clGetPlatformIDs() {}`)}, "old.cc")
	must(t, err)
	for library, reason := range map[string]string{filepath.Join(t.TempDir(), "absent.so"): "absent.so", old: "older than OpenCL 1.2"} {
		_, err := New(Options{Library: library}).Devices()
		expectError(t, err, driver.ErrBackendNotAvail, reason)
	}
}

func TestADeviceThatLacksSomethingDoesNotOpen(t *testing.T) {
	lesser := *openFirst(t, "off").adapter
	lesser.unusable = errors.New("it lacks a compiler")
	d := &Driver{adapters: func() ([]*adapter, error) { return []*adapter{&lesser}, nil }}
	_, err := d.Open(0)
	expectError(t, err, driver.ErrBackendNotAvail, "lacks a compiler")
	_, err = d.Open(1)
	expectError(t, err, driver.ErrBackendNotAvail, "no device 1")
}

// PoCL installs handlers for these signals when it starts, and LLVM when it compiles.
func TestGoKeepsItsSignals(t *testing.T) {
	k, err := openFirst(t, "off").Load(gen.MixKernel.Describe())
	must(t, err)
	must(t, k.Close())
	var missing *int
	var zero int
	for name, fault := range map[string]func(){"nil dereference": func() { zero = *missing }, "division": func() { zero = 1 / zero }} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("a %s did not panic", name)
				}
			}()
			fault()
		}()
	}
}

func TestBinariesAreCachedAndMayBeDamaged(t *testing.T) {
	folder := t.TempDir()
	d := openFirst(t, folder)
	load := func() error {
		k, err := d.Load(gen.MixKernel.Describe())
		if err == nil {
			err = k.Close()
		}
		return err
	}
	must(t, load())
	working := d.cl
	broken := *working
	broken.CreateProgramWithSource = dl.Proc(dl.NewCallback(func() uintptr { return 0 }))
	d.cl = &broken
	must(t, load())

	must(t, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return os.Truncate(path, 100)
	}))
	if load() == nil {
		t.Error("a damaged binary was loaded")
	}
	d.cl = working
	must(t, load())
}

func foreign(code string, params ...driver.Param) *driver.Program {
	return &driver.Program{
		Name: "subject", GroupSize: [3]int{1, 1, 1},
		Foreign: &driver.Foreign{Format: driver.OpenCLC, Code: []byte(code), Entry: "k", Params: params},
	}
}

func TestACompileErrorBringsTheLog(t *testing.T) {
	_, err := openFirst(t, "off").Load(foreign("kernel void k() { undeclared = 1; }"))
	expectError(t, err, driver.ErrKernelFailed, "undeclared")
}

func TestForeignSignaturesAreChecked(t *testing.T) {
	const code = "kernel void k(global int* y, int a) { *y = a; }"
	d, buffer, word, long := openFirst(t, "off"), driver.Param{}, driver.Param{Size: 4}, driver.Param{Size: 8}
	for reason, params := range map[string][]driver.Param{
		"2 parameters, not 1":      {buffer},
		"0 is no value of 8 bytes": {long, word},
		"1 is no value of 8 bytes": {buffer, long},
		"parameter 1 is no buffer": {buffer, buffer},
	} {
		_, err := d.Load(foreign(code, params...))
		expectError(t, err, driver.ErrInvalidArgument, reason)
	}

	k, err := d.Load(foreign(code, buffer, word))
	must(t, err)
	m, err := d.Alloc(1024)
	must(t, err)
	s, err := d.NewStream()
	must(t, err)
	err = s.Launch(k, &driver.Launch{Groups: [3]int{1, 1, 1}, Buffers: []driver.Range{{Memory: m, Offset: 4, Size: 4}}, Args: make([]byte, 8)})
	expectError(t, err, driver.ErrInvalidArgument, "offset")
	must(t, errors.Join(s.Close(), m.Free(), k.Close()))
}
