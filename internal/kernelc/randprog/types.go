package randprog

import (
	"fmt"
	"slices"
)

// Prelude declares what every program uses. It follows a package clause.
const Prelude = `
type Pair struct {
	A int8
	B uint32
	C bool
	D int16
}

type Record struct {
	Pair
	E [3]uint16
	F [2]Pair
	G int64
	H float32
	I [4]int32
	J uint8
	K [2][2]uint64
	L float64
	M int
	N uint
}

var table = Record{Pair{-7, 1 << 31, true, 300}, [3]uint16{1, 65535}, [2]Pair{1: {B: 9, D: -1}},
	-1 << 40, 12, [4]int32{-1 << 31, 5, -6}, 200, [2][2]uint64{{1 << 63, 3}, {4}}, -8, 33, 64}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func mix[T integer](h *uint64, n T) T {
	*h = (*h ^ *h>>29 ^ uint64(n)) * 0x9e3779b97f4a7c15 + 1
	return n
}

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func mixBool(h *uint64, b bool) bool { return mix(h, bit(b)) != 0 }

// Floats hold integers up to 1e9, so they convert exactly and are never subnormal.
func tame[F float32 | float64](x F) F { return max(min(x, 1e9), -1e9) }

func (p Pair) digest() uint32 { return p.B*31 + uint32(p.A)<<7 + uint32(p.D)<<13 + bit(p.C) }

func (r *Record) mixInto(h *uint64) {
	mix(h, r.digest()+3*r.F[0].digest()+5*r.F[1].digest()+7*uint32(r.E[0])+uint32(r.E[1])<<5+uint32(r.E[2])<<11+
		11*uint32(r.I[0]+3*r.I[1]+5*r.I[2]+7*r.I[3]+9*int32(r.H)+11*int32(r.L))+uint32(r.J)<<17)
	mix(h, uint64(r.G)+r.K[0][0]<<1+r.K[0][1]^r.K[1][0]<<2+r.K[1][1]^uint64(r.M)<<3+uint64(r.N))
}

func exchange[T any](p *T, next T) (previous T) {
	previous, *p = *p, next
	return
}

func same[T any](x T) T { return x }
`

type class int

const (
	signed class = iota
	unsigned
	float
	boolean
	array
	record
	pointer
	slice
)

type typ struct {
	name   string
	class  class
	bits   int // of an integer
	length int // of an array
	elem   *typ
	fields []field
}

type field struct {
	name string
	typ  *typ
}

var (
	tInt8, tUint8   = &typ{name: "int8", bits: 8}, &typ{name: "uint8", class: unsigned, bits: 8}
	tInt16, tUint16 = &typ{name: "int16", bits: 16}, &typ{name: "uint16", class: unsigned, bits: 16}
	tInt32, tUint32 = &typ{name: "int32", bits: 32}, &typ{name: "uint32", class: unsigned, bits: 32}
	tInt64, tUint64 = &typ{name: "int64", bits: 64}, &typ{name: "uint64", class: unsigned, bits: 64}
	tInt, tUint     = &typ{name: "int", bits: 64}, &typ{name: "uint", class: unsigned, bits: 64}

	tFloat32, tFloat64 = &typ{name: "float32", class: float}, &typ{name: "float64", class: float}
	tBool              = &typ{name: "bool", class: boolean}

	tPair   = &typ{name: "Pair", class: record, fields: []field{{"A", tInt8}, {"B", tUint32}, {"C", tBool}, {"D", tInt16}}}
	tHalves = arrayOf(3, tUint16)
	tPairs  = arrayOf(2, tPair)
	tWords  = arrayOf(4, tInt32)
	tRow    = arrayOf(2, tUint64)
	tGrid   = arrayOf(2, tRow)
	tRecord = &typ{name: "Record", class: record, fields: []field{
		{"Pair", tPair}, {"E", tHalves}, {"F", tPairs}, {"G", tInt64}, {"H", tFloat32}, {"I", tWords},
		{"J", tUint8}, {"K", tGrid}, {"L", tFloat64}, {"M", tInt}, {"N", tUint},
	}}

	integers   = []*typ{tInt8, tUint8, tInt16, tUint16, tInt32, tUint32, tInt64, tUint64, tInt, tUint}
	numbers    = slices.Concat(integers, []*typ{tFloat32, tFloat64})
	arrays     = []*typ{tHalves, tPairs, tWords, tRow, tGrid}
	aggregates = slices.Concat(arrays, []*typ{tPair, tRecord})
	dataTypes  = slices.Concat(numbers, numbers, aggregates, []*typ{tBool, tBool})
)

func arrayOf(length int, elem *typ) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", length, elem.name), class: array, length: length, elem: elem}
}

func pointerTo(elem *typ) *typ { return &typ{name: "*" + elem.name, class: pointer, elem: elem} }

func sliceOf(elem *typ) *typ { return &typ{name: "[]" + elem.name, class: slice, elem: elem} }

func (t *typ) isInteger() bool { return t.class <= unsigned }

// reaches reports whether a value of type t is, holds or refers to one of type part.
func (t *typ) reaches(part *typ) bool {
	return t == part || t.elem != nil && t.elem.reaches(part) ||
		slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.reaches(part) })
}
