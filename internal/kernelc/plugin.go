package kernelc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/emit"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/plugin"
)

func translationsOf(packages []*Package) (all []*Translation) {
	for _, p := range packages {
		all = append(all, p.Translations...)
	}
	return all
}

// Plugin compiles the packages' kernels to a plugin file. A GPU's binary is left
// out where its compiler is missing, but the WebAssembly is not.
func Plugin(ctx context.Context, packages []*Package) (file []byte, missing []Missing, err error) {
	translations := translationsOf(packages)
	p := plugin.Plugin{Convention: plugin.Convention, Kernels: make([]plugin.Kernel, len(translations))}
	errs := make([]error, len(translations))
	parallel.For(len(translations), 1, func(first, last int) {
		for i := first; i < last; i++ {
			p.Kernels[i] = translations[i].manifest()
			p.Kernels[i].Builds, errs[i] = translations[i].pluginBuilds(ctx)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, nil, err
	}
	for _, a := range advice {
		for i, t := range translations {
			if t.Sources[a.from] != nil && !slices.ContainsFunc(p.Kernels[i].Builds, func(b plugin.Build) bool { return b.Format == a.Format }) {
				missing = append(missing, a.Missing)
				break
			}
		}
	}
	file, err = p.Encode()
	return file, missing, err
}

// IsPluginOf reports whether a plugin was built from the packages as they are now. It needs no compiler.
func IsPluginOf(p *plugin.Plugin, packages []*Package) bool {
	return slices.EqualFunc(p.Kernels, translationsOf(packages), func(k plugin.Kernel, t *Translation) bool {
		k.Builds = nil
		return reflect.DeepEqual(k, t.manifest())
	})
}

// manifest describes the kernel, but for its builds.
func (t *Translation) manifest() plugin.Kernel {
	p := t.Program
	k := plugin.Kernel{
		Name: p.Name, GroupSize: p.GroupSize, SharedMemory: p.SharedMemory, DynamicSharedMemory: p.DynamicSharedMemory, Faults: p.Faults,
		NeedsFloat64: p.Needs.Float64, NeedsSubgroups: p.Needs.Subgroups, ComputeCapability: p.Needs.ComputeCapability,
	}
	for _, param := range t.Describe() {
		k.Params = append(k.Params, plugin.Param(param))
	}
	var sources []byte
	for _, format := range slices.Sorted(maps.Keys(t.Sources)) {
		sources = append(sources, t.Sources[format]...)
	}
	if t.lowered != nil {
		sources = append(sources, emit.WebAssembly(t.lowered)...)
	}
	k.SourceDigest = fmt.Sprintf("%x", sha256.Sum256(sources))
	return k
}

func (t *Translation) pluginBuilds(ctx context.Context) (listed []plugin.Build, err error) {
	if t.lowered != nil {
		code, stack, err := t.CompileWebAssembly(ctx)
		if err != nil {
			return nil, fmt.Errorf("compiling %s: %w", t.Program.Name, err)
		}
		listed = append(listed, plugin.Build{Format: plugin.WebAssembly, Stack: stack, Code: code})
	}
	builds, err := t.Compile(ctx)
	if err != nil {
		return nil, err
	}
	for _, format := range slices.Sorted(maps.Keys(builds)) {
		if format != driver.GLSL { // no driver reads GLSL
			listed = append(listed, plugin.Build{Format: format, Code: builds[format]})
		}
	}
	return listed, nil
}
