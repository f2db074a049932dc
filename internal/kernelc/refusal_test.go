package kernelc_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernelc"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// sample is a package with one kernel. A refusal must point at the line that has the mark /*!*/.
type sample struct{ reason, text string }

const mark = "/*!*/"

// inKernel returns a kernel with the given body, and further declarations.
func inKernel(body string, declarations ...string) string {
	return "//simt:kernel\nfunc K(t *simt.Thread, x, y []int32, n int32) {\n" + body + "\n}\n" + strings.Join(declarations, "\n")
}

// body is a refusal within the kernel's one line.
func body(reason, line string, declarations ...string) sample {
	return sample{reason, inKernel(line+mark, declarations...)}
}

func head(reason, options, params string) sample {
	return sample{reason, "//simt:kernel " + options + "\nfunc K(" + params + ") {}" + mark + "\ntype hidden struct{ A int }\ntype Box[T any] struct{ A T }"}
}

func changedTable(change string) sample {
	return sample{"may change here", inKernel("x[0] = table[n]", "var table cells\ntype cells [4]int32", change+mark)}
}

const divergent = "only some threads"

// seat has fields that are the same for all threads beside one that is not.
const seat = `type seat struct{ own [2]struct{ lane, rounds int }; rounds int }
func place(t *simt.Thread) (s seat) { s.own[1].lane, s.rounds = t.LocalX(), t.GroupX(); return s }
func (s *seat) meet(t *simt.Thread) { for range s.rounds + s.own[0].rounds { s.own[1].lane++; t.Barrier() } }`

