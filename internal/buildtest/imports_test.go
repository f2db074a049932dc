package buildtest

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/puregpu/puregpu/"

// layers lists the library's packages from the bottom up. A package belongs to
// the last pattern that it matches, and imports none from a later one.
var layers = []string{
	`^(driver|internal/(dl|layout|parallel|diskcache|pci))$`,
	`^kernels`,
	`^(cpu|cuda|metal|rocm|vulkan|opencl|webgpu|internal/(cudalike|host|tensorfile|verify|cublas|sandbox))`,
	`^gpu/device$`,
	`/gen$`,
	`^internal/(plan|plugin|batch|algebra|curves|rns)`,
	`^gpu/(tensor|crypto|zk|lattice|fhe|dex)`,
	`^gpu/ml$`,
	`^gpu$`,
	`^(cmd|examples|internal/(benchmark|kernelc|toysetup))`,
}

func layerOf(path string) int {
	for layer, pattern := range slices.Backward(layers) {
		if regexp.MustCompile(pattern).MatchString(path) {
			return layer
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	listing := goCommand(t, "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...", "./examples/...")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		importer, ours := strings.CutPrefix(paths[0], module)
		if !ours {
			continue
		}
		if layerOf(importer) < 0 {
			t.Errorf("%s ships with the library but is in no layer", importer)
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, module); ours && layerOf(imported) > layerOf(importer) {
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			}
			if strings.Contains(path, "ebitengine/purego") && importer != "internal/dl" {
				t.Errorf("%s imports purego", importer)
			}
		}
	}
}
