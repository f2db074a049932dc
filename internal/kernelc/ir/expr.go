package ir

// Expr is an expression without effects.
type Expr interface {
	Type() *Type
}

// Op is an operator. Integers wrap. Div and Rem never get a zero divisor or the
// least integer over -1, Rem is for unsigned integers, and a shift's count is a
// Uint32 below the width. Each float operation rounds by itself.
type Op string

// The operators, spelt as the C family spells them.
const (
	Add        Op = "+"
	Sub        Op = "-"
	Mul        Op = "*"
	Div        Op = "/"
	Rem        Op = "%"
	And        Op = "&"
	Or         Op = "|"
	Xor        Op = "^"
	Shl        Op = "<<"
	Shr        Op = ">>"
	Eq         Op = "=="
	Ne         Op = "!="
	Lt         Op = "<"
	Le         Op = "<="
	Gt         Op = ">"
	Ge         Op = ">="
	LogicalAnd Op = "&&"
	LogicalOr  Op = "||"
	Negate     Op = "-"
	Complement Op = "~"
	Not        Op = "!"
)

// IsComparison reports whether op compares its operands.
func (op Op) IsComparison() bool {
	return op == Eq || op == Ne || op == Lt || op == Le || op == Gt || op == Ge
}

// Index names a value that the hardware gives a thread.
type Index int

// The indices. The first two have three axes.
const (
	LocalID Index = iota
	GroupID
	Lane
	SubgroupID
	SubgroupSize
)

type (
	// Const is a scalar, held as its zero-extended bits.
	Const struct {
		T    *Type
		Bits uint64
	}
	// Element indexes an array with an Int32.
	Element struct{ X, Index Expr }
	// Field selects from a struct.
	Field struct {
		X Expr
		N int
	}
	// Unary applies Negate, Complement or Not.
	Unary struct {
		Op Op
		X  Expr
	}
	// Binary applies an operator to operands of one type, apart from shifts.
	Binary struct {
		Op   Op
		X, Y Expr
	}
	// MulAdd is X*Y + Z on floats, with one rounding or two.
	MulAdd struct{ X, Y, Z Expr }
	// Convert changes a number's type as Go does.
	Convert struct {
		T *Type
		X Expr
	}
	// BitCast changes between a float and the unsigned integer of its width.
	BitCast struct {
		T *Type
		X Expr
	}
	// Select evaluates only the scalar that Cond chooses.
	Select struct{ Cond, Then, Else Expr }
	// Composite builds an array or a struct from all its members.
	Composite struct {
		T       *Type
		Members []Expr
	}
	// Load reads an access's bytes. One or two are zero-extended.
	Load struct {
		Access
		T *Type
	}
	// ThreadIndex is a Uint32 from the hardware.
	ThreadIndex struct {
		Index Index
		Axis  int
	}
)

// Access is Size bytes of a memory at an Int64 offset that Size divides. Up to
// 4 bytes travel as a Uint32, and 8 or 16 as an array of them.
type Access struct {
	Memory *Memory
	Offset Expr
	Size   int
}

// Type implements Expr.
func (v *Var) Type() *Type { return v.T }

// Type implements Expr.
func (e Const) Type() *Type { return e.T }

// Type implements Expr.
func (e Element) Type() *Type { return e.X.Type().Elem }

// Type implements Expr.
func (e Field) Type() *Type { return e.X.Type().Fields[e.N] }

// Type implements Expr.
func (e Unary) Type() *Type { return e.X.Type() }

// Type implements Expr.
func (e Binary) Type() *Type {
	if e.Op.IsComparison() {
		return Bool
	}
	return e.X.Type()
}

// Type implements Expr.
func (e MulAdd) Type() *Type { return e.X.Type() }

// Type implements Expr.
func (e Convert) Type() *Type { return e.T }

// Type implements Expr.
func (e BitCast) Type() *Type { return e.T }

// Type implements Expr.
func (e Select) Type() *Type { return e.Then.Type() }

// Type implements Expr.
func (e Composite) Type() *Type { return e.T }

// Type implements Expr.
func (e Load) Type() *Type { return e.T }

// Type implements Expr.
func (ThreadIndex) Type() *Type { return Uint32 }

// Operands returns the expressions directly inside e.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case Element:
		return []Expr{e.X, e.Index}
	case Field:
		return []Expr{e.X}
	case Unary:
		return []Expr{e.X}
	case Binary:
		return []Expr{e.X, e.Y}
	case MulAdd:
		return []Expr{e.X, e.Y, e.Z}
	case Convert:
		return []Expr{e.X}
	case BitCast:
		return []Expr{e.X}
	case Select:
		return []Expr{e.Cond, e.Then, e.Else}
	case Composite:
		return e.Members
	case Load:
		return []Expr{e.Offset}
	}
	return nil
}

// Root returns the variable that a chain of elements and fields starts from, or nil.
func Root(e Expr) *Var {
	switch e := e.(type) {
	case *Var:
		return e
	case Element:
		return Root(e.X)
	case Field:
		return Root(e.X)
	}
	return nil
}
