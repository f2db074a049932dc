package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

var one = constant.MakeInt64(1)

// loop is an IR loop being built: a Go loop, or a switch that has a break.
type loop struct {
	label types.Object
	// advance emits the step before the next round. It is nil for a switch.
	advance func()
	// flags carry a jump from an inner loop; the first is for break, the second for continue.
	flags [2]*ir.Var
	// passing are the jumps that leave this loop for an outer one.
	passing []jump
}

type jump struct {
	to         *loop
	isContinue bool
}

func (j jump) flag() **ir.Var { return &j.to.flags[pick(j.isContinue, 1, 0)] }

func (f *function) loop(l *loop, unroll bool, fill func()) {
	f.loops = append(f.loops, l)
	body := f.nested(func() {
		fill()
		switch {
		case f.ended():
		case l.advance != nil:
			l.advance()
		default:
			f.emit(ir.Break{})
		}
	})
	f.loops = f.loops[:len(f.loops)-1]
	for _, flag := range l.flags {
		if flag != nil {
			body = slices.Insert(body, 0, ir.Stmt(ir.Declare{Var: flag}))
		}
	}
	f.emit(ir.Loop{Body: body, Unroll: unroll})
	for _, j := range l.passing {
		f.when(*j.flag(), func() { f.leaveToward(j) })
	}
}

func (f *function) branchStmt(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		f.refuse("a kernel has no goto")
	}
	if s.Tok == token.FALLTHROUGH {
		return // switchStmt appends the next clause
	}
	j := jump{isContinue: s.Tok == token.CONTINUE}
	for _, l := range f.loops {
		if s.Label != nil && l.label == f.info.Uses[s.Label] || s.Label == nil && (!j.isContinue || l.advance != nil) {
			j.to = l
		}
	}
	if j.to != f.loops[len(f.loops)-1] {
		if *j.flag() == nil {
			*j.flag() = f.newVar(s.Tok.String(), ir.Bool)
		}
		f.emit(ir.Assign{Target: *j.flag(), Value: ir.Truth(true)})
	}
	f.leaveToward(j)
}

// leaveToward makes the jump if its loop is the innermost, and otherwise gets one loop closer.
func (f *function) leaveToward(j jump) {
	innermost := f.loops[len(f.loops)-1]
	if j.to == innermost && j.isContinue {
		innermost.advance()
		f.emit(ir.Continue{})
		return
	}
	if j.to != innermost && !slices.Contains(innermost.passing, j) {
		innermost.passing = append(innermost.passing, j)
	}
	f.emit(ir.Break{})
}

func (f *function) breakUnless(cond ir.Expr) { f.when(ir.Invert(cond), func() { f.emit(ir.Break{}) }) }

func (f *function) wantsUnroll(s ast.Stmt, label types.Object) bool {
	pos := s.Pos()
	if label != nil {
		pos = label.Pos()
	}
	return f.program.LineDirective(f.pkg, pos, "unroll")
}

func (f *function) forStmt(s *ast.ForStmt, label types.Object) {
	f.statement(s.Init, nil)
	l := &loop{label: label, advance: func() { f.statement(s.Post, nil) }}
	f.loop(l, f.wantsUnroll(s, label), func() {
		if s.Cond != nil {
			f.breakUnless(f.condition(s.Cond))
		}
		f.statements(s.Body.List)
	})
}

func (f *function) rangeStmt(s *ast.RangeStmt, label types.Object) {
	var elements *reference
	var limit value
	switch typ := f.typeOf(s.X); typ.Underlying().(type) {
	case *types.Array:
		array := f.place(s.X)
		if s.Value != nil {
			array = f.spill(f.load(array)) // Go ranges over a copy
		}
		elements = f.arraySlice(array).ref
	case *types.Slice, *types.Pointer:
		elements = f.frozen(f.sliceable(s.X)).ref
	default:
		if !is(typ, types.IsInteger) {
			f.refuse("a kernel ranges only over integers, arrays and slices")
		}
		limit = f.frozen(f.expr(s.X))
	}
	if elements != nil {
		limit = value{typ: intType, expr: elements.length}
	}
	// The counter is hidden, so that changing the range variable does not change the loop.
	counter := f.declareZero("round", limit.expr.Type())
	l := &loop{label: label, advance: func() { f.emit(ir.Assign{Target: counter, Value: ir.ApplyInt(ir.Add, counter, 1)}) }}
	f.loop(l, f.wantsUnroll(s, label), func() {
		f.breakUnless(ir.Apply(ir.Lt, counter, limit.expr))
		key, element := f.target(s.Key), f.target(s.Value)
		element.place = f.pinned(element.place)
		f.assign(key, value{typ: limit.typ, expr: counter})
		if s.Value != nil {
			f.assign(element, f.load(f.element(elements, counter)))
		}
		f.statements(s.Body.List)
	})
}
