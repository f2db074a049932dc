package sandbox

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
)

// The limits on a module.
const (
	MaxModuleSize = 8 << 20
	maxLocals     = 1 << 16 // in all its functions
)

const (
	typeSection     = 1
	functionSection = 3
	tableSection    = 4
	memorySection   = 5
	globalSection   = 6
	exportSection   = 7
	codeSection     = 10
	dataSection     = 11
)

// Screen refuses a module that has imports, code that runs unasked, or counts that
// its bytes cannot back. wazero would allocate by those, outside any memory limit.
func Screen(module []byte) error {
	if len(module) > MaxModuleSize {
		return fmt.Errorf("its %d bytes are over the limit of %d", len(module), MaxModuleSize)
	}
	rest, ok := bytes.CutPrefix(module, []byte("\x00asm\x01\x00\x00\x00"))
	if !ok {
		return errors.New("it is not a module of version 1")
	}
	s := &scanner{rest: rest}
	for len(s.rest) > 0 && s.err == nil {
		id := s.byte()
		s.within(func() {
			for n := s.count(); s.err == nil && n > 0; n-- {
				s.entry(id)
			}
			if name, forbidden := forbiddenSections[id]; forbidden {
				s.err = fmt.Errorf("it has %s", name)
			} else if len(s.rest) > 0 {
				s.fail("a section is longer than its entries")
			}
		})
	}
	return s.err
}

var forbiddenSections = map[byte]string{0: "a custom section", 2: "imports", 8: "a start function", 9: "table elements"}

type scanner struct {
	rest   []byte
	err    error
	locals uint64
}

func (s *scanner) fail(reason string) { s.rest, s.err = nil, cmp.Or(s.err, errors.New(reason)) }

func (s *scanner) number() uint64 {
	n, size := binary.Uvarint(s.rest)
	if size <= 0 || size > binary.MaxVarintLen32 {
		s.fail("a number is cut short or too long")
		return 0
	}
	s.rest = s.rest[size:]
	return n
}

func (s *scanner) take(size int) (taken []byte) {
	if size > len(s.rest) {
		s.fail("it is cut short")
		return make([]byte, size)
	}
	taken, s.rest = s.rest[:size], s.rest[size:]
	return taken
}

func (s *scanner) byte() byte { return s.take(1)[0] }

func (s *scanner) expect(b byte, otherwise string) {
	if s.byte() != b {
		s.fail(otherwise)
	}
}

// count reads a number of things that each take at least a byte.
func (s *scanner) count() int {
	n := s.number()
	if n > uint64(len(s.rest)) {
		s.fail("a count is larger than what follows it")
		return 0
	}
	return int(n)
}

// within runs read on bytes that are preceded by their length.
func (s *scanner) within(read func()) {
	inner := s.take(s.count())
	after := s.rest
	s.rest = inner
	read()
	s.rest = after
}

func (s *scanner) valueType() {
	const v128, i32 = 0x7b, 0x7f
	if t := s.byte(); t < v128 || t > i32 {
		s.fail("it has a value that is not a number or a vector")
	}
}

func (s *scanner) constant() {
	const i32Const, end, reason = 0x41, 0x0b, "a global or an address is not an i32 constant"
	s.expect(i32Const, reason)
	s.number()
	s.expect(end, reason)
}

func (s *scanner) entry(section byte) {
	switch section {
	case typeSection:
		s.expect(0x60, "a type is not a function's")
		for range 2 {
			for n := s.count(); n > 0 && s.err == nil; n-- {
				s.valueType()
			}
		}
	case functionSection:
		s.number()
	case tableSection: // linkers write one with a single, empty slot
		if string(s.take(4)) != "\x70\x01\x01\x01" || len(s.rest) > 0 {
			s.fail("it has a table")
		}
	case memorySection: // a shared one would let it sleep for ever
		s.expect(0, "its memory is shared or has a maximum")
		s.number()
	case globalSection:
		s.valueType()
		s.byte()
		s.constant()
	case exportSection:
		s.take(s.count())
		s.byte()
		s.number()
	case codeSection:
		s.within(s.localsOfFunction)
	case dataSection:
		s.expect(0, "it has passive data")
		s.constant()
		s.take(s.count())
	default:
		s.fail("it has an unknown section")
	}
}

func (s *scanner) localsOfFunction() {
	for n := s.count(); n > 0 && s.err == nil; n-- {
		if s.locals += s.number(); s.locals > maxLocals {
			s.fail(fmt.Sprintf("it has more than %d local variables", maxLocals))
		}
		s.valueType()
	}
}
