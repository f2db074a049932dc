package main

import (
	"bytes"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86 is AVX2 with FMA and F16C, or AVX-512 F and DQ, written through avo.
type x86 struct {
	traits
	asm     *build.Context
	element format
	scalars []reg.Register
	tables  map[string]operand.Mem
}

func newAVX2() *x86 {
	return &x86{asm: build.NewContext(), tables: map[string]operand.Mem{}, traits: traits{
		name: "avx2", suffix: "AVX2", arch: "amd64", vectorBytes: 32, tileVectors: 2, bypassesCache: true, narrowSuffix: "AVX2",
	}}
}

func newAVX512() *x86 {
	m := newAVX2()
	m.name, m.suffix, m.vectorBytes, m.tileVectors = "avx512", "AVX512", 64, 4
	return m
}

func (m *x86) describe() traits { return m.traits }

func (m *x86) begin(name, signature string, element format) {
	m.element, m.scalars = element, []reg.Register{nil}
	m.asm.Function(name)
	m.asm.Attributes(attr.NOSPLIT)
	m.asm.SignatureExpr(signature)
}

func (m *x86) end() {
	m.asm.VZEROUPPER()
	m.asm.RET()
}

func (m *x86) assembly() ([]byte, error) {
	file, err := m.asm.Result()
	if err != nil {
		return nil, err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	_, body, _ := bytes.Cut(text, []byte("\n\n")) // drops avo's own header
	return body, err
}

func (m *x86) newScalar() (scalar, reg.GPVirtual) {
	r := m.asm.GP64()
	m.scalars = append(m.scalars, r)
	return scalar(len(m.scalars) - 1), r
}

func (m *x86) memory(a address) operand.Mem {
	mem := operand.Mem{Base: m.scalars[a.base], Disp: a.offset}
	if a.index != 0 {
		mem = mem.Idx(m.scalars[a.index], 1)
	}
	return mem
}

func (m *x86) param(name string) scalar {
	s, r := m.newScalar()
	m.asm.Load(m.asm.Param(name), r)
	return s
}

func (m *x86) local(bytes int) scalar {
	s, r := m.newScalar()
	m.asm.LEAQ(m.asm.AllocLocal(bytes), r)
	return s
}

func (m *x86) constant(value int) scalar {
	s, r := m.newScalar()
	m.asm.MOVQ(operand.I32(value), r)
	return s
}

func (m *x86) clone(src scalar) scalar {
	s, _ := m.newScalar()
	m.set(s, src)
	return s
}

func (m *x86) set(dst, src scalar)          { m.asm.MOVQ(m.scalars[src], m.scalars[dst]) }
func (m *x86) advance(dst, by scalar)       { m.asm.ADDQ(m.scalars[by], m.scalars[dst]) }
func (m *x86) advanceBy(dst scalar, by int) { m.asm.ADDQ(operand.I32(by), m.scalars[dst]) }
func (m *x86) label(name string)            { m.asm.Label(name) }
func (m *x86) jump(label string)            { m.asm.JMP(operand.LabelRef(label)) }
func (m *x86) prefetch(from address)        { m.asm.PREFETCHT0(m.memory(from)) }
func (m *x86) prefetchFar(from address)     { m.asm.PREFETCHT1(m.memory(from)) }

func (m *x86) jumpIfLess(s scalar, limit int, label string) {
	m.asm.CMPQ(m.scalars[s], operand.I32(limit))
	m.asm.JLT(operand.LabelRef(label))
}

func (m *x86) jumpIfAtLeast(s scalar, limit int, label string) {
	m.asm.CMPQ(m.scalars[s], operand.I32(limit))
	m.asm.JGE(operand.LabelRef(label))
}

func (m *x86) repeat(counter scalar, label string) {
	m.asm.DECQ(m.scalars[counter])
	m.asm.JNZ(operand.LabelRef(label))
}
