// Package kernelc translates Go kernels to GPU languages, compiles them, and
// generates the package that embeds the builds and launches them.
package kernelc

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/emit"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/lower"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// Options adjusts a translation.
type Options = lower.Options

// Builds holds a kernel's files by format.
type Builds map[driver.Format][]byte

// Translation is a kernel in source form, which takes no compiler to make.
type Translation struct {
	*source.Kernel
	Params []source.Param
	// Program is complete but for Bundle and Host.
	Program driver.Program
	// Cooperative reports a barrier or a shuffle.
	Cooperative bool
	Sources     Builds
	lowered     *ir.Kernel // nil for a kernel not written in Go
}

// Translate translates one kernel to every language.
func Translate(program *source.Program, k *source.Kernel, options Options) (*Translation, error) {
	params, size, err := program.Params(k)
	if err != nil {
		return nil, err
	}
	t := &Translation{Kernel: k, Params: params, Program: driver.Program{
		Name: k.Object.Pkg().Name() + "." + k.Object.Name(), GroupSize: k.GroupSize, ArgsSize: size,
	}}
	if k.File != "" {
		return t, t.assembleHandWritten(program)
	}
	lowered, err := lower.Kernel(program, k, options)
	if err != nil {
		return nil, err
	}
	for _, buffer := range lowered.Buffers {
		t.Program.Writes = append(t.Program.Writes, buffer.Written)
	}
	t.Program.SharedMemory, t.Program.Faults = lowered.SharedBytes, lowered.Faults
	t.Program.Needs = driver.Needs{Float64: lowered.UsesFloat64, Subgroups: lowered.UsesSubgroups}
	t.Cooperative, t.lowered = lowered.Cooperative, lowered
	t.Sources = Builds{}
	for format, printer := range printers {
		if (k.Only == "" || k.Only == format) && (format != driver.MSL || !lowered.UsesFloat64) {
			t.Sources[format] = []byte(printer(lowered))
		}
	}
	return t, nil
}

var printers = map[driver.Format]func(*ir.Kernel) string{
	driver.CUDASource: emit.CUDA, driver.GLSL: emit.GLSL, driver.OpenCLC: emit.OpenCL, driver.MSL: emit.MSL, driver.WGSL: emit.WGSL,
}
