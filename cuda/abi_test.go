package cuda

import (
	"maps"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/puregpu/puregpu/internal/cudalike/abitest"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestBindingMatchesTheHeaders(t *testing.T) {
	targets, _ := filepath.Glob(filepath.Join(testenv.NeedToolFile(t, "targets"), "*", "include", "cuda.h"))
	if len(targets) == 0 {
		t.Fatal("the tools hold no cuda.h")
	}
	symbols := maps.Clone(driverSymbols)
	maps.Copy(symbols, runtimeSymbols)
	maps.Copy(symbols, compilerSymbols)
	abitest.Check(t, abitest.Vendor{
		Headers: "#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <nvrtc.h>\n",
		Flags:   []string{"-I", filepath.Dir(targets[0])},
		Symbols: symbols,
		Names:   regexp.MustCompile(`^(CU|cuda|NVRTC)`),
	})
}
