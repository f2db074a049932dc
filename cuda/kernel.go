package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

const jitLogCapacity = 8 << 10

type kernel struct {
	context          *primaryContext
	module, function uintptr

	name              string
	groupSize         [3]int
	buffers, argsSize int
	dynamicShared     int
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	if err := d.checkFits(p); err != nil {
		return nil, err
	}
	ptx, err := p.Build(driver.PTX)
	if err != nil {
		return nil, err
	}
	k := &kernel{
		context:       d.context,
		name:          p.Name,
		groupSize:     p.GroupSize,
		buffers:       len(p.Writes),
		argsSize:      p.ArgsSize,
		dynamicShared: p.DynamicSharedMemory,
	}
	if err := k.loadModule(ptx); err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	if err := k.prepareFunction(driver.EntryPoint); err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, errors.Join(err, k.Close()))
	}
	return k, nil
}

// checkFits refuses a program that asks for more than the device has.
func (d *device) checkFits(p *driver.Program) error {
	limits := d.info.Capabilities
	threads := p.GroupSize[0] * p.GroupSize[1] * p.GroupSize[2]
	shared := p.SharedMemory + p.DynamicSharedMemory
	params := paramsSize(len(p.Writes), p.ArgsSize)
	var need string
	switch {
	case p.Needs.ComputeCapability > limits.ComputeCapability:
		need = fmt.Sprintf("compute capability %s, and the device has %s",
			capabilityString(p.Needs.ComputeCapability), capabilityString(limits.ComputeCapability))
	case threads > d.info.MaxWorkgroupSize:
		need = fmt.Sprintf("%d threads in a group, and the limit is %d", threads, d.info.MaxWorkgroupSize)
	case shared > limits.MaxSharedMemory:
		need = fmt.Sprintf("%d bytes of shared memory, and the limit is %d", shared, limits.MaxSharedMemory)
	case params > maxParamsSize:
		need = fmt.Sprintf("%d bytes of parameters, and the limit is %d", params, maxParamsSize)
	default:
		return nil
	}
	return fmt.Errorf("%w: %s needs %s", driver.ErrNotSupported, p.Name, need)
}

// loadModule has the driver compile the PTX, or take it from its cache on disk.
func (k *kernel) loadModule(ptx []byte) error {
	ptx = append(ptx, 0)
	log := new([jitLogCapacity]byte)
	var pinner runtime.Pinner
	pinner.Pin(log)
	defer pinner.Unpin()
	options := [...]int32{jitErrorLog, jitErrorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(log)), jitLogCapacity}
	err := k.context.call(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&k.module)), uintptr(unsafe.Pointer(&ptx[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])), uintptr(unsafe.Pointer(&values[0])))
	if text := strings.TrimSpace(cString(log[:])); err != nil && text != "" {
		return fmt.Errorf("%w: %s", err, text)
	}
	return err
}

func (k *kernel) prepareFunction(name string) error {
	entry := []byte(name + "\x00")
	err := k.context.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&k.function)), k.module, uintptr(unsafe.Pointer(&entry[0])))
	if err != nil || k.dynamicShared == 0 {
		return err
	}
	// A function must opt in to more than 48 KB in all, and asking for less is harmless.
	return k.context.invoke(cuFuncSetAttribute, k.function, functionMaxDynamicShared, uintptr(k.dynamicShared))
}

func (k *kernel) Close() error { return unlessLost(k.context.invoke(cuModuleUnload, k.module)) }
