package source

import (
	"go/ast"
	"go/token"
	"go/types"
)

// TableValue returns the initialiser of a package-level variable, which is nil
// for a zero one. It fails if the variable's package may change it, since a
// device would then see another value than Go does.
func (p *Program) TableValue(v *types.Var) (ast.Expr, error) {
	pkg := p.Package(v)
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			if pos := findChange(pkg.TypesInfo, decl, v); pos.IsValid() {
				return nil, p.Errorf(pos, "%s may change here, so a kernel cannot use it as a constant table", v.Name())
			}
		}
	}
	for _, init := range pkg.TypesInfo.InitOrder {
		for _, target := range init.Lhs {
			if target == v {
				return init.Rhs, nil
			}
		}
	}
	return nil, nil
}

// findChange returns where decl assigns to v or, if it is an init function, mentions it at all.
func findChange(info *types.Info, decl ast.Decl, v *types.Var) (pos token.Pos) {
	fn, isFunc := decl.(*ast.FuncDecl)
	isInit := isFunc && fn.Recv == nil && fn.Name.Name == "init"
	ast.Inspect(decl, func(node ast.Node) bool {
		var targets []ast.Expr
		switch node := node.(type) {
		case *ast.AssignStmt:
			targets = node.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{node.X}
		case *ast.RangeStmt:
			targets = []ast.Expr{node.Key, node.Value}
		case *ast.Ident:
			if isInit {
				targets = []ast.Expr{node}
			}
		}
		for _, target := range targets {
			if root := rootIdent(target); root != nil && info.Uses[root] == v {
				pos = root.Pos()
			}
		}
		return !pos.IsValid()
	})
	return pos
}

func rootIdent(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.ParenExpr:
		return rootIdent(e.X)
	case *ast.IndexExpr:
		return rootIdent(e.X)
	case *ast.SelectorExpr:
		return rootIdent(e.X)
	}
	return nil
}
