package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// deviceOnly guards inline PTX, so that the same file also compiles for the host, with the Go body.
const deviceOnly = "__CUDA_ARCH__"

var cudaFloatFunctions = map[string]string{
	"simt.Abs": "fabs", "simt.Floor": "floor", "simt.Ceil": "ceil", "simt.Trunc": "trunc",
	"simt.RoundToEven": "rint", "simt.Sqrt": "sqrt",
}

var cudaBuiltins = map[string]string{
	"math.FMA":         "return fma($0, $1, $2);",
	"bits.Len32":       "return i64(32 - __clz(i32($0)));",
	"bits.Len64":       "return i64(64 - __clzll(i64($0)));",
	"bits.OnesCount32": "return i64(__popc($0));",
	"bits.OnesCount64": "return i64(__popcll($0));",
	"bits.Reverse32":   "return __brev($0);",
	"bits.Reverse64":   "return __brevll($0);",
	"bits.Mul64":       "return $R{__umul64hi($0, $1), $0 * $1};",

	"bits.RotateLeft32":    "return __funnelshift_l($0, $0, u32($1));",
	"bits.ReverseBytes32":  "return __byte_perm($0, 0u, 0x0123u);",
	"bits.TrailingZeros32": "return i64(__clz(i32(__brev($0))));",
	"bits.TrailingZeros64": "return i64(__clzll(i64(__brevll($0))));",

	"simt.FastExp2": "#ifdef " + deviceOnly + "\n" + `f32 r; asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"($0)); return r;` +
		"\n#else\nreturn exp2f($0);\n#endif",
	"simt.FastLog2": "#ifdef " + deviceOnly + "\n" + `f32 r; asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"($0)); return r;` +
		"\n#else\nreturn log2f($0);\n#endif",
}

var cudaAssembly = map[string]string{
	"simt.ToFloat16":       `u16 h; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"($0)); return h;`,
	"simt.Float16.Float32": `f32 x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(u16($0))); return x;`,
}

// hipForms stand in for inline PTX on AMD's GPUs. They call the prelude of package rocm.
var hipForms = map[string]string{
	"simt.ToFloat16":       "return amd::toFloat16($0);",
	"simt.Float16.Float32": "return amd::fromFloat16($0);",
	"simt.AddChain":        "return amd::addChain<$R>($0.e, $1.e);",
	"simt.SubChain":        "return amd::subChain<$R>($0.e, $1.e);",
	"simt.MulAddChain":     "return amd::mulAddChain<$R>($0.e, $1.e, $2);",
}

func (c *cuda) intrinsic(f *ir.Func) (body, guard string) {
	if name, ok := cudaFloatFunctions[f.Intrinsic]; ok {
		return c.expand("return "+cFloatName(name, f.Result)+"($0);", f), ""
	}
	if template, ok := cudaBuiltins[f.Intrinsic]; ok {
		return c.expand(template, f), ""
	}
	assembly := cudaAssembly[f.Intrinsic]
	switch f.Intrinsic {
	case "simt.AddChain", "simt.SubChain", "simt.MulAddChain":
		assembly = carryChain(f.Intrinsic, f.Params[0].T.Len)
	}
	if assembly == "" {
		return "", ""
	}
	return c.expand(assembly+"\n#elif defined PUREGPU_HIP\n\t"+hipForms[f.Intrinsic], f), deviceOnly
}

// carryChain keeps a chain in one asm statement, since the carry flag does not
// survive between two. The operands are the result, the carry, $0, $1, and then
// any multiplier. The chain runs in registers of its own, because nvcc may give
// an output the register of an input that a later instruction still reads.
func carryChain(name string, words int) string {
	carry, first, second, multiplier := words, words+1, 2*words+1, 3*words+1
	mnemonic := map[string]string{"simt.AddChain": "add", "simt.SubChain": "sub", "simt.MulAddChain": "mad"}[name]
	var chain, moves, outputs []string
	inputs := make([]string, 2*words)
	for i := range words {
		op := mnemonic
		if i > 0 {
			op += "c"
		}
		if mnemonic == "mad" {
			half := [2]string{"lo", "hi"}[i%2]
			chain = append(chain, fmt.Sprintf("%s.%s.cc.u32 w%d, %%%d, %%%d, %%%d;", op, half, i, second+i&^1, multiplier, first+i))
		} else {
			chain = append(chain, fmt.Sprintf("%s.cc.u32 w%d, %%%d, %%%d;", op, i, first+i, second+i))
		}
		moves = append(moves, fmt.Sprintf("mov.u32 %%%d, w%[1]d;", i))
		outputs = append(outputs, fmt.Sprintf(`"=r"(r.f0.e[%d])`, i))
		inputs[i], inputs[words+i] = fmt.Sprintf(`"r"($0.e[%d])`, i), fmt.Sprintf(`"r"($1.e[%d])`, i)
	}
	last := "addc"
	switch mnemonic {
	case "mad":
		inputs = append(inputs, `"r"($2)`)
	case "sub":
		last = "subc"
	}
	return fmt.Sprintf(`$R r; asm("{ .reg .u32 w<%d>; %s %s.u32 %%%d, 0, 0; %s }" : %s, "=r"(r.f1) : %s); r.f1 &= 1u; return r;`,
		words, strings.Join(chain, " "), last, carry, strings.Join(moves, " "), strings.Join(outputs, ", "), strings.Join(inputs, ", "))
}
