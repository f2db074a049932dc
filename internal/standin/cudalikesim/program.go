package cudalikesim

import (
	"archive/zip"
	"errors"
	"regexp"
	"strings"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/standin"
)

var kernelHead = regexp.MustCompile(`__global__\s+void\s+(?:__launch_bounds__\([^)]*\)\s*)?(\w+)`)

// CompileKernel compiles the first kernel of a source for the host, whatever its name.
func CompileKernel(source string) (entry string, kernel uintptr, err error) {
	head := kernelHead.FindStringSubmatch(source)
	if head == nil {
		return "", 0, errors.New("the source has no kernel")
	}
	if entry = head[1]; entry != driver.EntryPoint {
		source += "\n#define " + driver.EntryPoint + " " + entry + "\n"
	}
	kernel, err = standin.CompileKernel([]byte(source))
	return entry, kernel, err
}

// WithBundle returns p with a bundle of the given builds.
func WithBundle(p driver.Program, builds map[driver.Format]string) *driver.Program {
	var bundle strings.Builder
	archive := zip.NewWriter(&bundle)
	// Writing to memory does not fail, and a broken bundle would not load.
	for format, text := range builds {
		if file, err := archive.Create(string(format)); err == nil {
			_, _ = file.Write([]byte(text))
		}
	}
	_ = archive.Close()
	p.Bundle = bundle.String()
	return &p
}
