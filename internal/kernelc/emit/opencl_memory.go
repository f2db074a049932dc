package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// pointer spells an access's address as a pointer to element.
func (c *openCL) pointer(element string, access ir.Access) string {
	if access.Memory.Space == ir.Shared {
		return fmt.Sprintf("(__local %s*)(group->%s + %s)", element, access.Memory.Name, c.wordIndex(access))
	}
	return fmt.Sprintf("(__global %s*)(%s + %s)", element, access.Memory.Name, c.printer.expr(access.Offset))
}

func (c *openCL) load(e ir.Load) string {
	if e.Memory.Space == ir.Arguments {
		return fmt.Sprintf("%s[%s]", e.Memory.Name, c.wordIndex(e.Access))
	}
	value := "*" + c.pointer(fmt.Sprint("access", e.Size), e.Access)
	if e.Size <= 4 {
		return "((u32)" + value + ")"
	}
	words := strings.Join([]string{"v.x", "v.y", "v.z", "v.w"}[:e.T.Len], ", ")
	need(&c.helpers, fmt.Sprintf("static %[1]s to_%[1]s(uint%d v) { return (%[1]s){{%[3]s}}; }", e.T.Name, e.T.Len, words))
	return "to_" + e.T.Name + "(" + value + ")"
}

func (c *openCL) store(s ir.Store) string {
	element := fmt.Sprint("access", s.Size)
	value := fmt.Sprintf("(%s)%s", element, c.printer.expr(s.Value))
	if wide, ok := s.Value.(ir.Composite); ok {
		value = c.apply(fmt.Sprintf("(uint%d)", wide.T.Len), wide.Members...)
	}
	return "*" + c.pointer(element, s.Access) + " = " + value + ";"
}

var openCLAtomics = map[ir.AtomicOp]string{
	ir.AtomicAdd: "atomic_add", ir.AtomicMin: "atomic_min", ir.AtomicMax: "atomic_max",
	ir.AtomicAnd: "atomic_and", ir.AtomicOr: "atomic_or", ir.AtomicXor: "atomic_xor", ir.AtomicSwap: "atomic_xchg",
	ir.AtomicMinSigned: "atomic_min", ir.AtomicMaxSigned: "atomic_max",
}

func (c *openCL) atomic(s ir.Atomic) string {
	old, word, operand := s.Result.Name, c.pointer("volatile u32", s.Access), c.printer.expr(s.Value)
	switch s.Op {
	case ir.AtomicCompareAndSwap:
		return fmt.Sprintf("u32 %s = atomic_cmpxchg(%s, %s, %s);", old, word, c.printer.expr(s.Expected), operand)
	case ir.AtomicMinSigned, ir.AtomicMaxSigned:
		return fmt.Sprintf("u32 %s = (u32)%s(%s, (i32)%s);", old, openCLAtomics[s.Op], c.pointer("volatile i32", s.Access), operand)
	case ir.AtomicAddFloat:
		return fmt.Sprintf(`u32 %[1]s = atomic_or(%[2]s, 0u);
for (;;) {
	u32 seen = atomic_cmpxchg(%[2]s, %[1]s, as_uint(as_float(%[1]s) + as_float(%[3]s)));
	if (seen == %[1]s) break;
	%[1]s = seen;
}`, old, word, operand)
	}
	return fmt.Sprintf("u32 %s = %s(%s, %s);", old, openCLAtomics[s.Op], word, operand)
}
