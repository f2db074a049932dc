package device

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/ints"
)

// Function is a kernel that no launcher was generated for. Its arguments are
// checked against its parameters when it is called. It serves any device. Once it is
// unreachable, each device unloads it after the work and the graphs that use it.
type Function struct {
	kernel  *Kernel // apart, so that devices can hold it and not the function
	params  []Param
	offsets []int // of each value, or a buffer's length, in the arguments
}

// NewFunction completes a program with what follows from its parameters: Writes,
// ArgsSize and, for a foreign one, Foreign.Params.
func NewFunction(p driver.Program, params []Param) (*Function, error) {
	f := &Function{params: slices.Clone(params), kernel: &Kernel{Describe: func() *driver.Program { return &p }}}
	if slices.Min(p.GroupSize[:]) < 1 || slices.Max(p.GroupSize[:]) > 1<<16 || min(p.SharedMemory, p.DynamicSharedMemory) < 0 {
		return nil, errs.BadArgument("%s has groups of %v threads and %d bytes of shared memory", p.Name, p.GroupSize, p.SharedMemory+p.DynamicSharedMemory)
	}
	var placed []driver.Param
	p.Writes, p.ArgsSize = nil, headerSize(&p)
	for _, param := range params {
		if err := param.check(); err != nil {
			return nil, err
		}
		size, align := min(param.Size, driver.MaxArgsSize+1), param.Align
		if param.IsBuffer {
			p.Writes = append(p.Writes, param.Writes)
			if size, align = 8, 8; p.Foreign != nil {
				size, align = 0, 1 // it is not told the length
			}
		}
		offset := ints.RoundUp(p.ArgsSize, align)
		f.offsets, placed, p.ArgsSize = append(f.offsets, offset), append(placed, driver.Param{Offset: offset, Size: size}), offset+size
	}
	if p.ArgsSize = ints.RoundUp(p.ArgsSize, 8); p.ArgsSize > driver.MaxArgsSize || len(p.Writes) > driver.MaxBuffers {
		return nil, errs.BadArgument("%s takes more than %d buffers or %d bytes of values", p.Name, driver.MaxBuffers, driver.MaxArgsSize)
	}
	if len(p.Faults) > 0 {
		p.Writes = append(p.Writes, true)
	}
	if p.Foreign != nil {
		p.Foreign = &driver.Foreign{Format: p.Foreign.Format, Code: slices.Clone(p.Foreign.Code), Entry: p.Foreign.Entry, Params: placed}
	}
	return f, nil
}

// Name returns the kernel's name.
func (f *Function) Name() string { return f.describe().Name }

// GroupSize returns the threads of one group along each axis.
func (f *Function) GroupSize() [3]int { return f.describe().GroupSize }

// Params returns the parameters, in order.
func (f *Function) Params() []Param {
	if f == nil {
		return nil
	}
	return slices.Clone(f.params)
}

func (f *Function) describe() *driver.Program {
	if f == nil || f.kernel == nil {
		return &driver.Program{}
	}
	return f.kernel.Describe()
}

// Load compiles a function for the queue's device now, and not at its first call.
func (q Queue) Load(f *Function) error {
	if f == nil {
		f = &Function{}
	}
	return q.within("Load").locked(func(d *Device) error {
		_, err := d.load(f.kernel, f)
		return err
	})
}

// Call launches a function with a Data for each buffer, and for each value one of the same structure.
func (q Queue) Call(f *Function, grid Grid, args ...any) error {
	if f == nil {
		f = &Function{}
	}
	p := f.describe()
	q = q.within(p.Name).within("Launch")
	if len(args) != len(f.params) {
		return q.Fail(errs.BadArgument("the kernel takes %d arguments, not %d", len(f.params), len(args)))
	}
	packed, buffers := make([]byte, p.ArgsSize), make([]Span, 0, driver.MaxBuffers)
	for i, param := range f.params {
		if data, isData := args[i].(Data); isData && param.IsBuffer {
			span := param.Bind(data)
			if buffers = append(buffers, span); p.Foreign == nil {
				binary.NativeEndian.PutUint64(packed[f.offsets[i]:], uint64(span.size/param.Size))
			}
		} else if value := param.bytesOf(args[i]); value != nil {
			copy(packed[f.offsets[i]:], value)
		} else {
			return q.Fail(errs.BadArgument("argument %d is %T, and %s is %s", i, args[i], param.Name, param.describe()))
		}
	}
	return q.InPlace().launch(f.kernel, f, grid, packed, buffers)
}

func (p Param) describe() string {
	if p.IsBuffer {
		return fmt.Sprintf("a tensor, buffer or span of %s", p.Type)
	}
	return p.Type
}

// bytesOf returns the memory of a value for p, or nil if arg is none.
func (p Param) bytesOf(arg any) []byte {
	t := reflect.TypeOf(arg)
	if p.IsBuffer || t == nil || structureOf(t) != p.Type || int(t.Size()) != p.Size {
		return nil
	}
	held := reflect.New(t)
	held.Elem().Set(reflect.ValueOf(arg))
	return unsafe.Slice((*byte)(held.UnsafePointer()), p.Size)
}
