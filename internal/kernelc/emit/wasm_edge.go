package emit

import (
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// WebAssembly has no masked stores and no gathers, so edge tests such as "GlobalX() < len(x)"
// and "max(GlobalX()-1, 0)" keep clang from vectorising the loop over threads. Such a test has
// one outcome for a whole group if it has it at both ends along X. The groups where each has
// its usual outcome are interior, and run a copy of the loop without the tests.

// inInterior spells the flag that tells the two copies apart.
var inInterior = &ir.Var{Name: "t->interior", T: ir.Bool}

type edgeFinder struct {
	assigned map[*ir.Var]bool
	// values holds the variables that never change, in terms of indices and arguments alone.
	values   map[*ir.Var]ir.Expr
	interior ir.Expr
}

// withoutEdgeTests returns the entry point with its edge tests settled under inInterior,
// and the condition that both ends must meet. That is nil if there are no such tests.
func withoutEdgeTests(k *ir.Kernel) (*ir.Func, ir.Expr) {
	if k.Cooperative || k.GroupSize[0] < 4 {
		return k.Entry, nil
	}
	e := &edgeFinder{assigned: map[*ir.Var]bool{}, values: map[*ir.Var]ir.Expr{}}
	ir.Walk(k.Entry.Body, func(node any) {
		switch node := node.(type) {
		case ir.Assign:
			e.assigned[ir.Root(node.Target)] = true
		case ir.Call:
			for i, param := range node.Func.Params {
				if param.Space == ir.Reference {
					e.assigned[ir.Root(node.Args[i])] = true
				}
			}
		}
	})
	entry := *k.Entry
	entry.Body = e.block(entry.Body)
	return &entry, e.interior
}

func (e *edgeFinder) block(block []ir.Stmt) []ir.Stmt {
	block = slices.Clone(block)
	for i, s := range block {
		switch s := s.(type) {
		case ir.Declare:
			if !e.assigned[s.Var] {
				e.values[s.Var] = e.resolve(s.Value)
			}
			s.Value = e.rewrite(s.Value)
			block[i] = s
		case ir.If:
			s.Cond, s.Then, s.Else = e.rewrite(s.Cond), e.block(s.Then), e.block(s.Else)
			block[i] = s
		}
	}
	return block
}

// resolve returns x in terms of indices and arguments, or nil. It takes only what cannot trap.
func (e *edgeFinder) resolve(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case ir.Const, ir.ThreadIndex:
		return x
	case *ir.Var:
		return e.values[x]
	case ir.Load:
		if _, fixed := ir.IntValue(x.Offset); fixed && x.Memory.Space == ir.Arguments {
			return x
		}
	case ir.Convert:
		if x.X = e.resolve(x.X); x.X != nil && x.X.Type().IsInteger() {
			return x
		}
	case ir.Binary:
		x.X, x.Y = e.resolve(x.X), e.resolve(x.Y)
		if x.X != nil && x.Y != nil && x.Op != ir.Div && x.Op != ir.Rem && nodes(x) < maxEdgeNodes {
			return x
		}
	}
	return nil
}

// maxEdgeNodes keeps variables that are used twice from doubling an expression again and again.
const maxEdgeNodes = 64

func nodes(x ir.Expr) (count int) {
	ir.Walk([]ir.Stmt{ir.Return{Value: x}}, func(any) { count++ })
	return count
}

func (e *edgeFinder) rewrite(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case ir.Unary:
		return ir.Unary{Op: x.Op, X: e.rewrite(x.X)}
	case ir.Select:
		return ir.Select{Cond: e.rewrite(x.Cond), Then: x.Then, Else: x.Else}
	case ir.Binary:
		if x.Op == ir.LogicalAnd || x.Op == ir.LogicalOr {
			return ir.Binary{Op: x.Op, X: e.rewrite(x.X), Y: e.rewrite(x.Y)}
		}
		test, ok := e.resolve(x).(ir.Binary)
		if !ok || !test.Op.IsComparison() || test.Op == ir.Eq || test.Op == ir.Ne || !followsGlobalX(test.X) || variesInGroup(test.Y) {
			break
		}
		// Most threads lie above a small constant, and below anything else. A wrong guess costs only speed.
		bound, fixed := ir.IntValue(test.Y)
		if usuallyAbove := fixed && bound < smallBound; usuallyAbove == (test.Op == ir.Gt || test.Op == ir.Ge) {
			e.require(test)
			return ir.Binary{Op: ir.LogicalOr, X: inInterior, Y: x}
		}
		e.require(ir.Invert(test))
		return ir.Binary{Op: ir.LogicalAnd, X: ir.Invert(inInterior), Y: x}
	}
	return x
}

const smallBound = 256

func (e *edgeFinder) require(test ir.Expr) {
	if e.interior != nil {
		test = ir.Apply(ir.LogicalAnd, e.interior, test)
	}
	e.interior = test
}

// followsGlobalX reports a group's origin plus the local index and small constants, which cannot overflow.
func followsGlobalX(x ir.Expr) bool {
	sum, _ := x.(ir.Binary)
	if n, fixed := ir.IntValue(sum.Y); fixed && n == int64(int32(n)) && (sum.Op == ir.Add || sum.Op == ir.Sub) {
		return followsGlobalX(sum.X)
	}
	local, _ := sum.Y.(ir.Convert)
	if index, ok := local.X.(ir.ThreadIndex); !ok || index != (ir.ThreadIndex{Index: ir.LocalID}) || sum.Op != ir.Add || local.T != ir.Int64 {
		return false
	}
	origin, _ := sum.X.(ir.Binary)
	group, _ := origin.X.(ir.Convert)
	size, fixed := ir.IntValue(origin.Y)
	return origin.Op == ir.Mul && fixed && size > 0 && size < 1<<16 && group.X != nil && group.X.Type() == ir.Uint32 && !variesInGroup(group)
}

func variesInGroup(x ir.Expr) bool {
	if index, ok := x.(ir.ThreadIndex); ok {
		return index.Index != ir.GroupID
	}
	return slices.ContainsFunc(ir.Operands(x), variesInGroup)
}
