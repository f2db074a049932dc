package cuda

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

// Proc.Call passes whole registers, so every parameter must be an integer or a pointer.
const abiPrelude = `
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>
#include <tuple>
#include <type_traits>

template <class T> constexpr bool isWord = std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>;

template <class R, class... P> constexpr bool takesWords(R (*)(P...), size_t count) {
  return sizeof...(P) == count && (isWord<P> && ...) && (sizeof(R) == 4 || std::is_same_v<R, const char*>);
}

template <int i, class R, class... P> constexpr bool pointsTo(R (*)(P...), size_t size, bool isFloat) {
  using Param = std::tuple_element_t<i, std::tuple<P...>>;
  using Target = std::remove_pointer_t<Param>;
  if constexpr (std::is_void_v<Target>) return true;
  else return std::is_pointer_v<Param> && sizeof(Target) == size && std::is_floating_point_v<Target> == isFloat;
}

#define TYPE(function) static_cast<decltype(&function)>(nullptr)
#define QUOTE(name) #name
#define SYMBOL(name) QUOTE(name)
#define CHECK(where, ...) if (!(__VA_ARGS__)) printf("%s: %s\n", where, #__VA_ARGS__);
`

// binding is the package's source, from which the checks are derived, so that
// a new constant or call cannot go unchecked.
type binding struct {
	t       *testing.T
	fset    *token.FileSet
	files   map[string]*ast.File
	info    types.Info
	symbols map[function]string
	called  map[function]bool
	checks  strings.Builder
}

// unsafeOnly leaves other imports unresolved; arguments have no types from them.
type unsafeOnly struct{}

func (unsafeOnly) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return nil, errors.ErrUnsupported
}

func readBinding(t *testing.T) *binding {
	b := &binding{
		t: t, fset: token.NewFileSet(), files: map[string]*ast.File{},
		info:    types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		symbols: maps.Clone(driverSymbols), called: map[function]bool{},
	}
	maps.Copy(b.symbols, runtimeSymbols)
	names, _ := filepath.Glob("*.go")
	var files []*ast.File
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(b.fset, name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		b.files[name], files = file, append(files, file)
	}
	b.info.Types = map[ast.Expr]types.TypeAndValue{}
	config := types.Config{Importer: unsafeOnly{}, Error: func(error) {}}
	_, _ = config.Check("cuda", b.fset, files, &b.info)
	return b
}

func (b *binding) require(at ast.Node, format string, args ...any) {
	fmt.Fprintf(&b.checks, "CHECK(%q, %s)\n", b.fset.Position(at.Pos()), fmt.Sprintf(format, args...))
}

// asFunction reports which C function an expression names, if any.
func (b *binding) asFunction(expr ast.Expr) (function, bool) {
	name, _ := expr.(*ast.Ident)
	declared, ok := b.info.ObjectOf(name).(*types.Const)
	if !ok || declared.Type().String() != "cuda.function" {
		return 0, false
	}
	value, _ := constant.Int64Val(declared.Val())
	return function(value), function(value) != functionCount
}

func (b *binding) checkConstant(spec *ast.ValueSpec) {
	name := spec.Names[0]
	declared, ok := b.info.Defs[name].(*types.Const)
	if !ok || name.Name == "functionCount" {
		return
	}
	if f, ok := b.asFunction(name); ok {
		b.require(spec, "strcmp(SYMBOL(%s), %q) == 0", name, b.symbols[f])
		return
	}
	cNames := strings.Fields(spec.Comment.Text())
	if len(cNames) == 0 {
		b.t.Errorf("constant %s has no C name", name)
	}
	for _, cName := range cNames {
		b.require(spec, "(size_t)%s == %s", cName, declared.Val())
	}
}

// checkCall handles x.call(f, args...), x.invoke(f, args...) and x.procs[f].Call(args...).
func (b *binding) checkCall(call *ast.CallExpr) {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return
	}
	var callee ast.Expr
	args := call.Args
	if index, ok := method.X.(*ast.IndexExpr); ok && method.Sel.Name == "Call" {
		callee = index.Index
	} else if method.Sel.Name == "call" || method.Sel.Name == "invoke" {
		callee, args = args[0], args[1:]
	}
	f, ok := b.asFunction(callee)
	if !ok {
		return
	}
	b.called[f] = true
	if len(args) > len(frame{}) {
		b.t.Errorf("the %d arguments of %s do not fit a frame", len(args), callee)
	}
	b.require(call, "takesWords(TYPE(%s), %d)", callee, len(args))
	for i, arg := range args {
		if target := b.pointerTarget(arg); target != nil {
			size := types.SizesFor("gc", "amd64").Sizeof(target)
			b.require(arg, "pointsTo<%d>(TYPE(%s), %d, %t)", i, callee, size, target.Info()&types.IsFloat != 0)
		}
	}
}

// pointerTarget returns the type of x in uintptr(unsafe.Pointer(&x)), or nil for any other argument.
func (b *binding) pointerTarget(arg ast.Expr) *types.Basic {
	if !strings.HasPrefix(types.ExprString(arg), "uintptr(unsafe.Pointer(&") {
		return nil
	}
	x := arg.(*ast.CallExpr).Args[0].(*ast.CallExpr).Args[0].(*ast.UnaryExpr).X
	if index, ok := x.(*ast.IndexExpr); ok {
		container := b.info.TypeOf(index.X).(interface{ Elem() types.Type })
		return container.Elem().(*types.Basic)
	}
	return b.info.TypeOf(x).(*types.Basic)
}

func TestBindingMatchesTheHeaders(t *testing.T) {
	compiler := testenv.NeedTool(t, "g++")
	targets, _ := filepath.Glob(filepath.Join(testenv.NeedToolFile(t, "targets"), "*", "include", "cuda.h"))
	if len(targets) == 0 {
		t.Fatal("the tools hold no cuda.h")
	}

	b := readBinding(t)
	for name, file := range b.files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && name == "abi.go" {
				b.checkConstant(spec)
			} else if call, ok := node.(*ast.CallExpr); ok {
				b.checkCall(call)
			}
		}
	}
	for f := range functionCount {
		if !b.called[f] {
			t.Errorf("found no call of function %d, %q", f, b.symbols[f])
		}
	}

	program := filepath.Join(t.TempDir(), "abi")
	compile := exec.Command(compiler, "-std=c++17", "-I", filepath.Dir(targets[0]), "-o", program, "-x", "c++", "-")
	compile.Stdin = strings.NewReader(abiPrelude + "int main() {\n" + b.checks.String() + "}\n")
	for _, command := range []*exec.Cmd{compile, exec.Command(program)} {
		if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
			t.Fatalf("the binding differs from the headers (%v):\n%s", err, output)
		}
	}
	t.Logf("%d facts checked", strings.Count(b.checks.String(), "\n"))
}