var refused = []sample{
	body("no nil", "if x == nil {}"),
	body("no nil", "var p *int32; _ = p"),
	body("no nil", "f(nil)", "func f([]int32) {}"),
	body("compare pointers", "if &x[0] == &y[0] {}"),
	body("function literals", "f := func() {}; f()"),
	body("only named functions", "func() {}()"),
	body("function values", "g := f; g()", "func f() {}"),
	body("function values", "g := f[int]; g()", "func f[T any]() {}"),
	body("method values", "g := t.Barrier; g()"),
	body("only named functions", "(*simt.Thread).Barrier(t)"),
	body("interface", "var v any = n; _ = v"),
	body("type any", "_ = any(n)"),
	body("interface", "f(n)", "func f(any) {}"),
	body("interface", "_ = eq[any](n, int64(n))", "func eq[T comparable](a, b T) bool { return a == b }"),
	body("type switches", "switch any(n).(type) {}"),
	body("map[int32]int32", "x[0] = m[n]", "var m map[int32]int32"),
	body("cannot call make", "_ = make([]int32, 3)"),
	body("cannot call append", "x = append(x, 1)"),
	body("cannot call copy", "copy(x, y)"),
	body("cannot call cap", "_ = cap(x)"),
	body("cannot call println", "println(n)"),
	body("[]int32", "for range []int32{1} {}"),
	body("string", `s := "a"; _ = s`),
	body("string", `_ = string(n)`),
	body("ranges only", `for range "ab" {}`),
	body("ranges only", "for range f {}", "func f(func() bool) {}"),
	body("complex", "_ = complex(float32(n), 1)"),
	body("no goto", "again: n++; goto again"),
	body("defer", "defer t.Barrier()"),
	body("no go,", "go t.Barrier()"),
	body("channels", "c <- n", "var c chan int32"),
	body("variadic", "f(1, 2)", "func f(...int) {}"),
	body("two bounds", "x = x[1:2:3]"),
	body("cannot convert", "_ = [2]int32(x)"),
	body("cannot convert", "_ = (*[2]int32)(x)"),
	body("cannot convert", "_ = unsafe.Pointer(&x[0])"),
	body("must keep to", "x = y"),
	body("must keep to", "a, b := n, n; p := &a; if n > 0 { p = &b }; *p = 1"),
	body("no pointers to", "_ = &x"),
	body("no pointers to", "_ = new(&n)"),
	body("no values of type", "var s struct{ p *int32 }; _ = s"),
	body("no values of type", "var a [0]int32; _ = a"),
	body("cannot be copied", "_ = *t"),
	body("cannot be copied", "f(t)", "type P *simt.Thread\nfunc f(p P) { _ = *p }"+mark),
	body("over the limit", "var a [1 << 30]int32; a[n] = 1"),
	body("over the limit", "x[0] = table[n]", "var table [1 << 30]int32"),
	body("over the limit", "var a, b [2000]int32; _ = a == b"),
	body("over the limit", "_ = simt.Load[[2000]int32](x, 0)"),
	body("cannot move", "simt.Store(x, 0, &n)"),
	body("cannot move", "_ = simt.Load[struct{}](x, 0)"),
	body("only on a buffer", "simt.AtomicAdd(&n, 1)"),
	body("only on a buffer", "var a [4]int32; _ = simt.Load[int64](a[:], 0)"),
	body("differ in size", "_ = simt.BitCast[int64](n)"),
	body("whole 32-bit words", "s := simt.Shared[S](t); simt.AtomicAdd(&s.a, 1); s.b = 1", "type S struct{ a int32; b int8 }"),
	body("same shared", "_, _ = simt.Shared[int32](t), simt.Shared[int32](t)"),
	{"cannot return", inKernel("*f(&n) = 1", "func f(p *int32) *int32 { return p }"+mark)},
	{"cannot return", inKernel("f(x)[0] = 1", "func f(s []int32) []int32 { return s[1:] }"+mark)},
	{"no recursion", inKernel("f(n)", "func f(n int32) { if n > 0 { g(n - 1) } }", "func g(n int32) { f(n) }"+mark)},
	body("no recursion", "if n > 0 { K(t, y, x, n-1) }"),
	{"outside the generic", inKernel("f[int]()", "func f[T any]() { type L [2]T; _ = L{} }"+mark)},

	body("may change here", "table[n] = 1", "var table [4]int32"),
	{"made of constants", inKernel("x[0] = seed", "var seed = f()"+mark, "func f() int32 { return 4 }")},
	{"made of constants", inKernel("x[0] = seed", "var seed = primes[at] / int32(at)"+mark, "var at, primes = 1, [2]int32{2, 3}")},
	changedTable("func init() { for i := range table { table[i] = 1 } }"),
	changedTable("func Bump() { table[1]++ }"),
	changedTable("func Set(s []int32) { copy(table[:], s) }"),
	changedTable("func Set() { clear(table[1:]) }"),
	changedTable("func Set() { for _, table[0] = range [1]int32{} {} }"),
	changedTable("func Set() { p := &table; q := p[1:]; q[0] = 1 }"),
	changedTable("func Set() { fill(table[:]) }; func fill[T ~int32](s []T) { s[0] = 1 }"),
	changedTable("func Set() { table.fill() }; func (c *cells) fill() { *c = cells{1} }"),
	changedTable("func Leak() []int32 { return table[:] }"),
	changedTable("var Leak = &table[2]"),
	changedTable("var Leak any = &table"),
	changedTable("func Set() { *(*int8)(unsafe.Pointer(&table)) = 1 }"),

	body(divergent, "if t.LocalX() == 0 { t.Barrier() }"),
	body(divergent, "if t.LocalX() == 0 { t.Barrier() } else { t.Barrier() }"),
	body(divergent, "if t.GlobalX() >= len(x) { return }; t.Barrier()"),
	body(divergent, "for range t.Lane() { t.Barrier() }"),
	body(divergent, "for { t.Barrier(); if x[t.LocalX()] == 0 { break } }"),
	body(divergent, "for range n { if t.LocalX() == 0 { continue }; t.Barrier() }"),
	body(divergent, "all: for range n { t.Barrier(); for i := range 4 { if i == t.LocalY() { break all } } }"),
	body(divergent, "switch t.Subgroup() { case 0: t.Barrier() }"),
	body(divergent, "if t.LocalX() == 0 { n = 1 }; if n > 0 { t.Barrier() }"),
	body(divergent, "for i := 0; i < t.LocalX(); i++ { n++ }; for range n { t.Barrier() }"),
	body(divergent, "for range 2 { if n > 0 { t.Barrier() }; n = int32(t.LocalX()) }"),
	body(divergent, "var a [256]bool; a[t.LocalX()] = true; if a[0] { t.Barrier() }"),
	body(divergent, "s := place(t); for range s.own[0].lane { t.Barrier() }", seat),
	body(divergent, "s := place(t); s.own[t.LocalX()&1].rounds = 1; for range s.own[0].rounds { t.Barrier() }", seat),
	body(divergent, "s := place(t); if s.own[1].lane > 0 { s.rounds++ }; for range s.rounds { t.Barrier() }", seat),
	body(divergent, "if place(t) == (seat{}) { t.Barrier() }", seat),
	body(divergent, "if simt.AtomicAdd(&x[0], 1) == 0 { t.Barrier() }"),
	body(divergent, "if simt.SubgroupSum(t, n) == 0 { t.Barrier() }"),
	body(divergent, "if simt.Abs(float32(t.LocalX())) > 0 { _ = simt.Shuffle(t, n, 0) }"),
	body(divergent, "_ = t.LocalX() > 0 && simt.SubgroupMax(t, n) > 0"),
	body(divergent, "set(t, &n); if n > 0 { t.Barrier() }", "func set(t *simt.Thread, p *int32) { if t.LocalX() > 0 { *p = 1 } }"),
	body(divergent, "if first(t) { t.Barrier() }", "func first(t *simt.Thread) bool { if t.LocalX() == 0 { return true }; return false }"),
	body(divergent, "x = x[t.LocalX():]; for range x { t.Barrier() }"),
	body(divergent, "if x[t.LocalX()] < 0 { panic(0) }; t.Barrier()"),
	body(divergent, "vet(x[t.LocalX()]); t.Barrier()", "func vet(n int32) { if n < 0 { panic(0) } }"),
	{divergent, inKernel("wait(t); if t.LocalX() == 0 { wait(t) }", "func wait(t *simt.Thread) { t.Barrier() }"+mark)},

	head("first parameter", "", "x []int32"),
	head("cannot take", "", "t *simt.Thread, p *int32"),
	head("cannot take", "", "t *simt.Thread, s [][]int32"),
	head("cannot take", "", "t *simt.Thread, s []struct{}"),
	head("cannot name", "", "t *simt.Thread, s []hidden"),
	head("cannot name", "", "t *simt.Thread, b Box[[2]hidden]"),
	head("cannot name", "", "t *simt.Thread, s struct{ a int }"),
	head("9 buffers", "", "t *simt.Thread, a, b, c, d, e, f, g, h, i []byte"),
	head("bytes of arguments", "", "t *simt.Thread, a [1000]int"),
	head("without receiver", "", "t *simt.Thread, a ...int"),
	head("257 threads", "group=257", "t *simt.Thread"),
	head("2048 threads", "group=64x32 limits=extended", "t *simt.Thread"),
	head("along Z", "group=1x1x128", "t *simt.Thread"),
	head("invalid option", "group=0", "t *simt.Thread"),
	head("invalid option", "group=2x2x2x2", "t *simt.Thread"),
	head("invalid option", "arch=80", "t *simt.Thread"),
	{"without receiver", "//simt:kernel\nfunc k(t *simt.Thread) {}" + mark},
	{"without receiver", "//simt:kernel\nfunc K[T any](t *simt.Thread) {}" + mark},
	{"shared memory are over", "//simt:kernel\nfunc K(t *simt.Thread) { simt.Shared[[4097]int32](t)[0] = 1 }" + mark},
	{"multiple of 64", "//simt:kernel group=32\nfunc K(t *simt.Thread) { _ = t.Lane() }" + mark},
	{"room for 7", "//simt:kernel\nfunc K(t *simt.Thread, a, b, c, d, e, f, g, h []byte) { panic(0) }" + mark},
	{"unknown directive", "//simt:kernal " + mark + "\nfunc K(t *simt.Thread) {}"},
	{"directly before a function", "//simt:kernel " + mark + "\n\nfunc K(t *simt.Thread) {}"},
	{"directly before a function", "//simt:kernel\n//simt:kernel " + mark + "\nfunc K(t *simt.Thread) {}"},
	{"directly before a loop", inKernel("//simt:unroll " + mark + "\nn++")},
	{"takes no options", inKernel("//simt:unroll 4 " + mark + "\nfor range 8 {}")},
	{"Metal has no float64", "//simt:kernel only=metal\nfunc K(t *simt.Thread, x []float64) { x[0]++ }" + mark},
	{"sample.glsl", "//simt:glsl\nfunc f() {}" + mark + "\n\n//simt:kernel only=vulkan\nfunc K(t *simt.Thread) { f() }"},
	{"needs source=", "//simt:cuda arch=80\ntype K func(t *simt.Thread)" + mark},
	{"absent.cu", "//simt:cuda arch=80 source=absent.cu\ntype K func(t *simt.Thread)" + mark},
	{"names no buffer", "//simt:cuda arch=80 source=absent.cu writes=y\ntype K func(t *simt.Thread, x []byte)" + mark},
}

