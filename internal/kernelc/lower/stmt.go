package lower

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// statements translates a list into the current block. Every IR name is unique,
// so Go's scopes need no blocks of their own.
func (f *function) statements(list []ast.Stmt) {
	for _, s := range list {
		if f.ended() {
			return
		}
		f.statement(s, nil)
	}
}

func (f *function) statement(s ast.Stmt, label types.Object) {
	if s == nil {
		return
	}
	defer f.at(s)()
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		f.statements(s.List)
	case *ast.LabeledStmt:
		f.statement(s.Stmt, f.info.Defs[s.Label])
	case *ast.ExprStmt:
		f.expr(s.X)
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		f.assignment(s)
	case *ast.IncDecStmt:
		target := f.pinned(f.place(s.X))
		f.update(target, pick(s.Tok == token.INC, token.ADD, token.SUB), f.constant(target.typ, one))
	case *ast.ReturnStmt:
		f.returnStmt(s)
	case *ast.IfStmt:
		f.statement(s.Init, nil)
		f.branch(f.condition(s.Cond), func() { f.statements(s.Body.List) }, func() { f.statement(s.Else, nil) })
	case *ast.SwitchStmt:
		f.switchStmt(s, label)
	case *ast.ForStmt:
		f.forStmt(s, label)
	case *ast.RangeStmt:
		f.rangeStmt(s, label)
	case *ast.BranchStmt:
		f.branchStmt(s)
	default:
		f.refuse("a kernel has no go, defer, select, channels or type switches")
	}
}

// branch leaves out a side that a constant rules out, which need not be translatable.
func (f *function) branch(cond ir.Expr, then, otherwise func()) {
	if n, known := ir.IntValue(cond); known {
		pick(n != 0, then, otherwise)()
		return
	}
	f.emit(ir.If{Cond: cond, Then: f.nested(then), Else: f.nested(otherwise)})
}

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok == token.TYPE && len(f.typeArgs) > 0 {
		f.refuse("declare this type outside the generic function")
	}
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := f.expressions(spec.Values)
		for i, name := range spec.Names {
			if values == nil {
				f.defineZero(f.info.Defs[name])
			} else {
				f.defineChecked(f.info.Defs[name], values[i])
			}
		}
	}
}

func (f *function) defineChecked(obj types.Object, v value) {
	if types.IsInterface(f.substitute(obj.Type())) {
		f.refuse("a kernel has no interface values; use a type parameter")
	}
	f.define(obj, v)
}

func (f *function) assignment(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		target, op := f.place(s.Lhs[0]), s.Tok-token.ADD_ASSIGN+token.ADD
		operand := f.rightOperand(op, s.Rhs[0])
		f.update(f.pinned(target), op, operand)
		return
	}
	several := len(s.Lhs) > 1
	targets := make([]target, len(s.Lhs))
	for i, left := range s.Lhs {
		targets[i] = f.target(left)
	}
	values := f.expressions(s.Rhs)
	if several {
		for i := range targets {
			targets[i].place, values[i] = f.pinned(targets[i].place), f.frozen(values[i])
		}
	}
	for i, t := range targets {
		f.assign(t, values[i])
	}
}

func (f *function) update(target place, op token.Token, operand value) {
	f.store(target, f.binary(op, f.load(target), operand).expr)
}

// target is the left side of an assignment. With no field set, it is the blank identifier.
type target struct {
	place     place
	fresh     types.Object
	reference *reference
}

func (f *function) target(e ast.Expr) target {
	name, ok := ast.Unparen(e).(*ast.Ident)
	switch {
	case e == nil || ok && name.Name == "_":
		return target{}
	case ok && f.info.Defs[name] != nil:
		return target{fresh: f.info.Defs[name]}
	case ok && f.bindings[f.info.Uses[name]].value.typ != nil:
		return target{reference: f.bindings[f.info.Uses[name]].value.ref}
	}
	return target{place: f.place(e)}
}

func (f *function) assign(t target, v value) {
	switch {
	case t.fresh != nil:
		f.define(t.fresh, v)
	case t.reference != nil:
		if t.reference.shape() != v.ref.shape() {
			f.refuse("a pointer or slice in a kernel must keep to the variable or buffer that it started with")
		}
		parts := f.frozen(v).ref.parts()
		for i, variable := range t.reference.parts() {
			f.emit(ir.Assign{Target: variable, Value: parts[i]})
		}
	case t.place.typ != nil:
		f.store(t.place, v.expr)
	}
}

func (f *function) returnStmt(s *ast.ReturnStmt) {
	values := f.expressions(s.Results)
	if values == nil {
		for result := range f.fn.Signature().Results().Variables() {
			values = append(values, f.load(f.bindings[result].place))
		}
	}
	switch len(values) {
	case 0:
		f.emit(ir.Return{})
	case 1:
		f.emit(ir.Return{Value: values[0].expr})
	default:
		tuple := ir.Composite{T: f.out.Result}
		for _, v := range values {
			tuple.Members = append(tuple.Members, v.expr)
		}
		f.emit(ir.Return{Value: tuple})
	}
}
