package doctest

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/testenv"
)

// publicPackages lists what users import.
func publicPackages(t *testing.T) []*packages.Package {
	testenv.NeedTool(t, "go")
	listed := must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles, Dir: testenv.Root(t)}, "./..."))
	return slices.DeleteFunc(listed, func(pkg *packages.Package) bool {
		return pkg.Name == "main" || strings.Contains(pkg.PkgPath, "/internal/") || strings.Contains(pkg.PkgPath, "/examples/")
	})
}

func TestPackagesHaveAnOverviewAndAnExample(t *testing.T) {
	for _, pkg := range publicPackages(t) {
		files := token.NewFileSet()
		var parsed []*ast.File
		for _, path := range must(filepath.Glob(filepath.Join(pkg.Dir, "*.go"))) {
			parsed = append(parsed, must(parser.ParseFile(files, path, nil, parser.ParseComments)))
		}
		// An example cannot make the *testing.T that package conformance takes, so its overview shows the call.
		if len(doc.Examples(parsed...)) == 0 && pkg.Name != "conformance" {
			t.Errorf("%s has no example", pkg.PkgPath)
		}
		if !strings.HasPrefix(must(doc.NewFromFiles(files, parsed, pkg.PkgPath)).Doc, "Package "+pkg.Name+" ") {
			t.Errorf("%s has no overview", pkg.PkgPath)
		}
	}
}
