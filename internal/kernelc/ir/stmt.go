package ir

import "go/token"

// Stmt is one of the statement types of this package.
type Stmt interface {
	statement()
}

type stmt struct{}

func (stmt) statement() {}

// AtomicOp is an atomic update of one word.
type AtomicOp int

// The atomic updates.
const (
	AtomicAdd AtomicOp = iota
	AtomicAddFloat
	AtomicMin
	AtomicMax
	AtomicMinSigned
	AtomicMaxSigned
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicSwap
	AtomicCompareAndSwap
)

type (
	// Declare introduces a variable, which is zero when Value is nil.
	Declare struct {
		stmt
		Var   *Var
		Value Expr
	}
	// Assign writes to a variable, or to an element or field of one.
	Assign struct {
		stmt
		Target, Value Expr
	}
	// Store writes an access's bytes.
	Store struct {
		stmt
		Access
		Value Expr
	}
	// Call declares Result, unless that is nil.
	Call struct {
		stmt
		Result *Var
		Func   *Func
		Args   []Expr
	}
	// Atomic declares Result as the word from before. All its values are Uint32 bits.
	Atomic struct {
		stmt
		Access
		Result          *Var
		Op              AtomicOp
		Value, Expected Expr
	}
	// Shuffle declares Result as the Uint32 Value of another lane.
	Shuffle struct {
		stmt
		Result      *Var
		Value, Lane Expr
		Pos         token.Pos
	}
	// Barrier waits for the group, and orders its shared memory and buffers.
	Barrier struct {
		stmt
		Pos token.Pos
	}
	// If chooses a block.
	If struct {
		stmt
		Cond       Expr
		Then, Else []Stmt
	}
	// Loop repeats until a Break or Return.
	Loop struct {
		stmt
		Body   []Stmt
		Unroll bool
	}
	// Break leaves the innermost loop.
	Break struct{ stmt }
	// Continue restarts the innermost loop.
	Continue struct{ stmt }
	// Return leaves the function, with a Value if that has a result.
	Return struct {
		stmt
		Value Expr
	}
)

// Parts returns the expressions and the blocks directly inside s.
func Parts(s Stmt) (exprs []Expr, blocks [][]Stmt) {
	add := func(candidates ...Expr) {
		for _, e := range candidates {
			if e != nil {
				exprs = append(exprs, e)
			}
		}
	}
	switch s := s.(type) {
	case Declare:
		add(s.Value)
	case Assign:
		add(s.Target, s.Value)
	case Store:
		add(s.Offset, s.Value)
	case Call:
		add(s.Args...)
	case Atomic:
		add(s.Offset, s.Value, s.Expected)
	case Shuffle:
		add(s.Value, s.Lane)
	case If:
		add(s.Cond)
		blocks = [][]Stmt{s.Then, s.Else}
	case Loop:
		blocks = [][]Stmt{s.Body}
	case Return:
		add(s.Value)
	}
	return exprs, blocks
}

// Walk calls visit for every statement and expression in a block, parents first.
func Walk(block []Stmt, visit func(node any)) {
	var walkExpr func(Expr)
	walkExpr = func(e Expr) {
		visit(e)
		for _, operand := range Operands(e) {
			walkExpr(operand)
		}
	}
	for _, s := range block {
		visit(s)
		exprs, blocks := Parts(s)
		for _, e := range exprs {
			walkExpr(e)
		}
		for _, inner := range blocks {
			Walk(inner, visit)
		}
	}
}
