package metalsim

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/internal/testenv"
)

var (
	comment = regexp.MustCompile(`//.*`)
	// The project's MSL has a space before each binary operator, and none in a pointer's or reference's type.
	indirection  = regexp.MustCompile(`(\w+ )?\w+[*&]`)
	addressSpace = regexp.MustCompile(`^(device|constant|threadgroup|thread) `)
	// Metal has no use for any of these.
	forbidden = regexp.MustCompile(`\b(long long|goto|new|delete|virtual|try|throw)\b|\dll\b`)
)

// Check returns what clang objects to in MSL, which includes a pointer that changes
// its address space. It ends the test where there is no clang.
func Check(t testing.TB, source []byte) error {
	t.Helper()
	clang := testenv.NeedTool(t, "clang-19")
	// What clang would take and Metal would not.
	code := comment.ReplaceAll(source, nil)
	for _, typ := range indirection.FindAll(code, -1) {
		if !addressSpace.Match(typ) {
			return fmt.Errorf("%s has no address space", typ)
		}
	}
	if word := forbidden.Find(code); word != nil {
		return fmt.Errorf("MSL has no %s", word)
	}
	command := exec.CommandContext(t.Context(), clang, "-x", "cl", "-cl-std=clc++1.0", "-cl-no-stdinc", "--target=spir64", "-fsyntax-only",
		"-Werror", "-Wpre-c++17-compat", "-Wdouble-promotion", "-Wcast-qual", "-Wno-unknown-attributes",
		"-Wno-tautological-compare", "-Wno-parentheses-equality", "-Wno-constant-logical-operand", "-")
	command.Stdin = bytes.NewReader(slices.Concat(nativeFile("metal_stdlib"), []byte("#line 1\n"), bytes.Replace(source, []byte(includeLine), nil, 1)))
	if log, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, log)
	}
	return nil
}
