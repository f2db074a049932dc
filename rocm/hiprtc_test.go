package rocm

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/testenv"
)

// These tests use AMD's own compiler, which needs no GPU.

var (
	cdna2 = target{"gfx90a:sramecc+:xnack-", 64}
	rdna3 = target{"gfx1100", 32}

	keepIn = flag.String("keep", "", "a folder that receives the code objects")
)

func needLibrary(t *testing.T, name string) string {
	t.Helper()
	if !dl.Supported {
		t.Skip("this build cannot load shared libraries")
	}
	return testenv.NeedToolFile(t, "lib/"+name)
}

func compile(t *testing.T, job cudalike.Job) (code []byte, err error) {
	t.Helper()
	compiler, err := cudalike.BindCompiler([]string{needLibrary(t, "libhiprtc.so.6")}, compilerSymbols, "", diskcache.Open("off"))
	if err != nil {
		t.Fatal(err)
	}
	err = compiler.Build(job, func(built []byte) error { code = built; return nil })
	return code, err
}

// portableSources returns the translated kernels of the module, by names such as "hash.SHA256".
func portableSources(t *testing.T) map[string][]byte {
	sources := map[string][]byte{}
	for _, packages := range []string{"internal/kernels/*", "internal/kernels/*/*", "internal/kernelc/testkernels", "internal/kernelc/testkernels/*"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), packages, "gen", "builds", "*.zip"))
		for _, path := range paths {
			bundle, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			source, err := (&driver.Program{Bundle: string(bundle)}).Build(driver.CUDASource)
			if errors.Is(err, driver.ErrNotSupported) {
				continue // a variant for Metal alone
			} else if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(string(source), "// Code generated from the Go kernel") {
				sources[filepath.Base(filepath.Join(path, "../../.."))+"."+strings.TrimSuffix(filepath.Base(path), ".zip")] = source
			}
		}
	}
	return sources
}

var (
	// sample has every construct that the printer has: each for one target, by turns.
	sample = []string{
		"testkernels.Subgroups", "testkernels.Atomics", "testkernels.Bits", "testkernels.Chains", "testkernels.NarrowFloats",
		"testkernels.Approximate", "testkernels.WideAccesses", "testkernels.Scan", "testkernels.Doubles", "testkernels.Control",
	}
	// hot are the kernels that must keep all their values in registers.
	hot = []string{"hash.SHA256", "hash.SHA256Rows", "matmul.LargeFloat32", "matmul.SmallFloat32"}
)

func TestKernelsCompileForAMD(t *testing.T) {
	sources, all := portableSources(t), testenv.Named("rocm") || testenv.Named("rocm-standin")
	for _, name := range slices.Concat(sample, hot) {
		if sources[name] == nil {
			t.Errorf("there is no kernel %s", name)
		}
	}
	for name, source := range sources {
		for turn, target := range []target{cdna2, rdna3} {
			if at := slices.Index(sample, name); !all && (at < 0 || at%2 != turn) {
				continue
			}
			t.Run(name+"/"+target.processor(), func(t *testing.T) {
				code, err := compile(t, target.translatedJob(source))
				if err != nil {
					t.Fatal(err)
				}
				if *keepIn != "" {
					if err := os.WriteFile(filepath.Join(*keepIn, fmt.Sprint(name, ".", target.processor(), ".hsaco")), code, 0o600); err != nil {
						t.Fatal(err)
					}
				}
				checkTranslated(t, code, target, slices.Contains(hot, name))
			})
		}
	}
}

func checkTranslated(t *testing.T, code []byte, target target, isHot bool) {
	kernels, err := readKernels(code)
	k := kernels[driver.EntryPoint]
	if k == nil || k.waveSize != target.waveSize {
		t.Fatalf("got the kernel %+v, %v", k, err)
	}
	for i, slot := range k.signature {
		if isArgs := i == len(k.signature)-1; slot.Offset != 8*i || (slot.Kind == cudalike.Value) != isArgs {
			t.Errorf("parameter %d is %+v", i, slot)
		}
	}
	t.Logf("%d registers, %d spilled, %d bytes of scratch memory", k.registers, k.spilledRegisters, k.scratchBytes)
	if isHot && k.spilledRegisters+k.scratchBytes > 0 {
		t.Error("it does not fit the registers")
	}
}
