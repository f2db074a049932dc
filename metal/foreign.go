package metal

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

const (
	leastBindAlignment = 4
	// constantAlignment is what Intel's and AMD's GPUs may need of a buffer in the
	// constant address space, which reflection does not tell from another read-only one.
	constantAlignment = 256
)

// signature is how a foreign kernel takes its parameters.
type signature struct {
	params []driver.Param
	// alignments has what divides the offset of each buffer, in their order.
	alignments []int
}

// newestLanguage returns the newest MTLLanguageVersion below 4 that the system has.
func (a *adapter) newestLanguage() uintptr {
	if a.macOS == oldestMacOS {
		return kernelLanguage
	}
	return 3<<16 | uintptr(min(a.macOS-13, 2))
}

func (a *adapter) loadForeign(p *driver.Program) (_ *kernel, err error) {
	var library object
	switch f := p.Foreign; f.Format {
	case driver.MSL:
		library, err = a.compile(string(f.Code), a.newestLanguage())
	case driver.Metallib:
		library, err = a.readLibrary(f.Code)
	default:
		err = errs.Unsupported("Metal takes %s and %s, not %s", driver.MSL, driver.Metallib, f.Format)
	}
	if err != nil {
		return nil, err
	}
	return a.newKernel(library, p)
}

// foreignPipeline may return a pipeline together with an error.
func (a *adapter) foreignPipeline(library object, f *driver.Foreign) (pipeline object, _ *signature, err error) {
	function := a.function(library, f.Entry)
	defer a.Send(function, a.sel.Release)
	// Metal aborts on either.
	if function == 0 || a.Send(function, a.sel.FunctionType) != functionTypeKernel {
		return 0, nil, errs.BadArgument("there is no kernel %q", f.Entry)
	} else if a.Send(a.Send(function, a.sel.Constants), a.sel.Count) > 0 {
		return 0, nil, errs.Unsupported("%s has function constants", f.Entry)
	}
	var reflection, cause object
	pipeline = a.Send(a.handle, a.sel.NewReflected, function, reflectBindings, uintptr(unsafe.Pointer(&reflection)), uintptr(unsafe.Pointer(&cause)))
	if pipeline == 0 {
		return 0, nil, a.failure(driver.ErrKernelFailed, cause)
	}
	list := a.sel.Arguments
	if a.responds(reflection, a.sel.Bindings) { // from macOS 13 on
		list = a.sel.Bindings
	}
	s, err := a.match(f.Params, a.elements(a.Send(reflection, list)))
	if err != nil {
		err = errs.BadArgument("%s %w", f.Entry, err)
	}
	return pipeline, s, err
}

// match compares the declared parameters with the kernel's bindings.
func (a *adapter) match(params []driver.Param, bindings []object) (*signature, error) {
	if len(bindings) != len(params) {
		return nil, fmt.Errorf("has %d parameters, not %d", len(bindings), len(params))
	}
	alignments := make([]int, len(params))
	for _, binding := range bindings {
		i := a.Send(binding, a.sel.Index)
		if a.Send(binding, a.sel.Type) != bindingTypeBuffer || i >= uintptr(len(params)) {
			return nil, fmt.Errorf("has the parameter %s, which is not among the first %d [[buffer]]s", a.text(binding, a.sel.Name), len(params))
		}
		size, readOnly := int(a.Send(binding, a.sel.DataSize)), a.Send(binding, a.sel.Access) == accessReadOnly
		switch p := params[i]; {
		case p.IsBuffer() && readOnly && !a.isApple:
			alignments[i] = constantAlignment
		case p.IsBuffer():
			alignments[i] = max(int(a.Send(binding, a.sel.Alignment)), leastBindAlignment)
		case !readOnly:
			return nil, fmt.Errorf("may write to parameter %d, which is declared as a value", i)
		case p.Size != size || size > maxInlineBytes:
			return nil, fmt.Errorf("takes %d bytes as parameter %d, which is declared with %d", size, i, p.Size)
		}
	}
	return &signature{slices.Clone(params), slices.DeleteFunc(alignments, func(n int) bool { return n == 0 })}, nil
}

// check refuses a launch that Metal could not bind.
func (s *signature) check(l *driver.Launch) error {
	for i, r := range l.Buffers {
		if r.Size > 0 && r.Offset%s.alignments[i] != 0 {
			return errs.BadArgument("buffer %d starts at offset %d, and Metal needs a multiple of %d", i, r.Offset, s.alignments[i])
		}
	}
	return nil
}
