// Package plugin reads and writes plugin files, whose format docs/plugins.md specifies.
//
// Files outlive the library that wrote them. The types here are the format, and
// so stay apart from their counterparts in the library, which may change.
package plugin

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/sandbox"
)

const (
	// Version is that of the file's layout and its manifest.
	Version = 1
	// Convention is the version of how kernels are called, in every format: what
	// driver.Program and package sandbox describe. A change to that needs a new
	// number, and a way to go on running the old one.
	Convention = 1

	// Extension ends a plugin's file name.
	Extension = ".pgpu"
	// WebAssembly is the build that the CPU runs.
	WebAssembly driver.Format = "kernel.wasm"
)

// The limits of version 1.
const (
	MaxFileSize     = 256 << 20
	MaxManifestSize = 1 << 20
	MaxKernels      = 1024

	maxBuilds       = 32
	maxTextSize     = 4096
	maxGroupThreads = 1024
	maxSharedMemory = 1 << 20
	maxStack        = 1 << 30
)

// Plugin is a manifest, with the builds that it lists.
type Plugin struct {
	Convention int      `json:"convention"`
	Kernels    []Kernel `json:"kernels"`
}

// Kernel is a signature, and what it was compiled to.
type Kernel struct {
	Name                string   `json:"name"`
	GroupSize           [3]int   `json:"groupSize"`
	Params              []Param  `json:"params"`
	SharedMemory        int      `json:"sharedMemory,omitempty"`
	DynamicSharedMemory int      `json:"dynamicSharedMemory,omitempty"`
	NeedsFloat64        bool     `json:"needsFloat64,omitempty"`
	NeedsSubgroups      bool     `json:"needsSubgroups,omitempty"`
	ComputeCapability   int      `json:"computeCapability,omitempty"`
	Faults              []string `json:"faults,omitempty"`
	// SourceDigest tells, with no compiler, whether the builds are stale.
	SourceDigest string  `json:"sourceDigest,omitempty"`
	Builds       []Build `json:"builds"`
}

// Param is a device.Param.
type Param struct {
	Name     string `json:"name,omitempty"`
	IsBuffer bool   `json:"isBuffer,omitempty"`
	Writes   bool   `json:"writes,omitempty"`
	Type     string `json:"type"`
	Size     int    `json:"size"`
	Align    int    `json:"align"`
}

// Build is a kernel in one format.
type Build struct {
	Format driver.Format `json:"format"`
	Size   int           `json:"size"`
	// Stack is the bytes that each instance of a WebAssembly build needs.
	Stack int    `json:"stack,omitempty"`
	Code  []byte `json:"-"`
}

func tooNew(what string, found, known int) error {
	return errs.Unsupported("the plugin has version %d of the %s, which is newer than this library's %d; update puregpu", found, what, known)
}

func (p *Plugin) check() error {
	if p.Convention != Convention {
		return errs.BadArgument("the plugin has the unknown calling convention %d", p.Convention)
	}
	if len(p.Kernels) == 0 || len(p.Kernels) > MaxKernels {
		return errs.BadArgument("the plugin has %d kernels, and the limit is from 1 to %d", len(p.Kernels), MaxKernels)
	}
	names := map[string]bool{}
	for _, k := range p.Kernels {
		if err := k.check(); err != nil {
			return err
		}
		if names[k.Name] {
			return errs.BadArgument("the plugin has two kernels called %s", k.Name)
		}
		names[k.Name] = true
	}
	return nil
}

func (k *Kernel) check() error {
	texts := append([]string{k.Name}, k.Faults...)
	for _, param := range k.Params {
		texts = append(texts, param.Name)
	}
	size := k.GroupSize
	switch {
	case k.Name == "" || !isPlain(k.Name) || slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxTextSize }):
		return errs.BadArgument("the kernel %.64q has a name that is empty or not printable, or a text of over %d bytes", k.Name, maxTextSize)
	case slices.Max(size[:]) > maxGroupThreads || size[0]*size[1]*size[2] > maxGroupThreads:
		return errs.BadArgument("%s has groups of %v threads, and the limit is %d", k.Name, size, maxGroupThreads)
	case max(k.SharedMemory, k.DynamicSharedMemory) > maxSharedMemory:
		return errs.BadArgument("%s has more than %d bytes of shared memory", k.Name, maxSharedMemory)
	case len(k.Builds) == 0 || len(k.Builds) > maxBuilds:
		return errs.BadArgument("%s has %d builds, and the limit is from 1 to %d", k.Name, len(k.Builds), maxBuilds)
	}
	for i, build := range k.Builds {
		if err := build.check(k.Builds[:i]); err != nil {
			return errs.BadArgument("the build %.64q of %s: %w", build.Format, k.Name, err)
		}
	}
	_, err := k.function(driver.Program{})
	return err
}

func (b Build) check(earlier []Build) error {
	switch {
	case b.Format == "" || len(b.Format) > maxTextSize || slices.ContainsFunc(earlier, func(other Build) bool { return other.Format == b.Format }):
		return errors.New("its name is empty, too long or repeated")
	case b.Stack < 0 || b.Stack > maxStack:
		return fmt.Errorf("it asks for %d bytes of stack, and the limit is %d", b.Stack, maxStack)
	case b.Format == WebAssembly:
		return sandbox.Screen(b.Code)
	}
	return nil
}

func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
