package opencl

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// loadForeign always compiles the source, because a binary does not describe its parameters.
func (d *device) loadForeign(p *driver.Program) (uintptr, error) {
	f := p.Foreign
	if f.Format != driver.OpenCLC {
		return 0, errs.Unsupported("OpenCL does not load %s", f.Format)
	}
	handle, err := d.build(compilation{d.fromSource, f.Code, "-cl-kernel-arg-info " + d.userFlags, f.Entry, ""})
	if err != nil {
		return 0, err
	}
	if err := d.checkSignature(handle, f.Params); err != nil {
		return 0, errors.Join(err, check("clReleaseKernel", d.cl.ReleaseKernel.Call(handle)))
	}
	return handle, nil
}

// checkSignature matters most where a value stands for a buffer: a driver would follow it as a pointer.
func (d *device) checkSignature(kernel uintptr, params []driver.Param) error {
	var count, space uint32
	result := d.cl.GetKernelInfo.Call(kernel, kernelParams, unsafe.Sizeof(count), uintptr(unsafe.Pointer(&count)), 0)
	if err := check("clGetKernelInfo", result); err != nil {
		return err
	} else if int(count) != len(params) {
		return errs.BadArgument("the kernel has %d parameters, not %d", count, len(params))
	}
	for i, param := range params {
		result := d.cl.GetKernelArgInfo.Call(kernel, uintptr(i), paramSpace, unsafe.Sizeof(space), uintptr(unsafe.Pointer(&space)), 0)
		if err := failure("clGetKernelArgInfo", status(result), driver.ErrNotSupported); err != nil {
			return err
		}
		if param.IsBuffer() && space != spaceGlobal && space != spaceConstant {
			return errs.BadArgument("parameter %d is no buffer", i)
		}
		if !param.IsBuffer() && (space != spacePrivate || setParam(d.cl, kernel, i, make([]byte, param.Size)) != nil) {
			return errs.BadArgument("parameter %d is no value of %d bytes", i, param.Size)
		}
	}
	return nil
}

func (s *stream) bindForeign(k *kernel, l *driver.Launch) (err error) {
	buffers := l.Buffers
	for i, param := range k.foreign.Params {
		if param.IsBuffer() {
			err, buffers = s.setRange(k, i, buffers[0]), buffers[1:]
		} else {
			err = setParam(s.cl, k.handle, i, l.Args[param.Offset:][:param.Size])
		}
		if err != nil {
			return fmt.Errorf("parameter %d: %w", i, err)
		}
	}
	return nil
}

func (s *stream) setRange(k *kernel, index int, r driver.Range) error {
	buffer := handleOf(r)
	if r.Offset > 0 && buffer != 0 {
		var code status
		region := [2]int{r.Offset, r.Size}
		buffer = s.cl.CreateSubBuffer.Call(buffer, memoryReadWrite, bufferRegion, uintptr(unsafe.Pointer(&region)), uintptr(unsafe.Pointer(&code)))
		if err := failure("clCreateSubBuffer", code, driver.ErrKernelFailed); err != nil {
			return err
		}
		s.transient = append(s.transient, buffer)
	}
	return s.setBuffer(k, index, buffer)
}
