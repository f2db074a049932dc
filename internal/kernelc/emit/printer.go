// Package emit prints IR as the source of a GPU language. One printer serves the
// C family, and a dialect supplies what differs.
package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// dialect spells what the languages do not share. Expressions come back as primaries.
type dialect interface {
	typeName(t *ir.Type) string
	// typeDecl returns the declaration of an array or a struct, if it needs one.
	typeDecl(t *ir.Type) string
	globalDecl(v *ir.Var) string
	signature(f *ir.Func) string
	// hiddenArgs returns what a call passes after the IR's arguments.
	hiddenArgs(f *ir.Func) []string
	// intrinsic returns the target's own body for f, if it has one. With a
	// non-empty guard, it applies only where that macro is defined.
	intrinsic(f *ir.Func) (body, guard string)
	unrollHint() string
	// zero returns an initialiser for an array or a struct.
	zero(t *ir.Type) string

	// expr returns "" for an expression that is spelt the common way.
	expr(e ir.Expr) string
	store(s ir.Store) string
	// atomic returns statements that declare s.Result.
	atomic(s ir.Atomic) string
	shuffle(s ir.Shuffle) string
	barrier() string
}

type printer struct {
	dialect dialect
	kernel  *ir.Kernel
	// addressOf goes before an argument that is passed by reference.
	addressOf string
	// ownStmt, if set, may print a statement in place of the common way, and says whether it did.
	ownStmt func(s ir.Stmt) bool

	// What the entry point reaches, each after what it depends on.
	funcs    []*ir.Func
	types    []*ir.Type
	globals  []*ir.Var
	memories []*ir.Memory

	current *ir.Func
	out     strings.Builder
	indent  int
}

// collect finds all that f reaches through the bodies that will be printed.
func (p *printer) collect(f *ir.Func) {
	if slices.Contains(p.funcs, f) {
		return
	}
	for _, param := range f.Params {
		p.collectType(param.T)
	}
	if f.Result != nil {
		p.collectType(f.Result)
	}
	ir.Walk(p.printedBody(f), func(node any) {
		switch node := node.(type) {
		case ir.Call:
			p.collect(node.Func)
		case ir.Declare:
			p.collectType(node.Var.T)
		case *ir.Var:
			if (node.Space == ir.Shared || node.Space == ir.Table) && !slices.Contains(p.globals, node) {
				p.globals = append(p.globals, node)
			}
		}
		if e, ok := node.(ir.Expr); ok {
			p.collectType(e.Type())
		}
		if access, ok := accessOf(node); ok && !slices.Contains(p.memories, access.Memory) {
			p.memories = append(p.memories, access.Memory)
		}
	})
	p.funcs = append(p.funcs, f)
}

func accessOf(node any) (ir.Access, bool) {
	switch node := node.(type) {
	case ir.Load:
		return node.Access, true
	case ir.Store:
		return node.Access, true
	case ir.Atomic:
		return node.Access, true
	}
	return ir.Access{}, false
}

func (p *printer) printedBody(f *ir.Func) []ir.Stmt {
	if body, guard := p.dialect.intrinsic(f); body != "" && guard == "" {
		return nil
	}
	return f.Body
}

func (p *printer) collectType(t *ir.Type) {
	if t.IsScalar() || slices.Contains(p.types, t) {
		return
	}
	if t.Elem != nil {
		p.collectType(t.Elem)
	}
	for _, field := range t.Fields {
		p.collectType(field)
	}
	p.types = append(p.types, t)
}

// line prints text, which may have several lines, at the current indentation.
func (p *printer) line(format string, args ...any) {
	for text := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		if text != "" {
			p.out.WriteString(strings.Repeat("\t", p.indent))
		}
		p.out.WriteString(text + "\n")
	}
}

func (p *printer) declarations() {
	for _, t := range p.types {
		if decl := p.dialect.typeDecl(t); decl != "" {
			p.line("%s", decl)
		}
	}
	for _, v := range p.globals {
		p.line("%s", p.dialect.globalDecl(v))
	}
}

func (p *printer) functions() {
	for _, f := range p.funcs {
		p.current = f
		p.line("\n%s {", p.dialect.signature(f))
		switch body, guard := p.dialect.intrinsic(f); {
		case guard != "":
			p.line("#ifdef %s\n\t%s\n#else", guard, body)
			p.block(f.Body)
			p.line("#endif")
		case body != "":
			p.line("\t%s", body)
		case f.Body == nil:
			panic("emit: the target has no form of " + f.Intrinsic)
		default:
			p.block(f.Body)
		}
		p.line("}")
	}
}

