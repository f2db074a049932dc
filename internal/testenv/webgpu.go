package testenv

import (
	"os"
	"path/filepath"
)

// WebGPULibrary returns the path of the wgpu-native that scripts/install-tools.sh
// installs, or "" to leave the search to the system's loader.
func WebGPULibrary() string {
	if prefix := os.Getenv("PUREGPU_TOOLS"); prefix != "" {
		return filepath.Join(prefix, "lib", "libwgpu_native.so")
	}
	return ""
}
