package main

import "fmt"

// Go's assembler lacks most floating-point vector instructions, so they are
// written as words, each with its text in Arm's syntax beside it.
type armInstruction struct {
	mnemonic string
	bits     uint32 // on float32, with register 0 throughout
}

var (
	armLanewise = map[operation]armInstruction{
		add: {"fadd", 0x4e20d400}, sub: {"fsub", 0x4ea0d400}, mul: {"fmul", 0x6e20dc00}, div: {"fdiv", 0x6e20fc00},
		maximum: {"fmax", 0x4e20f400}, minimum: {"fmin", 0x4ea0f400},
		atLeast: {"fmax", 0x4e20f400}, atMost: {"fmin", 0x4ea0f400}, subBits: {"sub", 0x6ea08400},
	}
	armBitwise = map[operation]armInstruction{
		andBits: {"and", 0x4e201c00}, orBits: {"orr", 0x4ea01c00}, xorBits: {"eor", 0x6e201c00}, clearBits: {"bic", 0x4e601c00},
	}
	armPairwise = map[operation]armInstruction{
		add: {"faddp", 0x6e20d400}, maximum: {"fmaxp", 0x6e20f400}, minimum: {"fminp", 0x6ea0f400},
	}
	armMultiplyAdd     = armInstruction{"fmla", 0x4e20cc00}
	armMultiplyAddLane = armInstruction{"fmla", 0x4f801000}
	armSquareRoot      = armInstruction{"fsqrt", 0x6ea1f800}
	armGreater         = armInstruction{"fcmgt", 0x6ea0e400}
	armEqual           = armInstruction{"fcmeq", 0x4e20e400}
	armWidenHalf       = armInstruction{"fcvtl", 0x0e217800}
	armRoundToHalf     = armInstruction{"fcvtn", 0x0e216800}
	armShiftLeftLong   = armInstruction{"shll", 0x2e613800}
	armNarrow          = armInstruction{"xtn", 0x0e612800}
)

// word emits an instruction. Its operands are a format for the three registers' numbers.
func (m *neon) word(in armInstruction, operands string, d, n, second vector) {
	const double = 1 << 22
	if m.element == f64 {
		in.bits |= double
	}
	m.untypedWord(in, operands, d, n, second)
}

// untypedWord is word for bitwise instructions, in which the bit for float64 would pick another operation.
func (m *neon) untypedWord(in armInstruction, operands string, d, n, second vector) {
	bits := in.bits | uint32(second)<<16 | uint32(n)<<5 | uint32(d)
	m.emit("WORD $0x%08x // %s %s", bits, in.mnemonic, fmt.Sprintf(operands, d, n, second))
}

// typed picks the spelling for the function's type.
func (m *neon) typed(single, double string) string {
	if m.element == f64 {
		return double
	}
	return single
}

func (m *neon) lanewise(in armInstruction, dst, a, b vector) {
	m.word(in, m.typed("v%d.4s, v%d.4s, v%d.4s", "v%d.2d, v%d.2d, v%d.2d"), dst, a, b)
}

func (m *neon) arrangement() string {
	return map[int]string{2: "H8", 4: "S4", 8: "D2"}[m.element.bytes]
}

func (m *neon) moveElement() string { return m.typed("FMOVS", "FMOVD") }

func (m *neon) zero(dst vector) { m.emit("VMOVI $0, V%d.B16", dst) }

func (m *neon) load(dst vector, from address, stored format) {
	switch stored {
	case f16:
		m.emit("FMOVD %s, F%d", m.memory(from), dst)
		m.word(armWidenHalf, "v%[1]d.4s, v%[2]d.4h", dst, dst, 0)
	case bf16:
		m.emit("FMOVD %s, F%d", m.memory(from), dst)
		m.word(armShiftLeftLong, "v%[1]d.4s, v%[2]d.4h, #16", dst, dst, 0)
	case u8:
		m.emit("FMOVS %s, F%d", m.memory(from), dst)
		m.emit("VUXTL V%d.B8, V%[1]d.H8", dst)
		m.emit("VUXTL V%d.H4, V%[1]d.S4", dst)
	default:
		m.emit("FMOVQ %s, F%d", m.memory(from), dst)
	}
}

func (m *neon) prepareStores(stored format) {
	if stored == bf16 {
		// 0x7fff is both the rounding bias and the NaN.
		m.emit("VDUP %s, V%d.S4", m.register(m.constant(0x7fff)), temp2)
	}
}

func (m *neon) store(to address, src vector, stored format) {
	switch stored {
	case f16:
		m.word(armRoundToHalf, "v%[1]d.4h, v%[2]d.4s", temp0, src, 0)
	case bf16:
		// Adding the last kept bit on top of the bias sends ties to even.
		m.emit("VSHL $15, V%d.S4, V%d.S4", src, temp0)
		m.emit("VUSHR $31, V%d.S4, V%[1]d.S4", temp0)
		m.emit("VADD V%d.S4, V%d.S4, V%[2]d.S4", temp2, temp0)
		m.emit("VADD V%d.S4, V%d.S4, V%[2]d.S4", src, temp0)
		m.emit("VUSHR $16, V%d.S4, V%[1]d.S4", temp0)
		m.lanewise(armEqual, temp1, src, src)
		m.emit("VBIF V%d.B16, V%d.B16, V%d.B16", temp1, temp2, temp0)
		m.word(armNarrow, "v%[1]d.4h, v%[2]d.4s", temp0, temp0, 0)
	default:
		m.emit("FMOVQ F%d, %s", src, m.memory(to))
		return
	}
	m.emit("FMOVD F%d, %s", temp0, m.memory(to))
}

