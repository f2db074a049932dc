package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// callee is a function with its type arguments. args starts with any receiver.
type callee struct {
	fn       *types.Func
	typeArgs []types.Type
	args     []value
}

func (f *function) call(e *ast.CallExpr) value {
	switch kind := f.info.Types[e.Fun]; {
	case kind.IsType():
		to := f.typeOf(e)
		if known := f.info.Types[e.Args[0]].Value; known != nil && is(to, types.IsFloat|types.IsInteger) {
			return f.constant(to, known) // to a type parameter, and not by way of the constant's default type
		}
		return f.convert(to, f.expr(e.Args[0]))
	case kind.IsBuiltin():
		return f.builtin(e)
	case f.initialising != nil:
		f.refuseInitialiser()
	}
	c := f.resolve(e.Fun)
	if c.fn.Signature().Variadic() {
		f.refuse("a kernel cannot call %s, which is variadic", c.fn.Name())
	}
	if slices.ContainsFunc(c.typeArgs, types.IsInterface) {
		f.refuse("a kernel has no interface values, so it cannot call %s", c.fn.Name())
	}
	c.args = append(c.args, f.expressions(e.Args)...)
	if primitive := f.primitive(c); primitive != nil {
		return primitive(f, c)
	}
	return f.callSpecialised(c)
}

// expressions translates a list, or one call with several results.
func (f *function) expressions(list []ast.Expr) []value {
	var values []value
	for _, e := range list {
		if v := f.expr(e); v.items != nil {
			values = append(values, v.items...)
		} else {
			values = append(values, v)
		}
	}
	return values
}

func (f *function) resolve(fun ast.Expr) callee {
	switch fun := ast.Unparen(fun).(type) {
	case *ast.IndexExpr:
		return f.resolve(fun.X)
	case *ast.IndexListExpr:
		return f.resolve(fun.X)
	case *ast.SelectorExpr:
		selection := f.info.Selections[fun]
		if selection == nil {
			return f.resolve(fun.Sel)
		}
		if selection.Kind() == types.MethodVal {
			return f.resolveMethod(fun.X, selection.Obj())
		}
	case *ast.Ident:
		if fn, ok := f.info.Uses[fun].(*types.Func); ok {
			return callee{fn: fn.Origin(), typeArgs: f.substituteAll(f.info.Instances[fun].TypeArgs)}
		}
	}
	f.refuse("a kernel calls only named functions and methods")
	return callee{}
}

// resolveMethod looks the method up again, because the receiver may have been a type parameter.
func (f *function) resolveMethod(receiver ast.Expr, method types.Object) callee {
	typ := f.typeOf(receiver)
	if types.IsInterface(typ) {
		f.refuse("a kernel has no interface values; use a type parameter")
	}
	found, path, _ := types.LookupFieldOrMethod(typ, true, method.Pkg(), method.Name())
	fn := found.(*types.Func)
	_, byPointer := types.Unalias(fn.Signature().Recv().Type()).(*types.Pointer)
	_, isPointer := typ.Underlying().(*types.Pointer)

	var self value
	switch embedded := path[:len(path)-1]; {
	case len(embedded) == 0 && byPointer == isPointer:
		self = f.expr(receiver)
	case byPointer:
		self = f.pointerTo(f.fieldPath(f.operand(receiver), embedded))
	default:
		self = f.load(f.fieldPath(f.operand(receiver), embedded))
	}
	named := self.typ
	if byPointer {
		named = self.typ.Underlying().(*types.Pointer).Elem()
	}
	typeArgs := f.substituteAll(types.Unalias(named).(*types.Named).TypeArgs())
	return callee{fn: fn.Origin(), typeArgs: typeArgs, args: []value{self}}
}

// passing is how one call's arguments become IR parameters.
type passing struct {
	params []*ir.Var
	args   []ir.Expr
	inside []value // each argument as the callee sees it
	names  names
}

func (p *passing) pass(hint string, space ir.Space, arg ir.Expr) *ir.Var {
	param := &ir.Var{Name: p.names.fresh("p", hint), T: arg.Type(), Space: space}
	p.params, p.args = append(p.params, param), append(p.args, arg)
	return param
}

// planPassing passes a local that one argument points into as just that part.
// A local that several point into goes once, whole, so that they still alias.
func planPassing(params []*types.Var, args []value) *passing {
	pointers := map[*ir.Var]int{}
	for _, arg := range args {
		if root := localRoot(arg); root != nil {
			pointers[root]++
		}
	}
	p, wholes := &passing{}, map[*ir.Var]*ir.Var{}
	for i, arg := range args {
		hint := params[i].Name()
		if arg.expr != nil {
			arg.expr = p.pass(hint, ir.Local, arg.expr)
		} else if arg.ref != nil {
			ref := *arg.ref
			if root := localRoot(arg); pointers[root] == 1 {
				ref.lvalue = p.pass(hint, ir.Reference, ref.lvalue)
			} else if root != nil {
				if wholes[root] == nil {
					wholes[root] = p.pass(hint, ir.Reference, root)
				}
				ref.lvalue = mapPath(ref.lvalue, func(*ir.Var) *ir.Var { return wholes[root] }, func(e ir.Expr) ir.Expr { return e })
			}
			arg.ref = ref.mapParts(func(part ir.Expr) ir.Expr { return p.pass(hint, ir.Local, part) })
		}
		p.inside = append(p.inside, arg)
	}
	return p
}

