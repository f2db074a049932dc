package metalsim

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"structs"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/standin"
)

const (
	includeLine = "#include <metal_stdlib>"
	slotCount   = 31
	// describeEntry, added to an entry's number, makes it write the size and the alignment of each buffer's element.
	describeEntry = 1 << 16

	vertexFunction, kernelFunction = 1, 3
)

// params is Params in native/host.h.
type params struct {
	_            structs.HostLayout
	slots        [slotCount]unsafe.Pointer
	entry, width uint32
}

// function is an entry point of some MSL that was compiled for the host.
type function struct {
	name                        string
	kind, maxThreads, constants int
	usesMatrices                bool
	bindings                    []binding
	kernel                      uintptr
	entry                       uint32
}

// binding is a parameter that an encoder sets: a buffer, or else threadgroup memory.
type binding struct {
	name                           string
	index                          int
	isBuffer, writable, isConstant bool
}

var (
	entryPattern   = regexp.MustCompile(`(?s)(?:\[\[max_total_threads_per_threadgroup\((\d+)\)\]\]\s*)?\b(kernel|vertex) void (\w+)\((.*?)\)\s*\{`)
	paramPattern   = regexp.MustCompile(`^(.+?)([*&]?) (\w+) \[\[(\w+)(?:\((\d+)\))?\]\]$`)
	sharedVariable = regexp.MustCompile(`(?m)^(\s*)threadgroup (\w+ \w+(\[\w+\])*;)`)
	constantValue  = regexp.MustCompile(`\[\[function_constant\(\d+\)\]\]`)
)

// compile wraps the entry points of some MSL as one kernel for the executor.
func compile(source string) (functions []*function, err error) {
	var cases strings.Builder
	for i, match := range entryPattern.FindAllStringSubmatch(source, -1) {
		f := &function{
			name: match[3], kind: kernelFunction, entry: uint32(i),
			constants: len(constantValue.FindAllString(source, -1)), usesMatrices: strings.Contains(source, "simdgroup_multiply"),
		}
		if f.maxThreads, _ = strconv.Atoi(match[1]); match[2] == "vertex" {
			f.kind = vertexFunction
		}
		if err := f.wrap(&cases, match[4]); err != nil {
			return nil, err
		}
		functions = append(functions, f)
	}
	// threadgroup is a macro for nothing, which suits only its use in a pointer's type.
	source = strings.NewReplacer(includeLine, "", "[[threadgroup(", "[[slot(").Replace(source)
	source = sharedVariable.ReplaceAllString(source, "${1}static thread_local $2")
	kernel, err := standin.CompileKernel(fmt.Appendf(nil, `namespace msl {
%s
#line 1 "program_source"
%s
void enter(const Params& p) {
	simdWidth = p.width;
	switch (p.entry) {
%s	}
}
}
#undef kernel
#undef thread
void puregpu_kernel(msl::Params p) { msl::enter(p); }
`, nativeFile("host.h"), constantValue.ReplaceAllString(source, "= {}"), &cases))
	for _, f := range functions {
		f.kernel = kernel
	}
	return functions, err
}

// wrap notes the function's bindings, and writes the cases that call and describe it.
func (f *function) wrap(cases *strings.Builder, paramList string) error {
	var args, layouts []string
	for param := range strings.FieldsFuncSeq(paramList, func(r rune) bool { return r == ',' }) {
		match := paramPattern.FindStringSubmatch(strings.TrimSpace(param))
		if match == nil {
			return fmt.Errorf("program_source: the parameter %q has no attribute", param)
		}
		element, indirection, attribute := match[1], match[2], match[4]
		if match[5] == "" {
			args = append(args, "metal::"+attribute+"()")
			continue
		}
		b := binding{name: match[3], isBuffer: attribute == "buffer", isConstant: strings.HasPrefix(element, "constant ")}
		b.writable = !b.isConstant && !strings.Contains(element, "const ")
		if b.index, _ = strconv.Atoi(match[5]); b.index >= slotCount || indirection == "" {
			return fmt.Errorf("program_source: the parameter %q is invalid", param)
		}
		f.bindings = append(f.bindings, b)
		args = append(args, fmt.Sprintf("%s(%s*)p.slots[%d]", map[string]string{"&": "*"}[indirection], element, b.index))
		layouts = append(layouts, fmt.Sprintf("out[%d] = sizeof(%s); out[%d] = alignof(%[2]s);", 2*b.index, element, 2*b.index+1))
	}
	fmt.Fprintf(cases, "\tcase %d: return %s(%s);\n", f.entry, f.name, strings.Join(args, ", "))
	fmt.Fprintf(cases, "\tcase %d: { long* out = (long*)p.slots[0]; %s return; }\n", f.entry|describeEntry, strings.Join(layouts, " "))
	return nil
}

// run runs a function over groups and a group's size, and returns why it failed, or "".
func (s *Sim) run(f *function, sizes [2][3]uint32, p *params) string {
	s.running.Lock()
	defer s.running.Unlock()
	return dl.String(s.library.Lookup("metalsim_run").Call(f.kernel, uintptr(unsafe.Pointer(&sizes)), uintptr(unsafe.Pointer(p))))
}
