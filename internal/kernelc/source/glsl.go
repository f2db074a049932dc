package source

import (
	"go/types"
	"os"
	"strings"
)

// InLibrary reports whether a package holds the library's own kernels.
func InLibrary(path string) bool {
	const internal = ModulePath + "/internal/"
	return strings.HasPrefix(path, internal+"kernels/") || strings.HasPrefix(path, internal+"kernelc/")
}

// HasGLSL reports a function marked //simt:glsl, which only the library may do. Its
// Go body is a host model. On Vulkan, the function of its name in the .glsl file beside
// its own takes its place. That gets no pointers, and keeps what they stand for itself.
func (p *Program) HasGLSL(fn *types.Func) bool {
	if !InLibrary(fn.Pkg().Path()) {
		return false
	}
	_, marked := Directive(p.Decl(fn).Doc, "glsl")
	return marked
}

// GLSL returns the file that defines a function marked //simt:glsl.
func (p *Program) GLSL(fn *types.Func) (string, error) {
	text, err := os.ReadFile(strings.TrimSuffix(p.Fset.Position(fn.Pos()).Filename, ".go") + ".glsl")
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}
