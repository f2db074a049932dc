package cudalike

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Kernel is one function of a loaded module.
type Kernel struct {
	Function uintptr

	context       *Context
	module        uintptr
	image         []byte
	endOfOptions  uintptr
	name          string
	groupSize     [3]int
	dynamicShared int
	layout
}

// CheckFits refuses a program that asks for more than the device has.
func (d *Device) CheckFits(p *driver.Program) error {
	threads := p.GroupSize[0] * p.GroupSize[1] * p.GroupSize[2]
	shared := p.SharedMemory + p.DynamicSharedMemory
	params := len(p.Writes)*addressSize + p.ArgsSize
	var need string
	switch {
	case threads > d.Facts.MaxWorkgroupSize:
		need = fmt.Sprintf("%d threads in a group, and the limit is %d", threads, d.Facts.MaxWorkgroupSize)
	case shared > d.Facts.Capabilities.MaxSharedMemory:
		need = fmt.Sprintf("%d bytes of shared memory, and the limit is %d", shared, d.Facts.Capabilities.MaxSharedMemory)
	case params > maxParamsSize:
		need = fmt.Sprintf("%d bytes of parameters, and the limit is %d", params, maxParamsSize)
	default:
		return nil
	}
	return errs.Unsupported("%s needs %s", p.Name, need)
}

// Entry returns the name of a program's kernel in its module.
func Entry(p *driver.Program) string {
	if p.Foreign != nil {
		return p.Foreign.Entry
	}
	return driver.EntryPoint
}

// NewKernel takes over a module, and finds the program's kernel in it. The result
// must be closed even after an error. A foreign one then needs [Kernel.Match].
func (d *Device) NewKernel(p *driver.Program, module uintptr) (*Kernel, error) {
	k := &Kernel{
		context: d.Context, module: module, endOfOptions: d.EndOfOptions,
		name: p.Name, groupSize: p.GroupSize, dynamicShared: p.DynamicSharedMemory, layout: translatedLayout(p),
	}
	if strings.ContainsRune(Entry(p), 0) {
		return k, NoEntry(p)
	}
	entry := []byte(Entry(p) + "\x00")
	return k, d.Context.Call(ModuleGetFunction, uintptr(unsafe.Pointer(&k.Function)), module, uintptr(unsafe.Pointer(&entry[0])))
}

// NoEntry is the error for foreign code that lacks the kernel which it was said to have.
func NoEntry(p *driver.Program) error {
	return fmt.Errorf(`%w: there is no kernel %q; C++ changes its name unless it is extern "C"`, driver.ErrInvalidArgument, Entry(p))
}

// Keep holds on to the module's image while the kernel lives.
func (k *Kernel) Keep(image []byte) { k.image = image }

// Close unloads the module.
func (k *Kernel) Close() error { return UnlessLost(k.context.Invoke(ModuleUnload, k.module)) }

// OpenELF checks that a binary is whole. The vendors' loaders are given no
// length, and would read past the end of one that was cut short.
func OpenELF(code []byte, machine elf.Machine) (*elf.File, error) {
	const versionOffset = 20
	standard := bytes.Clone(code)
	if len(standard) > versionOffset { // a cubin has its toolkit's version there
		standard[versionOffset] = byte(elf.EV_CURRENT)
	}
	file, err := elf.NewFile(bytes.NewReader(standard))
	if err != nil {
		return nil, fmt.Errorf("%w: the code is not a whole ELF file: %v", driver.ErrKernelFailed, err) //nolint:errorlint // io.EOF would mislead
	}
	if file.Machine != machine {
		return nil, fmt.Errorf("%w: the code is for %v, not %v", driver.ErrKernelFailed, file.Machine, machine)
	}
	whole := func(offset, size uint64) bool { return offset <= uint64(len(code)) && size <= uint64(len(code))-offset }
	intact := true
	for _, section := range file.Sections {
		// Beyond the standard types, some sections describe memory and have no bytes.
		intact = intact && (section.Type == elf.SHT_NOBITS || section.Type >= elf.SHT_LOPROC || whole(section.Offset, section.FileSize))
	}
	for _, segment := range file.Progs {
		intact = intact && whole(segment.Off, segment.Filesz)
	}
	if !intact {
		return nil, fmt.Errorf("%w: the code is not a whole ELF file", driver.ErrKernelFailed)
	}
	return file, nil
}
