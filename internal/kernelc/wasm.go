package kernelc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/emit"
)

// The features are listed in full, because the calling convention allows no others.
var clangFlags = strings.Fields(`--target=wasm32 -mcpu=mvp -msimd128 -matomics -mmutable-globals -msign-ext -mnontrapping-fptoint
	-std=gnu23 -O2 -w -ffreestanding -ffp-contract=off -fno-strict-aliasing -fno-strict-float-cast-overflow -fno-finite-loops
	-fstack-usage -c kernel.c -o kernel.o`)

// The host gives each instance a stack, so the module needs none of its own.
var linkerFlags = strings.Fields(`--no-entry --strip-all --export=__stack_pointer -z stack-size=16 kernel.o -o kernel.wasm`)

// stackSlack covers the red zone below a leaf function's frame, and alignment.
const stackSlack = 1024

// findLLVM prefers the version that the project builds with.
func findLLVM(tool string) (string, error) {
	for _, suffix := range []string{"-19", "", "-20", "-21", "-22"} {
		if path, err := exec.LookPath(tool + suffix); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("a plugin's CPU build needs %s; install clang and wasm-ld 19 or newer "+
		"(Debian: clang-19 lld-19; conda-forge: clang lld; Homebrew: llvm lld): %w", tool, exec.ErrNotFound)
}

// CompileWebAssembly returns the module of a kernel written in Go, and the bytes of stack that it needs.
func (t *Translation) CompileWebAssembly(ctx context.Context) (module []byte, stack int, err error) {
	dir, err := os.MkdirTemp("", "puregpu-build")
	if err != nil {
		return nil, 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.WriteFile(filepath.Join(dir, "kernel.c"), []byte(emit.WebAssembly(t.lowered)), 0o600); err != nil {
		return nil, 0, err
	}
	if err := runLLVM(ctx, dir, "clang", clangFlags); err != nil {
		return nil, 0, err
	}
	if err := runLLVM(ctx, dir, "wasm-ld", linkerFlags); err != nil {
		return nil, 0, err
	}
	if stack, err = stackSize(filepath.Join(dir, "kernel.su")); err != nil {
		return nil, 0, err
	}
	module, err = os.ReadFile(filepath.Join(dir, "kernel.wasm"))
	return module, stack, err
}

func runLLVM(ctx context.Context, dir, tool string, flags []string) error {
	path, err := findLLVM(tool)
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, path, flags...)
	command.Dir = dir
	if log, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s, which must be version 19 or newer: %w\n%s", path, err, log)
	}
	return nil
}

// stackSize adds up the frames in clang's report, which is enough since nothing is recursive.
func stackSize(report string) (int, error) {
	text, err := os.ReadFile(report)
	if err != nil {
		return 0, err
	}
	total := stackSlack
	for line := range strings.Lines(string(text)) {
		_, rest, _ := strings.Cut(line, "\t")
		digits, _, _ := strings.Cut(rest, "\t")
		size, err := strconv.Atoi(digits)
		if err != nil {
			return 0, fmt.Errorf("reading clang's stack report: %w", err)
		}
		total += size
	}
	return total, nil
}
