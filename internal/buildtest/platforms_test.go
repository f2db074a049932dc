package buildtest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/testenv"
)

// A real build takes many times as long, and is the job of scripts/cross-build.sh.
func TestEveryPlatformTypeChecks(t *testing.T) {
	if !testenv.Full() {
		t.Skip("it runs with PUREGPU_BACKENDS set")
	}
	root := testenv.Root(t)
	for _, platform := range []string{
		"linux/arm64/", "darwin/amd64/", "darwin/arm64/", "windows/amd64/", "windows/arm64/",
		"freebsd/amd64/", "linux/riscv64/", "wasip1/wasm/", "linux/amd64/nodlopen,noasm",
	} {
		parts := strings.Split(platform, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode:       packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
			Dir:        root,
			Env:        append(os.Environ(), "CGO_ENABLED=0", "GOOS="+parts[0], "GOARCH="+parts[1]),
			BuildFlags: []string{"-tags=" + parts[2]},
			ParseFile: func(files *token.FileSet, name string, source []byte) (*ast.File, error) {
				return parser.ParseFile(files, name, source, parser.SkipObjectResolution)
			},
		}, "./cmd/...", "./examples/...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: loaded %d packages: %v", platform, len(loaded), err)
		}
		for pkg := range packages.Postorder(loaded) {
			for _, err := range pkg.Errors {
				t.Errorf("%s: %v", platform, err)
			}
		}
	}
}
