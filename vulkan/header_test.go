package vulkan

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

// declarations type-checks the constants and types of some files of this package.
func declarations(t *testing.T, names ...string) *types.Scope {
	t.Helper()
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range names {
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// Imports are not resolved, and the declarations of interest use none.
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := config.Check("vulkan", positions, files, nil)
	return pkg.Scope()
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestBindingsMatchHeaders(t *testing.T) {
	core := testenv.NeedToolFile(t, "include/vulkan/vulkan_core.h")
	beta := testenv.NeedToolFile(t, "include/vulkan/vulkan_beta.h")
	spirv := testenv.NeedToolFile(t, "include/glslang/SPIRV/spirv.hpp11")
	compiler := testenv.NeedTool(t, "g++")

	folded := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	macros := map[string]string{}
	for _, name := range regexp.MustCompile(`\bVK_[A-Z0-9_]+\b`).FindAllString(readText(t, core)+readText(t, beta), -1) {
		macros[folded(name)] = name
	}
	spirvName := strings.NewReplacer("spvOp", "spv::Op::Op", "spvCapability", "spv::Capability::",
		"spvDecoration", "spv::Decoration::", "spvStorageClass", "spv::StorageClass::", "spvExecutionModel", "spv::ExecutionModel::",
		"spvExecutionMode", "spv::ExecutionMode::", "spv", "spv::")

	var source strings.Builder
	fmt.Fprintf(&source, "#include <cstddef>\n#include <string_view>\n#define VK_ENABLE_BETA_EXTENSIONS\n"+
		"#include %q\n#include %q\n#include %q\n", core, beta, spirv)
	assertions := 0
	assert := func(format string, args ...any) {
		assertions++
		fmt.Fprintf(&source, "static_assert("+format+");\n", args...)
	}
	scope := declarations(t, "vk_constants.go", "vk_structs.go", "vk_properties.go", "spirv.go")
	for _, name := range scope.Names() {
		switch object := scope.Lookup(name).(type) {
		case *types.Const:
			value := object.Val()
			switch {
			case strings.HasPrefix(name, "spv"):
				assert("unsigned(%s) == %s", spirvName.Replace(name), value)
			case !strings.HasPrefix(name, "vk"):
			case macros[folded(name)] == "":
				t.Errorf("%s is not in the headers", name)
			case value.Kind() == constant.String:
				assert("std::string_view(%s) == %s", macros[folded(name)], value)
			default:
				assert("%s == %s", macros[folded(name)], value)
			}
		case *types.TypeName:
			if suffix, ok := strings.CutPrefix(name, "vk"); ok {
				assertLayout(assert, "Vk"+suffix, object.Type().Underlying().(*types.Struct))
			} else if name == "header" {
				assertLayout(assert, "VkBaseOutStructure", object.Type().Underlying().(*types.Struct))
			}
		}
	}
	if assertions < 500 {
		t.Fatalf("only %d assertions were generated", assertions)
	}
	path := filepath.Join(t.TempDir(), "bindings.cc")
	if err := os.WriteFile(path, []byte(source.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(compiler, "-std=c++17", "-fsyntax-only", "-I", filepath.Dir(filepath.Dir(core)), path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func assertLayout(assert func(string, ...any), name string, structure *types.Struct) {
	sizes := types.SizesFor("gc", "amd64")
	assert("sizeof(%s) == %d", name, sizes.Sizeof(structure))
	assert("alignof(%s) <= %d", name, sizes.Alignof(structure))
	var fields []*types.Var
	for field := range structure.Fields() {
		fields = append(fields, field)
	}
	for i, offset := range sizes.Offsetsof(fields) {
		member := fields[i].Name()
		if renamed := reflect.StructTag(structure.Tag(i)).Get("c"); renamed != "" {
			member = renamed
		}
		switch member {
		case "_":
		case "header":
			assert("offsetof(%s, sType) == %d", name, offset)
		default:
			assert("offsetof(%s, %s) == %d", name, member, offset)
			assert("sizeof(%s::%s) == %d", name, member, sizes.Sizeof(fields[i].Type()))
		}
	}
}
