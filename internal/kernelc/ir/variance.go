package ir

import "slices"

// variance says of each scalar field of a value whether it may differ between
// the threads of a group. The elements of an array share their entries.
type variance []bool

func entries(t *Type) int {
	switch t.Kind {
	case KindArray:
		return entries(t.Elem)
	case KindStruct:
		return firstEntry(t, len(t.Fields))
	}
	return 1
}

func firstEntry(t *Type, field int) (entry int) {
	for _, earlier := range t.Fields[:field] {
		entry += entries(earlier)
	}
	return entry
}

func wholly(t *Type, varies bool) variance { return slices.Repeat(variance{varies}, entries(t)) }

func (v variance) some() bool { return slices.Contains(v, true) }

// add marks in v what varies in other, and reports whether any of that is new.
func (v variance) add(other variance) (changed bool) {
	for i, varies := range other {
		if varies && !v[i] {
			v[i], changed = true, true
		}
	}
	return changed
}

// variables holds the variance of a function's variables.
type variables map[*Var]variance

// stored returns the entries that an lvalue names, and whether its indices vary.
func (vs variables) stored(lvalue Expr) (v variance, indexVaries bool) {
	switch e := lvalue.(type) {
	case Element:
		v, indexVaries = vs.stored(e.X)
		return v, indexVaries || vs.of(e.Index).some()
	case Field:
		v, indexVaries = vs.stored(e.X)
		return v[firstEntry(e.X.Type(), e.N):][:entries(e.Type())], indexVaries
	case *Var:
		if vs[e] == nil {
			vs[e] = wholly(e.T, false)
		}
		return vs[e], false
	}
	return vs.of(lvalue), false
}

// of returns the variance of an expression's value.
func (vs variables) of(e Expr) variance {
	result := wholly(e.Type(), false)
	switch e := e.(type) {
	case *Var, Element, Field:
		v, indexVaries := vs.stored(e)
		result = wholly(e.Type(), indexVaries)
		result.add(v)
	case Composite:
		for i, member := range e.Members {
			if e.T.Kind == KindArray {
				result.add(vs.of(member))
			} else {
				result[firstEntry(e.T, i):].add(vs.of(member))
			}
		}
	case ThreadIndex:
		result[0] = e.Index != GroupID && e.Index != SubgroupSize
	default:
		result[0] = slices.ContainsFunc(Operands(e), func(operand Expr) bool { return vs.of(operand).some() })
	}
	return result
}
