package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// wasmSubgroup is the width of a subgroup, as in a kernel that runs as Go.
const wasmSubgroup = 8

var wasmSuffixes = suffixes{ir.Uint32: "u", ir.Int64: "ll", ir.Uint64: "ull", ir.Float32: "f"}

// wasm is freestanding C in which one call runs whole groups, a thread at a time.
// All that a thread gets from outside is in one Thread, which functions pass down as t.
type wasm struct {
	cLike
	helpers []string
	// suspends marks the functions that reach a barrier or a shuffle.
	suspends map[*ir.Func]bool
	// framed marks the variables that outlive one, and so lie in their function's frame.
	framed map[*ir.Var]bool
	// resumes counts the places where the function being printed can go on.
	resumes int
}

// WebAssembly returns a kernel in C for clang's wasm32, with the calling convention of docs/plugins.md.
func WebAssembly(k *ir.Kernel) string {
	c := &wasm{cLike: cLike{printer: printer{kernel: k, addressOf: "&"}}, suspends: map[*ir.Func]bool{}, framed: map[*ir.Var]bool{}}
	c.dialect = c
	entry, interior := withoutEdgeTests(k)
	c.collect(entry)
	for _, f := range c.funcs {
		c.function(f, f == entry)
	}
	c.entry(entry, interior)
	code := c.out.String()

	c.out.Reset()
	c.line("// Code generated from the Go kernel %s. DO NOT EDIT.\n\n%s", k.Name, wasmPrelude)
	shared := c.sharedFields()
	c.globals = slices.DeleteFunc(c.globals, func(v *ir.Var) bool { return v.Space == ir.Shared })
	c.declarations()
	c.line("typedef struct { %s} Shared;", shared)
	c.line("typedef struct { u32 local[3], group[3], index, round; bool interior; Shared* shared; char* buffers[%d]; u32 args[%d]; } Thread;",
		len(k.Buffers), k.Args.Words)
	for _, helper := range c.helpers {
		c.line("%s", helper)
	}
	return c.out.String() + code
}

func (c *wasm) threads() int {
	return c.kernel.GroupSize[0] * c.kernel.GroupSize[1] * c.kernel.GroupSize[2]
}

func (c *wasm) sharedFields() string {
	var fields strings.Builder
	for _, v := range c.globals {
		if v.Space == ir.Shared {
			fmt.Fprintf(&fields, "%s %s; ", v.T.Name, v.Name)
		}
	}
	for _, m := range c.memories {
		if m.Space == ir.Shared {
			fmt.Fprintf(&fields, "_Alignas(16) u32 %s[%d]; ", m.Name, m.Words)
		}
	}
	if c.kernel.UsesSubgroups {
		fmt.Fprintf(&fields, "u32 lanes[2][%d]; ", c.threads())
	}
	return fields.String()
}

func (c *wasm) function(f *ir.Func, isEntry bool) {
	if c.suspends[f] = c.maySuspend(c.printedBody(f)...); c.suspends[f] {
		c.resumable(f)
		return
	}
	inlining := "inline"
	if isEntry {
		inlining = "inline __attribute__((always_inline))"
	}
	c.line("\nstatic %s %s {", inlining, c.signature(f))
	if body, _ := c.intrinsic(f); body != "" {
		c.line("\t%s", body)
	} else if f.Body == nil {
		panic("emit: the target has no form of " + f.Intrinsic)
	} else {
		c.block(f.Body)
	}
	c.line("}")
}

func (c *wasm) entry(f *ir.Func, interior ir.Expr) {
	k := c.kernel
	c.line(`
__attribute__((export_name("%[1]s"))) void %[1]s(const Launch* launch, u64 first, u64 last) {
	Shared shared = {};
	Thread thread = {.shared = &shared}, *t = &thread;
	__builtin_memcpy(t->buffers, launch->buffers, sizeof t->buffers);
	__builtin_memcpy(t->args, launch->args, sizeof t->args);
	u32 width = launch->groups[0], height = launch->groups[1];
	t->group[0] = first %% width, t->group[1] = first / width %% height, t->group[2] = first / width / height;
	for (; first < last; first++) {`, driver.EntryPoint)
	c.indent += 2
	switch call := f.Name + "(t);"; {
	case c.suspends[f]:
		c.line("Frame_%s frames[%d];\nfor (u32 i = 0; i < %[2]d; i++) frames[i].at = 0;", f.Name, c.threads())
		c.line("t->round = 0;\nfor (bool waiting = true; waiting; t->round++) {\n\twaiting = false;")
		c.indent++
		c.eachThread(fmt.Sprintf("if (t->round == 0 || frames[t->index].at) %s(&frames[t->index], t);\n\twaiting |= frames[t->index].at != 0;", f.Name))
		c.indent--
		c.line("}")
	case interior != nil:
		c.line("t->local[0] = 0;\nbool startsInside = %[2]s;\nt->local[0] = %[1]d;\nif (startsInside && %[2]s) {", k.GroupSize[0]-1, c.printer.expr(interior))
		for _, branch := range []string{"true", "false"} {
			c.indent++
			c.line("t->interior = %s;", branch)
			c.eachThread(call)
			c.indent--
			c.line("%s", map[string]string{"true": "} else {", "false": "}"}[branch])
		}
	default:
		c.eachThread(call)
	}
	c.indent -= 2
	c.line(`		if (++t->group[0] < width) continue;
		t->group[0] = 0;
		if (++t->group[1] == height) t->group[1] = 0, t->group[2]++;
	}
}`)
}

