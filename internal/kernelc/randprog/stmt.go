package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// jumpTarget is an enclosing loop or switch.
type jumpTarget struct {
	isLoop bool
	label  string // empty until a jump needs one
}

func (g *generator) anyMode() mode { return oneOf(g, reading, reading, calling) }

func (g *generator) statements(count, depth int) {
	for range count {
		kinds := []func(){g.definition, g.definition, g.assignment, g.assignment, g.update, g.parallelAssignment, g.callStatement}
		if depth > 0 {
			kinds = append(kinds, func() { g.ifStatement(depth) }, func() { g.switchStatement(depth) }, func() { g.loop(depth) })
		}
		if len(g.targets) > 0 {
			kinds = append(kinds, g.jump, g.jump)
		} else if g.current != nil {
			kinds = append(kinds, g.jump)
		}
		oneOf(g, kinds...)()
	}
}

// scoped runs write in a block of its own.
func (g *generator) scoped(write func()) {
	outer := g.blockBase
	g.blockBase = len(g.scope)
	write()
	g.scope, g.blockBase = g.scope[:g.blockBase], outer
}

func (g *generator) body(depth int) {
	g.scoped(func() {
		g.statements(1+g.IntN(3), depth-1)
		g.mixScope(g.blockBase)
	})
}

func (g *generator) definition() {
	t := oneOf(g, dataTypes...)
	if g.chance(25) {
		g.line("var %s %s", g.declare(t, false), t.name)
		return
	}
	t = oneOf(g, t, t, t, pointerTo(t), sliceOf(oneOf(g, arrays...).elem))
	value := g.anyValue(t, g.anyMode())
	g.line("%s := %s", g.declare(t, false), value)
}

func (g *generator) assignment() {
	t, m := oneOf(g, dataTypes...), g.anyMode()
	g.line("%s = %s", g.place(t, true, m), g.expr(t, 3, m))
}

func (g *generator) update() {
	t := oneOf(g, integers...)
	if target := g.place(t, true, reading); g.chance(20) {
		g.line("%s%s", target, oneOf(g, "++", "--"))
	} else {
		operator, right := g.operation(t, 2, reading)
		g.line("%s %s= %s", target, operator, right)
	}
}

func (g *generator) parallelAssignment() {
	t := oneOf(g, dataTypes...)
	x, y, other := g.place(t, true, reading), g.place(t, true, reading), oneOf(g, integers...)
	g.line("%s, %s, %s = %s, %[3]s, %[2]s", g.place(other, true, reading), x, y, g.expr(other, 1, reading))
}

func (g *generator) callStatement() {
	if len(g.helpers) == 0 || g.callsLeft <= 0 {
		g.line("mix(h, %s)", g.expr(oneOf(g, integers...), 3, g.anyMode()))
		return
	}
	f := oneOf(g, g.helpers...)
	if focus := f.params[1].elem; g.chance(70) { // a local for the pointers to find
		value := g.expr(focus, 1, reading)
		g.line("%s := %s", g.declare(focus, false), value)
	}
	call := g.helperCall(f)
	var results []string
	for _, t := range f.results {
		results = append(results, g.declare(t, false))
	}
	g.line("%s := %s", strings.Join(results, ", "), call)
}

func (g *generator) ifStatement(depth int) {
	g.scoped(func() {
		head := ""
		if t := oneOf(g, numbers...); g.chance(30) {
			value := g.expr(t, 1, g.anyMode())
			head = g.declare(t, false) + " := " + value + "; "
		}
		g.line("if %s%s {", head, g.expr(tBool, 2, g.anyMode()))
		g.mixScope(g.blockBase)
		g.body(depth)
		if g.chance(25) {
			g.line("} else if %s {", g.expr(tBool, 1, g.anyMode()))
			g.body(depth)
		}
		if g.chance(40) {
			g.line("} else {")
			g.body(depth)
		}
		g.line("}")
	})
}

// breakable writes a loop or a switch, with a label if a jump inside asked for one.
func (g *generator) breakable(isLoop bool, write func()) {
	target := &jumpTarget{isLoop: isLoop}
	g.targets = append(g.targets, target)
	text := g.captured(func() { g.scoped(write) })
	g.targets = g.targets[:len(g.targets)-1]
	if target.label != "" {
		g.line("%s:", target.label)
	}
	g.line("%s}", text)
}

func (g *generator) switchStatement(depth int) {
	g.breakable(false, func() {
		t, tagged, clauses := oneOf(g, integers...), g.chance(70), 2+g.IntN(2)
		if tagged {
			g.line("switch %s & 3 {", g.expr(t, 1, g.anyMode()))
		} else {
			g.line("switch {")
		}
		constants, defaultAt := g.Perm(4), g.IntN(clauses+1)
		for i := range clauses {
			switch {
			case i == defaultAt:
				g.line("default:")
			case !tagged:
				g.line("case %s:", g.expr(tBool, 1, g.anyMode()))
			case g.chance(40):
				g.line("case %d, %s & 3:", constants[i], g.expr(t, 1, g.anyMode()))
			default:
				g.line("case %d:", constants[i])
			}
			g.body(min(depth, 2))
			if i < clauses-1 && g.chance(30) {
				g.line("fallthrough")
			}
		}
	})
}

func (g *generator) loop(depth int) {
	g.breakable(true, func() {
		t := oneOf(g, integers...)
		switch g.IntN(3) {
		case 0:
			start := g.expr(t, 1, g.anyMode())
			g.line("for %s := %s & 1; %[1]s < 3; %[1]s++ {", g.declare(t, true), start)
		case 1:
			limit := g.expr(t, 1, g.anyMode())
			g.line("for %s := range %s&1 + 2 {", g.declare(t, false), limit)
		default:
			whole := oneOf(g, arrays...)
			place := g.place(whole, true, reading)
			key, element := g.declare(tInt, false), g.declare(whole.elem, false)
			g.line("for %s, %s := range %s {", key, element, fmt.Sprintf(oneOf(g, "%s", "%s", "&%s", "%s[1:]"), place))
			if !strings.Contains(place, key) && !strings.Contains(place, element) {
				g.line("%s[%d] = %s", place, whole.length-1, g.expr(whole.elem, 1, reading))
			}
		}
		g.mixScope(g.blockBase)
		g.body(depth)
	})
}

func (g *generator) jump() {
	g.line("if %s {", g.expr(tBool, 2, g.anyMode()))
	defer g.line("}")
	if len(g.targets) == 0 || g.current != nil && g.chance(15) {
		g.returnValues()
		return
	}
	target := oneOf(g, g.targets...)
	inner := g.targets[slices.Index(g.targets, target)+1:]
	word := "break"
	if target.isLoop && g.chance(60) {
		word, inner = "continue", slices.DeleteFunc(slices.Clone(inner), func(t *jumpTarget) bool { return !t.isLoop })
	}
	if len(inner) == 0 && g.chance(70) {
		g.line("%s", word)
		return
	}
	if target.label == "" {
		target.label = fmt.Sprint(oneOf(g, names...), g.labels)
		g.labels++
	}
	g.line("%s %s", word, target.label)
}
