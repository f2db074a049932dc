package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

var (
	glslSuffixes = suffixes{ir.Uint32: "u", ir.Int64: "l", ir.Uint64: "ul", ir.Float64: "lf"}
	glslScalars  = map[*ir.Type]string{
		ir.Bool: "bool", ir.Int32: "int", ir.Uint32: "uint", ir.Int64: "int64_t", ir.Uint64: "uint64_t",
		ir.Float32: "float", ir.Float64: "double",
	}
	glslBitCasts = map[*ir.Type]string{
		ir.Float32: "uintBitsToFloat", ir.Uint32: "floatBitsToUint",
		ir.Float64: "uint64BitsToDouble", ir.Uint64: "doubleBitsToUint64",
	}
	glslFloatOps = map[ir.Op]string{ir.Add: "add", ir.Sub: "sub", ir.Mul: "mul", ir.Div: "div"}
)

var glslIntrinsics = map[string]string{
	"simt.Abs": "return abs($0);", "simt.Floor": "return floor($0);", "simt.Ceil": "return ceil($0);",
	"simt.Trunc": "return trunc($0);", "simt.RoundToEven": "return roundEven($0);", "simt.Sqrt": "return sqrt($0);",
	"simt.FastExp2": "return exp2($0);", "simt.FastLog2": "return log2($0);",

	"bits.Len32":           "return int64_t(findMSB($0) + 1);",
	"bits.Len64":           "uvec2 w = unpackUint2x32($0); return int64_t(w.y != 0u ? findMSB(w.y) + 33 : findMSB(w.x) + 1);",
	"bits.OnesCount32":     "return int64_t(bitCount($0));",
	"bits.Reverse32":       "return bitfieldReverse($0);",
	"bits.RotateLeft32":    "uint k = uint($1) & 31u; return $0 << k | $0 >> (-k & 31u);",
	"bits.TrailingZeros32": "return int64_t($0 == 0u ? 32 : findLSB($0));",
}

// loopWatch runs a loop of two rounds after the kernel. A device that cuts loops
// short keeps one budget for all of them, so this one is cut if any was.
const loopWatch = `	uint64_t watch = packUint2x32(args.words[0].xy);
	if (watch != 0ul) {
		uint rounds = 0u;
		while (rounds < %[1]s(watch + 4ul).value) rounds++;
		if (rounds != 2u) %[1]s(watch).value = 1u;
	}`

type glsl struct {
	printer
	extensions []string
	helpers    []string // declarations that the code printed so far needs
	// exchanged holds the buffers through which a group's threads may pass values.
	exchanged map[*ir.Memory]bool
}

// GLSL returns a kernel as a compute shader for Vulkan 1.2.
func GLSL(k *ir.Kernel) string {
	g := &glsl{printer: printer{kernel: k}, exchanged: map[*ir.Memory]bool{}}
	g.dialect = g
	g.extensions = []string{
		"GL_EXT_buffer_reference", "GL_EXT_control_flow_attributes", "GL_EXT_shader_explicit_arithmetic_types_int64",
	}
	if k.UsesSubgroups {
		g.extensions = append(g.extensions, "GL_KHR_shader_subgroup_basic", "GL_KHR_shader_subgroup_shuffle")
	}
	g.collect(k.Entry)
	g.findExchanges()

	g.declarations()
	g.functions()
	g.line("\nvoid main() {")
	for i, buffer := range k.Buffers {
		g.line("\t%s = packUint2x32(args.words[%d].%s);", buffer.Name, (i+1)/2, [2]string{"xy", "zw"}[(i+1)%2])
	}
	g.line("\t%s();\n%s\n}", k.Entry.Name, fmt.Sprintf(loopWatch, g.reference("uint", 4, "volatile")))
	code := g.out.String()

	g.out.Reset()
	g.header()
	return g.out.String() + code
}

func (g *glsl) header() {
	k := g.kernel
	g.line("#version 460\n// Code generated from the Go kernel %s. DO NOT EDIT.", k.Name)
	for _, extension := range g.extensions {
		g.line("#extension %s : require", extension)
	}
	for _, file := range k.GLSL {
		g.line("\n%s", file)
	}
	g.line("\nlayout(local_size_x = %d, local_size_y = %d, local_size_z = %d) in;", k.GroupSize[0], k.GroupSize[1], k.GroupSize[2])
	g.line("layout(set = 0, binding = 0, std140) uniform Args { uvec4 words[%d]; } args;", (g.addressWords()+k.Args.Words+3)/4)
	for _, buffer := range k.Buffers {
		g.line("uint64_t %s;", buffer.Name)
	}
	for _, m := range g.memories {
		if m.Space == ir.Shared {
			g.line("shared uint %s[%d];", m.Name, m.Words)
		}
	}
	for _, helper := range g.helpers {
		g.line("%s", helper)
	}
}

// addressWords is the number of words before the launch's arguments.
func (g *glsl) addressWords() int { return 2 * (1 + len(g.kernel.Buffers)) }

func (g *glsl) findExchanges() {
	for _, f := range g.funcs {
		ir.Walk(g.printedBody(f), func(node any) {
			if load, ok := node.(ir.Load); ok && g.kernel.Cooperative && load.Memory.Space == ir.Buffer && load.Memory.Written {
				g.exchanged[load.Memory] = true
			}
		})
	}
}

