package lower

import (
	"fmt"
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// value is the result of a Go expression: data, a reference, several results,
// or, with none of these, the thread.
type value struct {
	typ   types.Type
	expr  ir.Expr
	ref   *reference
	items []value
	// fusable marks a float product that Go may fuse with a following sum.
	fusable bool
}

// place is somewhere that data is kept: in a typed variable, or in a memory.
type place struct {
	typ    types.Type
	lvalue ir.Expr

	memory *ir.Memory
	offset ir.Expr

	// inRange, where threads go on after a failed check, is false after an index was out of range.
	inRange ir.Expr
}

// reference is a pointer or, with a length, a slice. In a memory a slice's place
// is its first element; in a variable it is an array, and start an index into it.
type reference struct {
	place
	start, length ir.Expr
	capacity      ir.Expr // in a checked build
}

// mapParts returns r with each part that may vary at run time replaced.
func (r *reference) mapParts(replace func(ir.Expr) ir.Expr) *reference {
	mapped := *r
	mapped.lvalue = mapPath(r.lvalue, func(root *ir.Var) *ir.Var { return root }, replace)
	for _, part := range []*ir.Expr{&mapped.offset, &mapped.inRange, &mapped.start, &mapped.length, &mapped.capacity} {
		if *part != nil {
			*part = replace(*part)
		}
	}
	return &mapped
}

func (r *reference) parts() (parts []ir.Expr) {
	r.mapParts(func(part ir.Expr) ir.Expr {
		parts = append(parts, part)
		return part
	})
	return parts
}

func mapPath(lvalue ir.Expr, root func(*ir.Var) *ir.Var, index func(ir.Expr) ir.Expr) ir.Expr {
	switch e := lvalue.(type) {
	case *ir.Var:
		return root(e)
	case ir.Element:
		return ir.Element{X: mapPath(e.X, root, index), Index: index(e.Index)}
	case ir.Field:
		return ir.Field{X: mapPath(e.X, root, index), N: e.N}
	}
	return nil
}

// shape describes all of r but its parts. References of one shape can stand in for each other.
func (r *reference) shape() string {
	if r.memory != nil {
		return r.memory.Name
	}
	return pathShape(r.lvalue)
}

func pathShape(lvalue ir.Expr) string {
	switch e := lvalue.(type) {
	case ir.Element:
		return pathShape(e.X) + "[]"
	case ir.Field:
		return fmt.Sprint(pathShape(e.X), ".", e.N)
	}
	root := lvalue.(*ir.Var)
	return root.Name + ":" + root.T.Name
}

// frozen returns v as it is now, whatever is assigned later.
func (f *function) frozen(v value) value {
	switch {
	case v.expr != nil:
		v.expr = f.snapshot(v.expr)
	case v.ref != nil:
		v.ref = v.ref.mapParts(f.snapshot)
	}
	return v
}

// pinned returns p with its indices evaluated.
func (f *function) pinned(p place) place { return (&reference{place: p}).mapParts(f.snapshot).place }

// referenceTo gives the references into one root one shape, whether or not an index led there.
func (f *function) referenceTo(p place) *reference {
	if f.threadsMustStay && p.inRange == nil {
		p.inRange = ir.Truth(true)
	}
	return &reference{place: p}
}

func (f *function) pointerTo(p place) value {
	return value{typ: types.NewPointer(p.typ), ref: f.referenceTo(p)}
}

// sliceOf returns a slice over the whole of an array, or over a buffer from its first element.
func (f *function) sliceOf(typ types.Type, whole place, length ir.Expr) value {
	r := f.referenceTo(whole)
	r.length = length
	if whole.memory == nil {
		r.start = ir.Int(ir.Int64, 0)
	} else {
		r.typ = typ.Underlying().(*types.Slice).Elem()
	}
	if f.options.Checked {
		r.capacity = length
	}
	return value{typ: typ, ref: r}
}

// arraySlice returns a slice over an array.
func (f *function) arraySlice(array place) value {
	t := array.typ.Underlying().(*types.Array)
	return f.sliceOf(types.NewSlice(t.Elem()), array, ir.Int(ir.Int64, t.Len()))
}

// spill gives a value a place.
func (f *function) spill(v value) place {
	if v.expr == nil {
		f.refuse("a kernel has no pointers to a %s", v.typ)
	}
	return place{typ: v.typ, lvalue: f.declare("t", v.expr)}
}

func (f *function) field(p place, n int) place {
	members, _ := membersOf(p.typ)
	p.typ = members[n].typ
	if p.memory != nil {
		p.offset = ir.ApplyInt(ir.Add, p.offset, int64(members[n].offset))
	} else {
		p.lvalue = ir.Field{X: p.lvalue, N: n}
	}
	return p
}

// element returns the place of a slice's element.
func (f *function) element(slice *reference, index ir.Expr) place {
	p, index := slice.place, ir.To(ir.Int64, index)
	inRange := ir.Expr(ir.Truth(true))
	if f.options.Checked {
		index = f.snapshot(index) // a later call may change it
		inRange = f.require(below(index, slice.length), "index out of range")
		if f.threadsMustStay {
			p.inRange = ir.Apply(ir.LogicalAnd, p.inRange, inRange)
		}
	}
	if p.memory != nil {
		if f.options.Checked {
			// lavapipe loads from a uniform address even in a branch that no thread
			// takes, and would optimise a choice by that branch's own condition away.
			index = ir.Choose(below(slice.length, index), ir.Int(ir.Int64, 0), index)
		}
		p.offset = ir.Apply(ir.Add, p.offset, ir.ApplyInt(ir.Mul, index, int64(sizeOf(p.typ))))
		return p
	}
	position := ir.To(ir.Int32, ir.Apply(ir.Add, slice.start, index))
	if n, known := ir.IntValue(position); known && (n < 0 || n >= int64(p.lvalue.Type().Len)) {
		inRange = ir.Truth(false) // some compilers reject such a constant even where it never runs
	}
	p.typ = p.typ.Underlying().(*types.Array).Elem()
	p.lvalue = ir.Element{X: p.lvalue, Index: ir.Choose(inRange, position, ir.Int(ir.Int32, 0))}
	return p
}

// reslice returns slice[low:high].
func (f *function) reslice(slice *reference, low, high ir.Expr) *reference {
	r := *slice
	low, high = f.hold(ir.To(ir.Int64, low)), ir.To(ir.Int64, high)
	if f.options.Checked {
		low, high = f.snapshot(low), f.snapshot(high)
		ordered := ir.Apply(ir.LogicalAnd, ir.Invert(below(high, low)), ir.Invert(below(r.capacity, high)))
		valid, none := f.require(ordered, "slice bounds out of range"), ir.Int(ir.Int64, 0)
		low, high = f.hold(ir.Choose(valid, low, none)), ir.Choose(valid, high, none)
		r.capacity = ir.Apply(ir.Sub, r.capacity, low)
	}
	r.length = ir.Apply(ir.Sub, high, low)
	if r.memory != nil {
		r.offset = ir.Apply(ir.Add, r.offset, ir.ApplyInt(ir.Mul, low, int64(sizeOf(r.typ))))
	} else {
		r.start = ir.Apply(ir.Add, r.start, low)
	}
	return &r
}

// below compares as unsigned, so that a negative index is out of range.
func below(index, limit ir.Expr) ir.Expr {
	return ir.Apply(ir.Lt, ir.To(ir.Uint64, index), ir.To(ir.Uint64, limit))
}
