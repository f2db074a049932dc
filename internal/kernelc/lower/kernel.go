// Package lower turns a type-checked Go kernel into IR, or refuses it with a
// position and a reason.
//
// Pointers and slices do not survive. Each is a static root (a variable, a
// buffer, shared memory) and a few integers, and a function is specialised for
// the roots of its arguments, as it is for its type arguments.
package lower

import (
	"fmt"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// Options adjusts a translation.
type Options struct {
	// Checked makes the kernel report what would panic in Go: an index or a slice
	// bound out of range, a division by zero, a negative shift.
	Checked bool
}

// widestSubgroup is what a group's size along X must be a multiple of, for every subgroup to be full.
const widestSubgroup = 64

// unit is the state of one kernel's translation.
type unit struct {
	program *source.Program
	options Options
	*discoveries
	kernel *ir.Kernel

	irTypes     ir.Types
	typeIDs     typeutil.Map
	globalNames names
	specialised map[string]*function // nil while its body is being translated
	callStack   []frame
	tables      map[any]*ir.Var // by *types.Var, or by the text of a constant string
	shared      typeutil.Map    // of *sharedValue
	faultWord   *ir.Memory
}

// discoveries are facts that come to light late but change earlier code, so
// that the translation starts over with them known.
type discoveries struct {
	argumentsWritten bool
	threadsMustStay  bool               // in a checked build with barriers
	sharedAsWords    map[token.Pos]bool // by the position of the call to simt.Shared
}

type startOver struct{}

type frame struct {
	fn   *types.Func
	call token.Pos
}

// Kernel translates one kernel.
func Kernel(program *source.Program, k *source.Kernel, options Options) (*ir.Kernel, error) {
	known := &discoveries{sharedAsWords: map[token.Pos]bool{}}
	for {
		u := &unit{
			program: program, options: options, discoveries: known,
			specialised: map[string]*function{}, tables: map[any]*ir.Var{},
		}
		if finished, err := u.attempt(k); finished {
			return u.kernel, err
		}
	}
}

func (u *unit) attempt(k *source.Kernel) (finished bool, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil, startOver:
		case *source.Error:
			finished, err = true, cause
		default:
			panic(cause)
		}
	}()
	params, size, err := u.program.Params(k)
	if err != nil {
		return true, err
	}
	u.kernel = &ir.Kernel{
		Name: k.Object.Name(), GroupSize: k.GroupSize, Resident: k.Resident,
		Args: &ir.Memory{Name: "args", Space: ir.Arguments, Words: size / 4},
	}
	u.lowerEntry(k, params)
	u.checkLimits(k)
	return true, nil
}

func (u *unit) lowerEntry(k *source.Kernel, params []source.Param) {
	fn := k.Object.(*types.Func)
	u.callStack = []frame{{fn, fn.Pos()}}
	f := u.newFunction(fn, nil)
	f.bindings[k.Signature.Params().At(0)] = binding{value: value{typ: k.Signature.Params().At(0).Type()}}
	for _, param := range params {
		f.pos = param.Pos()
		stored := place{typ: param.Type(), memory: u.kernel.Args, offset: ir.Int(ir.Int64, int64(param.Offset))}
		switch {
		case param.Elem != nil:
			stored.typ = intType
			f.define(param.Var, f.bufferParam(param, f.load(stored).expr))
		case f.irType(param.Type()).IsScalar() || u.argumentsWritten:
			f.define(param.Var, f.load(stored))
		default:
			// A copy that is indexed at run time would fall out of the registers.
			f.bindings[param.Var] = binding{place: stored}
		}
	}
	f.lowerBody()
	u.kernel.Entry = f.out
	if u.faultWord != nil {
		u.kernel.Buffers = append(u.kernel.Buffers, u.faultWord)
	}
}

func (f *function) bufferParam(param source.Param, length ir.Expr) value {
	buffer := &ir.Memory{Name: f.globalNames.fresh("b", param.Name()), Space: ir.Buffer}
	f.kernel.Buffers = append(f.kernel.Buffers, buffer)
	whole := place{typ: param.Elem, memory: buffer, offset: ir.Int(ir.Int64, 0)}
	return f.sliceOf(param.Type(), whole, length)
}

func (u *unit) checkLimits(k *source.Kernel) {
	pos, limit := k.Object.Pos(), source.PortableSharedBytes
	if k.Extended {
		limit = source.ExtendedSharedBytes
	}
	if u.kernel.SharedBytes > limit {
		u.refuseAt(pos, "%d bytes of shared memory are over the limit of %d", u.kernel.SharedBytes, limit)
	}
	if len(u.kernel.Buffers) > source.MaxBuffers && !u.options.Checked {
		u.refuseAt(pos, "a kernel that can panic has room for %d buffers", source.MaxBuffers-1)
	}
	if u.kernel.UsesSubgroups && k.GroupSize[0]%widestSubgroup != 0 {
		u.refuseAt(pos, "a kernel that uses subgroups needs a multiple of %d threads along X", widestSubgroup)
	}
	if u.kernel.UsesFloat64 && k.Only == driver.MSL {
		u.refuseAt(pos, "Metal has no float64")
	}
	if u.kernel.GLSL != nil && k.Only != driver.GLSL {
		u.refuseAt(pos, "a kernel that calls GLSL needs only=vulkan")
	}
	if pos := ir.FindDivergentBarrier(u.kernel); pos.IsValid() {
		u.refuseAt(pos, "only some threads of a group may reach this barrier or shuffle: it depends on a thread-dependent branch, loop, return or panic")
	}
}

func (u *unit) refuseAt(pos token.Pos, format string, args ...any) {
	err := u.program.Errorf(pos, format, args...)
	for i := len(u.callStack) - 1; i > 0; i-- {
		err.Reason += fmt.Sprintf("\n\tin %s, called at %s", u.callStack[i].fn.Name(), u.program.Fset.Position(u.callStack[i].call))
	}
	panic(err)
}

// userPos returns pos or, within package simt, the call that led there.
func (u *unit) userPos(pos token.Pos) token.Pos {
	for i := len(u.callStack) - 1; i > 0 && u.callStack[i].fn.Pkg().Path() == source.SimtPath; i-- {
		pos = u.callStack[i].call
	}
	return pos
}
