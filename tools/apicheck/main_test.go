package main

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"testing"
)

// oneType imports any path as a package inner, with a type T.
type oneType struct{}

func (oneType) Import(path string) (*types.Package, error) {
	pkg := types.NewPackage(path, "inner")
	pkg.Scope().Insert(types.NewNamed(types.NewTypeName(token.NoPos, pkg, "T", nil), types.Typ[types.Int], nil).Obj())
	pkg.MarkComplete()
	return pkg, nil
}

func api(t *testing.T, declarations string) []*types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", "package p; "+declarations, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{Importer: oneType{}}).Check(modulePath+"/p", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return []*types.Package{pkg}
}

func TestTheRecordOnlyGrows(t *testing.T) {
	const first = "const N = 1; type T[E any] struct{}; func (T[E]) M(E) {}"
	record := filepath.Join(t.TempDir(), "record")
	for _, step := range []struct {
		declarations string
		write        bool
		want         error
	}{
		{first, true, nil},
		{first + "; func hidden() {}", false, nil},
		{"const N = 2; type T[E any] struct{}; func (T[E]) M(E) {}", true, errBroken},
		{"const N = 1; type T[E any] struct{}; func (T[E]) M([]E) {}", true, errBroken},
		{first + "; func F() {}", false, errUnrecorded},
		{first + "; func F() {}", true, nil},
		{first, false, errBroken},
	} {
		if err := check(record, api(t, step.declarations), step.write); !errors.Is(err, step.want) {
			t.Errorf("%s: got %v, want %v", step.declarations, err, step.want)
		}
	}
}
