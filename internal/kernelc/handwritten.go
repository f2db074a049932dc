package kernelc

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc/emit"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// assembleHandWritten makes one file of a kernel written in CUDA C. Before the
// author's text it puts what must agree with the Go declaration: the struct Args,
// with the same names and each buffer's length as NAMELen, and the macro KERNEL,
// which is the entry point's head.
func (t *Translation) assembleHandWritten(program *source.Program) error {
	var text strings.Builder
	fmt.Fprintf(&text, "// Code generated from %s. DO NOT EDIT.\n\n%s\n", t.File, emit.CUDAPrelude)
	text.WriteString("struct __align__(8) Args {\n\tu32 firstGroup[3], totalGroups[3];\n")
	var buffers []string
	for _, param := range t.Params {
		if param.Elem != nil {
			buffers = append(buffers, param.Name())
			t.Program.Writes = append(t.Program.Writes, slices.Contains(t.Outputs, param.Name()))
			fmt.Fprintf(&text, "\ti64 %sLen;\n", param.Name())
		} else {
			fmt.Fprintf(&text, "\t%s;\n", cDeclaration(param.Type(), param.Name()))
		}
	}
	for _, output := range t.Outputs {
		if !slices.Contains(buffers, output) {
			return program.Errorf(t.Object.Pos(), "writes=%s names no buffer", output)
		}
	}
	fmt.Fprintf(&text, "};\nstatic_assert(sizeof(Args) == %d, \"Args must match Go's layout\");\n\n", t.Program.ArgsSize)
	fmt.Fprintf(&text, "#define KERNEL %s\n#define SHARED_BYTES %d\n", emit.CUDAEntry(t.GroupSize, t.Resident, buffers), t.Shared)
	for _, define := range t.Defines {
		fmt.Fprintf(&text, "#define %s\n", strings.Replace(define, "=", " ", 1))
	}
	dir := filepath.Dir(program.Fset.Position(t.Object.Pos()).Filename)
	if err := include(&text, filepath.Join(dir, t.File), map[string]bool{}); err != nil {
		return program.Errorf(t.Object.Pos(), "%v", err)
	}
	t.Program.DynamicSharedMemory, t.Program.Needs.ComputeCapability = t.Shared, t.Arch
	t.Sources = Builds{driver.CUDASource: []byte(text.String())}
	return nil
}

var includeLine = regexp.MustCompile(`^#include "([^"]+)"`)

// include copies a file, with each file that it includes in place, once.
func include(text *strings.Builder, path string, seen map[string]bool) error {
	if seen[path] {
		return nil
	}
	seen[path] = true
	contents, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for line := range strings.Lines(strings.ReplaceAll(string(contents), "\r\n", "\n")) {
		if match := includeLine.FindStringSubmatch(line); match == nil {
			text.WriteString(line)
		} else if err := include(text, filepath.Join(filepath.Dir(path), match[1]), seen); err != nil {
			return err
		}
	}
	return nil
}

// cDeclaration declares name with a C type that has the layout of t.
func cDeclaration(t types.Type, name string) string {
	switch t := t.Underlying().(type) {
	case *types.Array:
		return cDeclaration(t.Elem(), fmt.Sprintf("%s[%d]", name, t.Len()))
	case *types.Struct:
		var fields strings.Builder
		for field := range t.Fields() {
			if source.Sizes.Sizeof(field.Type()) > 0 { // C++ would give it a byte
				fields.WriteString(cDeclaration(field.Type(), field.Name()) + "; ")
			}
		}
		return "struct { " + fields.String() + "} " + name
	}
	letter := "i"
	switch info := t.Underlying().(*types.Basic).Info(); {
	case info&types.IsBoolean != 0:
		return "bool " + name
	case info&types.IsFloat != 0:
		letter = "f"
	case info&types.IsUnsigned != 0:
		letter = "u"
	case source.Sizes.Sizeof(t) < 4:
		return map[int64]string{1: "signed char ", 2: "short "}[source.Sizes.Sizeof(t)] + name
	}
	return fmt.Sprintf("%s%d %s", letter, 8*source.Sizes.Sizeof(t), name)
}
