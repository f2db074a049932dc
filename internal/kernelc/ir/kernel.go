package ir

// Kernel is one entry point with all that it reaches.
type Kernel struct {
	Name      string
	GroupSize [3]int
	// Resident is how many groups should fit on one multiprocessor, or 0.
	Resident int
	Buffers  []*Memory
	Args     *Memory
	Entry    *Func
	Faults   []string
	// GLSL holds the hand-written files that define its functions marked InGLSL.
	GLSL []string

	SharedBytes   int
	UsesFloat64   bool
	UsesSubgroups bool
	// Cooperative reports a barrier or a shuffle.
	Cooperative bool
}

// Space says where a variable or a memory lives.
type Space int

// The spaces.
const (
	Local     Space = iota // a variable or parameter of a function
	Reference              // a parameter that stands for the caller's variable, and aliases no other
	Shared                 // one for each group
	Table                  // a constant
	Buffer                 // a Memory that a launch binds
	Arguments              // the read-only Memory that holds a launch's values
)

// Var is a typed variable. Its name is a valid identifier in every target,
// and unique within its function or, for a global, its kernel.
type Var struct {
	Name  string
	T     *Type
	Space Space
	Init  Expr // of a Table
}

// Memory is storage addressed by byte offsets, in Go's layout. Outside buffers
// it is an array of 32-bit words, accessed in whole words.
type Memory struct {
	Name    string
	Space   Space
	Words   int // unless a Buffer
	Written bool
	Atomic  bool
}

// Func is a function. It is never recursive.
type Func struct {
	Name     string
	Params   []*Var
	Result   *Type // nil for none
	NoInline bool
	// Intrinsic, such as "math.Sqrt", lets a printer use the target's own form in
	// place of Body. Where Body is nil, it must.
	Intrinsic string
	// InGLSL makes Intrinsic the name of a function in Kernel.GLSL.
	InGLSL bool
	Body   []Stmt
}
