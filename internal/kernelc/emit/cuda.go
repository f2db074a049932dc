package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// CUDAPrelude names the scalar types of CUDA C as the printer does.
const CUDAPrelude = `typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
`

var cudaSuffixes = suffixes{ir.Uint32: "u", ir.Int64: "ll", ir.Uint64: "ull", ir.Float32: "f"}

type cuda struct{ cLike }

// CUDA returns a kernel as one file of CUDA C that includes no header. It is
// compiled with -fmad=false, since the IR says where to fuse. Behind the prelude
// of package rocm, the same text is HIP.
func CUDA(k *ir.Kernel) string {
	c := &cuda{cLike{printer: printer{kernel: k}}}
	c.dialect = c
	c.collect(k.Entry)
	c.findUses()

	c.line("// Code generated from the Go kernel %s. DO NOT EDIT.\n\n%s", k.Name, CUDAPrelude)
	if k.UsesSubgroups {
		c.line("#ifndef SUBGROUP_SIZE\n#define SUBGROUP_SIZE 32u\n#endif")
	}
	c.line("struct __align__(8) Args { u32 words[%d]; };", k.Args.Words)
	c.declarations()
	c.wideAccessors()
	for _, m := range c.memories {
		if m.Space == ir.Shared {
			c.line("__shared__ __align__(16) u32 %s[%d];", m.Name, m.Words)
		}
	}
	c.functions()

	var buffers []string
	for _, buffer := range k.Buffers {
		buffers = append(buffers, buffer.Name)
	}
	c.line("\n%s {\n\t%s;\n}", CUDAEntry(k.GroupSize, k.Resident, buffers), c.callText(k.Entry, nil))
	return c.out.String()
}

// CUDAEntry returns the head of the entry point that driver.Program describes.
func CUDAEntry(groupSize [3]int, resident int, buffers []string) string {
	bounds := fmt.Sprint(groupSize[0] * groupSize[1] * groupSize[2])
	if resident > 0 {
		bounds += fmt.Sprint(", ", resident)
	}
	var params strings.Builder
	for _, buffer := range buffers {
		params.WriteString("char* " + buffer + ", ")
	}
	return fmt.Sprintf(`extern "C" __global__ void __launch_bounds__(%s) %s(%sconst __grid_constant__ Args args)`,
		bounds, driver.EntryPoint, params.String())
}

// wideAccessors go through the vector types, which alone make nvcc keep an access whole.
func (c *cuda) wideAccessors() {
	for _, t := range c.types {
		switch t.Name {
		case "u32x2":
			c.line("static __device__ __forceinline__ u32x2 load8(const char* p) { uint2 v = *(const uint2*)p; return u32x2{{v.x, v.y}}; }")
			c.line("static __device__ __forceinline__ void store8(char* p, u32x2 v) { *(uint2*)p = make_uint2(v.e[0], v.e[1]); }")
		case "u32x4":
			c.line("static __device__ __forceinline__ u32x4 load16(const char* p) { uint4 v = *(const uint4*)p; return u32x4{{v.x, v.y, v.z, v.w}}; }")
			c.line("static __device__ __forceinline__ void store16(char* p, u32x4 v) { *(uint4*)p = make_uint4(v.e[0], v.e[1], v.e[2], v.e[3]); }")
		}
	}
}

// typeDecl wraps an array in a struct, so that it is copied as Go copies it.
func (c *cuda) typeDecl(t *ir.Type) string {
	if t.Kind == ir.KindArray {
		return fmt.Sprintf("struct __align__(%d) %s { %s e[%d]; };", t.Align(), t.Name, t.Elem.Name, t.Len)
	}
	return c.structDecl(t)
}

func (c *cuda) globalDecl(v *ir.Var) string {
	if v.Space == ir.Shared {
		return fmt.Sprintf("__shared__ %s %s;", v.T.Name, v.Name)
	}
	return fmt.Sprintf("static __device__ const %s %s = %s;", v.T.Name, v.Name, c.printer.expr(v.Init))
}

func (c *cuda) signature(f *ir.Func) string {
	var params []string
	for _, param := range f.Params {
		if param.Space == ir.Reference {
			params = append(params, param.T.Name+"& "+param.Name)
		} else {
			params = append(params, param.T.Name+" "+param.Name)
		}
	}
	for _, name := range c.hiddenArgs(f) {
		if name == c.kernel.Args.Name {
			params = append(params, "const Args& "+name)
		} else {
			params = append(params, "char* "+name)
		}
	}
	inlining := "__forceinline__"
	if f.NoInline {
		inlining = "__noinline__"
	}
	return fmt.Sprintf("static __device__ %s %s %s(%s)", inlining, c.resultName(f), f.Name, strings.Join(params, ", "))
}

func (c *cuda) unrollHint() string { return "#pragma unroll" }

func (c *cuda) zero(*ir.Type) string { return "{}" }

func (c *cuda) barrier() string { return "__syncthreads();" }

