package emit

import (
	"fmt"
	"maps"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// cLike is what the dialects of C proper share: arrays wrapped in structs, signed
// overflow that is undefined, and buffers that reach a function only as arguments.
type cLike struct {
	printer
	// uses holds the memories that each function needs passed down.
	uses map[*ir.Func]map[*ir.Memory]bool
}

func (c *cLike) findUses() {
	c.uses = map[*ir.Func]map[*ir.Memory]bool{}
	for _, f := range c.funcs {
		uses := map[*ir.Memory]bool{}
		ir.Walk(c.printedBody(f), func(node any) {
			if access, ok := accessOf(node); ok {
				uses[access.Memory] = true
			} else if call, ok := node.(ir.Call); ok {
				maps.Copy(uses, c.uses[call.Func])
			}
		})
		c.uses[f] = uses
	}
}

func (c *cLike) hiddenArgs(f *ir.Func) (names []string) {
	for _, m := range c.memories {
		if c.uses[f][m] && m.Space != ir.Shared {
			names = append(names, m.Name)
		}
	}
	return names
}

func (c *cLike) typeName(t *ir.Type) string { return t.Name }

// initialiser spells a value in braces alone, as a constant must be.
func (c *cLike) initialiser(e ir.Expr) string {
	composite, ok := e.(ir.Composite)
	if !ok {
		return c.printer.expr(e)
	}
	members := make([]string, len(composite.Members))
	for i, member := range composite.Members {
		members[i] = c.initialiser(member)
	}
	return inBraces(composite.T, members)
}

func inBraces(t *ir.Type, members []string) string {
	if t.Kind == ir.KindArray {
		return "{{" + strings.Join(members, ", ") + "}}"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// expr does signed arithmetic as unsigned, which has the same bits and wraps.
func (c *cLike) expr(e ir.Expr) string {
	t := e.Type()
	var unsigned ir.Expr
	switch e := e.(type) {
	case ir.Element:
		return fmt.Sprintf("%s.e[%s]", c.printer.expr(e.X), c.printer.expr(e.Index))
	case ir.Unary:
		if t.IsSigned() && e.Op == ir.Negate {
			unsigned = ir.Unary{Op: e.Op, X: ir.To(t.Unsigned(), e.X)}
		}
	case ir.Binary:
		if t.IsSigned() && (e.Op == ir.Add || e.Op == ir.Sub || e.Op == ir.Mul) {
			unsigned = ir.Binary{Op: e.Op, X: ir.To(t.Unsigned(), e.X), Y: ir.To(t.Unsigned(), e.Y)}
		} else if t.IsSigned() && e.Op == ir.Shl {
			unsigned = ir.Binary{Op: e.Op, X: ir.To(t.Unsigned(), e.X), Y: e.Y}
		}
	}
	if unsigned == nil {
		return ""
	}
	return c.printer.expr(ir.Convert{T: t, X: unsigned})
}
