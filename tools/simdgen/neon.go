package main

import (
	"bytes"
	"errors"
	"fmt"
	"go/types"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon is the Advanced SIMD that every arm64 processor has, written as text.
type neon struct {
	file, body bytes.Buffer
	err        error

	name      string
	signature *gotypes.Signature
	element   format
	frame     int
	scalars   scalar
}

// armScalars leaves out the registers that the platform, the linker and Go reserve.
var armScalars = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25}

// armAddress holds an address that an instruction cannot form by itself.
const armAddress = "R16"

func (*neon) describe() traits {
	return traits{name: "neon", suffix: "NEON", arch: "arm64", vectorBytes: 16, tileVectors: 4, narrowSuffix: "NEON"}
}

func (m *neon) begin(name, signature string, element format) {
	parsed, err := gotypes.ParseSignature(signature)
	m.err = errors.Join(m.err, err)
	m.name, m.signature, m.element, m.frame, m.scalars = name, parsed, element, 0, 0
	m.body.Reset()
}

func (m *neon) end() {
	fmt.Fprintf(&m.file, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $%[3]d-%d\n%s\tRET\n",
		m.name, m.signature, m.frame, m.signature.Bytes(), &m.body)
}

func (m *neon) assembly() ([]byte, error) {
	return append([]byte("#include \"textflag.h\"\n"), m.file.Bytes()...), m.err
}

func (m *neon) emit(format string, args ...any) { fmt.Fprintf(&m.body, "\t"+format+"\n", args...) }

func (m *neon) newScalar() scalar {
	m.scalars++
	return m.scalars
}

func (*neon) register(s scalar) string { return fmt.Sprintf("R%d", armScalars[s-1]) }

func (m *neon) memory(a address) string {
	if a.index != 0 && a.offset == 0 {
		return fmt.Sprintf("(%s)(%s)", m.register(a.base), m.register(a.index))
	}
	return m.unindexed(a)
}

// unindexed spells an address as one register and an offset.
func (m *neon) unindexed(a address) string {
	if a.index == 0 {
		return fmt.Sprintf("%d(%s)", a.offset, m.register(a.base))
	}
	m.emit("ADD %s, %s, %s", m.register(a.index), m.register(a.base), armAddress)
	return fmt.Sprintf("%d(%s)", a.offset, armAddress)
}

// slot returns where an argument or a result lies, and whether it is a bool.
func (m *neon) slot(c gotypes.Component) (place string, isBool bool) {
	basic, err := c.Resolve()
	if err != nil {
		m.err = errors.Join(m.err, err)
		return "", false
	}
	return basic.Addr.Asm(), basic.Type.Kind() == types.Bool
}

func (m *neon) param(name string) scalar {
	s := m.newScalar()
	if place, isBool := m.slot(m.signature.Params().Lookup(name)); isBool {
		m.emit("MOVBU %s, %s", place, m.register(s))
	} else {
		m.emit("MOVD %s, %s", place, m.register(s))
	}
	return s
}

func (m *neon) local(bytes int) scalar {
	s := m.newScalar()
	m.frame = bytes
	m.emit("MOVD $local-%d(SP), %s", bytes, m.register(s))
	return s
}

func (m *neon) constant(value int) scalar {
	s := m.newScalar()
	m.emit("MOVD $%d, %s", value, m.register(s))
	return s
}

func (m *neon) clone(src scalar) scalar {
	s := m.newScalar()
	m.set(s, src)
	return s
}

func (m *neon) set(dst, src scalar)      { m.emit("MOVD %s, %s", m.register(src), m.register(dst)) }
func (m *neon) advance(dst, by scalar)   { m.emit("ADD %s, %s", m.register(by), m.register(dst)) }
func (m *neon) label(name string)        { fmt.Fprintf(&m.body, "\n%s:\n", name) }
func (m *neon) jump(label string)        { m.emit("B %s", label) }
func (m *neon) prefetch(from address)    { m.emit("PRFM %s, PLDL1KEEP", m.unindexed(from)) }
func (m *neon) prefetchFar(from address) { m.emit("PRFM %s, PLDL2KEEP", m.unindexed(from)) }

func (m *neon) advanceBy(dst scalar, by int) {
	if by < 0 {
		m.emit("SUB $%d, %s", -by, m.register(dst))
	} else {
		m.emit("ADD $%d, %s", by, m.register(dst))
	}
}

func (m *neon) jumpIfLess(s scalar, limit int, label string) {
	m.emit("CMP $%d, %s", limit, m.register(s))
	m.emit("BLT %s", label)
}

func (m *neon) jumpIfAtLeast(s scalar, limit int, label string) {
	m.emit("CMP $%d, %s", limit, m.register(s))
	m.emit("BGE %s", label)
}

func (m *neon) repeat(counter scalar, label string) {
	m.emit("SUBS $1, %s", m.register(counter))
	m.emit("BNE %s", label)
}
