package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// switchStmt translates a switch into a chain of ifs, inside a loop of one round if it has a break.
func (f *function) switchStmt(s *ast.SwitchStmt, label types.Object) {
	f.statement(s.Init, nil)
	var tag *value
	if s.Tag != nil {
		tag = new(f.frozen(f.expr(s.Tag)))
	}
	if f.breaksOut(s.Body, label) {
		f.loop(&loop{label: label}, false, func() { f.clauses(s.Body.List, 0, tag) })
	} else {
		f.clauses(s.Body.List, 0, tag)
	}
}

// clauses tries the clauses from the next one on, and then any default.
func (f *function) clauses(all []ast.Stmt, next int, tag *value) {
	for i := next; i < len(all); i++ {
		if cases := all[i].(*ast.CaseClause).List; cases != nil {
			f.branch(f.matchesAny(cases, tag), func() { f.clauseBody(all, i) }, func() { f.clauses(all, i+1, tag) })
			return
		}
	}
	for i, clause := range all {
		if clause.(*ast.CaseClause).List == nil {
			f.clauseBody(all, i)
		}
	}
}

func (f *function) matchesAny(cases []ast.Expr, tag *value) ir.Expr {
	var first ir.Expr
	if tag == nil {
		first = f.condition(cases[0])
	} else {
		first = f.binary(token.EQL, *tag, f.expr(cases[0])).expr
	}
	if len(cases) == 1 {
		return first
	}
	return f.shortCircuit(ir.LogicalOr, first, func() ir.Expr { return f.matchesAny(cases[1:], tag) })
}

func (f *function) clauseBody(all []ast.Stmt, i int) {
	body := all[i].(*ast.CaseClause).Body
	f.statements(body)
	if !f.ended() && slices.ContainsFunc(body, isFallthrough) {
		f.clauseBody(all, i+1)
	}
}

func isFallthrough(s ast.Stmt) bool {
	if labelled, ok := s.(*ast.LabeledStmt); ok {
		return isFallthrough(labelled.Stmt)
	}
	branch, ok := s.(*ast.BranchStmt)
	return ok && branch.Tok == token.FALLTHROUGH
}

// breaksOut reports whether a break in body ends the switch that body belongs to.
func (f *function) breaksOut(body *ast.BlockStmt, label types.Object) (found bool) {
	ast.PreorderStack(body, nil, func(node ast.Node, parents []ast.Node) bool {
		s, ok := node.(*ast.BranchStmt)
		if !ok || s.Tok != token.BREAK {
			return true
		}
		if s.Label != nil {
			found = found || f.info.Uses[s.Label] == label
			return true
		}
		for _, parent := range parents {
			switch parent.(type) {
			case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt:
				return true
			}
		}
		found = true
		return true
	})
	return found
}
