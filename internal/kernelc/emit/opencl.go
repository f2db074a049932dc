package emit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// The access types may alias, because a kernel may see one buffer in several widths.
// The driver defines INLINE away on a processor, where the copies are slow to compile and have crashed PoCL.
const openCLPrelude = `#pragma OPENCL FP_CONTRACT OFF
#ifndef INLINE
#define INLINE __attribute__((always_inline))
#endif
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;
typedef uchar __attribute__((may_alias)) access1;
typedef ushort __attribute__((may_alias)) access2;
typedef uint __attribute__((may_alias)) access4;
typedef uint2 __attribute__((may_alias)) access8;
typedef uint4 __attribute__((may_alias)) access16;`

// openCLSubgroup is the width of the subgroups that are emulated in local memory, as OpenCL 1.2 has none.
const openCLSubgroup = 32

var (
	openCLSuffixes = suffixes{ir.Uint32: "u", ir.Int64: "l", ir.Uint64: "ul", ir.Float32: "f"}
	openCLBitCasts = map[*ir.Type]string{ir.Float32: "as_float", ir.Uint32: "as_uint", ir.Float64: "as_double", ir.Uint64: "as_ulong"}
)

var openCLIntrinsics = map[string]string{
	"simt.Abs": "return fabs($0);", "simt.Floor": "return floor($0);", "simt.Ceil": "return ceil($0);",
	"simt.Trunc": "return trunc($0);", "simt.RoundToEven": "return rint($0);", "simt.Sqrt": "return sqrt($0);",
	"simt.FastExp2": "return exp2($0);", "simt.FastLog2": "return log2($0);", "math.FMA": "return fma($0, $1, $2);",

	"simt.ToFloat16":       "ushort h; vstore_half_rte($0, 0, (half*)&h); return isnan($0) ? 0x7fff : h;",
	"simt.Float16.Float32": "ushort h = (ushort)$0; return vload_half(0, (const half*)&h);",

	"bits.Len32": "return 32 - (i64)clz($0);", "bits.Len64": "return 64 - (i64)clz($0);",
	"bits.OnesCount32": "return popcount($0);", "bits.OnesCount64": "return popcount($0);",
	"bits.RotateLeft32": "return rotate($0, (u32)$1);", "bits.RotateLeft64": "return rotate($0, (u64)$1);",
	"bits.Mul64": "return ($R){mul_hi($0, $1), $0 * $1};",
}

type openCL struct {
	cLike
	// sharedFields make up the one struct in local memory, which every function gets a pointer to.
	sharedFields []string
	helpers      []string
}

// OpenCL returns a kernel in OpenCL C 1.2.
func OpenCL(k *ir.Kernel) string {
	c := &openCL{cLike: cLike{printer: printer{kernel: k, addressOf: "&"}}}
	c.dialect = c
	c.collect(k.Entry)
	c.findUses()
	c.findShared()
	c.functions()
	c.entry()
	code := c.out.String()

	c.out.Reset()
	c.line("// Code generated from the Go kernel %s. DO NOT EDIT.\n\n%s", k.Name, openCLPrelude)
	if k.UsesFloat64 {
		c.line("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double f64;")
	}
	c.globals = slices.DeleteFunc(c.globals, func(v *ir.Var) bool { return v.Space == ir.Shared })
	c.declarations()
	if len(c.sharedFields) > 0 {
		c.line("typedef struct { %s; } Shared;", strings.Join(c.sharedFields, "; "))
	}
	for _, helper := range c.helpers {
		c.line("%s", helper)
	}
	return c.out.String() + code
}

func (c *openCL) findShared() {
	for _, v := range c.globals {
		if v.Space == ir.Shared {
			c.sharedFields = append(c.sharedFields, v.T.Name+" "+v.Name)
		}
	}
	for _, m := range c.memories {
		if m.Space == ir.Shared {
			c.sharedFields = append(c.sharedFields, fmt.Sprintf("u32 %s[%d] __attribute__((aligned(16)))", m.Name, m.Words))
		}
	}
	if size := c.kernel.GroupSize; c.kernel.UsesSubgroups {
		c.sharedFields = append(c.sharedFields, fmt.Sprintf("u32 lanes[%d]", size[0]*size[1]*size[2]))
	}
}

func (c *openCL) entry() {
	k := c.kernel
	var params strings.Builder
	for _, buffer := range k.Buffers {
		params.WriteString("__global char* " + buffer.Name + ", ")
	}
	c.line("\n__kernel __attribute__((reqd_work_group_size(%d, %d, %d)))", k.GroupSize[0], k.GroupSize[1], k.GroupSize[2])
	c.line("void %s(%s__constant access4* launch) {", driver.EntryPoint, params.String())
	if len(c.sharedFields) > 0 {
		c.line("\t__local Shared storage;\n\t__local Shared* group = &storage;")
	}
	for i, buffer := range k.Buffers {
		c.line("\t%s += upsample(launch[%d], launch[%d]);", buffer.Name, 2*i+1, 2*i)
	}
	c.line("\t__constant access4* %s = launch + %d;\n\t%s;\n}", k.Args.Name, 2*len(k.Buffers), c.callText(k.Entry, nil))
}