func need(list *[]string, item string) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (g *glsl) typeName(t *ir.Type) string {
	var dims string
	for ; t.Kind == ir.KindArray; t = t.Elem {
		dims += fmt.Sprintf("[%d]", t.Len)
	}
	if t.Kind == ir.KindStruct {
		return t.Name + dims
	}
	return glslScalars[t] + dims
}

func (g *glsl) typeDecl(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return ""
	}
	return g.structDecl(t)
}

func (g *glsl) globalDecl(v *ir.Var) string {
	if v.Space == ir.Shared {
		return fmt.Sprintf("shared %s %s;", g.typeName(v.T), v.Name)
	}
	return fmt.Sprintf("const %s %s = %s;", g.typeName(v.T), v.Name, g.printer.expr(v.Init))
}

func (g *glsl) signature(f *ir.Func) string {
	params := make([]string, len(f.Params))
	for i, param := range f.Params {
		params[i] = g.typeName(param.T) + " " + param.Name
		if param.Space == ir.Reference {
			params[i] = "inout " + params[i]
		}
	}
	return fmt.Sprintf("%s %s(%s)", g.resultName(f), f.Name, strings.Join(params, ", "))
}

func (g *glsl) hiddenArgs(*ir.Func) []string { return nil }

func (g *glsl) intrinsic(f *ir.Func) (body, guard string) {
	if !f.InGLSL {
		return g.expand(glslIntrinsics[f.Intrinsic], f), ""
	}
	args := make([]ir.Expr, len(f.Params))
	for i, param := range f.Params {
		args[i] = param
	}
	if body = g.apply(f.Intrinsic, args...) + ";"; f.Result != nil {
		body = "return " + body
	}
	return body, ""
}

// unrollHint keeps a function small that was meant to be called, since each caller gets a copy.
func (g *glsl) unrollHint() string {
	if g.current.NoInline {
		return ""
	}
	return "[[unroll]]"
}

// zero spells the value out: a null initialiser would run once, not on each round of a loop.
func (g *glsl) zero(t *ir.Type) string {
	if t.IsScalar() {
		return g.printer.expr(ir.Const{T: t})
	}
	members := make([]string, t.Members())
	for i := range members {
		members[i] = g.zero(t.Member(i))
	}
	return g.typeName(t) + "(" + strings.Join(members, ", ") + ")"
}

func (g *glsl) barrier() string {
	if len(g.exchanged) > 0 {
		return "groupMemoryBarrier();\nbarrier();"
	}
	return "barrier();"
}

func (g *glsl) shuffle(s ir.Shuffle) string { return g.apply("subgroupShuffle", s.Value, s.Lane) }

// precise returns a function for a float operation that a driver may neither reorder nor fuse.
func (g *glsl) precise(op ir.Op, t *ir.Type) string {
	name := "precise_" + glslFloatOps[op]
	need(&g.helpers, fmt.Sprintf("%[1]s %[2]s(%[1]s x, %[1]s y) { precise %[1]s r = x %[3]s y; return r; }", g.typeName(t), name, op))
	return name
}

// opaque returns an identity function that a driver cannot see through. It keeps
// a conversion, which cannot be precise, from being cancelled against the one back.
// The zero in it is the low bit of the loop watch's address.
func (g *glsl) opaque(t *ir.Type) string {
	x, bits := &ir.Var{Name: "x", T: t}, t.Unsigned()
	zero := ir.To(bits, &ir.Var{Name: "(args.words[0].x & 1u)", T: ir.Uint32})
	same := ir.Reinterpret(t, ir.Apply(ir.Or, ir.Reinterpret(bits, x), zero))
	need(&g.helpers, fmt.Sprintf("%[1]s opaque(%[1]s x) { return %s; }", g.typeName(t), g.printer.expr(same)))
	return "opaque"
}

func (g *glsl) expr(e ir.Expr) string {
	switch e := e.(type) {
	case ir.Const:
		if e.T != ir.Bool {
			return number(e, glslSuffixes)
		}
	case ir.Element:
		return fmt.Sprintf("%s[%s]", g.printer.expr(e.X), g.printer.expr(e.Index))
	case ir.Binary:
		if e.Type().IsFloat() {
			return g.apply(g.precise(e.Op, e.Type()), e.X, e.Y)
		}
	case ir.MulAdd:
		need(&g.helpers, fmt.Sprintf("%[1]s precise_fma(%[1]s x, %[1]s y, %[1]s z) { precise %[1]s r = fma(x, y, z); return r; }",
			g.typeName(e.Type())))
		return g.apply("precise_fma", e.X, e.Y, e.Z)
	case ir.Convert:
		from := e.X.Type()
		if exact := e.T == ir.Float64 && from.Size() == 4; !exact && (from.IsFloat() || e.T.IsFloat()) {
			return g.opaque(e.T) + "(" + g.apply(g.typeName(e.T), e.X) + ")"
		}
	case ir.BitCast:
		return g.apply(glslBitCasts[e.T], e.X)
	case ir.Composite:
		return g.apply(g.typeName(e.T), e.Members...)
	case ir.Load:
		return g.load(e)
	case ir.ThreadIndex:
		return [...]string{
			ir.LocalID:      "gl_LocalInvocationID." + "xyz"[e.Axis:e.Axis+1],
			ir.GroupID:      "gl_WorkGroupID." + "xyz"[e.Axis:e.Axis+1],
			ir.Lane:         "gl_SubgroupInvocationID",
			ir.SubgroupID:   "gl_SubgroupID",
			ir.SubgroupSize: "gl_SubgroupSize",
		}[e.Index]
	}
	return ""
}
