package doctest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/testenv"
)

// A snippet is a whole file, declarations, or statements. The last two have a session s, and what
// a comment before them declares, such as <!-- var x, y *gpu.Tensor -->. They need no imports.
var snippet = regexp.MustCompile("(?s)(?:<!-- ([^\n]*) -->\n)?```go\n(.*?)```")

// imports is the packages that a snippet may name, beside the library's own.
var imports = map[string]string{
	"context": "context", "errors": "errors", "fmt": "fmt", "log": "log", "os": "os", "testing": "testing",
	"curve": "github.com/consensys/gnark-crypto/ecc/bn254", "fr": "github.com/consensys/gnark-crypto/ecc/bn254/fr",
	"kzg": "github.com/consensys/gnark-crypto/ecc/bn254/kzg", "uint256": "github.com/holiman/uint256",
	"mykernels": module + "internal/doctest/mykernels", "gen": module + "internal/doctest/mykernels/gen",
}

// groth16Imports is the same for the snippets of that module.
var groth16Imports = map[string]string{
	"context": "context", "gpu": module + "gpu", "groth16": module + "groth16", "gnark": "github.com/consensys/gnark/backend/groth16",
	"constraint": "github.com/consensys/gnark/constraint", "witness": "github.com/consensys/gnark/backend/witness",
}

// library is loaded packages by their paths.
type library map[string]*types.Package

func (l library) Import(path string) (*types.Package, error) {
	if l[path] == nil {
		return nil, fmt.Errorf("the test does not load %s", path)
	}
	return l[path], nil
}

func load(t *testing.T, moduleDir string, paths map[string]string) library {
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: filepath.Join(testenv.Root(t), moduleDir)}
	all := library{}
	for _, pkg := range must(packages.Load(config, slices.Collect(maps.Values(paths))...)) {
		if all[pkg.PkgPath] = pkg.Types; len(pkg.Errors) > 0 {
			t.Fatal(pkg.Errors)
		}
	}
	return all
}

func wrapped(given, text, position string, paths map[string]string) string {
	if strings.HasPrefix(text, "package ") {
		return position + text
	}
	file := "package snippet\n"
	for name, path := range paths {
		file += fmt.Sprintf("import %s %q\n", name, path)
	}
	file += "var s *gpu.Session\nvar err error\n" + given + "\n"
	if strings.HasPrefix(text, "func ") {
		return file + position + text
	}
	return file + "func _() error {\n" + position + text + "return nil\n}\n"
}

var unused = regexp.MustCompile(`declared and not used|imported (as \w+ )?and not used`)

// compile returns the errors in a file. Those about unused names count only if it is a whole one.
func compile(l library, source string, whole bool) (found []error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	if err != nil {
		return []error{err}
	}
	config := types.Config{Importer: l, Error: func(err error) {
		if whole || !unused.MatchString(err.Error()) {
			found = append(found, err)
		}
	}}
	_, _ = config.Check("snippet", files, []*ast.File{file}, nil) // Error has had each
	return found
}

func TestSnippetsCompile(t *testing.T) {
	paths := maps.Clone(imports)
	for _, pkg := range publicPackages(t) {
		paths[path.Base(pkg.PkgPath)] = pkg.PkgPath
	}
	compileSnippets(t, ".", paths)
}

func TestGroth16SnippetsCompile(t *testing.T) {
	if !testenv.Full() {
		t.Skip("it compiles gnark, and runs with PUREGPU_BACKENDS set")
	}
	compileSnippets(t, "groth16", groth16Imports)
}

func compileSnippets(t *testing.T, moduleDir string, paths map[string]string) {
	l := load(t, moduleDir, paths)
	if len(compile(l, wrapped("", "_, err = s.Tensor().Add(nil)\n", "", paths), false)) != 1 {
		t.Fatal("a wrong snippet does not give its one error")
	}
	count := 0
	for path, page := range pages(t) {
		for _, at := range snippet.FindAllStringSubmatchIndex(page, -1) {
			given, text := page[max(at[2], 0):max(at[3], 0)], page[at[4]:at[5]]
			if strings.Contains(text, "groth16.") != (moduleDir == "groth16") {
				continue
			}
			position := fmt.Sprintf("//line %s:%d\n", path, strings.Count(page[:at[4]], "\n")+1)
			for _, err := range compile(l, wrapped(given, text, position, paths), strings.HasPrefix(text, "package ")) {
				t.Error(err)
			}
			count++
		}
	}
	if t.Logf("%d snippets", count); count == 0 {
		t.Error("found none")
	}
}
