package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// mode keeps an expression clear of what Go leaves open: the order of a
// variable's read and a call that changes it.
type mode int

const (
	reading mode = iota // reads variables, and changes none
	calling             // changes variables, and reads them only as the arguments of a call
)

// expr returns a primary expression that is not constant.
func (g *generator) expr(t *typ, depth int, m mode) string {
	switch {
	case m == calling && g.chance(40):
		return g.call(t, depth)
	case depth <= 0 || g.chance(10):
		return g.leaf(t, m)
	case t.isInteger():
		return g.integer(t, depth-1, m)
	case t.class == float:
		return g.float(t, depth-1, m)
	case t == tBool:
		return g.condition(depth-1, m)
	case t != tRecord && g.chance(50):
		return g.composite(t, depth-1, m)
	}
	return g.leaf(t, m)
}

func (g *generator) leaf(t *typ, m mode) string {
	input := fmt.Sprintf("in[%d]", g.IntN(4))
	switch {
	case t.isInteger() && g.chance(30):
		return fmt.Sprintf("%s(%s)", t.name, input)
	case t == tBool && g.chance(30):
		return fmt.Sprintf("(%s>>%d&1 == 0)", input, g.IntN(4))
	case m == calling:
		return fmt.Sprintf("same(%s)", g.place(t, false, reading))
	}
	return g.place(t, false, reading)
}

// place returns an addressable expression. In the mode calling, it takes nothing but its indices from calls.
func (g *generator) place(t *typ, writable bool, m mode) string {
	roots := append(g.visible(), variable{name: "table", typ: tRecord, fixed: true})
	roots = slices.DeleteFunc(roots, func(v variable) bool { return !v.typ.reaches(t) || writable && v.fixed })
	root := roots[max(g.IntN(len(roots)), g.IntN(len(roots)))]
	if root.name == "table" {
		root = oneOf(g, roots...)
	}
	path := root.name
	for at := root.typ; at != t; {
		switch at.class {
		case pointer:
			if at = at.elem; at == t || at.class < array || g.chance(20) {
				path = "(*" + path + ")"
			}
		case array:
			path, at = fmt.Sprintf("%s[%s]", path, g.index(at.length, m)), at.elem
		case slice:
			path, at = fmt.Sprintf("%s[%s%%uint32(len(%[1]s))]", path, g.indexSource(tUint32, m)), at.elem
		default:
			f := oneOf(g, slices.DeleteFunc(slices.Clone(at.fields), func(f field) bool { return !f.typ.reaches(t) })...)
			if f.name != "Pair" || t == tPair || g.chance(50) {
				path += "." + f.name
			}
			at = f.typ
		}
	}
	return path
}

func (g *generator) index(length int, m mode) string {
	if g.chance(50) {
		return fmt.Sprint(g.IntN(length))
	}
	return fmt.Sprintf("%s%%%d", g.indexSource(oneOf(g, tUint8, tUint32, tUint64), m), length)
}

func (g *generator) indexSource(t *typ, m mode) string {
	if g.chance(50) {
		return fmt.Sprintf("%s(in[%d])", t.name, g.IntN(4))
	}
	return fmt.Sprintf("%s(%s)", t.name, g.expr(oneOf(g, integers...), 0, m))
}

// constant favours the edges of an integer type.
func (g *generator) constant(t *typ) string {
	bits := oneOf(g, 0, 1, 2, 7, 1<<(t.bits-1), 1<<(t.bits-1)-1, 1<<64-1, g.Uint64()>>g.IntN(64)) << (64 - t.bits)
	if t.class == unsigned {
		return fmt.Sprint(bits >> (64 - t.bits))
	}
	return fmt.Sprintf("(%d)", int64(bits)>>(64-t.bits))
}

func (g *generator) operand(t *typ, depth int, m mode) string {
	if t.isInteger() && g.chance(25) {
		return g.constant(t)
	}
	return g.expr(t, depth, m)
}

var plainOperators = []string{"+", "-", "*", "&", "|", "^", "&^"}

// operation returns an operator with a right operand for which it cannot panic.
func (g *generator) operation(t *typ, depth int, m mode) (operator, right string) {
	switch g.IntN(6) {
	case 0:
		if g.chance(30) {
			return oneOf(g, "/", "%"), fmt.Sprintf("(%s | 1)", g.constant(t))
		}
		return oneOf(g, "/", "%"), fmt.Sprintf("(%s | %d)", g.expr(t, depth, m), 1<<g.IntN(3))
	case 1:
		count := oneOf(g, integers...)
		switch text := g.expr(count, depth, m); {
		case g.chance(30):
			right = fmt.Sprint(g.IntN(t.bits + 3))
		case count.class == unsigned && g.chance(40):
			right = text
		default:
			right = fmt.Sprintf("(%s & %d)", text, oneOf(g, 7, 31, 63, 127))
		}
		return oneOf(g, "<<", ">>"), right
	}
	return oneOf(g, plainOperators...), g.operand(t, depth, m)
}