func (c *cuda) expr(e ir.Expr) string {
	switch e := e.(type) {
	case ir.Const:
		if e.T != ir.Bool {
			return number(e, cudaSuffixes)
		}
	case ir.MulAdd:
		return c.apply(cFloatName("fma", e.Type()), e.X, e.Y, e.Z)
	case ir.BitCast:
		return c.bitCast(e)
	case ir.Composite:
		members := strings.Join(c.exprs(e.Members), ", ")
		if e.T.Kind == ir.KindArray {
			return e.T.Name + "{{" + members + "}}"
		}
		return e.T.Name + "{" + members + "}"
	case ir.Load:
		return c.load(e)
	case ir.ThreadIndex:
		return c.threadIndex(e)
	}
	return c.cLike.expr(e)
}

func cFloatName(name string, t *ir.Type) string {
	if t == ir.Float32 {
		return name + "f"
	}
	return name
}

func (c *cuda) bitCast(e ir.BitCast) string {
	switch e.T {
	case ir.Float32:
		return c.apply("__uint_as_float", e.X)
	case ir.Uint32:
		return c.apply("__float_as_uint", e.X)
	case ir.Float64:
		return c.apply("__longlong_as_double", ir.To(ir.Int64, e.X))
	}
	return "u64(" + c.apply("__double_as_longlong", e.X) + ")"
}

func (c *cuda) threadIndex(e ir.ThreadIndex) string {
	size := c.kernel.GroupSize
	flat := "threadIdx.x"
	if size[1]*size[2] > 1 {
		flat = fmt.Sprintf("(threadIdx.x + %du * (threadIdx.y + %du * threadIdx.z))", size[0], size[1])
	}
	return [...]string{
		ir.LocalID:      "threadIdx." + "xyz"[e.Axis:e.Axis+1],
		ir.GroupID:      "blockIdx." + "xyz"[e.Axis:e.Axis+1],
		ir.Lane:         "(threadIdx.x % SUBGROUP_SIZE)",
		ir.SubgroupID:   "(" + flat + " / SUBGROUP_SIZE)",
		ir.SubgroupSize: "SUBGROUP_SIZE",
	}[e.Index]
}

func (c *cuda) address(access ir.Access) string {
	if access.Memory.Space == ir.Shared {
		return fmt.Sprintf("((char*)%s + %s)", access.Memory.Name, c.printer.expr(ir.To(ir.Uint32, access.Offset)))
	}
	return fmt.Sprintf("(%s + %s)", access.Memory.Name, c.printer.expr(access.Offset))
}

func (c *cuda) load(e ir.Load) string {
	switch {
	case e.Memory.Space == ir.Arguments:
		return fmt.Sprintf("%s.words[%s]", e.Memory.Name, c.wordIndex(e.Access))
	case e.Size > 4:
		return fmt.Sprintf("load%d%s", e.Size, c.address(e.Access))
	}
	return fmt.Sprintf("u32(*(const u%d*)%s)", 8*e.Size, c.address(e.Access))
}

func (c *cuda) store(s ir.Store) string {
	if s.Size > 4 {
		return fmt.Sprintf("store%d(%s, %s);", s.Size, c.address(s.Access), c.printer.expr(s.Value))
	}
	return fmt.Sprintf("*(u%d*)%s = u%[1]d(%[3]s);", 8*s.Size, c.address(s.Access), c.printer.expr(s.Value))
}

func (c *cuda) atomic(s ir.Atomic) string {
	name, operand := atomicNames[s.Op], ir.Uint32
	switch s.Op {
	case ir.AtomicSwap:
		name = "atomicExch"
	case ir.AtomicCompareAndSwap:
		name = "atomicCAS"
	case ir.AtomicMinSigned, ir.AtomicMaxSigned:
		operand = ir.Int32
	case ir.AtomicAddFloat:
		operand = ir.Float32
	}
	args := []string{fmt.Sprintf("(%s*)%s", operand.Name, c.address(s.Access))}
	if s.Expected != nil {
		args = append(args, c.printer.expr(s.Expected))
	}
	call := name + "(" + strings.Join(append(args, c.printer.expr(ir.Reinterpret(operand, s.Value))), ", ") + ")"
	if operand == ir.Float32 {
		call = "__float_as_uint(" + call + ")"
	}
	return fmt.Sprintf("u32 %s = u32(%s);", s.Result.Name, call)
}

// atomicNames are the spellings that CUDA C and GLSL share.
var atomicNames = map[ir.AtomicOp]string{
	ir.AtomicAdd: "atomicAdd", ir.AtomicAddFloat: "atomicAdd",
	ir.AtomicMin: "atomicMin", ir.AtomicMinSigned: "atomicMin",
	ir.AtomicMax: "atomicMax", ir.AtomicMaxSigned: "atomicMax",
	ir.AtomicAnd: "atomicAnd", ir.AtomicOr: "atomicOr", ir.AtomicXor: "atomicXor",
}

func (c *cuda) shuffle(s ir.Shuffle) string {
	return c.apply("__shfl_sync", ir.Int(ir.Uint32, -1), s.Value, ir.To(ir.Int32, s.Lane))
}
