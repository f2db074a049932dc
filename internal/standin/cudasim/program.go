package cudasim

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin/cudalikesim"
)

// WithSource returns p with a bundle of the given CUDA C, and of PTX that only
// declares the entry as p describes it. That runs on the stand-in alone, and
// spares a test NVIDIA's compiler.
func WithSource(p driver.Program, source string) *driver.Program {
	var ptx strings.Builder
	fmt.Fprintf(&ptx, "// %x\n.version 8.4\n.target sm_%d\n.address_size 64\n.visible .entry %s(\n",
		sha256.Sum256([]byte(source)), max(p.Needs.ComputeCapability, 70), driver.EntryPoint)
	for i := range p.Writes {
		fmt.Fprintf(&ptx, ".param .u64 buffer%d,\n", i)
	}
	fmt.Fprintf(&ptx, ".param .align 8 .b8 args[%d]\n)\n.maxntid %d, %d, %d\n{\n",
		p.ArgsSize, p.GroupSize[0], p.GroupSize[1], p.GroupSize[2])
	if p.SharedMemory > 0 {
		fmt.Fprintf(&ptx, ".shared .align 16 .b8 declared[%d];\n", p.SharedMemory)
	}
	ptx.WriteString("trap;\n}\n")
	return WithBuilds(p, source, ptx.String())
}

// WithBuilds returns p with a bundle of the given CUDA C and PTX.
func WithBuilds(p driver.Program, source, ptx string) *driver.Program {
	return cudalikesim.WithBundle(p, map[driver.Format]string{driver.CUDASource: source, driver.PTX: ptx})
}