func localRoot(v value) *ir.Var {
	if v.ref == nil {
		return nil
	}
	if root := ir.Root(v.ref.lvalue); root != nil && (root.Space == ir.Local || root.Space == ir.Reference) {
		return root
	}
	return nil
}

func (f *function) callSpecialised(c callee) value {
	params := slices.Collect(c.fn.Signature().Params().Variables())
	if receiver := c.fn.Signature().Recv(); receiver != nil {
		params = slices.Insert(params, 0, receiver)
	}
	for i, arg := range c.args {
		if types.IsInterface(params[i].Type()) && !isTypeParam(params[i].Type()) {
			f.refuse("a kernel has no interface values, so it cannot call %s", c.fn.Name())
		}
		if localRoot(arg) != nil {
			// Some targets copy a reference back after the call, by when its indices may have changed.
			c.args[i] = f.frozen(arg)
		}
	}
	if f.program.HasGLSL(c.fn) {
		params, c.args = withoutPointers(params, c.args)
	}
	p := planPassing(params, c.args)

	var key strings.Builder
	fmt.Fprint(&key, c.fn.Pos())
	for _, arg := range c.typeArgs {
		fmt.Fprint(&key, " ", f.typeID(arg))
	}
	for _, arg := range p.inside {
		if arg.ref != nil {
			fmt.Fprint(&key, " ", arg.ref.shape())
		}
	}
	inner := f.specialise(key.String(), c, params, p)

	call := ir.Call{Func: inner.out, Args: p.args}
	if inner.out.Result != nil {
		call.Result = f.newVar(c.fn.Name(), inner.out.Result)
	}
	f.emitCall(call, inner)
	results := inner.resultTypes()
	if len(results) == 1 {
		return value{typ: results[0], expr: call.Result}
	}
	var tuple value
	for i, typ := range results {
		tuple.items = append(tuple.items, value{typ: typ, expr: ir.Member(call.Result, i)})
	}
	return tuple
}

func withoutPointers(params []*types.Var, args []value) (keptParams []*types.Var, keptArgs []value) {
	for i, arg := range args {
		if arg.expr != nil {
			keptParams, keptArgs = append(keptParams, params[i]), append(keptArgs, arg)
		}
	}
	return keptParams, keptArgs
}

func isTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// maxCallDepth ends a recursion whose every level is a new specialisation.
const maxCallDepth = 64

func (f *function) specialise(key string, c callee, params []*types.Var, p *passing) *function {
	inner, seen := f.specialised[key]
	if seen && inner == nil || len(f.callStack) > maxCallDepth {
		f.refuse("%s calls itself, and a kernel has no recursion", c.fn.Name())
	}
	if seen {
		return inner
	}
	f.specialised[key] = nil
	f.callStack = append(f.callStack, frame{c.fn, f.pos})
	inner = f.newFunction(c.fn, c.typeArgs)
	inner.out.Params = p.params
	for i, param := range params {
		arg := p.inside[i]
		arg.typ = inner.substitute(param.Type())
		if arg.expr != nil {
			inner.bindings[param] = binding{place: place{typ: arg.typ, lvalue: arg.expr}}
		} else {
			inner.bindings[param] = binding{value: arg}
		}
	}
	var native bool
	if f.program.HasGLSL(c.fn) {
		inner.bindToGLSL(c.fn)
	} else if inner.out.Intrinsic, native = f.intrinsic(c.fn); !native {
		inner.lowerBody()
	}
	f.callStack = f.callStack[:len(f.callStack)-1]
	f.specialised[key] = inner
	return inner
}

func (f *function) bindToGLSL(fn *types.Func) {
	text, err := f.program.GLSL(fn)
	if err != nil {
		f.refuseAt(fn.Pos(), "%v", err)
	}
	if !slices.Contains(f.kernel.GLSL, text) {
		f.kernel.GLSL = append(f.kernel.GLSL, text)
	}
	f.out.Intrinsic, f.out.InGLSL = fn.Name(), true
}

// nativeMath lists the functions of package math that every target has.
var nativeMath = []string{"Abs", "Ceil", "Floor", "RoundToEven", "Sqrt", "Trunc"}

// intrinsic names a function that a target may have a form of. A native one needs no body.
func (u *unit) intrinsic(fn *types.Func) (name string, native bool) {
	switch fn.Pkg().Path() {
	case "math":
		if slices.Contains(nativeMath, fn.Name()) {
			return "simt." + fn.Name(), true
		}
		return "math." + fn.Name(), false
	case "math/bits":
		return "bits." + fn.Name(), false
	case source.SimtPath:
		doc := u.program.Decl(fn).Doc
		_, native = source.Directive(doc, "native")
		if _, optional := source.Directive(doc, "intrinsic"); native || optional {
			return qualifiedName(fn), native
		}
	}
	return "", false
}

// qualifiedName returns a name such as "simt.Load" or "simt.Thread.Lane".
func qualifiedName(fn *types.Func) string {
	name := fn.Name()
	if receiver := fn.Signature().Recv(); receiver != nil {
		typ := receiver.Type()
		if pointer, ok := typ.(*types.Pointer); ok {
			typ = pointer.Elem()
		}
		name = types.Unalias(typ).(*types.Named).Obj().Name() + "." + name
	}
	return fn.Pkg().Name() + "." + name
}
