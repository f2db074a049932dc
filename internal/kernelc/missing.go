package kernelc

import (
	"fmt"
	"os"
	"slices"

	"github.com/puregpu/puregpu/driver"
)

// Missing is a binary form that was not built, for want of its compiler.
type Missing struct {
	Format  driver.Format `json:"format"`
	Effect  string        `json:"effect"`
	Install string        `json:"install"`
}

func (m Missing) String() string {
	return fmt.Sprintf("no %s was built, so %s; install %s", m.Format, m.Effect, m.Install)
}

// The metallib is left out, since Metal compiles the source as well.
var advice = []struct {
	from driver.Format
	Missing
}{
	{driver.CUDASource, Missing{driver.PTX, "CUDA runs these kernels only where NVRTC is installed", "nvcc 12.4 or older (conda-forge: cuda-nvcc)"}},
	{driver.GLSL, Missing{driver.SPIRV, "Vulkan cannot run these kernels", "glslangValidator (conda-forge: glslang; Debian: glslang-tools)"}},
}

// MissingFrom lists the binaries that some kernel of the written packages lacks.
func MissingFrom(packages []*Package) (missing []Missing) {
	for _, a := range advice {
		if slices.ContainsFunc(packages, func(p *Package) bool { return p.lacks(a.from, a.Format) }) {
			missing = append(missing, a.Missing)
		}
	}
	return missing
}

func (p *Package) lacks(from, to driver.Format) bool {
	return slices.ContainsFunc(p.Translations, func(t *Translation) bool {
		bundle, _ := os.ReadFile(p.bundleFile(t)) // a missing one lacks everything
		_, err := (&driver.Program{Bundle: string(bundle)}).Build(to)
		return err != nil && t.Sources[from] != nil
	})
}
