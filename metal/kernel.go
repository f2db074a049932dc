package metal

import (
	"fmt"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// kernelLanguage is the MTLLanguageVersion of the embedded sources: that of macOS 12.
const kernelLanguage = 2<<16 | 4

type kernel struct {
	api       *api
	pipeline  object
	groupSize [3]int
	// foreign is nil for a kernel that takes its arguments as [driver.Program] says.
	foreign *signature
}

func (d *device) Load(p *driver.Program) (driver.Kernel, error) {
	load := d.loadEmbedded
	if p.Foreign != nil {
		load = d.loadForeign
	}
	var k *kernel
	var err error
	if d.Pooled(func() { k, err = load(p) }); err != nil {
		return nil, fmt.Errorf("loading %s: %w", p.Name, err)
	}
	return k, nil
}

// loadEmbedded prefers the metallib, and compiles the source if the system refuses that.
func (a *adapter) loadEmbedded(p *driver.Program) (*kernel, error) {
	if binary, err := p.Build(driver.Metallib); err == nil {
		if library, err := a.readLibrary(binary); err == nil {
			if k, err := a.newKernel(library, p); err == nil {
				return k, nil
			}
		}
	}
	source, err := p.Build(driver.MSL)
	if err != nil {
		return nil, err
	}
	library, err := a.compile(string(source), kernelLanguage)
	if err != nil {
		return nil, err
	}
	return a.newKernel(library, p)
}

func (a *adapter) readLibrary(binary []byte) (library object, err error) {
	if len(binary) == 0 {
		return 0, fmt.Errorf("%w: the metallib is empty", driver.ErrKernelFailed)
	}
	// With no destructor, the bytes are copied.
	data := a.createData.Call(uintptr(unsafe.Pointer(&binary[0])), uintptr(len(binary)), 0, 0)
	if data == 0 {
		return 0, fmt.Errorf("%w: copying the metallib", driver.ErrOutOfMemory)
	}
	defer a.releaseData.Call(data)
	var cause object
	if library = a.Send(a.handle, a.sel.LibraryOfData, data, uintptr(unsafe.Pointer(&cause))); library == 0 {
		return 0, a.failure(driver.ErrKernelFailed, cause)
	}
	return library, nil
}

func (a *adapter) compile(source string, language uintptr) (library object, err error) {
	text := a.newString(source)
	if text == 0 {
		return 0, fmt.Errorf("%w: the source is not UTF-8", driver.ErrKernelFailed)
	}
	options := a.Send(a.optionsClass, a.sel.New)
	if options == 0 { // Metal would take nil for its defaults, with fast math
		return 0, fmt.Errorf("%w: Metal gave no compile options", driver.ErrOutOfMemory)
	}
	defer a.Send(options, a.sel.Release)
	a.Send(options, a.sel.SetLanguage, language)
	if a.responds(options, a.sel.SetMathMode) {
		a.Send(options, a.sel.SetMathMode, mathModeSafe)
		a.Send(options, a.sel.SetMathFunctions, mathFunctionsPrecise)
	} else {
		a.Send(options, a.sel.SetFastMath, 0)
	}
	var cause object // which also carries the warnings of a success
	if library = a.Send(a.handle, a.sel.LibraryOfSource, text, options, uintptr(unsafe.Pointer(&cause))); library == 0 {
		return 0, a.failure(driver.ErrKernelFailed, cause)
	}
	return library, nil
}

// newKernel makes the pipeline of a program, and releases its library.
func (a *adapter) newKernel(library object, p *driver.Program) (_ *kernel, err error) {
	defer a.Send(library, a.sel.Release)
	k := &kernel{api: a.api, groupSize: p.GroupSize}
	if p.Foreign != nil {
		k.pipeline, k.foreign, err = a.foreignPipeline(library, p.Foreign)
	} else {
		k.pipeline, err = a.pipeline(library)
	}
	if err == nil {
		// Metal aborts at a dispatch that has more.
		threads, most := p.GroupSize[0]*p.GroupSize[1]*p.GroupSize[2], int(a.Send(k.pipeline, a.sel.MaxThreads))
		if threads <= most {
			return k, nil
		}
		err = errs.Unsupported("%s runs it in groups of at most %d threads, not %d", a.info.Name, most, threads)
	}
	a.Send(k.pipeline, a.sel.Release)
	return nil, err
}

func (a *adapter) pipeline(library object) (pipeline object, err error) {
	function := a.function(library, driver.EntryPoint)
	if function == 0 {
		return 0, fmt.Errorf("%w: it has no function %s", driver.ErrKernelFailed, driver.EntryPoint)
	}
	defer a.Send(function, a.sel.Release)
	var cause object
	if pipeline = a.Send(a.handle, a.sel.NewPipeline, function, uintptr(unsafe.Pointer(&cause))); pipeline == 0 {
		return 0, a.failure(driver.ErrKernelFailed, cause)
	}
	return pipeline, nil
}

// function returns a new MTLFunction, or nil.
func (a *adapter) function(library object, name string) object {
	text := a.newString(name)
	if text == 0 {
		return 0
	}
	return a.Send(library, a.sel.NewFunction, text)
}

func (k *kernel) Close() error {
	k.api.release(k.pipeline)
	return nil
}
