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
	foreign   *driver.Foreign
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	k := &kernel{cl: d.cl, name: p.Name, groupSize: p.GroupSize, foreign: p.Foreign}
	load := d.loadTranslated
	if p.Foreign != nil {
		load = d.loadForeign
	}
	var err error
	dl.KeepSignalHandlers(func() { k.handle, err = load(p) })
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	return k, nil
}

// compilation says how a kernel is made from a source or a binary.
type compilation struct {
	create       func(contents *uintptr, size *int, code *status) uintptr
	contents     []byte
	flags, entry string
	// cacheKey, if set, is where the binary is kept.
	cacheKey string
}

// loadTranslated prefers a cached binary, and compiles the source if the driver refuses that.
func (d *device) loadTranslated(p *driver.Program) (uintptr, error) {
	source, err := p.Build(driver.OpenCLC)
	if err != nil {
		return 0, err
	}
	flags := d.translatedFlags + " " + d.userFlags
	key := fmt.Sprintf("opencl %q %q %q %x", d.info.Name, d.info.DriverVersion, flags, sha256.Sum256(source))
	if binary, ok := d.cache.Get(key); ok {
		if handle, err := d.build(compilation{d.fromBinary, binary, flags, driver.EntryPoint, ""}); err == nil {
			return handle, nil
		}
	}
	return d.build(compilation{d.fromSource, source, flags, driver.EntryPoint, key})
}

func (d *device) fromSource(text *uintptr, size *int, code *status) uintptr {
	return d.cl.CreateProgramWithSource.Call(d.context, 1, uintptr(unsafe.Pointer(text)), uintptr(unsafe.Pointer(size)), uintptr(unsafe.Pointer(code)))
}

func (d *device) fromBinary(binary *uintptr, size *int, code *status) uintptr {
	return d.cl.CreateProgramWithBinary.Call(d.context, 1, uintptr(unsafe.Pointer(&d.handle)),
		uintptr(unsafe.Pointer(size)), uintptr(unsafe.Pointer(binary)), 0, uintptr(unsafe.Pointer(code)))
}

func (d *device) build(c compilation) (handle uintptr, err error) {
	if len(c.contents) == 0 {
		return 0, fmt.Errorf("%w: the program is empty", driver.ErrKernelFailed)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&c.contents[0])
	var code status
	program := c.create(new(uintptr(unsafe.Pointer(&c.contents[0]))), new(len(c.contents)), &code)
	if err := failure("clCreateProgram", code, driver.ErrKernelFailed); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, check("clReleaseProgram", d.cl.ReleaseProgram.Call(program))) }() // the kernel keeps it

	options, name := []byte(c.flags+"\x00"), []byte(c.entry+"\x00")
	code = status(d.cl.BuildProgram.Call(program, 1, uintptr(unsafe.Pointer(&d.handle)), uintptr(unsafe.Pointer(&options[0])), 0, 0))
	if err := failure("clBuildProgram", code, driver.ErrKernelFailed); err != nil {
		return 0, fmt.Errorf("%w: %s", err, d.buildLog(program))
	}
	if c.cacheKey != "" && d.cache != nil {
		_ = d.cache.Put(c.cacheKey, d.binaryOf(program)) // a miss next time is harmless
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
