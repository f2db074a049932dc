package emit

import (
	"fmt"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// wgslHeaderWords is the driver's own part of the uniform buffer.
const wgslHeaderWords = 4

// memoryUse is how a kernel accesses a memory, which decides the type of its elements.
type memoryUse struct{ loads, loadsVectors, storesNarrow bool }

func (w *wgsl) surveyAccess(node any) {
	if access, ok := accessOf(node); ok {
		use, isLoad := w.uses[access.Memory], isA[ir.Load](node)
		w.uses[access.Memory] = memoryUse{
			loads:        use.loads || isLoad,
			loadsVectors: use.loadsVectors || isLoad && access.Size == 16,
			storesNarrow: use.storesNarrow || !isLoad && access.Size < 4,
		}
	}
}

// isAtomic includes narrow stores, which share their word with other threads.
func (w *wgsl) isAtomic(m *ir.Memory) bool { return m.Atomic || w.uses[m].storesNarrow }

// isVectors leaves out what is written, since a store to one component may rewrite the others.
func (w *wgsl) isVectors(m *ir.Memory) bool {
	return m.Space == ir.Buffer && !m.Written && w.uses[m].loadsVectors
}

func (w *wgsl) element(m *ir.Memory) string {
	switch {
	case w.isAtomic(m):
		return "atomic<u32>"
	case w.isVectors(m):
		return "vec4<u32>"
	}
	return "u32"
}

// declareMemories makes every buffer writable, or wgpu would refuse a launch that
// reads and writes one allocation.
func (w *wgsl) declareMemories() {
	k := w.kernel
	for i, buffer := range k.Buffers {
		w.line("@group(0) @binding(%d) var<storage, read_write> %s: array<%s>;\nvar<private> %[2]s_start: u32;", i, buffer.Name, w.element(buffer))
	}
	w.line("@group(0) @binding(%d) var<uniform> launch: array<vec4<u32>, %d>;", len(k.Buffers), (w.wordsBeforeArgs()+k.Args.Words+3)/4)
	for _, m := range w.memories {
		if m.Space == ir.Shared {
			w.line("var<workgroup> %s: array<%s, %d>;", m.Name, w.element(m), m.Words)
		}
	}
}

func (w *wgsl) wordsBeforeArgs() int { return wgslHeaderWords + len(w.kernel.Buffers) }

func (w *wgsl) launchWord(index ir.Expr) string {
	return fmt.Sprintf("launch[%s][%s]", w.printer.expr(ir.ApplyInt(ir.Shr, index, 2)), w.printer.expr(ir.ApplyInt(ir.And, index, 3)))
}

func (w *wgsl) barrier() string {
	for _, buffer := range w.kernel.Buffers {
		if buffer.Written && w.uses[buffer].loads || buffer.Atomic {
			return "storageBarrier();\nworkgroupBarrier();"
		}
	}
	return "workgroupBarrier();"
}

// accessor spells a call of a function whose body finds the access's byte address
// in "at", and the index of its first word in "i".
func (w *wgsl) accessor(access ir.Access, verb, rest, body string, args ...ir.Expr) string {
	m, start := access.Memory, ""
	if m.Space == ir.Buffer {
		start = m.Name + "_start + "
	}
	index := "at >> 2u"
	if access.Size > 4 { // this form shows a compiler the alignment
		index = fmt.Sprintf("(at / %du) * %du", access.Size, access.Size/4)
	}
	name := fmt.Sprint(verb, access.Size, "_", m.Name)
	need(&w.helpers, fmt.Sprintf("fn %s(offset: u32%s { let at = %soffset; let i = %s; %s }", name, rest, start, index, body))
	return w.apply(name, append([]ir.Expr{w.lowWord(access.Offset)}, args...)...)
}

// word spells the nth word of an access, inside its accessor.
func (w *wgsl) word(m *ir.Memory, n int) string {
	index := "i"
	if n > 0 {
		index = fmt.Sprintf("(i + %du)", n)
	}
	if w.isVectors(m) {
		return fmt.Sprintf("%s[i >> 2u][%s & 3u]", m.Name, index)
	}
	return fmt.Sprintf("%s[%s]", m.Name, index)
}

func (w *wgsl) load(e ir.Load) string {
	m := e.Memory
	if m.Space == ir.Arguments {
		return w.launchWord(ir.ApplyInt(ir.Add, ir.ApplyInt(ir.Shr, w.lowWord(e.Offset), 2), int64(w.wordsBeforeArgs())))
	}
	words := make([]string, max(e.Size/4, 1))
	for n := range words {
		if words[n] = w.word(m, n); w.isAtomic(m) {
			words[n] = "atomicLoad(&" + words[n] + ")"
		}
	}
	body := fmt.Sprintf("return %s(%s);", e.T.Name, strings.Join(words, ", "))
	if e.Size < 4 {
		body = fmt.Sprintf("return (%s >> (8u * (at & 3u))) & %du;", words[0], 1<<(8*e.Size)-1)
	} else if e.Size == 16 && w.isVectors(m) {
		body = fmt.Sprintf("let v = %s[at >> 4u]; return %s(v.x, v.y, v.z, v.w);", m.Name, e.T.Name)
	}
	return w.accessor(e.Access, "load", ") -> "+e.T.Name, body)
}

// retried replaces a word, called "old", with a function of it.
func retried(word, updated string) string {
	return fmt.Sprintf("var old = atomicLoad(&%[1]s); loop { let seen = atomicCompareExchangeWeak(&%[1]s, old, %[2]s); "+
		"if (seen.exchanged) { break; } old = seen.old_value; }", word, updated)
}

func (w *wgsl) store(s ir.Store) string {
	values := []ir.Expr{s.Value}
	if wide, ok := s.Value.(ir.Composite); ok {
		values = wide.Members
	}
	form := "%s = x%d; "
	if w.isAtomic(s.Memory) {
		form = "atomicStore(&%s, x%d); "
	}
	var params, body string
	for n := range values {
		params += fmt.Sprintf(", x%d: u32", n)
		body += fmt.Sprintf(form, w.word(s.Memory, n), n)
	}
	if s.Size < 4 {
		body = fmt.Sprintf("let shift = 8u * (at & 3u); let mask = %du << shift; ", 1<<(8*s.Size)-1) +
			retried(w.word(s.Memory, 0), "(old & ~mask) | ((x0 << shift) & mask)")
	}
	return w.accessor(s.Access, "store", params+")", strings.TrimSpace(body), values...) + ";"
}

// wgslUpdates holds the atomic operations that a word of type atomic<u32> lacks.
var wgslUpdates = map[ir.AtomicOp]struct{ name, updated string }{
	ir.AtomicAddFloat:  {"addFloat", "bitcast<u32>(bitcast<f32>(old) + bitcast<f32>(x))"},
	ir.AtomicMinSigned: {"minSigned", "u32(min(i32(old), i32(x)))"},
	ir.AtomicMaxSigned: {"maxSigned", "u32(max(i32(old), i32(x)))"},
}

func (w *wgsl) atomic(s ir.Atomic) string {
	word, rest, args := w.word(s.Memory, 0), ", x: u32) -> u32", []ir.Expr{s.Value}
	verb := atomicNames[s.Op]
	if s.Op == ir.AtomicSwap {
		verb = "atomicExchange"
	}
	body := fmt.Sprintf("return %s(&%s, x);", verb, word)
	if update, ok := wgslUpdates[s.Op]; ok {
		verb, body = update.name, retried(word, update.updated)+" return old;"
	} else if s.Op == ir.AtomicCompareAndSwap { // WGSL's may fail for no reason
		verb, rest, args = "compareAndSwap", ", x: u32, expected: u32) -> u32", append(args, s.Expected)
		body = fmt.Sprintf("var old = expected; loop { let seen = atomicCompareExchangeWeak(&%s, expected, x); old = seen.old_value; "+
			"if (seen.exchanged || old != expected) { break; } } return old;", word)
	}
	return w.binding(s.Result, w.accessor(s.Access, verb, rest, body, args...))
}
