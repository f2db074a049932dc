package anyargs

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

// CheckCovers fails the test for each exported function and method of the public packages in a
// module's folder, given from the project's root, that is not a target, unless it matches a pattern. A pattern has to match something.
func (a *API) CheckCovers(t *testing.T, dir string, exempt ...string) {
	names := exportedNames(t, dir)
	for _, pattern := range exempt {
		before := len(names)
		if names = slices.DeleteFunc(names, regexp.MustCompile(pattern).MatchString); len(names) == before {
			t.Errorf("%s exempts nothing", pattern)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(a.targets, func(t target) bool { return t.name == name }) {
			t.Errorf("%s is never called; add it, or its type, to the API's roots", name)
		}
	}
	t.Logf("%d functions and methods are not exempt", len(names))
}

// exportedNames leaves out the modules within the folder.
func exportedNames(t *testing.T, dir string) (names []string) {
	root := testenv.Root(t)
	err := fs.WalkDir(os.DirFS(root), dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if _, noModule := os.Stat(filepath.Join(root, path, "go.mod")); path != dir && (noModule == nil || !isPublic(module+path) || ignored.MatchString(path)) {
			return fs.SkipDir
		}
		pkg, err := readPackage(filepath.Join(root, path))
		if err != nil {
			return err
		}
		functions := pkg.Funcs
		for _, named := range pkg.Types {
			functions = append(functions, named.Funcs...)
			for _, method := range named.Methods {
				names = append(names, path+"."+named.Name+"."+method.Name)
			}
		}
		for _, f := range functions {
			names = append(names, path+"."+f.Name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// ignored matches the folders that the go command passes over.
var ignored = regexp.MustCompile(`(^|/)([._]|(testdata|vendor)$)`)

// readPackage takes the files of every platform.
func readPackage(dir string) (*doc.Package, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	positions := token.NewFileSet()
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return doc.NewFromFiles(positions, files, "", doc.AllMethods)
}
