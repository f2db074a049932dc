// Package randprog writes random programs in the kernel language, for testing
// the translator. Each is type-correct, ends, never panics, and has a result that
// Go's specification fixes bit for bit.
package randprog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Program returns the declarations of the program with a seed. They follow
// [Prelude], and include
//
//	func Program<seed>(memory *Record, given Record, in [4]uint64) uint64
//
// which may change *memory, and returns a digest of all that it computed.
func Program(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	for n := range 2 + g.IntN(2) {
		g.helper(fmt.Sprintf("helper%d_%d", seed, n))
	}
	g.begin(nil, 2)
	g.scope = []variable{{name: "memory", typ: pointerTo(tRecord)}, {name: "given", typ: tRecord, fixed: true}}
	g.line("func Program%d(memory *Record, given Record, in [4]uint64) uint64 {\nh := new(in[0])", seed)
	g.statements(9, 3)
	g.mixScope(1)
	g.line("memory.mixInto(h)\nreturn *h\n}")
	return g.text.String()
}

type generator struct {
	*rand.Rand
	text    strings.Builder
	helpers []*function

	// The state of the function being written.
	current   *function
	scope     []variable
	blockBase int // the variables from here on belong to the innermost block
	targets   []*jumpTarget
	labels    int
	callsLeft int // bounds the code that inlining makes
}

type function struct {
	name            string
	params, results []*typ
}

type variable struct {
	name  string
	typ   *typ
	fixed bool // never written
}

// names are few, so that they shadow each other, and most are taken in some target.
var names = []string{
	"x", "y", "x_", "t", "v_t", "out", "inout", "float", "class", "uniform", "sample", "main", "args", "u32",
	"gl_Position", "__shared__", "threadIdx", "π", "φ", "cond", "round", "zero",
}

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

// captured returns the lines that write adds, and leaves them out of the text.
func (g *generator) captured(write func()) string {
	before := g.text.String()
	g.text.Reset()
	write()
	lines := g.text.String()
	g.text.Reset()
	g.text.WriteString(before)
	return lines
}

func (g *generator) begin(f *function, calls int) {
	g.current, g.scope, g.blockBase, g.labels, g.callsLeft = f, nil, 0, 0, calls
}

// declare adds a variable to the innermost block, under a name that is new there.
func (g *generator) declare(t *typ, fixed bool) string {
	name := oneOf(g, names...)
	for slices.ContainsFunc(g.scope[g.blockBase:], func(v variable) bool { return v.name == name }) {
		name += "_"
	}
	g.scope = append(g.scope, variable{name, t, fixed})
	return name
}

// visible returns the variables that no later one hides.
func (g *generator) visible() (all []variable) {
	for i, v := range g.scope {
		if !slices.ContainsFunc(g.scope[i+1:], func(later variable) bool { return later.name == v.name }) {
			all = append(all, v)
		}
	}
	return all
}

func (g *generator) helper(name string) {
	f, focus := &function{name: name}, oneOf(g, dataTypes...)
	g.begin(f, 1)
	// The first parameter gives every type a place, and the next two often alias.
	f.params = []*typ{pointerTo(tRecord), pointerTo(focus), pointerTo(focus)}
	for range g.IntN(3) {
		f.params = append(f.params, oneOf(g, oneOf(g, dataTypes...), sliceOf(oneOf(g, arrays...).elem)))
	}
	params := []string{"h *uint64", "in [4]uint64"}
	for i, t := range f.params {
		if i == 0 {
			g.scope = append(g.scope, variable{name: "memory", typ: t})
			params = append(params, "memory "+t.name)
		} else {
			params = append(params, g.declare(t, false)+" "+t.name)
		}
	}
	var results []string
	for range 1 + g.IntN(2) {
		t := oneOf(g, dataTypes...)
		f.results, results = append(f.results, t), append(results, g.declare(t, false)+" "+t.name)
	}
	if g.chance(25) {
		g.line("//simt:noinline")
	}
	g.line("func %s(%s) (%s) {", name, strings.Join(params, ", "), strings.Join(results, ", "))
	locals := len(g.scope)
	g.line("*%s = %s", g.scope[1].name, g.expr(focus, 2, reading))
	g.mix(g.scope[2].name, g.scope[2].typ)
	g.statements(4, 2)
	g.mixScope(locals)
	if g.chance(50) {
		g.line("return")
	} else {
		g.returnValues()
	}
	g.line("}\n")
	g.helpers = append(g.helpers, f)
}

func (g *generator) returnValues() {
	var values []string
	for _, t := range g.current.results {
		values = append(values, g.expr(t, 2, reading))
	}
	g.line("return %s", strings.Join(values, ", "))
}

// mixScope adds the variables from the given one on to the digest, which also counts as their use.
func (g *generator) mixScope(from int) {
	for _, v := range g.scope[from:] {
		g.mix(v.name, v.typ)
	}
}

func (g *generator) mix(value string, t *typ) {
	switch {
	case t == tRecord:
		g.line("%s.mixInto(h)", value)
	case t == tPair:
		g.line("mix(h, %s.digest())", value)
	case t == tBool:
		g.line("mixBool(h, %s)", value)
	case t.class == float:
		g.line("mix(h, int32(%s))", value)
	case t.class == pointer:
		g.mix("(*"+value+")", t.elem)
	case t.class == slice:
		g.mix(fmt.Sprintf("%s[len(%[1]s)-1]", value), t.elem)
	case t.class == array:
		for i := range t.length {
			g.mix(fmt.Sprintf("%s[%d]", value, i), t.elem)
		}
	default:
		g.line("mix(h, %s)", value)
	}
}
