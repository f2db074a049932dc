package kernelc

import (
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

func TestMetallibsAreBuiltOnAMacAndKeptWhileCurrent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for xcrun is a shell script")
	}
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "xcrun"), []byte("#!/bin/sh\ncp kernel.metal kernel.metallib\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	defer func(original func() bool) { hasMetalCompiler = original }(hasMetalCompiler)

	kernel := &Translation{Kernel: &source.Kernel{Object: types.NewFunc(token.NoPos, nil, "K", nil)}}
	p := &Package{Dir: t.TempDir(), Translations: []*Translation{kernel}}
	for i, step := range []struct {
		onMac                bool
		msl, other, metallib string
	}{
		{false, "first", "a", ""},
		{true, "first", "a", "first"},
		{false, "first", "b", "first"},
		{false, "second", "b", ""},
		{true, "third", "b", "third"},
	} {
		hasMetalCompiler = func() bool { return step.onMac }
		kernel.Sources = Builds{driver.MSL: []byte(step.msl), driver.OpenCLC: []byte(step.other)}
		if stale := p.Stale(); (stale == nil) != (i == 1) {
			t.Errorf("before step %d, the stale files are %q", i, stale)
		}
		if err := p.Write(t.Context(), false); err != nil {
			t.Fatal(err)
		}
		bundle, _ := os.ReadFile(p.bundleFile(kernel))
		metallib, _ := (&driver.Program{Bundle: string(bundle)}).Build(driver.Metallib)
		if stale := p.Stale(); string(metallib) != step.metallib || stale != nil {
			t.Errorf("after step %d, the metallib is %q and the stale files are %q", i, metallib, stale)
		}
	}
}
