package lower

import (
	"go/token"
	"go/types"
	"strings"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// primitive returns the translation of a function whose Go body means nothing on a device, or nil.
// As that of any call, its result must not change with a later one.
func (f *function) primitive(c callee) func(*function, callee) value {
	if path := c.fn.Pkg().Path(); path != "math" && path != source.SimtPath {
		return nil
	}
	switch name := qualifiedName(c.fn); {
	case strings.HasPrefix(name, "simt.Thread."):
		return (*function).threadMethod
	case strings.HasPrefix(name, "simt.Atomic"):
		return (*function).atomic
	case name == "simt.Shuffle":
		return (*function).shuffle
	case name == "simt.Shared":
		return (*function).sharedValue
	case name == "simt.Load", name == "simt.Store":
		return (*function).wideAccess
	case name == "simt.BitCast", strings.HasPrefix(name, "math.Float") && strings.HasSuffix(name, "bits"):
		return (*function).bitCast
	}
	return nil
}

func (f *function) threadMethod(c callee) value {
	name := c.fn.Name()
	if name == "Barrier" {
		f.cooperate()
		f.emit(ir.Barrier{Pos: f.userPos(f.pos)})
		return value{}
	}
	subgroupIndices := map[string]ir.Index{"Lane": ir.Lane, "Subgroup": ir.SubgroupID, "SubgroupSize": ir.SubgroupSize}
	if index, ok := subgroupIndices[name]; ok {
		f.kernel.UsesSubgroups = true
		return value{typ: intType, expr: ir.To(ir.Int64, ir.ThreadIndex{Index: index})}
	}
	axis := int(name[len(name)-1] - 'X')
	header := func(field uintptr) ir.Expr {
		offset := ir.Int(ir.Int64, int64(field)+4*int64(axis))
		return ir.Load{Access: ir.Access{Memory: f.kernel.Args, Offset: offset, Size: 4}, T: ir.Uint32}
	}
	local := ir.To(ir.Int64, ir.ThreadIndex{Index: ir.LocalID, Axis: axis})
	first := header(unsafe.Offsetof(driver.GridHeader{}.First))
	group := ir.To(ir.Int64, ir.Apply(ir.Add, ir.ThreadIndex{Index: ir.GroupID, Axis: axis}, first))
	return value{typ: intType, expr: map[string]ir.Expr{
		"Local":  local,
		"Group":  group,
		"Global": ir.Apply(ir.Add, ir.ApplyInt(ir.Mul, group, int64(f.kernel.GroupSize[axis])), local),
		"Groups": ir.To(ir.Int64, header(unsafe.Offsetof(driver.GridHeader{}.Total))),
	}[name[:len(name)-1]]}
}

func (f *function) shuffle(c callee) value {
	f.cooperate()
	f.kernel.UsesSubgroups = true
	mask := ir.ApplyInt(ir.Sub, ir.ThreadIndex{Index: ir.SubgroupSize}, 1)
	result := f.newVar("shuffled", ir.Uint32)
	f.emit(ir.Shuffle{
		Result: result, Value: ir.Reinterpret(ir.Uint32, c.args[1].expr),
		Lane: ir.Apply(ir.And, ir.To(ir.Uint32, c.args[2].expr), mask), Pos: f.userPos(f.pos),
	})
	return value{typ: c.typeArgs[0], expr: ir.Reinterpret(f.irType(c.typeArgs[0]), result)}
}

func (f *function) bitCast(c callee) value {
	x, to := c.args[0], c.fn.Signature().Results().At(0).Type()
	if c.typeArgs != nil {
		to = c.typeArgs[0]
	}
	if sizeOf(to) != sizeOf(x.typ) {
		f.refuse("BitCast between %s and %s, which differ in size", x.typ, to)
	}
	return f.frozen(value{typ: to, expr: wrap(to, ir.Reinterpret(f.irType(to), x.expr))})
}

// sharedValue is one result of simt.Shared.
type sharedValue struct {
	place place
	site  token.Pos
}

func (f *function) sharedValue(c callee) value {
	typ := c.typeArgs[0]
	known, _ := f.shared.At(typ).(*sharedValue)
	if known == nil {
		t, name := f.irType(typ), f.globalNames.fresh("g", "shared")
		known = &sharedValue{site: f.pos, place: place{typ: typ, lvalue: &ir.Var{Name: name, T: t, Space: ir.Shared}}}
		size := t.Size()
		if f.sharedAsWords[f.pos] {
			size = sizeOf(typ)
			words := &ir.Memory{Name: name, Space: ir.Shared, Words: (size + 3) / 4}
			known.place = place{typ: typ, memory: words, offset: ir.Int(ir.Int64, 0)}
		}
		f.kernel.SharedBytes += (size + 15) &^ 15
		f.shared.Set(typ, known)
	}
	if known.site != f.pos {
		f.refuse("this is the same shared %s as at %s; pass that one along, or declare another type",
			typ, f.program.Fset.Position(known.site))
	}
	return f.pointerTo(known.place)
}

// needMemory makes sure that p is addressed by bytes, as atomics and wide accesses require.
func (f *function) needMemory(p place, what string) {
	if p.memory != nil && p.memory.Space != ir.Arguments {
		return
	}
	f.shared.Iterate(func(_ types.Type, entry any) {
		if known := entry.(*sharedValue); p.lvalue != nil && known.place.lvalue == ir.Root(p.lvalue) {
			f.sharedAsWords[known.site] = true
			panic(startOver{})
		}
	})
	f.refuse("%s works only on a buffer or on shared memory", what)
}

func (f *function) wideAccess(c callee) value {
	typ, slice, index := c.typeArgs[0], c.args[0].ref, f.hold(c.args[1].expr)
	f.needMemory(slice.place, "simt."+c.fn.Name())
	size, elemSize := sizeOf(typ), sizeOf(slice.typ)
	align := min(size&-size, 16)
	if size == 0 || !source.IsData(typ) {
		f.refuse("simt.%s cannot move a %s", c.fn.Name(), typ)
	}
	p := f.element(slice, index)
	if f.options.Checked {
		last := f.element(slice, ir.ApplyInt(ir.Add, index, int64((size-1)/elemSize)))
		if f.threadsMustStay {
			p.inRange = ir.Apply(ir.LogicalAnd, p.inRange, last.inRange)
		}
	}
	p.typ = typ
	if c.fn.Name() == "Load" {
		return f.frozen(f.loadAligned(p, align))
	}
	f.storeAligned(p, align, c.args[2].expr)
	return value{}
}

var atomicOps = map[string]ir.AtomicOp{
	"AtomicAdd": ir.AtomicAdd, "AtomicMin": ir.AtomicMin, "AtomicMax": ir.AtomicMax,
	"AtomicAnd": ir.AtomicAnd, "AtomicOr": ir.AtomicOr, "AtomicXor": ir.AtomicXor,
	"AtomicSwap": ir.AtomicSwap, "AtomicCompareAndSwap": ir.AtomicCompareAndSwap,
}

func (f *function) atomic(c callee) value {
	p, t := c.args[0].ref.place, f.irType(c.typeArgs[0])
	f.needMemory(p, "simt."+c.fn.Name())
	p.memory.Written, p.memory.Atomic = true, true
	update := ir.Atomic{
		Access: ir.Access{Memory: p.memory, Offset: f.hold(p.offset), Size: 4},
		Result: f.newVar("old", ir.Uint32), Op: atomicOps[c.fn.Name()],
		Value: f.hold(ir.Reinterpret(ir.Uint32, c.args[len(c.args)-1].expr)),
	}
	switch {
	case update.Op == ir.AtomicCompareAndSwap:
		update.Expected = ir.To(ir.Uint32, c.args[1].expr)
	case update.Op == ir.AtomicAdd && t.IsFloat():
		update.Op = ir.AtomicAddFloat
	case update.Op == ir.AtomicMin && t.IsSigned():
		update.Op = ir.AtomicMinSigned
	case update.Op == ir.AtomicMax && t.IsSigned():
		update.Op = ir.AtomicMaxSigned
	}
	old := f.declareZero("old", ir.Uint32)
	f.when(p.guard(), func() {
		f.emit(update)
		f.emit(ir.Assign{Target: old, Value: update.Result})
	})
	return value{typ: c.typeArgs[0], expr: ir.Reinterpret(t, old)}
}
