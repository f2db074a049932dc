package kernelc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/puregpu/puregpu/driver"
)

// oldestArch is the least compute capability that the library supports.
const oldestArch = 70

// compiler turns one format into another, in a folder where files are named by their formats.
type compiler struct {
	from, to driver.Format
	command  func(t *Translation) []string
}

// isOptional reports a binary that the backend can do without, since few machines have its compiler.
func (c compiler) isOptional() bool { return c.to == driver.Metallib }

// applies reports whether this machine makes the binary for a translation.
func (c compiler) applies(t *Translation) bool {
	if t.Sources[c.from] == nil {
		return false
	} else if c.to == driver.Metallib {
		return hasMetalCompiler()
	}
	_, err := exec.LookPath(c.command(t)[0])
	return err == nil
}

// A Mac has xcrun even without Xcode, and Xcode may lack its Metal toolchain.
var hasMetalCompiler = sync.OnceValue(func() bool {
	return exec.Command("xcrun", "-sdk", "macosx", "metal", "--version").Run() == nil
})

var compilers = []compiler{
	{driver.CUDASource, driver.PTX, func(t *Translation) []string {
		return []string{
			"nvcc", "-ptx", "-std=c++17", fmt.Sprint("-arch=compute_", max(t.Arch, oldestArch)),
			fmt.Sprint("-fmad=", t.File != ""), "-w", "-o", string(driver.PTX), string(driver.CUDASource),
		}
	}},
	{driver.GLSL, driver.SPIRV, func(*Translation) []string {
		return []string{"glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-g0", "-o", string(driver.SPIRV), string(driver.GLSL)}
	}},
	{driver.MSL, driver.Metallib, func(*Translation) []string {
		return []string{
			"xcrun", "-sdk", "macosx", "metal", "-std=macos-metal2.4", "-mmacosx-version-min=12.0",
			"-fno-fast-math", "-ffp-contract=off", "-w", "-o", string(driver.Metallib), string(driver.MSL),
		}
	}},
}

// Compile returns the sources with their binaries: those in the given formats, or all.
// It leaves out those whose compiler this machine lacks.
func (t *Translation) Compile(ctx context.Context, formats ...driver.Format) (builds Builds, err error) {
	dir, err := os.MkdirTemp("", "puregpu-build")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	builds = maps.Clone(t.Sources)
	for _, c := range compilers {
		if (formats == nil || slices.Contains(formats, c.to)) && c.applies(t) {
			if builds[c.to], err = c.run(ctx, t, dir); err != nil {
				return nil, fmt.Errorf("compiling %s: %w", t.Program.Name, err)
			}
		}
	}
	return builds, nil
}

// recompile is Compile that takes from an earlier bundle the binaries whose sources are unchanged.
func (t *Translation) recompile(ctx context.Context, earlier []byte) (Builds, error) {
	packed, kept, changed := driver.Program{Bundle: string(earlier)}, Builds{}, []driver.Format{}
	for _, c := range compilers {
		if binary, err := packed.Build(c.to); err == nil && holds(earlier, Builds{c.from: t.Sources[c.from]}) {
			kept[c.to] = binary
		} else {
			changed = append(changed, c.to)
		}
	}
	builds, err := t.Compile(ctx, changed...)
	if err == nil {
		maps.Copy(builds, kept)
	}
	return builds, err
}

func (c compiler) run(ctx context.Context, t *Translation, dir string) ([]byte, error) {
	if err := os.WriteFile(filepath.Join(dir, string(c.from)), t.Sources[c.from], 0o600); err != nil {
		return nil, err
	}
	words := c.command(t)
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir = dir
	if log, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", words[0], err, log)
	}
	return os.ReadFile(filepath.Join(dir, string(c.to)))
}
