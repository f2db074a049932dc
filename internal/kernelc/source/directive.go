package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/puregpu/puregpu/driver"
)

const directivePrefix = "//simt:"

// The portable baseline, which every target offers.
const (
	MaxBuffers          = driver.MaxBuffers
	PortableThreads     = 256
	PortableSharedBytes = 16 << 10
	maxThreadsAlongZ    = 64
)

// The most that a kernel marked limits=extended may use.
const (
	ExtendedThreads     = 1024
	ExtendedSharedBytes = 48 << 10
)

// Kernel is a declaration marked //simt:kernel, or //simt:cuda for a function
// type that describes a kernel written in CUDA C.
type Kernel struct {
	Object    types.Object
	Signature *types.Signature
	Doc       string

	GroupSize [3]int        // group=XxYxZ
	Resident  int           // resident=N: groups that should fit on one multiprocessor
	Extended  bool          // limits=extended
	Only      driver.Format // only=metal or only=vulkan: the one source to make

	File    string   // source=NAME.cu
	Arch    int      // arch=N: the least compute capability
	Shared  int      // shared=N: bytes of dynamic shared memory
	Defines []string // define=NAME=VALUE
	Outputs []string // writes=PARAM
}

// Directive returns the words after //simt:name in a comment.
func Directive(comments *ast.CommentGroup, name string) (options []string, ok bool) {
	if comments == nil {
		return nil, false
	}
	for _, comment := range comments.List {
		if words := strings.Fields(comment.Text); words[0] == directivePrefix+name {
			return words[1:], true
		}
	}
	return nil, false
}

// LineDirective reports whether //simt:name stands on the line before pos.
func (p *Program) LineDirective(pkg *packages.Package, pos token.Pos, name string) bool {
	line := p.Fset.Position(pos).Line
	for _, file := range pkg.Syntax {
		if pos < file.FileStart || pos > file.FileEnd {
			continue
		}
		for _, comments := range file.Comments {
			if p.Fset.Position(comments.End()).Line == line-1 {
				_, ok := Directive(comments, name)
				return ok
			}
		}
	}
	return false
}

// Kernels returns the kernels of a package, in source order.
func (p *Program) Kernels(pkg *packages.Package) ([]*Kernel, error) {
	var kernels []*Kernel
	for _, file := range pkg.Syntax {
		if err := p.checkDirectives(file, InLibrary(pkg.PkgPath)); err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			name, doc, directive := candidate(decl)
			if options, ok := Directive(doc, directive); ok {
				k, err := p.kernel(pkg.TypesInfo.Defs[name], doc, directive, options)
				if err != nil {
					return nil, err
				}
				kernels = append(kernels, k)
			}
		}
	}
	return kernels, nil
}

// candidate returns the directive that would make a declaration a kernel.
func candidate(decl ast.Decl) (name *ast.Ident, doc *ast.CommentGroup, directive string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return decl.Name, decl.Doc, "kernel"
	case *ast.GenDecl:
		if decl.Tok == token.TYPE && len(decl.Specs) == 1 {
			return decl.Specs[0].(*ast.TypeSpec).Name, decl.Doc, "cuda"
		}
	}
	return nil, nil, ""
}

func (p *Program) kernel(obj types.Object, doc *ast.CommentGroup, directive string, options []string) (*Kernel, error) {
	sig, ok := obj.Type().Underlying().(*types.Signature)
	if !ok || !obj.Exported() || sig.Recv() != nil || sig.TypeParams() != nil || sig.Results().Len() > 0 || sig.Variadic() {
		return nil, p.Errorf(obj.Pos(), "a kernel is an exported function without receiver, type parameters, results or ...")
	}
	k := &Kernel{Object: obj, Signature: sig, Doc: doc.Text(), GroupSize: [3]int{PortableThreads, 1, 1}}
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		valid := k.setOption(key, value) || directive == "cuda" && k.setCUDAOption(key, value)
		if !valid {
			return nil, p.Errorf(obj.Pos(), "invalid option %q in %s%s", option, directivePrefix, directive)
		}
	}
	if directive == "cuda" && (k.File == "" || k.Arch == 0) {
		return nil, p.Errorf(obj.Pos(), "%scuda needs source= and arch=", directivePrefix)
	}
	limit := PortableThreads
	if k.Extended || k.File != "" {
		limit = ExtendedThreads
	}
	if k.Threads() > limit {
		return nil, p.Errorf(obj.Pos(), "a group of %d threads is over the limit of %d", k.Threads(), limit)
	}
	if k.GroupSize[2] > maxThreadsAlongZ {
		return nil, p.Errorf(obj.Pos(), "%d threads along Z are over the limit of %d", k.GroupSize[2], maxThreadsAlongZ)
	}
	return k, nil
}

// Threads returns the number of threads in a group.
func (k *Kernel) Threads() int { return k.GroupSize[0] * k.GroupSize[1] * k.GroupSize[2] }

func (k *Kernel) setOption(key, value string) bool {
	switch key {
	case "group":
		sizes := strings.Split(value, "x")
		for axis, size := range sizes {
			if axis > 2 || !setPositive(&k.GroupSize[axis], size) {
				return false
			}
		}
		return true
	case "resident":
		return setPositive(&k.Resident, value)
	case "limits":
		k.Extended = value == "extended"
		return k.Extended
	case "only":
		k.Only = map[string]driver.Format{"metal": driver.MSL, "vulkan": driver.GLSL}[value]
		return k.Only != ""
	}
	return false
}

func (k *Kernel) setCUDAOption(key, value string) bool {
	switch key {
	case "source":
		k.File = value
	case "define":
		k.Defines = append(k.Defines, value)
	case "writes":
		k.Outputs = append(k.Outputs, value)
	case "arch":
		return setPositive(&k.Arch, value)
	case "shared":
		return setPositive(&k.Shared, value)
	default:
		return false
	}
	return value != ""
}

func setPositive(field *int, text string) bool {
	n, err := strconv.ParseUint(text, 10, 20)
	*field = int(n)
	return err == nil && n > 0
}
