package cuda

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/errs"
)

const jitLogCapacity = 8 << 10

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	if needs, has := p.Needs.ComputeCapability, d.Facts.Capabilities.ComputeCapability; needs > has {
		return nil, errs.Unsupported("%s needs compute capability %s, and the device has %s", p.Name, capabilityString(needs), capabilityString(has))
	}
	if err := d.CheckFits(p); err != nil {
		return nil, err
	}
	module, err := d.loadModule(p)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	k, err := d.NewKernel(p, module)
	if p.Foreign != nil && hasCode(err, errNotFound) {
		err = cudalike.NoEntry(p)
	} else if err == nil {
		err = d.prepare(k, p)
	}
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, errors.Join(err, k.Close()))
	}
	return k, nil
}

func (d *device) loadModule(p *driver.Program) (uintptr, error) {
	if p.Foreign != nil {
		return d.loadForeign(p.Foreign)
	}
	ptx, err := p.Build(driver.PTX)
	if err == nil {
		return d.loadImage(ptx)
	}
	source, sourceErr := p.Build(driver.CUDASource)
	if !errors.Is(err, driver.ErrNotSupported) || sourceErr != nil {
		return 0, err
	}
	// As with nvcc, only a hand-written kernel leaves fusing to the compiler.
	return d.compileModule(source, p.Needs.ComputeCapability > 0)
}

func (d *device) loadForeign(f *driver.Foreign) (uintptr, error) {
	switch f.Format {
	case driver.CUDASource:
		return d.compileModule(f.Code, true)
	case driver.Cubin:
		if _, err := cudalike.OpenELF(f.Code, elf.EM_CUDA); err != nil {
			return 0, err
		}
	case driver.PTX:
		// The driver goes by the first bytes, and would take a binary unchecked.
		if bytes.IndexByte(bytes.TrimRight(f.Code, "\x00"), 0) >= 0 || bytes.HasPrefix(f.Code, []byte(elf.ELFMAG)) {
			return 0, fmt.Errorf("%w: the PTX is not text", driver.ErrKernelFailed)
		}
	default:
		return 0, errs.Unsupported("CUDA takes PTX, a cubin or CUDA C, not %s", f.Format)
	}
	return d.loadImage(f.Code)
}

// loadImage loads a cubin, or PTX that the driver compiles or takes from its cache on disk.
func (d *device) loadImage(image []byte) (module uintptr, err error) {
	image = append(slices.Clip(image), 0)
	log := new([jitLogCapacity]byte)
	var pinner runtime.Pinner
	pinner.Pin(log)
	defer pinner.Unpin()
	options := [...]int32{jitErrorLog, jitErrorLogSize}
	values := [...]uintptr{uintptr(unsafe.Pointer(log)), jitLogCapacity}
	err = d.context.Call(cuModuleLoadDataEx, uintptr(unsafe.Pointer(&module)), uintptr(unsafe.Pointer(&image[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])), uintptr(unsafe.Pointer(&values[0])))
	if text := strings.TrimSpace(cudalike.CString(log[:])); err != nil && text != "" {
		return 0, fmt.Errorf("%w: %s", err, text)
	}
	return module, err
}

func (d *device) prepare(k *cudalike.Kernel, p *driver.Program) error {
	if p.Foreign != nil {
		signature, err := d.signature(k.Function)
		if err == nil {
			err = k.Match(p, signature)
		}
		if err != nil {
			return err
		}
	}
	if p.DynamicSharedMemory == 0 {
		return nil
	}
	// A function must opt in to more than 48 KB in all, and asking for less is harmless.
	return d.context.Invoke(cuFuncSetAttribute, k.Function, functionMaxDynamicShared, uintptr(p.DynamicSharedMemory))
}

func (d *device) signature(function uintptr) (slots []cudalike.Slot, err error) {
	if d.context.API.Procs[cuFuncGetParamInfo] == 0 {
		return nil, errs.Unsupported("the NVIDIA driver lacks cuFuncGetParamInfo; update it")
	}
	for {
		var slot cudalike.Slot
		err := d.context.Call(cuFuncGetParamInfo, function, uintptr(len(slots)), uintptr(unsafe.Pointer(&slot.Offset)), uintptr(unsafe.Pointer(&slot.Size)))
		if hasCode(err, errInvalidValue) { // past the last
			return slots, nil
		} else if err != nil {
			return nil, err
		}
		slots = append(slots, slot)
	}
}
