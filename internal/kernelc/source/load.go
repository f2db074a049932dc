// Package source loads type-checked kernel packages and reads their directives.
package source

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/packages"
)

const (
	// ModulePath is the library's.
	ModulePath = "github.com/puregpu/puregpu"
	// SimtPath is the import path of the package whose functions the translator knows.
	SimtPath = ModulePath + "/kernels/simt"
)

// loadArch is a 64-bit, little-endian architecture for which package math has
// no assembly, so that every function in it has a body to translate.
const loadArch = "mips64le"

// Sizes gives Go's memory layout, which is the same on every 64-bit platform.
var Sizes = types.SizesFor("gc", loadArch)

// Program is a set of packages with everything that they import.
type Program struct {
	Fset *token.FileSet
	// Roots are the packages that were asked for.
	Roots []*packages.Package

	packages map[*types.Package]*packages.Package
	funcs    map[*types.Func]*ast.FuncDecl
}

// Error is a reason why code is not a kernel, with its place.
type Error struct {
	Pos    token.Position
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Reason) }

// Load reads the packages that match patterns, as seen from dir. overlay may
// give the contents of files by absolute path.
func Load(dir string, overlay map[string][]byte, patterns ...string) (*Program, error) {
	config := &packages.Config{
		Mode:    packages.LoadAllSyntax,
		Dir:     dir,
		Env:     append(os.Environ(), "GOOS=linux", "GOARCH="+loadArch, "CGO_ENABLED=0"),
		Fset:    token.NewFileSet(),
		Overlay: overlay,
	}
	roots, err := packages.Load(config, patterns...)
	if err != nil {
		return nil, err
	}
	p := &Program{
		Fset: config.Fset, Roots: roots,
		packages: map[*types.Package]*packages.Package{},
		funcs:    map[*types.Func]*ast.FuncDecl{},
	}
	var problems []error
	for pkg := range packages.Postorder(roots) {
		for _, problem := range pkg.Errors {
			problems = append(problems, problem)
		}
		p.index(pkg)
	}
	return p, errors.Join(problems...)
}

func (p *Program) index(pkg *packages.Package) {
	p.packages[pkg.Types] = pkg
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok {
				if fn, ok := pkg.TypesInfo.Defs[decl.Name].(*types.Func); ok {
					p.funcs[fn] = decl
				}
			}
		}
	}
}

// Errorf returns an error at a position.
func (p *Program) Errorf(pos token.Pos, format string, args ...any) *Error {
	return &Error{Pos: p.Fset.Position(pos), Reason: fmt.Sprintf(format, args...)}
}

// Package returns the package that declares an object.
func (p *Program) Package(obj types.Object) *packages.Package { return p.packages[obj.Pkg()] }

// Decl returns a function's declaration, or nil for an interface's method.
func (p *Program) Decl(fn *types.Func) *ast.FuncDecl { return p.funcs[fn.Origin()] }
