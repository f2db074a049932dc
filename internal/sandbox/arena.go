package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/puregpu/puregpu/driver"
)

// keepTime is how long an arena waits for another launch, which then pays for no page faults.
const keepTime = time.Second

// arena is the memory of a launch, with the instances that share it.
type arena struct {
	memory    driver.HostMemory
	instances []instance
}

type instance struct {
	module       api.Module
	entry        api.Function
	stackPointer api.MutableGlobal
}

// take returns an arena of at least size bytes.
func (k *kernel) take(size int) (*arena, error) {
	k.mu.Lock()
	a := k.idle
	k.idle = nil
	k.mu.Unlock()
	if a != nil && len(a.memory.Bytes()) >= size {
		return a, nil
	}
	if err := a.free(); err != nil {
		return nil, err
	}
	memory, err := k.alloc(size)
	if err != nil {
		return nil, err
	}
	return &arena{memory: memory}, nil
}

// keep makes a, which may be nil, the idle arena, and frees the one before.
func (k *kernel) keep(a *arena) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.expiry != nil {
		k.expiry.Stop()
	}
	if a != nil {
		k.expiry = time.AfterFunc(keepTime, func() { _ = k.keep(nil) }) // nobody is there to tell
	}
	a, k.idle = k.idle, a
	return a.free()
}

func (a *arena) free() (err error) {
	if a == nil {
		return nil
	}
	for _, i := range a.instances {
		err = errors.Join(err, i.module.Close(context.Background()))
	}
	return errors.Join(err, a.memory.Free())
}

// view lends an arena's bytes to one instance, which cannot grow past them.
type view []byte

func (v view) Allocate(_, _ uint64) experimental.LinearMemory { return v }

func (v view) Reallocate(size uint64) []byte {
	if size > uint64(len(v)) {
		return nil
	}
	return v[:size:size]
}

func (view) Free() {}

// staff makes sure of count instances, or of one where more would not be safe.
func (k *kernel) staff(a *arena, count int) ([]instance, error) {
	bytes := a.memory.Bytes()
	for len(a.instances) < count && (a.instances == nil || a.instances[0].isCompiled()) {
		ctx := experimental.WithMemoryAllocator(context.Background(), view(bytes))
		module, err := k.runtime.InstantiateModule(ctx, k.compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
		if err != nil {
			return nil, err
		}
		stackPointer, ok := module.ExportedGlobal("__stack_pointer").(api.MutableGlobal)
		a.instances = append(a.instances, instance{module, module.ExportedFunction(driver.EntryPoint), stackPointer})
		if !ok || stackPointer.Type() != api.ValueTypeI32 {
			return nil, errors.New("it does not export the mutable i32 __stack_pointer")
		}
		if _, ok := module.Memory().Grow(uint32((len(bytes) - k.ownMemory) / pageSize)); !ok {
			return nil, fmt.Errorf("its memory cannot grow to %d bytes", len(bytes))
		}
	}
	return a.instances[:min(count, len(a.instances))], nil
}

// isCompiled is false where wazero falls back on its interpreter, whose atomics
// hold only within one instance. It has no other way to ask.
func (i instance) isCompiled() bool { return strings.Contains(fmt.Sprintf("%T", i.entry), "wazevo") }
