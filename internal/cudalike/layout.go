package cudalike

import (
	"fmt"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

const (
	addressSize = 8
	// maxParamsSize is the most that every supported GPU passes to a kernel.
	maxParamsSize = 4096
)

// layout says where the parts of a launch go among a kernel's parameters.
type layout struct {
	addresses            []int // an offset for each buffer
	values               []placement
	argsSize, paramsSize int
}

// placement is a copy from Launch.Args.
type placement struct{ to, from, size int }

func translatedLayout(p *driver.Program) layout {
	start := len(p.Writes) * addressSize
	l := layout{values: []placement{{start, 0, p.ArgsSize}}, argsSize: p.ArgsSize, paramsSize: start + p.ArgsSize}
	for i := range p.Writes {
		l.addresses = append(l.addresses, i*addressSize)
	}
	return l
}

// Slot is a parameter as compiled code declares it.
type Slot struct {
	Offset, Size int
	Kind         SlotKind
}

// SlotKind says whether a parameter is a pointer.
type SlotKind int

// NVIDIA's binaries do not tell a pointer from a 64-bit value.
const (
	PointerOrValue SlotKind = iota
	Pointer
	Value
)

// Match lays a foreign program's parameters out as its kernel's signature does,
// or says how the two differ.
func (k *Kernel) Match(p *driver.Program, signature []Slot) error {
	differ := func(format string, args ...any) error {
		return errs.BadArgument("%s: %s", p.Foreign.Entry, fmt.Sprintf(format, args...))
	}
	if len(signature) != len(p.Foreign.Params) {
		return differ("it takes %d parameters, not %d", len(signature), len(p.Foreign.Params))
	}
	l := layout{argsSize: p.ArgsSize}
	for i, param := range p.Foreign.Params {
		slot := signature[i]
		switch {
		case slot.Offset < 0 || slot.Size < 0 || slot.Size > maxParamsSize-slot.Offset:
			return errs.Unsupported("%s takes more than %d bytes of parameters", p.Foreign.Entry, maxParamsSize)
		case param.IsBuffer() && (slot.Kind == Value || slot.Size != addressSize):
			return differ("parameter %d is a value of %d bytes, not a buffer", i, slot.Size)
		case param.IsBuffer():
			l.addresses = append(l.addresses, slot.Offset)
		case slot.Kind == Pointer:
			return differ("parameter %d is a buffer, not a value", i)
		case param.Size != slot.Size:
			return differ("parameter %d has %d bytes, not %d", i, slot.Size, param.Size)
		case param.Offset < 0 || param.Offset > p.ArgsSize-param.Size:
			return differ("parameter %d lies outside the %d bytes of arguments", i, p.ArgsSize)
		default:
			l.values = append(l.values, placement{slot.Offset, param.Offset, param.Size})
		}
		l.paramsSize = max(l.paramsSize, slot.Offset+slot.Size)
	}
	k.layout = l
	return nil
}
