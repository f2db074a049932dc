package metalsim

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"
)

type compileOptions struct {
	language          uintptr
	fastMath, fastLib bool
}

func newCompileOptions(c *call) uintptr {
	return c.newObject("MTLCompileOptions", &compileOptions{fastMath: true, fastLib: true}, nil).owned()
}

// languages has the macOS that brought each MTLLanguageVersion.
var languages = map[uintptr]int{0x20003: 11, 0x20004: 12, 0x30000: 13, 0x30001: 14, 0x30002: 15}

func setOption(set func(c *call, o *compileOptions, value uintptr)) method {
	return func(c *call) uintptr {
		set(c, c.self.value.(*compileOptions), c.args[0])
		return 0
	}
}

var compileOptionsMethods = methods{
	"setLanguageVersion:": setOption(func(c *call, o *compileOptions, version uintptr) {
		require(languages[version] != 0 && languages[version] <= c.options.MacOS, "macOS %d has no language %#x", c.options.MacOS, version)
		o.language = version
	}),
	"setFastMathEnabled:":            setOption(func(_ *call, o *compileOptions, on uintptr) { o.fastMath, o.fastLib = on != 0, on != 0 }),
	"setMathMode:":                   setOption(func(_ *call, o *compileOptions, mode uintptr) { o.fastMath = mode != 0 }),
	"setMathFloatingPointFunctions:": setOption(func(_ *call, o *compileOptions, set uintptr) { o.fastLib = set != 1 }),
}

const metallibMagic = "stand-in metallib\n"

// Metallib returns what the stand-in takes for the binary of some MSL. It refuses a real one.
func Metallib(source string) []byte { return []byte(metallibMagic + source) }

func newLibraryWithSource(c *call) uintptr {
	options := c.object(1, "MTLCompileOptions").value.(*compileOptions)
	require(!options.fastMath && !options.fastLib, "fast math is on")
	require(options.language != 0, "the language would depend on how the program was linked")
	return c.newLibrary(c.text(0), 2)
}

func newLibraryWithData(c *call) uintptr {
	source, ok := strings.CutPrefix(string(c.object(0, "dispatch_data").value.([]byte)), metallibMagic)
	if !ok {
		c.output(1, c.newError(1, "Invalid library file"))
		return 0
	}
	return c.newLibrary(source, 1)
}

func (c *call) newLibrary(source string, errorArg int) uintptr {
	c.mu.Unlock()
	functions, err := compile(source)
	c.mu.Lock()
	if err != nil {
		c.output(errorArg, c.newError(3, err.Error()))
		return 0
	}
	c.output(errorArg, c.newError(4, "Compilation succeeded with warnings"))
	return c.newObject("MTLLibrary", functions, nil).owned()
}

func newFunction(c *call) uintptr {
	functions, name := c.self.value.([]*function), c.text(0)
	i := slices.IndexFunc(functions, func(f *function) bool { return f.name == name })
	if i < 0 {
		return 0
	}
	f := functions[i]
	return c.newObject("MTLFunction", f, properties{
		"functionType": f.kind, "functionConstantsDictionary": make([]properties, f.constants),
	}).owned()
}

type pipeline struct {
	*function
	gpu        *gpu
	maxThreads int
}

func (c *call) newPipeline(errorArg int) uintptr {
	f, g := c.object(0, "MTLFunction").value.(*function), c.self.value.(*gpu)
	require(f.kind == kernelFunction, "%s is not a kernel", f.name)
	require(f.constants == 0, "%s has function constants without values", f.name)
	if f.usesMatrices && !slices.Contains(g.Families, 1007) {
		c.output(errorArg, c.newError(2, "SC compilation failure: there is a call to an undefined label"))
		return 0
	}
	p := &pipeline{f, g, min(cmp.Or(f.maxThreads, 1024), c.options.MaxThreads)}
	return c.newObject("MTLComputePipelineState", p, properties{
		"maxTotalThreadsPerThreadgroup": p.maxThreads, "threadExecutionWidth": g.Width,
	}).owned()
}

// reflect lists a function's bindings, last first, since Metal promises no order.
func (s *Sim) reflect(f *function) (bindings []properties) {
	layouts := new([slotCount][2]int)
	p := &params{entry: f.entry | describeEntry}
	p.slots[0] = unsafe.Pointer(layouts)
	require(s.run(f, [2][3]uint32{{1, 1, 1}, {1, 1, 1}}, p) == "", "the kernel does not describe itself")
	for _, b := range slices.Backward(f.bindings) {
		answers := properties{"name": b.name, "index": b.index, "type": 1}
		if b.isBuffer {
			answers["type"], answers["access"] = 0, map[bool]int{true: 1}[b.writable]
			answers["bufferDataSize"], answers["bufferAlignment"] = layouts[b.index][0], layouts[b.index][1]
		}
		bindings = append(bindings, answers)
	}
	return bindings
}
