// Package sandbox runs a kernel's WebAssembly build in wazero, on all cores.
//
// A module imports nothing, so all that it can touch is its memory, which holds
// copies of a launch's buffers. Each core has an instance of its own over the same
// bytes. docs/plugins.md gives the calling convention.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/puregpu/puregpu/driver"
)

const (
	pageSize = 64 << 10
	// MaxMemory is the most that a module can address.
	MaxMemory = 1<<32 - pageSize

	// Bulk memory is left out, because its instructions take long and cannot be interrupted.
	features = api.CoreFeaturesV1 | api.CoreFeatureSignExtensionOps | api.CoreFeatureNonTrappingFloatToIntConversion |
		api.CoreFeatureMultiValue | api.CoreFeatureSIMD | experimental.CoreFeaturesThreads
)

// Module is a kernel's WebAssembly build, with the limits that it runs under.
type Module struct {
	Name string
	Code []byte
	// Stack is the bytes of memory that each instance needs below its stack pointer.
	Stack int
	// Writes says of each buffer whether it is copied back.
	Writes []bool
	// MemoryLimit is the most bytes for one launch, up to MaxMemory.
	MemoryLimit int
	// TimeLimit is the longest that one launch may run, or 0.
	TimeLimit time.Duration
	// Untrusted stops a launch even within a group, and gives each one fresh memory.
	Untrusted bool
	// CacheDir is what diskcache.Open takes.
	CacheDir string
}

type kernel struct {
	Module
	alloc    func(size int) (driver.HostMemory, error)
	cache    wazero.CompilationCache // may be nil
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	// ownMemory is the bytes that the module starts with.
	ownMemory int

	mu     sync.Mutex
	idle   *arena
	expiry *time.Timer
}

// Open compiles the module. It is what driver.Program.Sandbox takes.
func (m Module) Open(alloc func(size int) (driver.HostMemory, error)) (driver.SandboxedKernel, error) {
	k := &kernel{Module: m, alloc: alloc}
	err := Screen(m.Code)
	if err == nil {
		err = k.compileCached()
	}
	if err == nil {
		err = k.checkExports()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%w: the WebAssembly of %s: %w", driver.ErrKernelFailed, m.Name, err), k.Close())
	}
	return k, nil
}

func (k *kernel) compile() (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the compiler failed: %v", cause)
		}
	}()
	ctx := context.Background()
	if k.Untrusted {
		ctx = experimental.WithFunctionListenerFactory(ctx, callWatcher{})
	}
	config := wazero.NewRuntimeConfig().WithCoreFeatures(features).WithDebugInfoEnabled(false).WithCloseOnContextDone(k.Untrusted)
	if k.cache != nil {
		config = config.WithCompilationCache(k.cache)
	}
	k.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	k.compiled, err = k.runtime.CompileModule(ctx, k.Code)
	return err
}

func (k *kernel) checkExports() error {
	entry, memory := k.compiled.ExportedFunctions()[driver.EntryPoint], k.compiled.ExportedMemories()["memory"]
	params := []api.ValueType{api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeI64}
	if entry == nil || memory == nil || !slices.Equal(entry.ParamTypes(), params) || len(entry.ResultTypes()) > 0 {
		return fmt.Errorf("it does not export memory and %s(i32, i64, i64)", driver.EntryPoint)
	}
	k.ownMemory = int(memory.Min()) * pageSize
	return nil
}

func (k *kernel) closeRuntime() (err error) {
	if k.compiled != nil {
		err = k.compiled.Close(context.Background())
	}
	if k.runtime != nil {
		err = errors.Join(err, k.runtime.Close(context.Background()))
	}
	if k.cache != nil {
		err = errors.Join(err, k.cache.Close(context.Background()))
	}
	k.compiled, k.runtime, k.cache = nil, nil, nil
	return err
}

func (k *kernel) Close() error { return errors.Join(k.keep(nil), k.closeRuntime()) }
