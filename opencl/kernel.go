package opencl

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
)

type kernel struct {
	cl        *functions
	handle    uintptr
	name      string
	groupSize [3]int
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	source, err := p.Build(driver.OpenCLC)
	if err != nil {
		return nil, err
	}
	k := &kernel{cl: d.cl, name: p.Name, groupSize: p.GroupSize}
	dl.KeepSignalHandlers(func() { k.handle, err = d.load(source) })
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	return k, nil
}

// load prefers a cached binary, and compiles the source if the driver refuses that.
func (d *device) load(source []byte) (uintptr, error) {
	key := fmt.Sprintf("opencl %q %q %q %x", d.info.Name, d.info.DriverVersion, d.buildOptions, sha256.Sum256(source))
	if binary, ok := d.cache.Get(key); ok && len(binary) > 0 {
		if handle, err := d.build(d.fromBinary, binary, ""); err == nil {
			return handle, nil
		}
	}
	return d.build(d.fromSource, source, key)
}

func (d *device) fromSource(text *uintptr, size *int, code *status) uintptr {
	return d.cl.CreateProgramWithSource.Call(d.context, 1, uintptr(unsafe.Pointer(text)), uintptr(unsafe.Pointer(size)), uintptr(unsafe.Pointer(code)))
}

func (d *device) fromBinary(binary *uintptr, size *int, code *status) uintptr {
	return d.cl.CreateProgramWithBinary.Call(d.context, 1, uintptr(unsafe.Pointer(&d.handle)),
		uintptr(unsafe.Pointer(size)), uintptr(unsafe.Pointer(binary)), 0, uintptr(unsafe.Pointer(code)))
}

// build returns the kernel of the program that create makes of contents, and caches its binary under key, if there is one.
func (d *device) build(create func(contents *uintptr, size *int, code *status) uintptr, contents []byte, key string) (handle uintptr, err error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&contents[0])
	var code status
	program := create(new(uintptr(unsafe.Pointer(&contents[0]))), new(len(contents)), &code)
	if err := failure("clCreateProgram", code, driver.ErrKernelFailed); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, check("clReleaseProgram", d.cl.ReleaseProgram.Call(program))) }() // the kernel keeps it

	options, name := []byte(d.buildOptions+"\x00"), []byte(driver.EntryPoint+"\x00")
	code = status(d.cl.BuildProgram.Call(program, 1, uintptr(unsafe.Pointer(&d.handle)), uintptr(unsafe.Pointer(&options[0])), 0, 0))
	if err := failure("clBuildProgram", code, driver.ErrKernelFailed); err != nil {
		return 0, fmt.Errorf("%w: %s", err, d.buildLog(program))
	}
	if key != "" && d.cache != nil {
		_ = d.cache.Put(key, d.binaryOf(program)) // a miss next time is harmless
	}
	handle = d.cl.CreateKernel.Call(program, uintptr(unsafe.Pointer(&name[0])), uintptr(unsafe.Pointer(&code)))
	return handle, failure("clCreateKernel", code, driver.ErrKernelFailed)
}

func (d *device) buildLog(program uintptr) string {
	return queryText(func(size uintptr, text *byte, needed *uintptr) {
		d.cl.GetProgramBuildInfo.Call(program, d.handle, programBuildLog, size, uintptr(unsafe.Pointer(text)), uintptr(unsafe.Pointer(needed)))
	})
}

// binaryOf returns a built program's binary, or nil.
func (d *device) binaryOf(program uintptr) []byte {
	var size uintptr
	if d.cl.GetProgramInfo.Call(program, programBinarySizes, unsafe.Sizeof(size), uintptr(unsafe.Pointer(&size)), 0); size == 0 {
		return nil
	}
	binary := make([]byte, size)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&binary[0])
	address := uintptr(unsafe.Pointer(&binary[0]))
	if status(d.cl.GetProgramInfo.Call(program, programBinaries, unsafe.Sizeof(address), uintptr(unsafe.Pointer(&address)), 0)) != success {
		return nil
	}
	return binary
}

func (k *kernel) Close() error { return check("clReleaseKernel", k.cl.ReleaseKernel.Call(k.handle)) }
