package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// function is the state of one specialisation's translation.
type function struct {
	*unit
	fn       *types.Func
	pkg      *packages.Package
	info     *types.Info
	typeArgs map[*types.TypeParam]types.Type
	// initialising is set, in place of fn and out, while a table's value is translated.
	initialising *types.Var

	out        *ir.Func
	block      []ir.Stmt // the block being filled
	pos        token.Pos // of what is being translated
	localNames names
	bindings   map[types.Object]binding
	loops      []*loop
	panicked   *ir.Var // the last parameter of a function that may panic
}

// binding is what a Go variable stands for: a place if it holds data, and
// otherwise a pointer, a slice or the thread.
type binding struct {
	place place
	value value
}

// names makes identifiers. Their prefix keeps them apart from every target's
// keywords, macros and reserved forms.
type names map[string]int

func (n *names) fresh(prefix, hint string) string {
	hint = strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, hint)
	if *n == nil {
		*n = names{}
	}
	key := prefix + "_" + hint
	(*n)[key]++
	if count := (*n)[key]; count > 1 {
		return prefix + strconv.Itoa(count) + "_" + hint
	}
	return key
}

func (u *unit) scopeOf(obj types.Object) *function {
	pkg := u.program.Package(obj)
	return &function{unit: u, pkg: pkg, info: pkg.TypesInfo, pos: obj.Pos(), bindings: map[types.Object]binding{}}
}

func (u *unit) newFunction(fn *types.Func, typeArgs []types.Type) *function {
	f := u.scopeOf(fn)
	f.fn, f.typeArgs = fn, map[*types.TypeParam]types.Type{}
	params := fn.Signature().TypeParams()
	if params == nil {
		params = fn.Signature().RecvTypeParams()
	}
	for i, arg := range typeArgs {
		f.typeArgs[params.At(i)] = arg
	}
	f.out = &ir.Func{Name: u.globalNames.fresh("f", fn.Name())}
	_, f.out.NoInline = source.Directive(u.program.Decl(fn).Doc, "noinline")

	switch results := f.resultTypes(); len(results) {
	case 0:
	case 1:
		f.out.Result = f.irType(results[0])
	default:
		fields := make([]*ir.Type, len(results))
		for i, result := range results {
			fields[i] = f.irType(result)
		}
		f.out.Result = u.irTypes.Struct(fields...)
	}
	return f
}

func (f *function) resultTypes() []types.Type {
	var results []types.Type
	for result := range f.fn.Signature().Results().Variables() {
		typ := f.substitute(result.Type())
		if !source.IsData(typ) {
			f.refuse("a function in a kernel cannot return a %s", typ)
		}
		results = append(results, typ)
	}
	return results
}

func (f *function) lowerBody() {
	decl := f.program.Decl(f.fn)
	if decl.Body == nil {
		f.refuse("%s has no body in Go", f.fn.Name())
	}
	for result := range f.fn.Signature().Results().Variables() {
		if result.Name() != "" {
			f.defineZero(result)
		}
	}
	f.statements(decl.Body.List)
	if !f.ended() {
		f.returnZero()
	}
	f.out.Body = f.block
}

func (f *function) returnZero() {
	if f.out.Result == nil {
		f.emit(ir.Return{})
	} else {
		f.emit(ir.Return{Value: f.zero(f.out.Result)})
	}
}

func (f *function) refuse(format string, args ...any) { f.refuseAt(f.pos, format, args...) }

// at makes node the subject of refusals and faults until the result is called.
func (f *function) at(node ast.Node) (restore func()) {
	outer := f.pos
	f.pos = node.Pos()
	return func() { f.pos = outer }
}

func (f *function) emit(s ir.Stmt) { f.block = append(f.block, s) }

// nested returns what fill emits, as a block of its own.
func (f *function) nested(fill func()) []ir.Stmt {
	outer := f.block
	f.block = nil
	fill()
	inner := f.block
	f.block = outer
	return inner
}

// when runs what fill emits only if cond holds.
func (f *function) when(cond ir.Expr, fill func()) {
	if n, known := ir.IntValue(cond); !known {
		f.emit(ir.If{Cond: cond, Then: f.nested(fill)})
	} else if n != 0 {
		fill()
	}
}

// ended reports whether the block has just jumped away.
func (f *function) ended() bool {
	if len(f.block) == 0 {
		return false
	}
	switch f.block[len(f.block)-1].(type) {
	case ir.Return, ir.Break, ir.Continue:
		return true
	}
	return false
}

func (f *function) newVar(hint string, t *ir.Type) *ir.Var {
	return &ir.Var{Name: f.localNames.fresh("v", hint), T: t}
}

func (f *function) declare(hint string, initial ir.Expr) *ir.Var {
	v := f.newVar(hint, initial.Type())
	f.emit(ir.Declare{Var: v, Value: initial})
	return v
}

func (f *function) declareZero(hint string, t *ir.Type) *ir.Var {
	v := f.newVar(hint, t)
	f.emit(ir.Declare{Var: v})
	return v
}

// snapshot returns e's present value, whatever is assigned later.
func (f *function) snapshot(e ir.Expr) ir.Expr {
	if _, ok := e.(ir.Const); ok {
		return e
	}
	return f.declare("t", e)
}

// hold returns e in a form that is cheap to repeat before the next assignment.
func (f *function) hold(e ir.Expr) ir.Expr {
	if _, ok := e.(*ir.Var); ok {
		return e
	}
	return f.snapshot(e)
}

func (f *function) zero(t *ir.Type) ir.Expr {
	if t.IsScalar() {
		return ir.Const{T: t}
	}
	if f.initialising == nil {
		return f.declareZero("zero", t)
	}
	members := make([]ir.Expr, t.Members()) // a table's initialiser has no statements
	for i := range members {
		members[i] = f.zero(t.Member(i))
	}
	return ir.Composite{T: t, Members: members}
}

// define binds a new Go variable to a copy of v.
func (f *function) define(obj types.Object, v value) {
	v.typ = f.substitute(obj.Type())
	switch {
	case v.expr != nil:
		f.bindings[obj] = binding{place: place{typ: v.typ, lvalue: f.declare(obj.Name(), v.expr)}}
	case v.ref != nil:
		v.ref = v.ref.mapParts(func(part ir.Expr) ir.Expr { return f.declare(obj.Name(), part) })
		fallthrough
	default:
		f.bindings[obj] = binding{value: v}
	}
}

func (f *function) defineZero(obj types.Object) {
	typ := f.substitute(obj.Type())
	if isReference(typ) {
		f.refuse("%s needs a value where it is declared: a kernel has no nil", obj.Name())
	}
	f.bindings[obj] = binding{place: place{typ: typ, lvalue: f.declareZero(obj.Name(), f.irType(typ))}}
}