func (c *openCL) typeDecl(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return fmt.Sprintf("typedef struct __attribute__((aligned(%d))) { %s e[%d]; } %s;", t.Align(), t.Elem.Name, t.Len, t.Name)
	}
	return fmt.Sprintf("typedef %s %s;", strings.TrimSuffix(c.structDecl(t), ";"), t.Name)
}

func (c *openCL) globalDecl(v *ir.Var) string {
	return fmt.Sprintf("__constant %s %s = %s;", v.T.Name, v.Name, c.initialiser(v.Init))
}

func (c *openCL) hiddenArgs(f *ir.Func) []string {
	if len(c.sharedFields) > 0 {
		return append(c.cLike.hiddenArgs(f), "group")
	}
	return c.cLike.hiddenArgs(f)
}

func (c *openCL) signature(f *ir.Func) string {
	var params []string
	for _, param := range f.Params {
		if param.Space == ir.Reference {
			params = append(params, param.T.Name+"* "+param.Name)
		} else {
			params = append(params, param.T.Name+" "+param.Name)
		}
	}
	for _, name := range c.hiddenArgs(f) {
		kind := map[string]string{c.kernel.Args.Name: "__constant access4* ", "group": "__local Shared* "}[name]
		params = append(params, cmp.Or(kind, "__global char* ")+name)
	}
	inlining := "INLINE"
	if f.NoInline {
		inlining = "__attribute__((noinline))"
	}
	return fmt.Sprintf("static %s %s %s(%s)", inlining, c.resultName(f), f.Name, cmp.Or(strings.Join(params, ", "), "void"))
}

func (c *openCL) intrinsic(f *ir.Func) (body, guard string) {
	return c.expand(openCLIntrinsics[f.Intrinsic], f), ""
}

func (c *openCL) unrollHint() string { return "#pragma unroll" }

func (c *openCL) zero(*ir.Type) string { return "{0}" }

func (c *openCL) barrier() string { return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);" }

func (c *openCL) flatIndex() string {
	size := c.kernel.GroupSize
	return fmt.Sprintf("(u32)(get_local_id(0) + %d * (get_local_id(1) + %d * get_local_id(2)))", size[0], size[1])
}

func (c *openCL) shuffle(s ir.Shuffle) string {
	need(&c.helpers, fmt.Sprintf(`static INLINE u32 exchange(u32 value, u32 lane, __local Shared* group) {
	u32 self = %s;
	barrier(CLK_LOCAL_MEM_FENCE);
	group->lanes[self] = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	return group->lanes[self - self %% %du + lane];
}`, c.flatIndex(), openCLSubgroup))
	return fmt.Sprintf("exchange(%s, %s, group)", c.printer.expr(s.Value), c.printer.expr(s.Lane))
}

func (c *openCL) expr(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Var:
		return map[ir.Space]string{ir.Reference: "(*" + e.Name + ")", ir.Shared: "group->" + e.Name}[e.Space]
	case ir.Const:
		if e.T != ir.Bool {
			return number(e, openCLSuffixes)
		}
	case ir.Convert:
		return fmt.Sprintf("((%s)%s)", e.T.Name, c.printer.expr(e.X))
	case ir.MulAdd:
		// fma would be emulated, and slow, where the hardware has none.
		need(&c.helpers, fmt.Sprintf("static %[1]s mul_add_%[1]s(%[1]s x, %[1]s y, %[1]s z) {\n#pragma OPENCL FP_CONTRACT ON\n\treturn x * y + z;\n}", e.Type().Name))
		return c.apply("mul_add_"+e.Type().Name, e.X, e.Y, e.Z)
	case ir.BitCast:
		return c.apply(openCLBitCasts[e.T], e.X)
	case ir.Composite:
		return fmt.Sprintf("((%s)%s)", e.T.Name, c.initialiser(e))
	case ir.Load:
		return c.load(e)
	case ir.ThreadIndex:
		return [...]string{
			ir.LocalID:      fmt.Sprintf("((u32)get_local_id(%d))", e.Axis),
			ir.GroupID:      fmt.Sprintf("((u32)get_group_id(%d))", e.Axis),
			ir.Lane:         fmt.Sprintf("(%s %% %du)", c.flatIndex(), openCLSubgroup),
			ir.SubgroupID:   fmt.Sprintf("(%s / %du)", c.flatIndex(), openCLSubgroup),
			ir.SubgroupSize: fmt.Sprintf("%du", openCLSubgroup),
		}[e.Index]
	}
	return c.cLike.expr(e)
}
