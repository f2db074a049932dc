package emit

import (
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// WGSL has no hint to unroll, and wgpu gives each loop a second exit that keeps
// compilers from counting its rounds. So the printer unrolls where a kernel asks.

const maxUnrolledRounds = 128

// countedLoop is a loop that starts by testing a counter, and ends by stepping it.
type countedLoop struct {
	counter    *ir.Var
	test, step ir.Binary
}

func asCounted(loop ir.Loop) (c countedLoop, ok bool) {
	if !loop.Unroll || len(loop.Body) < 2 {
		return c, false
	}
	exit, _ := loop.Body[0].(ir.If)
	last, _ := loop.Body[len(loop.Body)-1].(ir.Assign)
	if len(exit.Then) != 1 || len(exit.Else) != 0 || !isA[ir.Break](exit.Then[0]) {
		return c, false
	}
	c.counter, _ = last.Target.(*ir.Var)
	c.test, _ = ir.Invert(exit.Cond).(ir.Binary)
	c.step, _ = last.Value.(ir.Binary)
	return c, c.counter != nil && c.test.X == ir.Expr(c.counter) && c.step.X == ir.Expr(c.counter)
}

func isA[T any](node any) bool {
	_, ok := node.(T)
	return ok
}

// jumps reports whether a loop's body has a jump of type T that belongs to that loop.
func jumps[T ir.Break | ir.Continue](body []ir.Stmt) bool {
	return slices.ContainsFunc(body, func(s ir.Stmt) bool {
		branch, ok := s.(ir.If)
		return isA[T](s) || ok && (jumps[T](branch.Then) || jumps[T](branch.Else))
	})
}

// findRounds fills w.rounds. fixed collects the values of the variables that never change.
func (w *wgsl) findRounds(block []ir.Stmt, fixed map[*ir.Var]ir.Expr) {
	resolve := func(e ir.Expr) ir.Expr {
		if v, ok := e.(*ir.Var); ok && fixed[v] != nil {
			return fixed[v]
		}
		return e
	}
	initial := map[*ir.Var]ir.Expr{}
	for _, s := range block {
		switch s := s.(type) {
		case ir.Declare:
			if initial[s.Var] = resolve(s.Value); s.Value == nil {
				initial[s.Var] = ir.Const{T: s.Var.T}
			}
			if w.writes[s.Var] == 0 && isA[ir.Const](initial[s.Var]) {
				fixed[s.Var] = initial[s.Var]
			}
		case ir.Loop:
			if c, ok := asCounted(s); ok && w.writes[c.counter] == 1 && !jumps[ir.Continue](s.Body) {
				c.test.Y, c.step.Y = resolve(c.test.Y), resolve(c.step.Y)
				w.rounds[c.counter] = c.count(initial[c.counter])
			}
		}
		_, blocks := ir.Parts(s)
		for _, inner := range blocks {
			w.findRounds(inner, fixed)
		}
	}
}

// count returns the rounds from the counter's first value, or 0 if they are unknown or too many.
func (c countedLoop) count(value ir.Expr) int {
	for rounds := 0; rounds <= maxUnrolledRounds && isA[ir.Const](value); rounds++ {
		if goesOn, known := ir.IntValue(ir.Apply(c.test.Op, value, c.test.Y)); !known {
			break
		} else if goesOn == 0 {
			return rounds
		}
		value = ir.Apply(c.step.Op, value, c.step.Y)
	}
	return 0
}

func (w *wgsl) loop(s ir.Loop) {
	c, ok := asCounted(s)
	if !ok || w.rounds[c.counter] == 0 {
		w.line("loop {")
		w.block(s.Body)
		w.line("}")
		return
	}
	// The copies are all alike, so that they compress to nearly nothing.
	body, parts := s.Body[1:], w.parts
	breaks := jumps[ir.Break](body)
	if breaks {
		w.line("switch 0 { default {")
	}
	for range w.rounds[c.counter] {
		w.parts = parts
		w.line("{")
		w.block(body)
		w.line("}")
	}
	if breaks {
		w.line("} }")
	}
}
