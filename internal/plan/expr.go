package plan

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Expr is an elementwise operation that has been neither checked nor run. It
// never changes. Each operand is an *Expr, a *device.Tensor, an *Operand or a scalar.
type Expr struct {
	action   elementwise.Action // Load, Map, Combine or Select
	unary    arith.Unary
	binary   arith.Binary
	operands []any
}

// Leaf returns the expression whose value is x.
func Leaf(x *device.Tensor) *Expr { return &Expr{action: elementwise.Load, operands: []any{x}} }

// Map returns op of x.
func Map(op arith.Unary, x any) *Expr {
	return &Expr{action: elementwise.Map, unary: op, operands: []any{x}}
}

// Combine returns x op y.
func Combine(op arith.Binary, x, y any) *Expr {
	return &Expr{action: elementwise.Combine, binary: op, operands: []any{x, y}}
}

// Where returns x where condition holds, and y elsewhere.
func Where(condition, x, y any) *Expr {
	return &Expr{action: elementwise.Select, operands: []any{x, y, condition}}
}

var bitPatterns = Kinds{"bools and integers", func(t dtype.Type) bool { return t == dtype.Bool || t.IsInteger() }}

// signature returns the types that e takes, and whether it gives bools and not that type.
func (e *Expr) signature() (takes Kinds, isTest bool) {
	switch e.action {
	case elementwise.Map:
		switch op := e.unary; {
		case op == arith.LogicalNot:
			return Ordered, true
		case op == arith.BitwiseNot:
			return bitPatterns, false
		case op <= arith.ReLU || op >= arith.Neg && op <= arith.Square:
			return Numbers, false
		default:
			return Floats, op >= arith.IsNaN && op <= arith.IsFinite
		}
	case elementwise.Combine:
		switch op := e.binary; {
		case op >= arith.LeakyReLU:
			return Floats, false
		case op >= arith.ShiftLeft:
			return Integers, false
		case op >= arith.BitwiseAnd:
			return bitPatterns, false
		case op >= arith.Equal && op <= arith.LogicalXor:
			return Ordered, true
		default:
			return Numbers, false
		}
	}
	return Ordered, false
}

// Eval returns the value of e.
func Eval(q device.Queue, e *Expr) (*device.Tensor, error) {
	c := compiler{queue: q}
	root, err := c.term(e)
	if err != nil {
		return nil, q.Fail(err)
	}
	return Produce(q, root.typ, &root.shape, func(dst Operand) error { return c.run(q, dst, root) })
}

// EvalInto sets dst to the value of e, whose tensors it may overlap.
func EvalInto(q device.Queue, dst *device.Tensor, e *Expr) error {
	c := compiler{queue: q}
	root, err := c.term(e)
	if err == nil {
		err = CheckResult(q, dst, root.typ, &root.shape)
	}
	if err == nil {
		err = c.run(q.InPlace(), Of(dst), root)
	}
	return q.Fail(err)
}

// term is a checked expression, with the code that computes it in one pass.
type term struct {
	typ   dtype.Type
	shape layout.Layout
	fragment
}

// compiler checks expressions and cuts them into passes.
type compiler struct {
	queue device.Queue
	// terms has each tensor and expression that was seen, so that sharing costs nothing.
	terms map[any]*term
	// passes are the parts that run before the last, in order.
	passes []pass
	depth  int
}

// maxDepth keeps the recursion far from the end of the stack.
const maxDepth = 100_000

// term returns nil for a scalar, which has no type until it is used.
func (c *compiler) term(operand any) (t *term, err error) {
	switch operand := operand.(type) {
	case *Expr:
		if operand == nil {
			return nil, errs.BadArgument("the expression is empty")
		}
		if t = c.terms[operand]; t == nil {
			t, err = c.operation(operand)
		}
	case *device.Tensor:
		if t = c.terms[operand]; t == nil {
			t, err = c.tensor(operand)
		}
	case *Operand:
		return operandTerm(*operand), nil
	default:
		return nil, nil
	}
	if c.terms == nil {
		c.terms = map[any]*term{}
	}
	c.terms[operand] = t
	return t, err
}

func (c *compiler) tensor(x *device.Tensor) (*term, error) {
	if err := c.queue.Check(x); err != nil {
		return nil, err
	}
	return operandTerm(Of(x)), nil
}

func operandTerm(o Operand) *term { return &term{o.Type, o.Layout, loadOf(&input{Operand: o})} }

func (c *compiler) operation(e *Expr) (_ *term, err error) {
	if c.depth++; c.depth > maxDepth {
		return nil, errs.BadArgument("the expression nests more than %d operations", maxDepth)
	}
	defer func() { c.depth-- }()
	operands := make([]*term, len(e.operands), 3)
	for i, operand := range e.operands {
		if operands[i], err = c.term(operand); err != nil {
			return nil, err
		}
	}
	takes, isTest := e.signature()
	t := new(term)
	if t.typ, err = commonType(operands[:min(len(operands), 2)], takes); err != nil {
		return nil, err
	}
	for i, operand := range operands {
		wanted := t.typ
		if i == 2 {
			wanted = dtype.Bool
		}
		switch {
		case operand == nil:
			operands[i], err = scalarTerm(wanted, e.operands[i], isTest)
		case operand.typ != wanted:
			err = errs.BadArgument("a condition is bool, not %s; use Cast", operand.typ)
		default:
			t.shape, err = layout.Broadcast(&t.shape, &operand.shape)
		}
		if err != nil {
			return nil, err
		}
	}
	step := elementwise.Step{Action: e.action, Unary: e.unary, Binary: e.binary}
	if t.typ == dtype.Bool && e.unary == arith.BitwiseNot {
		step.Unary = arith.LogicalNot
	}
	t.fragment = c.join(step, t.typ, operands)
	if isTest {
		t.typ = dtype.Bool
	}
	return t, nil
}

func commonType(operands []*term, takes Kinds) (typ dtype.Type, err error) {
	for _, operand := range operands {
		switch {
		case operand == nil:
		case typ != 0 && operand.typ != typ:
			return 0, errs.BadArgument("the types %s and %s differ; use Cast", typ, operand.typ)
		case !takes.Include(operand.typ):
			return 0, errs.BadArgument("it takes %s, not %s; use Cast", takes.Name, operand.typ)
		default:
			typ = operand.typ
		}
	}
	if typ == 0 {
		return 0, errs.BadArgument("scalars alone have no type; make one of the values a tensor")
	}
	return typ, nil
}

// scalarTerm keeps float32's precision beside a narrow float. Only a comparison
// rounds the scalar, so that it equals an element that was made from it.
func scalarTerm(t dtype.Type, scalar any, isCompared bool) (*term, error) {
	held := computedIn(t)
	if isCompared {
		held = t
	}
	bits, err := ScalarBits(held, scalar)
	load := instruction{Step: elementwise.Step{Source: elementwise.Constant, Constant: bits}, constantType: held}
	return &term{typ: t, fragment: fragment{code: []instruction{load}, numbers: dtype.Bool}}, err
}

// computedIn returns the type that holds intermediate values of t.
func computedIn(t dtype.Type) dtype.Type {
	if ClassOf(t) == Float32s {
		return dtype.Float32
	}
	return t
}
