package standin

import (
	"embed"
	"maps"
	"strings"
	"sync"

	"github.com/puregpu/puregpu/internal/dl"
)

//go:embed native
var native embed.FS

// nativeSources returns the embedded files whose names start with a prefix.
func nativeSources(prefixes ...string) (Sources, error) {
	sources, err := ReadSources(native, "native")
	maps.DeleteFunc(sources, func(name string, _ []byte) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return false
			}
		}
		return true
	})
	return sources, err
}

// Header returns abi.h, through which a stand-in driver runs kernels.
func Header() (Sources, error) { return nativeSources("abi") }

// Executor returns the function that runs a launch: Execute in abi.h. A process
// has one, because it handles the signals of faulting kernels.
func Executor() (dl.Proc, error) { return executor() }

var executor = sync.OnceValues(func() (dl.Proc, error) {
	sources, err := nativeSources("abi", "executor")
	if err != nil {
		return 0, err
	}
	return buildFunction("standin_execute", sources, "-O2", "-pthread", "executor.cc", "-ldl")
})

// The sanitizers report to handlers in the prelude, so their library is left out.
var kernelArgs = []string{
	"-O1", "-fno-strict-aliasing", "-fno-math-errno", "-fno-exceptions", "-fno-threadsafe-statics",
	"-fstack-clash-protection", "-fsanitize=alignment,bounds", "-fno-sanitize-recover=all", "-w",
	"prelude_entry.cc", "-nodefaultlibs", "-lm", "-lc", "-lgcc",
}

// CompileKernel compiles CUDA C for the host, and returns the address of its
// Kernel, as declared in abi.h. native/prelude.h lists what the source may use.
func CompileKernel(source []byte) (uintptr, error) {
	sources, err := nativeSources("abi", "prelude")
	if err != nil {
		return 0, err
	}
	sources["kernel.cu"] = source
	describe, err := buildFunction("standin_kernel", sources, kernelArgs...)
	if err != nil {
		return 0, err
	}
	return describe.Call(), nil
}

func buildFunction(name string, sources Sources, args ...string) (dl.Proc, error) {
	path, err := Build(sources, args...)
	if err != nil {
		return 0, err
	}
	library, err := dl.Open(path)
	if err != nil {
		return 0, err
	}
	return library.Require(name)
}