// accepted holds what is close to a refusal, or to what a vendor's compiler rejects.
var accepted = []string{
	inKernel(`
		if n > 0 && t.GroupX() < len(x) && x[t.GroupX()] > 0 { t.Barrier() }
		for i := t.LocalX(); i < len(x); i += 256 { if x[i] == 0 { break } }
		leaveEarly(t)
		for range t.SubgroupSize() { t.Barrier() }
		if false { defer t.Barrier() }
		other := t
		other.Barrier()
		s := place(t)
		s.meet(t)
		s.meet(t)`, seat,
		"func leaveEarly(t *simt.Thread) { if t.LocalX() == 0 { return } }"),
	inKernel(`
		p := &table
		x[0] = p.last() + first(table[1:]) + table[:][9] + table[zero] + n/zero + quotient[int32]() + n<<2.0 + Copy()[0]
		var a, b [300]uint8
		a[n] = 1
		if a == b && (struct{}{}) == struct{}{} { x[1] = int32(float32(huge)) }
		switch n { case 0: fallthrough;; default: x[2] = derived[n] }`,
		"type cells [4]int32\nvar table, zero, huge = cells{1, 2}, int32(0), 1e300\nvar derived = [2]int32{table[1], zero}",
		"func (c *cells) last() int32 { return c[3] }",
		"func first[T any](s []T) T { for _, x := range s { return x }; return s[len(s)-1] }",
		"func quotient[T ~int32]() T { return T(1) / T(0) }",
		"func Copy() cells { c := table; c[0]++; return c }",
		"func Save(s []int32) []int32 { copy(s, table[:]); return append(s, table[:]...) }"),
}