func (g *generator) integer(t *typ, depth int, m mode) string {
	switch g.IntN(10) {
	case 0:
		return fmt.Sprintf("(%s%s)", oneOf(g, "-", "^", "+", "- -", "-^"), g.expr(t, depth, m))
	case 1, 2:
		from := oneOf(g, numbers...)
		if from.class == float {
			return fmt.Sprintf("%s(%s(%s))", t.name, oneOf(g, "int32", "int64"), g.expr(from, depth, m))
		}
		return fmt.Sprintf("%s(%s)", t.name, g.expr(from, depth, m))
	case 3:
		if m == calling {
			// A built-in function counts as a call, so it sees the value from before.
			place := g.place(t, true, calling)
			return fmt.Sprintf("(%s(%s, %s) - exchange(&%[2]s, %[4]s))", oneOf(g, "min", "max"), place, g.constant(t), g.leaf(t, m))
		}
		return fmt.Sprintf("%s(%s, %s)", oneOf(g, "min", "max"), g.expr(t, depth, m), g.operand(t, depth, m))
	case 4:
		return fmt.Sprintf("%s(bit(%s))", t.name, g.expr(tBool, depth, m))
	case 5:
		return fmt.Sprintf("(%s %s %s)", g.constant(t), oneOf(g, plainOperators...), g.expr(t, depth, m))
	}
	// A chain without brackets leaves the grouping to precedence.
	chain := g.expr(t, depth, m)
	if g.chance(40) {
		chain += " " + oneOf(g, plainOperators...) + " " + g.expr(t, depth, m)
	}
	operator, right := g.operation(t, depth, m)
	return fmt.Sprintf("(%s %s %s)", chain, operator, right)
}

func (g *generator) float(t *typ, depth int, m mode) string {
	switch g.IntN(6) {
	case 0:
		return fmt.Sprintf("tame(%s(%s))", t.name, g.expr(oneOf(g, numbers...), depth, m))
	case 1:
		return fmt.Sprintf("%s(int32(%s) >> 2)", t.name, g.expr(oneOf(g, integers...), depth, m))
	case 2:
		return fmt.Sprintf("(-%s)", g.expr(t, depth, m))
	case 3: // the conversion forbids fusing
		return fmt.Sprintf("tame(%s(%s*%s) - %s)", t.name, g.expr(t, depth, m), g.expr(t, depth, m), g.expr(t, depth, m))
	case 4: // doubling is exact, so fusing changes nothing
		return fmt.Sprintf("tame(%s %s 2*%s)", g.expr(t, depth, m), oneOf(g, "+", "-"), g.expr(t, depth, m))
	}
	return fmt.Sprintf("tame(%s %s %s)", g.expr(t, depth, m), oneOf(g, "+", "-", "*"), g.expr(t, depth, m))
}

func (g *generator) condition(depth int, m mode) string {
	switch g.IntN(8) {
	case 0:
		return "(!" + g.expr(tBool, depth, m) + ")"
	case 1, 2:
		return fmt.Sprintf("(%s %s %s)", g.expr(tBool, depth, m), oneOf(g, "&&", "||"), g.expr(tBool, depth, m))
	case 3:
		t := oneOf(g, tBool, tPair, tRow, tHalves)
		return fmt.Sprintf("(%s %s %s)", g.expr(t, depth, m), oneOf(g, "==", "!="), g.expr(t, depth, m))
	}
	t := oneOf(g, numbers...)
	return fmt.Sprintf("(%s %s %s)", g.expr(t, depth, m), oneOf(g, "==", "!=", "<", "<=", ">", ">=", "<", ">"), g.operand(t, depth, m))
}

// composite gives some members, by key and in any order.
func (g *generator) composite(t *typ, depth int, m mode) string {
	var members []string
	for _, i := range g.Perm(t.length + len(t.fields)) {
		switch {
		case g.chance(25):
		case t.class == array:
			members = append(members, fmt.Sprintf("%d: %s", i, g.operand(t.elem, depth, m)))
		default:
			members = append(members, fmt.Sprintf("%s: %s", t.fields[i].name, g.operand(t.fields[i].typ, depth, m)))
		}
	}
	return fmt.Sprintf("(%s{%s})", t.name, strings.Join(members, ", "))
}

// call returns a call with effects.
func (g *generator) call(t *typ, depth int) string {
	for _, f := range g.helpers {
		if len(f.results) == 1 && f.results[0] == t && g.callsLeft > 0 {
			return g.helperCall(f)
		}
	}
	value := g.expr(t, depth-1, oneOf(g, reading, reading, calling))
	switch {
	case t.isInteger() && g.chance(40):
		return fmt.Sprintf("mix(h, %s)", value)
	case t == tBool && g.chance(60):
		return fmt.Sprintf("mixBool(h, %s)", value)
	}
	return fmt.Sprintf("exchange(&%s, %s)", g.place(t, true, calling), g.expr(t, depth-1, calling))
}

func (g *generator) helperCall(f *function) string {
	g.callsLeft--
	args := []string{"h", "in"}
	for _, t := range f.params {
		args = append(args, g.anyValue(t, reading))
	}
	if g.chance(40) {
		args[4] = args[3]
	}
	return fmt.Sprintf("%s(%s)", f.name, strings.Join(args, ", "))
}

// anyValue is expr for pointers and slices too. A slice is never empty.
func (g *generator) anyValue(t *typ, m mode) string {
	switch t.class {
	case pointer:
		return "&" + g.place(t.elem, true, m)
	case slice:
		whole := arrays[slices.IndexFunc(arrays, func(a *typ) bool { return a.elem == t.elem })]
		return fmt.Sprintf("%s[%s:]", g.place(whole, true, m), g.index(whole.length, m))
	}
	return g.expr(t, 2, m)
}
