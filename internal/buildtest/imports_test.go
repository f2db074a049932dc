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
	`^(driver|internal/(adapters|dl|errs|ints|layout|parallel|diskcache|pci))$`,
	`^(internal/)?kernels`,
	`^(cpu|cuda|metal|rocm|vulkan|opencl|webgpu|internal/(cudalike|simd|host|tensorfile|verify|cublas|sandbox))`,
	`^gpu/device$`,
	`/gen$`,
	`^internal/(plan|plugin|batch|algebra|curves|sealed|rns)`,
	`^gpu/(tensor|crypto|zk|lattice|fhe|dex)`,
	`^gpu/ml$`,
	`^gpu$`,
	`^(cmd|examples|internal/(benchmark|kernelc|toysetup))`,
	`^(conformance|internal/(conformance|standin|testenv|buildtest|doctest|anyargs|cudalike/abitest))`,
}

var soleImporters = map[string]string{"ebitengine/purego": "internal/dl", "tetratelabs/wazero": "internal/sandbox"}

func layerOf(path string) int {
	for layer, pattern := range slices.Backward(layers) {
		if regexp.MustCompile(pattern).MatchString(path) {
			return layer
		}
	}
	return -1
}

func TestImportsPointDown(t *testing.T) {
	listing := goCommand(t, "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		if layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, module); ours && layerOf(imported) > layerOf(importer) {
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			}
			for dependency, only := range soleImporters {
				if strings.Contains(path, dependency) && importer != only {
					t.Errorf("%s imports %s", importer, path)
				}
			}
		}
	}
}

// A user may pair that module with a later library, whose internal packages have changed.
func TestGroth16UsesOnlyTheExportedAPI(t *testing.T) {
	if imports := goCommand(t, "list", "-C", "groth16", "-f", "{{.Imports}}", "./..."); strings.Contains(imports, module+"internal/") {
		t.Errorf("it imports %s", imports)
	}
}
