package opencl

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

// Proc.Call passes whole registers, so every parameter must be an integer or a pointer.
const abiPrelude = `#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <type_traits>
template <class R, class... P> constexpr bool takesWords(R (*)(P...), size_t count) {
  return sizeof...(P) == count && ((std::is_integral_v<P> || std::is_pointer_v<P>) && ...);
}
`

func TestBindingMatchesTheHeaders(t *testing.T) {
	compiler := testenv.NeedTool(t, "g++")
	testenv.NeedSystemFile(t, "/usr/include/CL/cl_ext.h")
	uncalled := map[string]bool{}
	for field := range reflect.TypeFor[functions]().Fields() {
		uncalled[field.Name] = true
	}
	var checks strings.Builder
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && name == "abi.go" {
				fmt.Fprintf(&checks, "static_assert((%s) == %s);\n", types.ExprString(spec.Values[0]), strings.TrimSpace(spec.Comment.Text()))
			} else if call, ok := node.(*ast.CallExpr); ok {
				_, callee, _ := strings.Cut(types.ExprString(call.Fun), "cl.")
				if function, ok := strings.CutSuffix(callee, ".Call"); ok {
					fmt.Fprintf(&checks, "static_assert(takesWords(decltype(&cl%s)(nullptr), %d));\n", function, len(call.Args))
					delete(uncalled, function)
				}
			}
		}
	}
	if len(uncalled) > 0 {
		t.Errorf("found no call of %v", uncalled)
	}
	compile := exec.Command(compiler, "-std=c++17", "-fsyntax-only", "-w", "-x", "c++", "-")
	compile.Stdin = strings.NewReader(abiPrelude + checks.String())
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("the binding differs from the headers (%v):\n%s", err, output)
	}
}
