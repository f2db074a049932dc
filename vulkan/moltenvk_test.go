package vulkan

import (
	"runtime"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

func TestAMacTriesEachLoaderAndThenMoltenVK(t *testing.T) {
	want := []string{
		"libvulkan.1.dylib", "/sdk/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib",
		"libMoltenVK.dylib", "/sdk/lib/libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib",
	}
	if got := systemLibraries("darwin", "/sdk"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestALibraryThatLoadsButDoesNotWorkIsPassedOver(t *testing.T) {
	libraries := systemLibraries(runtime.GOOS, "")
	want, err := openInstance(libraries, nil)
	testenv.NeedBackend(t, "vulkan", err)
	other := map[string]string{"linux": "libc.so.6", "darwin": "/usr/lib/libSystem.B.dylib", "windows": "kernel32.dll"}[runtime.GOOS]
	if got, err := openInstance(append([]string{other}, libraries...), nil); got != want {
		t.Errorf("got another instance, or %v", err)
	}
}