func (p *printer) block(block []ir.Stmt) {
	p.indent++
	for _, s := range block {
		if p.ownStmt == nil || !p.ownStmt(s) {
			p.stmt(s)
		}
	}
	p.indent--
}

func (p *printer) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case ir.Declare:
		switch {
		case s.Value != nil:
			p.declare(s.Var, p.expr(s.Value))
		case s.Var.T.IsScalar():
			p.declare(s.Var, p.expr(ir.Const{T: s.Var.T}))
		default:
			p.declare(s.Var, p.dialect.zero(s.Var.T))
		}
	case ir.Assign:
		p.line("%s = %s;", p.expr(s.Target), p.expr(s.Value))
	case ir.Store:
		p.line("%s", p.dialect.store(s))
	case ir.Call:
		call := p.callText(s.Func, s.Args)
		if s.Result == nil {
			p.line("%s;", call)
		} else {
			p.declare(s.Result, call)
		}
	case ir.Atomic:
		p.line("%s", p.dialect.atomic(s))
	case ir.Shuffle:
		p.declare(s.Result, p.dialect.shuffle(s))
	case ir.Barrier:
		p.line("%s", p.dialect.barrier())
	case ir.If:
		p.ifChain(s)
	case ir.Loop:
		if s.Unroll {
			p.line("%s", p.dialect.unrollHint())
		}
		p.line("for (;;) {")
		p.block(s.Body)
		p.line("}")
	case ir.Break:
		p.line("break;")
	case ir.Continue:
		p.line("continue;")
	case ir.Return:
		if s.Value == nil {
			p.line("return;")
		} else {
			p.line("return %s;", p.expr(s.Value))
		}
	}
}

func (p *printer) declare(v *ir.Var, initial string) {
	p.line("%s %s = %s;", p.dialect.typeName(v.T), v.Name, initial)
}

func (p *printer) callText(f *ir.Func, args []ir.Expr) string {
	texts := p.exprs(args)
	for i, param := range f.Params {
		if param.Space == ir.Reference {
			texts[i] = p.addressOf + texts[i]
		}
	}
	return f.Name + "(" + strings.Join(append(texts, p.dialect.hiddenArgs(f)...), ", ") + ")"
}

func (p *printer) ifChain(s ir.If) {
	p.line("if (%s) {", p.expr(s.Cond))
	p.block(s.Then)
	for len(s.Else) == 1 {
		next, ok := s.Else[0].(ir.If)
		if !ok {
			break
		}
		s = next
		p.line("} else if (%s) {", p.expr(s.Cond))
		p.block(s.Then)
	}
	if len(s.Else) > 0 {
		p.line("} else {")
		p.block(s.Else)
	}
	p.line("}")
}

// expr brackets every operation, because Go's precedence is not C's.
func (p *printer) expr(e ir.Expr) string {
	if text := p.dialect.expr(e); text != "" {
		return text
	}
	switch e := e.(type) {
	case *ir.Var:
		return e.Name
	case ir.Const:
		return fmt.Sprint(e.Bits != 0)
	case ir.Field:
		return fmt.Sprintf("%s.f%d", p.expr(e.X), e.N)
	case ir.Unary:
		return fmt.Sprintf("(%s%s)", e.Op, p.expr(e.X))
	case ir.Binary:
		return fmt.Sprintf("(%s %s %s)", p.expr(e.X), e.Op, p.expr(e.Y))
	case ir.Convert:
		return p.apply(p.dialect.typeName(e.T), e.X)
	case ir.Select:
		return fmt.Sprintf("(%s ? %s : %s)", p.expr(e.Cond), p.expr(e.Then), p.expr(e.Else))
	}
	panic(fmt.Sprintf("emit: no spelling for %T", e))
}

func (p *printer) exprs(list []ir.Expr) []string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = p.expr(e)
	}
	return texts
}

// apply spells a call of a built-in function or a constructor.
func (p *printer) apply(name string, args ...ir.Expr) string {
	return name + "(" + strings.Join(p.exprs(args), ", ") + ")"
}

// wordIndex spells the index of an access's first word.
func (p *printer) wordIndex(access ir.Access) string {
	return p.expr(ir.ApplyInt(ir.Shr, ir.To(ir.Uint32, access.Offset), 2))
}

func (p *printer) structDecl(t *ir.Type) string {
	var fields strings.Builder
	for i, field := range t.Fields {
		fmt.Fprintf(&fields, "%s f%d; ", p.dialect.typeName(field), i)
	}
	return fmt.Sprintf("struct %s { %s};", t.Name, fields.String())
}

func (p *printer) resultName(f *ir.Func) string {
	if f.Result == nil {
		return "void"
	}
	return p.dialect.typeName(f.Result)
}
