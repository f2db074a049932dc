package webgpu

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/dl"
	"github.com/puregpu/puregpu/internal/testenv"
)

func compileC(t *testing.T, source string, flags ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.NeedTool(t, "g++"), append(flags, "-x", "c++", "-")...)
	command.Stdin = strings.NewReader(source)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestBindingsMatchHeaders(t *testing.T) {
	testenv.NeedToolFile(t, "include/webgpu.h")
	source := fmt.Sprintf("#include %q\n", testenv.NeedToolFile(t, "include/wgpu.h"))
	assert := func(format string, args ...any) { source += fmt.Sprintf("static_assert("+format+");\n", args...) }

	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "abi.go", nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	// Imports are not resolved, and the declarations of interest use none.
	pkg, _ := (&types.Config{IgnoreFuncBodies: true, Error: func(error) {}}).Check("webgpu", positions, []*ast.File{file}, nil)
	inC := map[int][]string{}
	for _, comment := range file.Comments {
		inC[positions.Position(comment.Pos()).Line] = strings.Fields(comment.Text())
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		twins := inC[positions.Position(object.Pos()).Line]
		structure, isStruct := object.Type().Underlying().(*types.Struct)
		constant, isConstant := object.(*types.Const)
		if len(twins) == 0 && (isConstant || isStruct && name != "functions") {
			t.Errorf("%s has no name in C", name)
		}
		for _, twin := range twins {
			if isConstant {
				assert("%s == %s", twin, constant.Val())
			} else {
				assertLayout(assert, twin, structure)
			}
		}
	}
	for field := range reflect.TypeFor[functions]().Fields() {
		assert("sizeof(&wgpu%s)", field.Name)
	}
	compileC(t, source, "-std=c++17", "-fsyntax-only")
}

func assertLayout(assert func(string, ...any), name string, structure *types.Struct) {
	sizes, fields := types.SizesFor("gc", "amd64"), slices.Collect(structure.Fields())
	assert("sizeof(%s) == %d", name, sizes.Sizeof(structure))
	for i, offset := range sizes.Offsetsof(fields) {
		if member := cmp.Or(reflect.StructTag(structure.Tag(i)).Get("c"), fields[i].Name()); member != "_" {
			assert("offsetof(%[1]s, %[2]s) == %[3]d && sizeof(%[1]s::%[2]s) == %[4]d", name, member, offset, sizes.Sizeof(fields[i].Type()))
		}
	}
}

func TestUnusableLibrariesAreRefused(t *testing.T) {
	if !dl.Supported {
		t.Skip("this build loads no libraries")
	}
	for reason, source := range map[string]string{
		"missing.so":                         "",
		"is not wgpu-native":                 "int other;",
		"29.0.1.0, and only version 27":      `extern "C" unsigned wgpuGetVersion() { return 0x1d000100; }`,
		"has no function wgpuCreateInstance": `extern "C" unsigned wgpuGetVersion() { return 0x1b000000; }`,
	} {
		path := filepath.Join(t.TempDir(), "missing.so")
		if source != "" {
			path = filepath.Join(t.TempDir(), "library.so")
			compileC(t, source, "-shared", "-fPIC", "-o", path)
		}
		if _, err := New(Options{Library: path}).Open(0); !errors.Is(err, driver.ErrBackendNotAvail) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestBaselineHasNoMoreThanTheStandardPromises(t *testing.T) {
	r := newRig(t, baselineDriver)
	info := r.Info()
	if has := info.Capabilities; len(r.features) > 0 || has.Float64 || has.MaxSharedMemory != 16<<10 || has.MaxBufferSize != 128<<20 ||
		info.MaxWorkgroupSize != 256 || info.SIMDWidth != emulatedWidth {
		t.Errorf("got %#v", info)
	}
	if _, err := r.Alloc(128<<20 + 1); !errors.Is(err, driver.ErrOutOfMemory) {
		t.Errorf("a buffer over the limit gave %v", err)
	}
	if _, err := baselineDriver.Open(1000); !errors.Is(err, driver.ErrBackendNotAvail) {
		t.Errorf("a device that does not exist gave %v", err)
	}
}

func TestALostDeviceGetsNoMoreCalls(t *testing.T) {
	r := newRig(t, fullDriver)
	x := r.buffer(make([]byte, 4))
	pending := r.record(r.s)
	notify(r.lostListener, 0, 0, "unplugged")
	for _, err := range []error{pending.Wait(), r.s.Zero(x), r.s.Record(pending)} {
		if !errors.Is(err, driver.ErrDeviceLost) || !strings.Contains(err.Error(), "unplugged") {
			t.Errorf("got %v", err)
		}
	}
}
