package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// mslSpace qualifies a pointer into a buffer or shared memory. Metal lets
// launches overlap that only read a buffer, which it learns from the const.
func mslSpace(m *ir.Memory) string {
	switch {
	case m.Space == ir.Shared:
		return "threadgroup"
	case m.Written:
		return "device"
	}
	return "const device"
}

// pointer spells an access's address as a pointer to element.
func (c *msl) pointer(element string, access ir.Access) string {
	m := access.Memory
	if m.Space == ir.Shared {
		return fmt.Sprintf("(threadgroup %s*)((threadgroup u32*)%s->%s + %s)", element, mslShared, m.Name, c.wordIndex(access))
	}
	return fmt.Sprintf("(%s %s*)(%s + %s)", mslSpace(m), element, m.Name, c.printer.expr(access.Offset))
}

func (c *msl) load(e ir.Load) string {
	if e.Memory.Space == ir.Arguments {
		return fmt.Sprintf("%s[%s]", e.Memory.Name, c.wordIndex(e.Access))
	}
	value := "*" + c.pointer(fmt.Sprint("access", e.Size), e.Access)
	if e.Size <= 4 {
		return "u32(" + value + ")"
	}
	words := inBraces(e.T, []string{"v.x", "v.y", "v.z", "v.w"}[:e.T.Len])
	need(&c.helpers, fmt.Sprintf("INLINE %[1]s to_%[1]s(uint%d v) { return %[1]s%[3]s; }", e.T.Name, e.T.Len, words))
	return "to_" + e.T.Name + "(" + value + ")"
}

func (c *msl) store(s ir.Store) string {
	value := c.apply(map[int]string{1: "uchar", 2: "ushort"}[s.Size], s.Value)
	if wide, ok := s.Value.(ir.Composite); ok {
		value = c.apply(fmt.Sprint("uint", wide.T.Len), wide.Members...)
	}
	return "*" + c.pointer(fmt.Sprint("access", s.Size), s.Access) + " = " + value + ";"
}

var mslAtomics = map[ir.AtomicOp]string{
	ir.AtomicAdd: "fetch_add", ir.AtomicMin: "fetch_min", ir.AtomicMax: "fetch_max",
	ir.AtomicAnd: "fetch_and", ir.AtomicOr: "fetch_or", ir.AtomicXor: "fetch_xor", ir.AtomicSwap: "exchange",
	ir.AtomicMinSigned: "fetch_min", ir.AtomicMaxSigned: "fetch_max",
}

// Metal's only compare-and-swap may fail for no reason, and MSL 2.4 has no float atomics.
const (
	mslCompareAndSwap = `INLINE u32 compare_and_swap_SPACE(SPACE atomic_uint* word, u32 expected, u32 value) {
	u32 old = expected;
	while (!atomic_compare_exchange_weak_explicit(word, &old, value, memory_order_relaxed, memory_order_relaxed) && old == expected) {}
	return old;
}`
	mslAddFloat = `INLINE u32 add_float_SPACE(SPACE atomic_uint* word, u32 value) {
	u32 old = atomic_load_explicit(word, memory_order_relaxed);
	while (!atomic_compare_exchange_weak_explicit(word, &old, as_type<u32>(as_type<f32>(old) + as_type<f32>(value)), memory_order_relaxed, memory_order_relaxed)) {}
	return old;
}`
)

func (c *msl) atomic(s ir.Atomic) string {
	old, word, operand := s.Result.Name, c.pointer("atomic_uint", s.Access), c.printer.expr(s.Value)
	space := mslSpace(s.Memory)
	switch s.Op {
	case ir.AtomicCompareAndSwap:
		need(&c.helpers, strings.ReplaceAll(mslCompareAndSwap, "SPACE", space))
		return fmt.Sprintf("u32 %s = compare_and_swap_%s(%s, %s, %s);", old, space, word, c.printer.expr(s.Expected), operand)
	case ir.AtomicAddFloat:
		need(&c.helpers, strings.ReplaceAll(mslAddFloat, "SPACE", space))
		return fmt.Sprintf("u32 %s = add_float_%s(%s, %s);", old, space, word, operand)
	case ir.AtomicMinSigned, ir.AtomicMaxSigned:
		word, operand = c.pointer("atomic_int", s.Access), "i32("+operand+")"
	}
	return fmt.Sprintf("u32 %s = u32(atomic_%s_explicit(%s, %s, memory_order_relaxed));", old, mslAtomics[s.Op], word, operand)
}
