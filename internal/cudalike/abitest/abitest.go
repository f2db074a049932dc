// Package abitest holds a backend's binding, and that of package cudalike, to the vendor's headers.
package abitest

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/cudalike"
	"github.com/puregpu/puregpu/internal/testenv"
)

// Proc.Call passes whole registers, so every parameter must be an integer or a pointer.
const abiPrelude = `
#include <stddef.h>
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

// Vendor describes the headers.
type Vendor struct {
	Headers string   // the lines that include them
	Flags   []string // for the compiler
	Symbols cudalike.Symbols
	// Names matches the vendor's C names among those after a constant.
	Names *regexp.Regexp
	// Absent lists the Go names of what is for another release than the headers'.
	Absent []string
}

// binding is the source, from which the checks are derived, so that a new
// constant or call cannot go unchecked.
type binding struct {
	Vendor
	t      *testing.T
	fset   *token.FileSet
	files  []*ast.File
	info   types.Info
	shared *types.Package
	checks strings.Builder
}

// Import leaves other packages unresolved; arguments have no types from them.
func (b *binding) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	} else if strings.HasSuffix(path, "/cudalike") {
		return b.shared, nil
	}
	return nil, errors.ErrUnsupported
}

func (b *binding) read(folder string) *types.Package {
	names, _ := filepath.Glob(filepath.Join(folder, "*.go"))
	first := len(b.files)
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(b.fset, name, nil, parser.ParseComments)
		if err != nil {
			b.t.Fatal(err)
		}
		b.files = append(b.files, file)
	}
	config := types.Config{Importer: b, Error: func(error) {}}
	checked, _ := config.Check(filepath.Base(folder), b.fset, b.files[first:], &b.info)
	return checked
}

func (b *binding) require(at ast.Node, format string, args ...any) {
	fmt.Fprintf(&b.checks, "CHECK(%q, %s)\n", b.fset.Position(at.Pos()), fmt.Sprintf(format, args...))
}

var symbolVersion = regexp.MustCompile(`_v\d+$`)

// asFunction returns the symbol of the C function that an expression names, if any, and its name in C source.
func (b *binding) asFunction(expr ast.Expr) (symbol, cName string) {
	name, _ := expr.(*ast.Ident)
	if qualified, ok := expr.(*ast.SelectorExpr); ok {
		name = qualified.Sel
	}
	declared, ok := b.info.ObjectOf(name).(*types.Const)
	if !ok || declared.Type().String() != "cudalike.Function" || declared.Name() == "FirstOwn" {
		return "", ""
	}
	value, _ := constant.Int64Val(declared.Val())
	if symbol = b.Symbols[cudalike.Function(value)]; symbol == "" {
		b.t.Errorf("%s has no symbol", name)
	}
	return symbol, symbolVersion.ReplaceAllString(symbol, "")
}

func (b *binding) checkConstant(spec *ast.ValueSpec) {
	name := spec.Names[0]
	declared, ok := b.info.Defs[name].(*types.Const)
	if !ok || name.Name == "FirstOwn" || slices.Contains(b.Absent, name.Name) {
		return
	}
	if symbol, cName := b.asFunction(name); symbol != "" {
		b.require(spec, "strcmp(SYMBOL(%s), %q) == 0 && sizeof(&%[1]s)", cName, symbol)
		return
	}
	cNames := slices.DeleteFunc(strings.Fields(spec.Comment.Text()), func(cName string) bool { return !b.Names.MatchString(cName) })
	if len(cNames) == 0 {
		b.t.Errorf("constant %s has no C name", name)
	}
	for _, cName := range cNames {
		b.require(spec, "(size_t)%s == %s", cName, declared.Val())
	}
}

// checkCall handles x.Call(f, args...), its like, x.Ask(f) and x.Procs[f].Call(args...).
func (b *binding) checkCall(call *ast.CallExpr) {
	method, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return
	}
	var callee ast.Expr
	args := call.Args
	if index, ok := method.X.(*ast.IndexExpr); ok && method.Sel.Name == "Call" {
		callee = index.Index
	} else if slices.Contains([]string{"Call", "call", "Invoke", "try", "Ask"}, method.Sel.Name) {
		callee, args = args[0], args[1:]
	}
	_, cName := b.asFunction(callee)
	if cName == "" {
		return
	}
	if method.Sel.Name == "Ask" {
		b.require(call, "takesWords(TYPE(%s), 1) && pointsTo<0>(TYPE(%[1]s), 4, false)", cName)
		return
	}
	if len(args) > cudalike.MaxArgs {
		b.t.Errorf("the %d arguments of %s do not fit a frame", len(args), cName)
	}
	b.require(call, "takesWords(TYPE(%s), %d)", cName, len(args))
	for i, arg := range args {
		if target := b.pointerTarget(arg); target != nil {
			size := types.SizesFor("gc", "amd64").Sizeof(target)
			b.require(arg, "pointsTo<%d>(TYPE(%s), %d, %t)", i, cName, size, target.Info()&types.IsFloat != 0)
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

// Check checks the package in the working folder: the constants of abi.go, and every call.
func Check(t *testing.T, vendor Vendor) {
	compiler := testenv.NeedTool(t, "g++")
	b := &binding{Vendor: vendor, t: t, fset: token.NewFileSet(), info: types.Info{
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Types: map[ast.Expr]types.TypeAndValue{},
	}}
	b.shared = b.read(filepath.Join(testenv.Root(t), "internal", "cudalike"))
	b.read(".")
	for _, file := range b.files {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && filepath.Base(b.fset.Position(file.Pos()).Filename) == "abi.go" {
				b.checkConstant(spec)
			} else if call, ok := node.(*ast.CallExpr); ok {
				b.checkCall(call)
			}
		}
	}

	program := filepath.Join(t.TempDir(), "abi")
	compile := exec.Command(compiler, slices.Concat(vendor.Flags, []string{"-std=c++17", "-w", "-o", program, "-x", "c++", "-"})...)
	compile.Stdin = strings.NewReader(vendor.Headers + abiPrelude + "int main() {\n" + b.checks.String() + "}\n")
	for _, command := range []*exec.Cmd{compile, exec.Command(program)} {
		if output, err := command.CombinedOutput(); err != nil || len(output) > 0 {
			t.Fatalf("the binding differs from the headers (%v):\n%s", err, output)
		}
	}
	t.Logf("%d facts checked", strings.Count(b.checks.String(), "\n"))
}
