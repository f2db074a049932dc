package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// glslAccessTypes gives the type of an access by its size.
var glslAccessTypes = map[int]string{1: "uint8_t", 2: "uint16_t", 4: "uint", 8: "uvec2", 16: "uvec4"}

// reference returns the name of a pointer type to one value.
func (g *glsl) reference(element string, size int, qualifier string) string {
	if size < 4 {
		need(&g.extensions, fmt.Sprintf("GL_EXT_shader_%dbit_storage", 8*size))
	}
	name := "Ref" + qualifier + "_" + element
	need(&g.helpers, fmt.Sprintf("layout(buffer_reference, std430, buffer_reference_align = %d) %s %s { %s value; };",
		size, strings.TrimSpace(qualifier+" buffer"), name, element))
	return name
}

// inBuffer spells the value at an access's address.
func (g *glsl) inBuffer(element string, access ir.Access) string {
	qualifier := ""
	if g.exchanged[access.Memory] {
		qualifier = "coherent"
	}
	return fmt.Sprintf("%s(%s + %s).value", g.reference(element, access.Size, qualifier),
		access.Memory.Name, g.printer.expr(ir.To(ir.Uint64, access.Offset)))
}

func (g *glsl) sharedWord(access ir.Access, n int) string {
	access.Offset = ir.ApplyInt(ir.Add, access.Offset, int64(4*n))
	return fmt.Sprintf("%s[%s]", access.Memory.Name, g.wordIndex(access))
}

func (g *glsl) load(e ir.Load) string {
	switch {
	case e.Memory.Space == ir.Arguments:
		word := ir.ApplyInt(ir.Add, ir.ApplyInt(ir.Shr, ir.To(ir.Uint32, e.Offset), 2), int64(g.addressWords()))
		return fmt.Sprintf("args.words[%s][%s]", g.printer.expr(ir.ApplyInt(ir.Shr, word, 2)), g.printer.expr(ir.ApplyInt(ir.And, word, 3)))
	case e.Memory.Space == ir.Shared:
		words := make([]string, e.Size/4)
		for i := range words {
			words[i] = g.sharedWord(e.Access, i)
		}
		return g.typeName(e.T) + "(" + strings.Join(words, ", ") + ")"
	case e.Size == 8:
		need(&g.helpers, "uint[2] to_words(uvec2 v) { return uint[2](v.x, v.y); }")
	case e.Size == 16:
		need(&g.helpers, "uint[4] to_words(uvec4 v) { return uint[4](v.x, v.y, v.z, v.w); }")
	default:
		return "uint(" + g.inBuffer(glslAccessTypes[e.Size], e.Access) + ")"
	}
	return "to_words(" + g.inBuffer(glslAccessTypes[e.Size], e.Access) + ")"
}

func (g *glsl) store(s ir.Store) string {
	words := []ir.Expr{s.Value}
	if wide, ok := s.Value.(ir.Composite); ok {
		words = wide.Members
	}
	if s.Memory.Space == ir.Buffer {
		element := glslAccessTypes[s.Size]
		return g.inBuffer(element, s.Access) + " = " + g.apply(element, words...) + ";"
	}
	lines := make([]string, len(words))
	for i, word := range words {
		lines[i] = g.sharedWord(s.Access, i) + " = " + g.printer.expr(word) + ";"
	}
	return strings.Join(lines, "\n")
}

func (g *glsl) atomic(s ir.Atomic) string {
	word := g.sharedWord(s.Access, 0)
	if s.Memory.Space == ir.Buffer {
		word = g.inBuffer("uint", s.Access)
	}
	old, operand := s.Result.Name, g.printer.expr(s.Value)
	var updated string
	switch s.Op {
	case ir.AtomicSwap:
		return fmt.Sprintf("uint %s = atomicExchange(%s, %s);", old, word, operand)
	case ir.AtomicCompareAndSwap:
		return fmt.Sprintf("uint %s = atomicCompSwap(%s, %s, %s);", old, word, g.printer.expr(s.Expected), operand)
	case ir.AtomicAddFloat:
		updated = fmt.Sprintf("floatBitsToUint(uintBitsToFloat(%s) + uintBitsToFloat(%s))", old, operand)
	case ir.AtomicMinSigned, ir.AtomicMaxSigned:
		if s.Memory.Space == ir.Buffer {
			return fmt.Sprintf("uint %s = uint(%s(%s, int(%s)));", old, atomicNames[s.Op], g.inBuffer("int", s.Access), operand)
		}
		updated = fmt.Sprintf("uint(%s(int(%s), int(%s)))", strings.ToLower(strings.TrimPrefix(atomicNames[s.Op], "atomic")), old, operand)
	default:
		return fmt.Sprintf("uint %s = %s(%s, %s);", old, atomicNames[s.Op], word, operand)
	}
	return fmt.Sprintf(`uint %[1]s = atomicOr(%[2]s, 0u);
for (;;) {
	uint seen = atomicCompSwap(%[2]s, %[1]s, %[3]s);
	if (seen == %[1]s) break;
	%[1]s = seen;
}`, old, word, updated)
}