// Arm cores notice a run of whole-line stores, and skip the cache by themselves.
func (m *neon) storeUncached(to address, src vector) { m.store(to, src, m.element) }
func (*neon) fence()                                 {}

func (m *neon) broadcast(dst vector, from address) {
	m.loadFactor(dst, from)
	m.spreadFirstLane(dst)
}

func (m *neon) broadcastFloat16(dst vector, from address) {
	m.load(dst, from, f16)
	m.emit("VDUP V%d.S[0], V%[1]d.S4", dst)
}

func (m *neon) broadcastParam(dst vector, name string) {
	place, _ := m.slot(m.signature.Params().Lookup(name))
	m.emit("%s %s, F%d", m.moveElement(), place, dst)
	m.spreadFirstLane(dst)
}

func (m *neon) spreadFirstLane(dst vector) {
	m.emit("VDUP V%d.%s[0], V%[1]d.%[3]s", dst, m.typed("S", "D"), m.arrangement())
}

func (m *neon) apply(op operation, dst, a, b vector) {
	if in, ok := armBitwise[op]; ok {
		m.untypedWord(in, "v%d.16b, v%d.16b, v%d.16b", dst, a, b)
	} else {
		m.lanewise(armLanewise[op], dst, a, b)
	}
}

func (m *neon) scaleAndAdd(v, factor, term vector) {
	const spare = 31 // no routine that calls this numbers so many
	m.emit("VMOV V%d.B16, V%d.B16", term, spare)
	m.multiplyAdd(spare, v, factor)
	m.emit("VMOV V%d.B16, V%d.B16", spare, v)
}

func (m *neon) squareRoot(dst, src vector) {
	m.word(armSquareRoot, m.typed("v%[1]d.4s, v%[2]d.4s", "v%[1]d.2d, v%[2]d.2d"), dst, src, 0)
}

func (m *neon) less(dst, a, b vector) { m.lanewise(armGreater, dst, b, a) }

func (m *neon) addBits(dst, a, b vector) { m.emit("VADD V%d.S4, V%d.S4, V%d.S4", b, a, dst) }

func (m *neon) rotateBits(dst, src vector, left int) {
	m.emit("VSHL $%d, V%d.%s, V%d.%[3]s", left, src, m.arrangement(), dst)
	m.emit("VSRI $%d, V%d.%s, V%d.%[3]s", 8*m.element.bytes-left, src, m.arrangement(), dst)
}

func (m *neon) shiftBits(dst, src vector, left int) {
	if left < 0 {
		m.emit("VUSHR $%d, V%d.S4, V%d.S4", -left, src, dst)
	} else {
		m.emit("VSHL $%d, V%d.S4, V%d.S4", left, src, dst)
	}
}

func (m *neon) multiplyAdd(sum, a, b vector) { m.lanewise(armMultiplyAdd, sum, a, b) }

func (m *neon) loadFactor(dst vector, from address) {
	m.emit("%s %s, F%d", m.moveElement(), m.memory(from), dst)
}

func (m *neon) addScaled(sum, v, factor vector) {
	m.word(armMultiplyAddLane, m.typed("v%d.4s, v%d.4s, v%d.s[0]", "v%d.2d, v%d.2d, v%d.d[0]"), sum, v, factor)
}

func (m *neon) foldLanes(op operation, v vector) {
	for lanes := segmentBytes / m.element.bytes; lanes > 1; lanes /= 2 {
		m.lanewise(armPairwise[op], v, v, v)
	}
}

func (m *neon) addFirstLaneTo(to address, src vector) {
	m.loadFactor(temp0, to)
	m.emit("%s F%d, F%d", m.typed("FADDS", "FADDD"), temp0, src)
	m.storeFirstLane(to, src)
}

func (m *neon) storeFirstLane(to address, src vector) {
	m.emit("%s F%d, %s", m.moveElement(), src, m.memory(to))
}

func (m *neon) returnFirstLane(src vector) {
	place, _ := m.slot(m.signature.Results().At(0))
	m.emit("%s F%d, %s", m.moveElement(), src, place)
}

func (m *neon) loadSegment(dst vector, from address, _ int) { m.load(dst, from, m.element) }

func (m *neon) interleave(low, high, a, b vector) {
	m.emit("VZIP1 V%[2]d.%[1]s, V%[3]d.%[1]s, V%[4]d.%[1]s", m.arrangement(), b, a, low)
	m.emit("VZIP2 V%[2]d.%[1]s, V%[3]d.%[1]s, V%[4]d.%[1]s", m.arrangement(), b, a, high)
}
