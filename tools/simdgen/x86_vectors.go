package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instruction takes its operands in the order of Go's assembler: the result last.
type instruction = func(...operand.Op)

// part returns the first bytes of a register.
func part(v vector, bytes int) reg.Register {
	return reg.Vector.Lookup(reg.Index(v), map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[bytes])
}

func (m *x86) whole(v vector) reg.Register { return part(v, m.vectorBytes) }

func (m *x86) is512() bool { return m.vectorBytes == 64 }

// typed picks the form of an instruction for the function's type.
func (m *x86) typed(single, double instruction) instruction {
	if m.element == f64 {
		return double
	}
	return single
}

func (m *x86) zero(dst vector) { m.asm.VXORPS(m.whole(dst), m.whole(dst), m.whole(dst)) }

func (m *x86) load(dst vector, from address, stored format) {
	switch v := m.whole(dst); stored {
	case f16:
		m.asm.VCVTPH2PS(m.memory(from), v)
	case bf16:
		m.asm.VPMOVZXWD(m.memory(from), v)
		m.asm.VPSLLD(operand.U8(16), v, v)
	case u8:
		m.asm.VPMOVZXBD(m.memory(from), v)
	default:
		m.asm.VMOVUPS(m.memory(from), v)
	}
}

func (m *x86) prepareStores(stored format) {
	if stored == bf16 {
		// 0x7fff is both the rounding bias and the NaN.
		r := m.asm.GP32()
		m.asm.MOVL(operand.U32(0x7fff), r)
		m.asm.VMOVD(r, part(temp2, 16))
		m.asm.VPBROADCASTD(part(temp2, 16), m.whole(temp2))
	}
}

func (m *x86) store(to address, src vector, stored format) {
	const toNearestEven = operand.U8(0)
	switch stored {
	case f16:
		half := part(temp0, m.vectorBytes/2) // converting straight to memory is slow on some processors
		m.asm.VCVTPS2PH(toNearestEven, m.whole(src), half)
		m.asm.VMOVUPS(half, m.memory(to))
	case bf16:
		m.storeBFloat16(m.memory(to), m.whole(src))
	default:
		m.asm.VMOVUPS(m.whole(src), m.memory(to))
	}
}

func (m *x86) storeBFloat16(to operand.Mem, x reg.Register) {
	const unordered = operand.U8(3)
	rounded, bias := m.whole(temp0), m.whole(temp2)
	// Adding the last kept bit on top of the bias sends ties to even.
	m.asm.VPSLLD(operand.U8(15), x, rounded)
	m.asm.VPSRLD(operand.U8(31), rounded, rounded)
	m.asm.VPADDD(bias, rounded, rounded)
	m.asm.VPADDD(x, rounded, rounded)
	m.asm.VPSRLD(operand.U8(16), rounded, rounded)
	if m.is512() {
		m.asm.VCMPPS(unordered, x, x, reg.K1)
		m.asm.VMOVAPS(bias, reg.K1, rounded)
		m.asm.VPMOVDW(rounded, to)
		return
	}
	m.asm.VCMPPS(unordered, x, x, m.whole(temp1))
	m.asm.VBLENDVPS(m.whole(temp1), bias, rounded, rounded)
	low, high := part(temp0, 16), part(temp1, 16)
	m.asm.VEXTRACTI128(operand.U8(1), rounded, high)
	m.asm.VPACKUSDW(high, low, low)
	m.asm.VMOVUPS(low, to)
}

func (m *x86) storeUncached(to address, src vector) { m.asm.VMOVNTPS(m.whole(src), m.memory(to)) }

func (m *x86) fence() { m.asm.SFENCE() }

func (m *x86) broadcast(dst vector, from address) {
	m.typed(m.asm.VBROADCASTSS, m.asm.VBROADCASTSD)(m.memory(from), m.whole(dst))
}

func (m *x86) broadcastFloat16(dst vector, from address) {
	half := part(dst, m.vectorBytes/2)
	m.asm.VPBROADCASTW(m.memory(from), half)
	m.asm.VCVTPH2PS(half, m.whole(dst))
}

func (m *x86) broadcastParam(dst vector, name string) {
	slot, err := m.asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	m.typed(m.asm.VBROADCASTSS, m.asm.VBROADCASTSD)(slot.Addr, m.whole(dst))
}

func (m *x86) apply(op operation, dst, a, b vector) { m.applyToPart(op, dst, a, b, m.vectorBytes) }

