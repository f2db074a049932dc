package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// Metal fuses within a statement even with fast math off, and no compile option
// forbids it. The access types may alias, because a kernel may see one buffer in several widths.
const mslPrelude = `#include <metal_stdlib>
#pragma clang fp contract(off)
using namespace metal;
#define INLINE static inline __attribute__((always_inline))
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;
typedef uchar __attribute__((may_alias)) access1;
typedef ushort __attribute__((may_alias)) access2;
typedef uint __attribute__((may_alias)) access4;
typedef uint2 __attribute__((may_alias)) access8;
typedef uint4 __attribute__((may_alias)) access16;
struct Seat { uint3 inGroup, inGrid; u32 lane, subgroup, width; };`

var mslSuffixes = suffixes{ir.Uint32: "u", ir.Int64: "l", ir.Uint64: "ul", ir.Float32: "f"}

// The GPUs have 32-bit registers, so 64-bit counts are spelt in halves.
var mslIntrinsics = map[string]string{
	"simt.Abs": "return fabs($0);", "simt.Floor": "return floor($0);", "simt.Ceil": "return ceil($0);",
	"simt.Trunc": "return trunc($0);", "simt.RoundToEven": "return rint($0);", "simt.Sqrt": "return precise::sqrt($0);",
	"simt.FastExp2": "return precise::exp2($0);", "simt.FastLog2": "return precise::log2($0);",

	"simt.ToFloat16":       "return isnan($0) ? 32767u : u32(as_type<ushort>(half($0)));",
	"simt.Float16.Float32": "return f32(as_type<half>(ushort($0)));",

	"bits.Len32":           "return i64(32u - clz($0));",
	"bits.Len64":           "u32 high = u32($0 >> 32u); return i64(high != 0u ? 64u - clz(high) : 32u - clz(u32($0)));",
	"bits.TrailingZeros32": "return i64(ctz($0));",
	"bits.TrailingZeros64": "u32 low = u32($0); return i64(low != 0u ? ctz(low) : 32u + ctz(u32($0 >> 32u)));",
	"bits.OnesCount32":     "return i64(popcount($0));",
	"bits.OnesCount64":     "return i64(popcount(u32($0)) + popcount(u32($0 >> 32u)));",
	"bits.Reverse32":       "return reverse_bits($0);",
	"bits.RotateLeft32":    "return rotate($0, u32($1) & 31u);",
	"bits.Mul32":           "return $R{mulhi($0, $1), $0 * $1};",

	"simt.MatrixMulAdd": `simdgroup_float8x8 a, b, c, d;
	a.thread_elements()[0] = $0.e[0]; a.thread_elements()[1] = $0.e[1];
	b.thread_elements()[0] = $1.e[0]; b.thread_elements()[1] = $1.e[1];
	c.thread_elements()[0] = $2.e[0]; c.thread_elements()[1] = $2.e[1];
	simdgroup_multiply_accumulate(d, a, b, c);
	return $R{{d.thread_elements()[0], d.thread_elements()[1]}};`,
}

// MSL has no variable outside a function, so shared memory and a thread's indices are passed down.
const (
	mslShared = "group"
	mslSeat   = "seat"
)

type msl struct {
	cLike
	sharedFields []string
	// usesShared and usesSeat hold the functions that need each passed.
	usesShared, usesSeat map[*ir.Func]bool
	helpers              []string
}

// MSL returns a kernel that does not use float64 in the Metal Shading Language 2.4.
func MSL(k *ir.Kernel) string {
	c := &msl{cLike: cLike{printer: printer{kernel: k}}}
	c.dialect = c
	c.collect(k.Entry)
	c.findUses()
	c.findShared()
	c.usesSeat = c.reaching(func(node any) bool {
		_, ok := node.(ir.ThreadIndex)
		return ok
	})
	c.functions()
	c.entry()
	code := c.out.String()

	c.out.Reset()
	c.line("// Code generated from the Go kernel %s. DO NOT EDIT.\n\n%s", k.Name, mslPrelude)
	c.globals = slices.DeleteFunc(c.globals, func(v *ir.Var) bool { return v.Space == ir.Shared })
	c.declarations()
	if len(c.sharedFields) > 0 {
		c.line("struct Shared { %s; };", strings.Join(c.sharedFields, "; "))
	}
	for _, helper := range c.helpers {
		c.line("%s", helper)
	}
	return c.out.String() + code
}

// reaching returns the functions that hold a wanted node, or call one that does.
func (c *msl) reaching(wanted func(node any) bool) map[*ir.Func]bool {
	found := map[*ir.Func]bool{}
	for _, f := range c.funcs {
		ir.Walk(c.printedBody(f), func(node any) {
			if call, ok := node.(ir.Call); wanted(node) || ok && found[call.Func] {
				found[f] = true
			}
		})
	}
	return found
}

func (c *msl) findShared() {
	for _, v := range c.globals {
		if v.Space == ir.Shared {
			c.sharedFields = append(c.sharedFields, v.T.Name+" "+v.Name)
		}
	}
	for _, m := range c.memories {
		if m.Space == ir.Shared {
			c.sharedFields = append(c.sharedFields, fmt.Sprintf("uint4 %s[%d]", m.Name, (m.Words+3)/4))
		}
	}
	c.usesShared = c.reaching(func(node any) bool {
		v, isVar := node.(*ir.Var)
		access, isAccess := accessOf(node)
		return isVar && v.Space == ir.Shared || isAccess && access.Memory.Space == ir.Shared
	})
}

