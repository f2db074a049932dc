package rocm

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/cudalike/abitest"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestBindingMatchesTheHeadersOfHIP5(t *testing.T) {
	symbols := maps.Clone(runtimeSymbols)
	maps.Copy(symbols, compilerSymbols)
	abitest.Check(t, abitest.Vendor{
		Headers: "#include <hip/hip_runtime_api.h>\n#include <hip/hiprtc.h>\n",
		// The macro leaves out C++ overloads, which would make a function's type ambiguous.
		Flags:   []string{"-I", testenv.NeedToolFile(t, "hip5/usr/include"), "-D__HIP_PLATFORM_AMD__", "-D__HIP_DISABLE_CPP_FUNCTIONS__"},
		Symbols: symbols,
		Names:   regexp.MustCompile(`^(hip|HIP|offsetof)`),
		Absent:  []string{"memoryTypeDevice6", "targetOffset6", "hipGetDevicePropertiesR0600"},
	})
}

func TestAMDsRuntimeBinds(t *testing.T) {
	path := needLibrary(t, "libamdhip64.so.6")
	if _, err := cudalike.Bind([]string{path}, runtimeSymbols, explain); err != nil {
		t.Fatal(err)
	}
	_, err := New(Options{Library: path}).Devices()
	if err != nil && (!errors.Is(err, driver.ErrBackendNotAvail) || !strings.Contains(err.Error(), "no AMD GPU is visible")) {
		t.Errorf("got %v, want devices or the reason why there are none", err)
	}
}