func (m *x86) applyToPart(op operation, dst, a, b vector, bytes int) {
	emit := map[operation]instruction{
		add:       m.typed(m.asm.VADDPS, m.asm.VADDPD),
		sub:       m.typed(m.asm.VSUBPS, m.asm.VSUBPD),
		mul:       m.typed(m.asm.VMULPS, m.asm.VMULPD),
		div:       m.typed(m.asm.VDIVPS, m.asm.VDIVPD),
		maximum:   m.typed(m.asm.VMAXPS, m.asm.VMAXPD),
		minimum:   m.typed(m.asm.VMINPS, m.asm.VMINPD),
		atLeast:   m.typed(m.asm.VMAXPS, m.asm.VMAXPD),
		atMost:    m.typed(m.asm.VMINPS, m.asm.VMINPD),
		andBits:   m.asm.VANDPS,
		orBits:    m.asm.VORPS,
		xorBits:   m.asm.VXORPS,
		clearBits: m.asm.VANDNPS,
		subBits:   m.asm.VPSUBD,
	}[op]
	result, x, y := part(dst, bytes), part(a, bytes), part(b, bytes)
	if op == atLeast || op == atMost || op == clearBits {
		x, y = y, x // the second operand is the one whose NaN, or whose bits, survive
	}
	if op != maximum && op != minimum {
		emit(y, x, result)
		return
	}
	// These instructions return their second operand for a NaN or for two zeros.
	// The bits of both orders together are a NaN if either is, and -0 if either is.
	one, other := part(temp0, bytes), part(temp1, bytes)
	emit(y, x, one)
	emit(x, y, other)
	m.asm.VORPS(one, other, result)
	if op == maximum {
		// The orders differ by -0 for mixed zeros, and subtracting that gives +0.
		m.asm.VXORPS(one, other, one)
		m.typed(m.asm.VSUBPS, m.asm.VSUBPD)(one, result, result)
	}
}

func (m *x86) multiplyAdd(sum, a, b vector) {
	m.typed(m.asm.VFMADD231PS, m.asm.VFMADD231PD)(m.whole(b), m.whole(a), m.whole(sum))
}

func (m *x86) scaleAndAdd(v, factor, term vector) {
	m.typed(m.asm.VFMADD213PS, m.asm.VFMADD213PD)(m.whole(term), m.whole(factor), m.whole(v))
}

func (m *x86) squareRoot(dst, src vector) {
	m.typed(m.asm.VSQRTPS, m.asm.VSQRTPD)(m.whole(src), m.whole(dst))
}

func (m *x86) less(dst, a, b vector) {
	const lessThan = operand.U8(1)
	compare := m.typed(m.asm.VCMPPS, m.asm.VCMPPD)
	if !m.is512() {
		compare(lessThan, m.whole(b), m.whole(a), m.whole(dst))
		return
	}
	compare(lessThan, m.whole(b), m.whole(a), reg.K1)
	if m.element == f64 {
		m.asm.VPMOVM2Q(reg.K1, m.whole(dst))
	} else {
		m.asm.VPMOVM2D(reg.K1, m.whole(dst))
	}
}

func (m *x86) shiftBits(dst, src vector, left int) {
	if left < 0 {
		m.asm.VPSRLD(operand.U8(-left), m.whole(src), m.whole(dst))
	} else {
		m.asm.VPSLLD(operand.U8(left), m.whole(src), m.whole(dst))
	}
}

func (m *x86) addBits(dst, a, b vector) { m.asm.VPADDD(m.whole(b), m.whole(a), m.whole(dst)) }

func (m *x86) rotateBits(dst, src vector, left int) {
	if m.is512() {
		m.typed(m.asm.VPROLD, m.asm.VPROLQ)(operand.U8(left), m.whole(src), m.whole(dst))
		return
	}
	if left%8 == 0 {
		m.asm.VPSHUFB(m.byteRotation(left/8), m.whole(src), m.whole(dst))
		return
	}
	m.typed(m.asm.VPSRLD, m.asm.VPSRLQ)(operand.U8(8*m.element.bytes-left), m.whole(src), m.whole(temp0))
	m.typed(m.asm.VPSLLD, m.asm.VPSLLQ)(operand.U8(left), m.whole(src), m.whole(dst))
	m.asm.VPOR(m.whole(temp0), m.whole(dst), m.whole(dst))
}