func (c *wasm) eachThread(statement string) {
	size := c.kernel.GroupSize
	c.line(`for (u32 z = 0; z < %[3]d; z++) for (u32 y = 0; y < %[2]d; y++) for (u32 x = 0; x < %[1]d; x++) {
	t->local[0] = x, t->local[1] = y, t->local[2] = z, t->index = x + %[1]d * (y + %[2]d * z);
	%[4]s
}`, size[0], size[1], size[2], statement)
}

func (c *wasm) typeDecl(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return fmt.Sprintf("typedef struct { %s e[%d]; } %s;", t.Elem.Name, t.Len, t.Name)
	}
	return fmt.Sprintf("typedef %s %s;", strings.TrimSuffix(c.structDecl(t), ";"), t.Name)
}

func (c *wasm) globalDecl(v *ir.Var) string {
	return fmt.Sprintf("static const %s %s = %s;", v.T.Name, v.Name, c.initialiser(v.Init))
}

func (c *wasm) initialiser(e ir.Expr) string {
	composite, ok := e.(ir.Composite)
	if !ok {
		return c.printer.expr(e)
	}
	members := make([]string, len(composite.Members))
	for i, member := range composite.Members {
		members[i] = c.initialiser(member)
	}
	if composite.T.Kind == ir.KindArray {
		return "{{" + strings.Join(members, ", ") + "}}"
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (c *wasm) hiddenArgs(*ir.Func) []string { return []string{"t"} }

func (c *wasm) signature(f *ir.Func) string {
	var params strings.Builder
	for _, param := range f.Params {
		params.WriteString(wasmVariable(param) + ", ")
	}
	return fmt.Sprintf("%s %s(%sconst Thread* restrict t)", c.resultName(f), f.Name, params.String())
}

func wasmVariable(v *ir.Var) string {
	if v.Space == ir.Reference {
		return v.T.Name + "* " + v.Name
	}
	return v.T.Name + " " + v.Name
}

func (c *wasm) unrollHint() string { return "#pragma unroll" }

func (c *wasm) zero(*ir.Type) string { return "{}" }

func (c *wasm) expr(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		return c.variable(e)
	case ir.Const:
		if e.T != ir.Bool {
			return number(e, wasmSuffixes)
		}
	case ir.Convert:
		return fmt.Sprintf("((%s)%s)", e.T.Name, c.printer.expr(e.X))
	case ir.MulAdd:
		return c.printer.expr(ir.Binary{Op: ir.Add, X: ir.Binary{Op: ir.Mul, X: e.X, Y: e.Y}, Y: e.Z})
	case ir.BitCast:
		return fmt.Sprintf("__builtin_bit_cast(%s, %s)", e.T.Name, c.printer.expr(e.X))
	case ir.Composite:
		return fmt.Sprintf("((%s)%s)", e.T.Name, c.initialiser(e))
	case ir.Load:
		return fmt.Sprintf("((%s)*%s)", e.T.Name, c.pointer(e.Access, e.T))
	case ir.ThreadIndex:
		return [...]string{
			ir.LocalID:      fmt.Sprintf("t->local[%d]", e.Axis),
			ir.GroupID:      fmt.Sprintf("t->group[%d]", e.Axis),
			ir.Lane:         fmt.Sprintf("(t->index %% %du)", wasmSubgroup),
			ir.SubgroupID:   fmt.Sprintf("(t->index / %du)", wasmSubgroup),
			ir.SubgroupSize: fmt.Sprintf("%du", wasmSubgroup),
		}[e.Index]
	}
	return c.cLike.expr(e)
}

func (c *wasm) variable(v *ir.Var) string {
	name := v.Name
	if c.framed[v] {
		name = "frame->" + name
	}
	switch v.Space {
	case ir.Reference:
		return "(*" + name + ")"
	case ir.Shared:
		return "t->shared->" + name
	}
	return name
}
