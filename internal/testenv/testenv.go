// Package testenv tells tests which backends, tools and vectors they have.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/internal/dl"
)

// The tools' libraries need their own, newer C++ runtime, and a process keeps
// the first that it loads. The system's PoCL would bring the system's.
func init() {
	if tools := os.Getenv("PUREGPU_TOOLS"); tools != "" {
		_, _ = dl.Open(filepath.Join(tools, "lib", "libstdc++.so.6")) // without it, what needs it says so
	}
}

// Full reports whether PUREGPU_BACKENDS selects the full tier of tests.
func Full() bool { return os.Getenv("PUREGPU_BACKENDS") != "" }

// Named reports whether PUREGPU_BACKENDS names a backend, which then gets every case.
func Named(backend string) bool { return listed("PUREGPU_BACKENDS", backend) }

// Required reports whether a backend must work: it is named, or PUREGPU_SAMPLED_BACKENDS
// adds it to a full run with only the sample of its cases.
func Required(backend string) bool {
	return Named(backend) || listed("PUREGPU_SAMPLED_BACKENDS", backend)
}

func listed(variable, backend string) bool {
	for name := range strings.SplitSeq(os.Getenv(variable), ",") {
		if strings.EqualFold(strings.TrimSpace(name), backend) {
			return true
		}
	}
	return false
}

// NeedSelected skips the test in a full run that leaves the backend out.
func NeedSelected(t testing.TB, backend string) {
	t.Helper()
	if Full() && !Required(backend) {
		t.Skipf("PUREGPU_BACKENDS leaves out %s", backend)
	}
}

// NeedBackend ends the test unless it should run on a backend whose start gave
// startErr. A required backend that did not start fails; any other is skipped.
func NeedBackend(t testing.TB, backend string, startErr error) {
	t.Helper()
	NeedSelected(t, backend)
	if startErr != nil && Required(backend) {
		t.Fatalf("%s is required and does not start: %v", backend, startErr)
	} else if startErr != nil {
		t.Skipf("%s does not start: %v", backend, startErr)
	}
}

// NeedTool returns the path of a program.
func NeedTool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name)
	}
	return path
}

// NeedToolFile returns the path of a header or library, given relative to the
// folder that scripts/install-tools.sh fills.
func NeedToolFile(t testing.TB, relative string) string {
	t.Helper()
	prefix := os.Getenv("PUREGPU_TOOLS")
	path := filepath.Join(prefix, relative)
	if _, err := os.Stat(path); prefix == "" || err != nil {
		missing(t, relative)
	}
	return path
}

// NeedSystemFile ends the test without a file that one of the tools' Debian packages brings.
func NeedSystemFile(t testing.TB, path string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		missing(t, path)
	}
}

// OpenCLFlags returns the flags for OpenCL's compiler in tests. PoCL's optimiser
// takes ten times as long as the rest, so it runs only if PUREGPU_OPENCL_FLAGS is set, even to "".
func OpenCLFlags() string {
	if flags, ok := os.LookupEnv("PUREGPU_OPENCL_FLAGS"); ok {
		return flags
	}
	return "-cl-opt-disable"
}

// missing skips the test, or fails it where the tools are supposed to be installed.
func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("PUREGPU_TOOLS") != "" {
		t.Fatalf("%s is missing although PUREGPU_TOOLS is set; run scripts/install-tools.sh", what)
	}
	t.Skipf("%s is missing; run scripts/install-tools.sh and source scripts/env.sh", what)
}

// Root returns the project's root folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "driver", "driver.go")); err == nil {
			return dir
		}
	}
	t.Skip("the test is not running inside the project's source")
	return ""
}

// NeedVectors returns the folder of known-answer vectors.
func NeedVectors(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("PUREGPU_VECTORS")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "vectors")
	}
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no vectors (set PUREGPU_VECTORS): %v", err)
	}
	return dir
}
