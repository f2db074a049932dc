package emit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// pointer spells the address of an access that moves a value of type t.
func (c *wasm) pointer(access ir.Access, t *ir.Type) string {
	base := fmt.Sprintf("t->buffers[%d]", slices.Index(c.kernel.Buffers, access.Memory))
	switch access.Memory.Space {
	case ir.Arguments:
		base = "(char*)t->args"
	case ir.Shared:
		base = "(char*)t->shared->" + access.Memory.Name
	}
	element := cmp.Or(map[int]string{1: "u8", 2: "u16"}[access.Size], t.Name)
	return fmt.Sprintf("(%s*)(%s + %s)", element, base, c.printer.expr(ir.To(ir.Uint32, access.Offset)))
}

func (c *wasm) store(s ir.Store) string {
	return fmt.Sprintf("*%s = %s;", c.pointer(s.Access, s.Value.Type()), c.printer.expr(s.Value))
}

// wasmUpdates gives a word's next value from old, value and expected.
var wasmUpdates = map[ir.AtomicOp]string{
	ir.AtomicAdd: "old + value", ir.AtomicAnd: "old & value", ir.AtomicOr: "old | value", ir.AtomicXor: "old ^ value",
	ir.AtomicMin: "value < old ? value : old", ir.AtomicMinSigned: "(i32)value < (i32)old ? value : old",
	ir.AtomicMax: "value > old ? value : old", ir.AtomicMaxSigned: "(i32)value > (i32)old ? value : old",
	ir.AtomicSwap: "value", ir.AtomicCompareAndSwap: "old == expected ? value : old",
	ir.AtomicAddFloat: "__builtin_bit_cast(u32, __builtin_bit_cast(f32, old) + __builtin_bit_cast(f32, value))",
}

var wasmAtomics = map[ir.AtomicOp]string{
	ir.AtomicAdd: "fetch_add", ir.AtomicAnd: "fetch_and", ir.AtomicOr: "fetch_or", ir.AtomicXor: "fetch_xor", ir.AtomicSwap: "exchange_n",
}

// atomic needs no atomic instruction in shared memory, since a group's threads take turns.
func (c *wasm) atomic(s ir.Atomic) string {
	name, next := fmt.Sprint("atomic", s.Op), wasmUpdates[s.Op]
	body := "u32 old = __atomic_load_n(word, __ATOMIC_SEQ_CST);\n" +
		"\twhile (!__atomic_compare_exchange_n(word, &old, " + next + ", false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));\n\treturn old;"
	if s.Memory.Space == ir.Shared {
		name, body = fmt.Sprint("update", s.Op), "u32 old = *word;\n\t*word = "+next+";\n\treturn old;"
	} else if builtin, ok := wasmAtomics[s.Op]; ok {
		body = "return __atomic_" + builtin + "(word, value, __ATOMIC_SEQ_CST);"
	}
	need(&c.helpers, fmt.Sprintf("static inline u32 %s(u32* word, u32 value, u32 expected) {\n\t%s\n}", name, body))
	expected := "0"
	if s.Expected != nil {
		expected = c.printer.expr(s.Expected)
	}
	return fmt.Sprintf("u32 %s = %s(%s, %s, %s);", s.Result.Name, name, c.pointer(s.Access, ir.Uint32), c.printer.expr(s.Value), expected)
}