func (m *x86) move(dst, src vector) { m.asm.VMOVAPS(m.whole(src), m.whole(dst)) }

// logic sets each bit of v to the bit of table that those of v, b and c number. It needs AVX-512.
func (m *x86) logic(table uint8, v, b, c vector) {
	m.asm.VPTERNLOGQ(operand.U8(table), m.whole(c), m.whole(b), m.whole(v))
}

// byteRotation returns the shuffle that rotates each element by whole bytes.
func (m *x86) byteRotation(left int) operand.Mem {
	return m.byteShuffle(fmt.Sprint("rotate", left), func(i int) int { return (i + m.element.bytes - left) % m.element.bytes })
}

func (m *x86) reverseBytes(v vector) {
	m.asm.VPSHUFB(m.byteShuffle("reverse", func(i int) int { return m.element.bytes - 1 - i }), m.whole(v), m.whole(v))
}

// addWords and shiftWordsRight work on integers as wide as the function's type.
func (m *x86) addWords(sum, term vector) {
	m.typed(m.asm.VPADDD, m.asm.VPADDQ)(m.whole(term), m.whole(sum), m.whole(sum))
}

func (m *x86) shiftWordsRight(dst, src vector, count int) {
	m.typed(m.asm.VPSRLD, m.asm.VPSRLQ)(operand.U8(count), m.whole(src), m.whole(dst))
}

// byteShuffle returns the shuffle that takes byte i of each element from its byte source(i).
func (m *x86) byteShuffle(stem string, source func(i int) int) operand.Mem {
	size := m.element.bytes
	name := fmt.Sprintf("%sOf%d", stem, size)
	if _, known := m.tables[name]; !known {
		m.tables[name] = m.asm.StaticGlobal(name)
		m.asm.DataAttributes(attr.RODATA | attr.NOPTR)
		for word := range m.vectorBytes / 8 {
			var order uint64
			for i := 8*word + 7; i >= 8*word; i-- {
				order = order<<8 | uint64((i-i%size+source(i%size))%segmentBytes)
			}
			m.asm.AppendDatum(operand.U64(order))
		}
	}
	return m.tables[name]
}

func (m *x86) loadFactor(dst vector, from address) { m.broadcast(dst, from) }

func (m *x86) addScaled(sum, v, factor vector) { m.multiplyAdd(sum, v, factor) }

func (m *x86) foldLanes(op operation, v vector) {
	for half := m.vectorBytes / 2; half >= m.element.bytes; half /= 2 {
		switch half {
		case 32:
			m.asm.VEXTRACTF64X4(operand.U8(1), part(v, 64), part(temp2, 32))
		case 16:
			m.asm.VEXTRACTF128(operand.U8(1), part(v, 32), part(temp2, 16))
		default:
			m.asm.VPSRLDQ(operand.U8(half), part(v, 16), part(temp2, 16))
		}
		m.applyToPart(op, v, v, temp2, max(half, 16))
	}
}

func (m *x86) addFirstLaneTo(to address, src vector) {
	m.typed(m.asm.VADDSS, m.asm.VADDSD)(m.memory(to), part(src, 16), part(src, 16))
	m.storeFirstLane(to, src)
}

func (m *x86) storeFirstLane(to address, src vector) {
	m.typed(m.asm.VMOVSS, m.asm.VMOVSD)(part(src, 16), m.memory(to))
}

func (m *x86) returnFirstLane(src vector) {
	m.asm.VZEROUPPER() // avo stores with SSE, which is slow after wide instructions
	m.asm.Store(part(src, 16), m.asm.ReturnIndex(0))
}

func (m *x86) loadSegment(dst vector, from address, segment int) {
	if segment == 0 {
		m.asm.VMOVUPS(m.memory(from), part(dst, 16))
	} else {
		m.asm.VINSERTF128(operand.U8(segment), m.memory(from), m.whole(dst), m.whole(dst))
	}
}

func (m *x86) interleave(low, high, a, b vector) {
	pair := map[int][2]instruction{
		2: {m.asm.VPUNPCKLWD, m.asm.VPUNPCKHWD},
		4: {m.asm.VPUNPCKLDQ, m.asm.VPUNPCKHDQ},
		8: {m.asm.VPUNPCKLQDQ, m.asm.VPUNPCKHQDQ},
	}[m.element.bytes]
	pair[0](m.whole(b), m.whole(a), m.whole(low))
	pair[1](m.whole(b), m.whole(a), m.whole(high))
}