// entry declares shared memory itself: as a parameter, Apple's compiler has moved its loads across barriers.
func (c *msl) entry() {
	k := c.kernel
	var params []string
	for i, buffer := range k.Buffers {
		params = append(params, fmt.Sprintf("%s char* whole%d [[buffer(%[2]d)]]", mslSpace(buffer), i))
	}
	params = append(params, fmt.Sprintf("constant u32* launch [[buffer(%d)]]", len(k.Buffers)),
		"uint3 inGroup [[thread_position_in_threadgroup]]", "uint3 inGrid [[threadgroup_position_in_grid]]")
	subgroups := "0u, 0u, 0u"
	if k.UsesSubgroups {
		subgroups = "lane, subgroup, width"
		params = append(params, "uint lane [[thread_index_in_simdgroup]]",
			"uint subgroup [[simdgroup_index_in_threadgroup]]", "uint width [[threads_per_simdgroup]]")
	}
	c.line("\n[[max_total_threads_per_threadgroup(%d)]]", k.GroupSize[0]*k.GroupSize[1]*k.GroupSize[2])
	c.line("kernel void %s(%s) {", driver.EntryPoint, strings.Join(params, ", "))
	c.indent++
	if len(c.sharedFields) > 0 {
		c.line("threadgroup Shared storage;\nthreadgroup Shared* %s = &storage;", mslShared)
	}
	for i, buffer := range k.Buffers {
		c.line("%s char* %s = whole%d + (u64(launch[%d]) << 32u | u64(launch[%d]));", mslSpace(buffer), buffer.Name, i, 2*i+1, 2*i)
	}
	c.line("constant u32* %s = launch + %d;", k.Args.Name, 2*len(k.Buffers))
	c.line("Seat %s = {inGroup, inGrid, %s};\n%s;", mslSeat, subgroups, c.callText(k.Entry, nil))
	c.indent--
	c.line("}")
}

func (c *msl) typeDecl(t *ir.Type) string {
	if t.Kind != ir.KindArray {
		return c.structDecl(t)
	}
	alignment := ""
	if t.Align() > t.Elem.Align() {
		alignment = fmt.Sprintf("alignas(%d) ", t.Align())
	}
	return fmt.Sprintf("struct %s%s { %s e[%d]; };", alignment, t.Name, t.Elem.Name, t.Len)
}

func (c *msl) globalDecl(v *ir.Var) string {
	return fmt.Sprintf("constant %s %s = %s;", v.T.Name, v.Name, c.initialiser(v.Init))
}

// hidden returns the types and the names of what f takes after the IR's parameters.
func (c *msl) hidden(f *ir.Func) (types, names []string) {
	add := func(typ, name string) { types, names = append(types, typ), append(names, name) }
	for _, m := range c.memories {
		if c.uses[f][m] && m.Space == ir.Buffer {
			add(mslSpace(m)+" char*", m.Name)
		} else if c.uses[f][m] && m.Space == ir.Arguments {
			add("constant u32*", m.Name)
		}
	}
	if c.usesShared[f] {
		add("threadgroup Shared*", mslShared)
	}
	if c.usesSeat[f] {
		add("Seat", mslSeat)
	}
	return types, names
}

func (c *msl) hiddenArgs(f *ir.Func) []string {
	_, names := c.hidden(f)
	return names
}

func (c *msl) signature(f *ir.Func) string {
	var params []string
	for _, param := range f.Params {
		if param.Space == ir.Reference {
			params = append(params, "thread "+param.T.Name+"& "+param.Name)
		} else {
			params = append(params, param.T.Name+" "+param.Name)
		}
	}
	types, names := c.hidden(f)
	for i, name := range names {
		params = append(params, types[i]+" "+name)
	}
	inlining := "INLINE"
	if f.NoInline {
		inlining = "static __attribute__((noinline))"
	}
	return fmt.Sprintf("%s %s %s(%s)", inlining, c.resultName(f), f.Name, strings.Join(params, ", "))
}

func (c *msl) intrinsic(f *ir.Func) (body, guard string) {
	return c.expand(mslIntrinsics[f.Intrinsic], f), ""
}

func (c *msl) unrollHint() string { return "#pragma unroll" }

func (c *msl) zero(*ir.Type) string { return "{}" }

func (c *msl) barrier() string {
	return "threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);"
}

func (c *msl) shuffle(s ir.Shuffle) string {
	return fmt.Sprintf("simd_shuffle(%s, ushort(%s))", c.printer.expr(s.Value), c.printer.expr(s.Lane))
}

func (c *msl) expr(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		if e.Space == ir.Shared {
			return mslShared + "->" + e.Name
		}
	case ir.Const:
		if e.T != ir.Bool {
			return number(e, mslSuffixes)
		}
	case ir.MulAdd:
		return c.apply("fma", e.X, e.Y, e.Z)
	case ir.BitCast:
		return c.apply("as_type<"+e.T.Name+">", e.X)
	case ir.Composite:
		return e.T.Name + inBraces(e.T, c.exprs(e.Members))
	case ir.Load:
		return c.load(e)
	case ir.ThreadIndex:
		axis := "xyz"[e.Axis : e.Axis+1]
		return mslSeat + "." + [...]string{
			ir.LocalID: "inGroup." + axis, ir.GroupID: "inGrid." + axis,
			ir.Lane: "lane", ir.SubgroupID: "subgroup", ir.SubgroupSize: "width",
		}[e.Index]
	}
	return c.cLike.expr(e)
}
