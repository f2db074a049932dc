package benchmark

import (
	_ "embed"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/benchmark/custom"
	"github.com/puregpu/puregpu/internal/benchmark/custom/gen"
	"github.com/puregpu/puregpu/internal/plugin"
)

//go:generate go run github.com/puregpu/puregpu/cmd/puregpu build -plugin ./custom

//go:embed custom.pgpu
var customPlugin []byte

var pluginRows = []Row{
	pluginRow("plugin-scale", "custom.Scale", gen.ScaleInCUDA, custom.ScaleByHand),
	pluginRow("plugin-smooth", "custom.Smooth", gen.SmoothInCUDA, custom.SmoothByHand),
}

// pluginRow is a user's kernel row, with the same twins, that takes its kernel from a plugin.
func pluginRow(name, kernel string, inCUDA launcher, byHand loop) Row {
	row := userKernelRow(name, nil, inCUDA, byHand)
	row.prepare = func(b *bench) Work {
		kernels := must(plugin.Decode(customPlugin)).Kernels
		i := slices.IndexFunc(kernels, func(k plugin.Kernel) bool { return k.Name == kernel })
		f := must(kernels[i].Function(plugin.Options{}))
		return b.userKernel(func(s *gpu.Session, grid gpu.Grid, dst, src gpu.Data, a float32) error {
			return s.Launch(f, grid, dst, src, a)
		}, byHand)
	}
	return row
}