func sampleFile(text string) string {
	return fmt.Sprintf("package sample\nimport (%q; \"unsafe\")\nvar _ simt.Thread; var _ unsafe.Pointer\n\n%s\n", source.SimtPath, text)
}

// loadSamples returns a function that translates the ith of texts, each a package of its own.
func loadSamples(t *testing.T, texts []string) func(i int, options kernelc.Options) (*kernelc.Translation, error) {
	overlay := map[string][]byte{}
	var folders []string
	for i, text := range texts {
		folders = append(folders, virtualPackage(t, fmt.Sprint("sample", i)))
		overlay[filepath.Join(folders[i], "sample.go")] = []byte(sampleFile(text))
	}
	loaded, err := source.Load(".", overlay, folders...)
	check(t, err)
	return func(i int, options kernelc.Options) (*kernelc.Translation, error) {
		for _, root := range loaded.Roots {
			if filepath.Base(root.PkgPath) == filepath.Base(folders[i]) {
				kernels, err := loaded.Kernels(root)
				if err != nil {
					return nil, err
				}
				return kernelc.Translate(loaded, kernels[0], options)
			}
		}
		return nil, errors.New("the sample was not loaded")
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	var texts []string
	for _, s := range refused {
		texts = append(texts, s.text)
	}
	translate := loadSamples(t, texts)
	for i, s := range refused {
		file := sampleFile(s.text)
		line := 1 + strings.Count(file[:strings.LastIndex(file, mark)], "\n")
		_, err := translate(i, kernelc.Options{})
		refusal, ok := errors.AsType[*source.Error](err)
		if !ok || !strings.Contains(refusal.Reason, s.reason) || filepath.Base(refusal.Pos.Filename) != "sample.go" || refusal.Pos.Line != line {
			t.Errorf("got %v, want %q on line %d of\n%s", err, s.reason, line, file)
		}
		// A checked build has a buffer more, so that the limit on those does not apply.
		if _, err := translate(i, kernelc.Options{Checked: true}); err == nil && s.reason != "room for 7" {
			t.Errorf("a checked build accepts\n%s", file)
		}
	}
}

func TestNearRefusalsCompile(t *testing.T) {
	t.Parallel()
	translate := loadSamples(t, accepted)
	for i := range accepted {
		for _, checked := range []bool{false, true} {
			translation, err := translate(i, kernelc.Options{Checked: checked})
			check(t, err)
			for tool, format := range map[string]driver.Format{"glslangValidator": driver.SPIRV, "nvcc": driver.PTX} {
				t.Run(fmt.Sprintf("%d/checked=%t/%s", i, checked, tool), func(t *testing.T) { compiledBy(tool, format)(t, translation) })
			}
		}
	}
}
