package kernelc_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// FuzzDirectives checks that any comment gives kernels within the limits, or a refusal with its place.
func FuzzDirectives(f *testing.F) {
	f.Add("simt:kernel group=8x4x2 resident=2 limits=extended only=metal", "simt:unroll", "simt:cuda source=k.cu arch=80 shared=16 define=A=1 writes=x")
	f.Add("simt:kernel group=1048575x1048575x1048575", "", "simt:noinline")
	f.Fuzz(func(t *testing.T, onFunction, onLoop, onType string) {
		p, info := &source.Program{Fset: token.NewFileSet()}, &types.Info{Defs: map[*ast.Ident]types.Object{}}
		text := "package p\n//" + onFunction + "\nfunc K() {\n//" + onLoop + "\nfor {}\n}\n//" + onType + "\ntype T func()\n"
		file, err := parser.ParseFile(p.Fset, "p.go", text, parser.ParseComments)
		if err == nil {
			_, err = new(types.Config).Check("p", p.Fset, []*ast.File{file}, info)
		}
		if err != nil {
			return
		}
		kernels, err := p.Kernels(&packages.Package{Syntax: []*ast.File{file}, TypesInfo: info})
		if refusal, ok := errors.AsType[*source.Error](err); err != nil && (!ok || !refusal.Pos.IsValid()) {
			t.Errorf("%v has no place", err)
		}
		for _, k := range kernels {
			if size := k.GroupSize; min(size[0], size[1], size[2]) < 1 || max(size[0], size[1], size[2], k.Threads()) > source.ExtendedThreads {
				t.Errorf("a group has %v threads", size)
			}
		}
	})
}
