package main

// A machine is an instruction set seen through the few operations that the
// routines need, so that each routine is written once. Results come first among
// the operands, as in an assignment.
type machine interface {
	describe() traits
	// begin starts a function whose arithmetic is on the given type.
	begin(name, signature string, element format)
	end()
	assembly() ([]byte, error)

	control
	vectors
}

type traits struct {
	name        string // of the set
	suffix      string // of its functions
	arch        string
	vectorBytes int
	// tileVectors is the width of the widest MatMul tile that fits the registers.
	tileVectors int
	// bypassesCache says that storeUncached differs from store.
	bypassesCache bool
	// narrowSuffix names the set that serves this one where vectors have at most 32 bytes.
	narrowSuffix string
}

// control is the operations on integers, pointers and the flow of control. Each
// one that returns a scalar takes a new register.
type control interface {
	param(name string) scalar
	// local returns the address of the function's only scratch space.
	local(bytes int) scalar
	constant(value int) scalar
	clone(s scalar) scalar
	set(dst, src scalar)
	advance(dst, by scalar)
	advanceBy(dst scalar, by int)

	label(name string)
	jump(label string)
	jumpIfLess(s scalar, limit int, label string)
	jumpIfAtLeast(s scalar, limit int, label string)
	// repeat decrements counter, and jumps unless it has reached zero.
	repeat(counter scalar, label string)
	prefetch(from address)
	// prefetchFar fills the second-level cache, which can wait for more lines at once than the first.
	prefetchFar(from address)
}

// vectors is the operations on vector registers, which routines number by
// themselves. Maximum, minimum, foldLanes and the narrow formats overwrite
// registers 13 to 15.
type vectors interface {
	zero(dst vector)
	// load and store convert between a format in memory and the function's type.
	load(dst vector, from address, stored format)
	store(to address, src vector, stored format)
	// prepareStores comes once before any store, and after any other overwriting operation.
	prepareStores(stored format)
	storeUncached(to address, src vector)
	fence()
	broadcast(dst vector, from address)
	broadcastParam(dst vector, name string)
	// broadcastFloat16 may read 8 bytes.
	broadcastFloat16(dst vector, from address)

	apply(op operation, dst, a, b vector)
	multiplyAdd(sum, a, b vector)
	// scaleAndAdd sets v to v*factor + term.
	scaleAndAdd(v, factor, term vector)
	squareRoot(dst, src vector)
	// less sets every bit of the lanes where a < b, and clears the others.
	less(dst, a, b vector)
	// shiftBits shifts 32-bit lanes, to the right if left is negative.
	shiftBits(dst, src vector, left int)
	// addBits adds 32-bit integers.
	addBits(dst, a, b vector)
	// rotateBits rotates lanes as wide as the function's type into another register. It may overwrite register 13.
	rotateBits(dst, src vector, left int)
	// loadFactor reads one element, in whichever form addScaled takes.
	loadFactor(dst vector, from address)
	addScaled(sum, v, factor vector)

	// foldLanes combines all lanes into the first.
	foldLanes(op operation, v vector)
	addFirstLaneTo(to address, src vector)
	storeFirstLane(to address, src vector)
	returnFirstLane(src vector)

	// loadSegment reads the given 16 bytes of a vector. The first clears the others.
	loadSegment(dst vector, from address, segment int)
	// interleave alternates the elements of a and b within each segment.
	interleave(low, high, a, b vector)
}

type (
	scalar int // counted from 1
	vector int
)

// The registers that a machine may overwrite.
const (
	temp0 vector = 13 + iota
	temp1
	temp2
)

// address is base + index + offset, in bytes. The index is optional.
type address struct {
	base, index scalar
	offset      int
}

func at(base scalar, offset int) address { return address{base: base, offset: offset} }

type operation string

// The operations, named as in package arith.
const (
	add     operation = "Add"
	sub     operation = "Sub"
	mul     operation = "Mul"
	div     operation = "Div"
	maximum operation = "Maximum"
	minimum operation = "Minimum"
)

// The operations that only formulas use.
const (
	// atLeast and atMost are a quicker maximum and minimum, where b is no NaN.
	atLeast   operation = "atLeast"
	atMost    operation = "atMost"
	andBits   operation = "andBits"
	orBits    operation = "orBits"
	xorBits   operation = "xorBits"
	clearBits operation = "clearBits"
	subBits   operation = "subBits" // as 32-bit integers
)

type format struct {
	name, goType string
	bytes        int
}

var (
	f32  = format{"Float32", "float32", 4}
	f64  = format{"Float64", "float64", 8}
	f16  = format{"Float16", "uint16", 2}
	bf16 = format{"BFloat16", "uint16", 2}
	u16  = format{"Uint16", "uint16", 2}
	u8   = format{"Uint8", "uint8", 1} // loads as the bits of 32-bit integers
)

const (
	lineBytes    = 64
	segmentBytes = 16
)
