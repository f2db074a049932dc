package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// TableValue returns the initialiser of a package-level variable, which is nil
// for a zero one. It fails if any loaded code may change the variable, since a
// device would then see another value than Go does.
func (p *Program) TableValue(v *types.Var) (ast.Expr, error) {
	search := changeSearch{p, map[*types.Var]bool{}}
	if pos := search.through(v); pos.IsValid() {
		return nil, p.Errorf(pos, "%s may change here, so a kernel cannot use it as a constant table", v.Name())
	}
	for _, init := range p.Package(v).TypesInfo.InitOrder {
		if slices.Contains(init.Lhs, v) {
			return init.Rhs, nil
		}
	}
	return nil, nil
}

// changeSearch follows a table into the pointers and slices that refer to it.
type changeSearch struct {
	*Program
	followed map[*types.Var]bool
}

// through returns where the table may change through v, which is the table or a reference into it.
func (s changeSearch) through(v *types.Var) (pos token.Pos) {
	if s.followed[v] {
		return token.NoPos
	}
	s.followed[v] = true
	for _, pkg := range s.seeing(v) {
		for _, file := range pkg.Syntax {
			ast.PreorderStack(file, nil, func(node ast.Node, parents []ast.Node) bool {
				if name, ok := node.(*ast.Ident); ok && pkg.TypesInfo.Uses[name] == v && !pos.IsValid() {
					pos = s.use(pkg.TypesInfo, name, parents)
				}
				return !pos.IsValid() && (v.Kind() == types.PackageVar || node.Pos() <= v.Parent().End() && v.Pos() <= node.End())
			})
		}
	}
	return pos
}

// seeing returns the packages that can name v.
func (p *Program) seeing(v *types.Var) []*packages.Package {
	all := []*packages.Package{p.Package(v)}
	if v.Kind() == types.PackageVar && v.Exported() {
		for pkg := range packages.Postorder(p.Roots) {
			if pkg.Imports[v.Pkg().Path()] != nil {
				all = append(all, pkg)
			}
		}
	}
	return all
}

// use climbs from a name to whatever takes the part of the table that it leads to.
func (s changeSearch) use(info *types.Info, name *ast.Ident, parents []ast.Node) token.Pos {
	part, top := ast.Expr(name), len(parents)-1
	for ; leadsInto(info, parents[top], part); top-- {
		part = parents[top].(ast.Expr)
	}
	// A table holds data alone, so an element is a copy even where its type is a parameter.
	_, isElement := part.(*ast.IndexExpr)
	_, isPointee := part.(*ast.StarExpr)
	isCopy, changes := isElement || isPointee || !mayRefer(info.TypeOf(part)), false
	switch parent := parents[top].(type) {
	case *ast.IncDecStmt:
		changes = true
	case *ast.RangeStmt:
		changes = parent.X != part
	case *ast.AssignStmt:
		if i := slices.Index(parent.Rhs, part); i < 0 {
			changes = isCopy || part != name // otherwise a reference is pointed elsewhere
		} else if !isCopy {
			return s.into(info, parent.Lhs[i], name)
		}
	case *ast.ValueSpec:
		if !isCopy {
			return s.into(info, parent.Names[slices.Index(parent.Values, part)], name)
		}
	case *ast.SelectorExpr:
		method := info.Selections[parent].Obj().(*types.Func).Origin()
		if receiver := method.Signature().Recv(); mayRefer(receiver.Type()) {
			return s.intoParam(method, receiver, name)
		}
	case *ast.CallExpr:
		if !isCopy {
			return s.argument(info, parent, slices.Index(parent.Args, part), name)
		}
	default:
		changes = !isCopy
	}
	if changes {
		return name.Pos()
	}
	return token.NoPos
}

// mayRefer reports whether a value of type t, made from a table, may still refer to it.
func mayRefer(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Interface:
		return true
	}
	return t.Underlying() == types.Typ[types.UnsafePointer]
}

// leadsInto reports whether parent is a piece of part, or a reference to it.
func leadsInto(info *types.Info, parent ast.Node, part ast.Expr) bool {
	switch parent := parent.(type) {
	case *ast.ParenExpr, *ast.StarExpr:
		return true
	case *ast.IndexExpr:
		return parent.X == part
	case *ast.SliceExpr:
		return parent.X == part
	case *ast.SelectorExpr:
		return info.Selections[parent] == nil || info.Selections[parent].Kind() == types.FieldVal
	case *ast.UnaryExpr:
		return parent.Op == token.AND
	case *ast.CallExpr:
		return info.Types[parent.Fun].IsType() && !types.IsInterface(info.TypeOf(parent))
	}
	return false
}

// into follows a reference that is assigned to target.
func (s changeSearch) into(info *types.Info, target ast.Expr, from *ast.Ident) token.Pos {
	if name, ok := target.(*ast.Ident); ok {
		if name.Name == "_" {
			return token.NoPos
		}
		if v := info.ObjectOf(name).(*types.Var); v.Kind() != types.ResultVar && v.Kind() != types.PackageVar && isFollowable(v) {
			return s.through(v)
		}
	}
	return from.Pos()
}

func isFollowable(v *types.Var) bool {
	_, isTypeParam := types.Unalias(v.Type()).(*types.TypeParam)
	return isTypeParam || !types.IsInterface(v.Type())
}

func (s changeSearch) argument(info *types.Info, call *ast.CallExpr, n int, from *ast.Ident) token.Pos {
	switch callee := typeutil.Callee(info, call).(type) {
	case *types.Builtin:
		if name := callee.Name(); name == "len" || name == "cap" || n == 1 && (name == "copy" || name == "append" && call.Ellipsis.IsValid()) {
			return token.NoPos
		}
	case *types.Func:
		signature := callee.Origin().Signature()
		// A method expression has the receiver among its arguments.
		if !signature.Variadic() && len(call.Args) == signature.Params().Len() {
			return s.intoParam(callee, signature.Params().At(n), from)
		}
	}
	return from.Pos()
}

func (s changeSearch) intoParam(fn *types.Func, param *types.Var, from *ast.Ident) token.Pos {
	if decl := s.Decl(fn); decl == nil || decl.Body == nil || !isFollowable(param) {
		return from.Pos()
	}
	if param.Parent() != nil && s.through(param).IsValid() {
		return from.Pos()
	}
	return token.NoPos
}
