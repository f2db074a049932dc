package dtype_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/puregpu/puregpu/kernels/dtype"
)

// floatFormat describes a float type independently of the code under test.
type floatFormat struct {
	exponentBits, fractionBits int
	// top is the first magnitude that is not finite: infinity, or NaN if the format has none.
	top         uint64
	hasInfinity bool
}

var floatFormats = map[dtype.Type]floatFormat{
	dtype.Float8E4M3: {4, 3, 0x7f, false},
	dtype.Float8E5M2: {5, 2, 0x7c, true},
	dtype.Float16:    {5, 10, 0x7c00, true},
	dtype.BFloat16:   {8, 7, 0x7f80, true},
	dtype.Float32:    {8, 23, 0xff << 23, true},
	dtype.Float64:    {11, 52, 0x7ff << 52, true},
}

func (f floatFormat) sign() uint64 { return 1 << (f.exponentBits + f.fractionBits) }

func exactly() *big.Float { return new(big.Float).SetPrec(128) }

// magnitude reads bits as finite, so that top is the number after the greatest.
func (f floatFormat) magnitude(bits uint64) *big.Float {
	exponent, fraction := int(bits>>f.fractionBits), bits&(1<<f.fractionBits-1)
	if exponent > 0 {
		fraction |= 1 << f.fractionBits
	}
	bias := 1<<(f.exponentBits-1) - 1
	return exactly().SetMantExp(exactly().SetUint64(fraction), max(exponent, 1)-bias-f.fractionBits)
}

func (f floatFormat) halfwayAfter(bits uint64) *big.Float {
	sum := exactly().Add(f.magnitude(bits), f.magnitude(bits+1))
	return sum.SetMantExp(sum, -1)
}

// nearest finds the element by bisection.
func (f floatFormat) nearest(x *big.Float) uint64 {
	size := exactly().Abs(x)
	bits := uint64(sort.Search(int(f.top), func(candidate int) bool {
		order := size.Cmp(f.halfwayAfter(uint64(candidate)))
		return order < 0 || order == 0 && candidate%2 == 0
	}))
	if x.Signbit() {
		bits |= f.sign()
	}
	return bits
}

func mask(t dtype.Type) uint64 { return math.MaxUint64 >> (64 - 8*t.Size()) }

// valueOf returns nil for a NaN.
func valueOf(t dtype.Type, element uint64) *big.Float {
	f, isFloat := floatFormats[t]
	switch spare := 64 - 8*t.Size(); {
	case t.IsSigned():
		return exactly().SetInt64(int64(element) << spare >> spare)
	case !isFloat:
		return exactly().SetUint64(element)
	}
	bits := element &^ f.sign()
	x := f.magnitude(bits)
	if bits == f.top && f.hasInfinity {
		x.SetInf(false)
	} else if bits >= f.top {
		return nil
	}
	if bits != element {
		x.Neg(x)
	}
	return x
}

func reference(to, from dtype.Type, element uint64) uint64 {
	x := valueOf(from, element)
	switch f, isFloat := floatFormats[to]; {
	case isFloat && x == nil:
		return f.sign() - 1
	case isFloat:
		return f.nearest(x)
	case to == dtype.Bool && (x == nil || x.Sign() != 0):
		return 1
	case x == nil || to == dtype.Bool:
		return 0
	}
	lowest, highest := exactly(), valueOf(to, mask(to))
	if to.IsSigned() {
		lowest, highest = valueOf(to, mask(to)>>1+1), valueOf(to, mask(to)>>1)
	}
	if from.IsFloat() && x.Cmp(lowest) < 0 {
		x = lowest
	} else if from.IsFloat() && x.Cmp(highest) > 0 {
		x = highest
	}
	n, _ := x.Int(nil)
	return n.And(n, new(big.Int).SetUint64(mask(to))).Uint64()
}

// hardCases returns elements of from: all if they are few, and otherwise those
// on and beside the points where the result in to changes.
func hardCases(to, from dtype.Type) (elements []uint64) {
	if from.Size() == 1 {
		for element := range uint64(256) {
			elements = append(elements, element)
		}
		if from == dtype.Bool {
			return elements[:2]
		}
		return elements
	}
	random := rand.New(rand.NewPCG(uint64(to), uint64(from)))
	points := []*big.Float{exactly(), exactly().SetInf(false)}
	for _, power := range []int{0, 7, 8, 15, 16, 31, 32, 63, 64} {
		points = append(points, exactly().SetMantExp(big.NewFloat(1), power))
	}
	if f, ok := floatFormats[to]; ok {
		points = append(points, f.halfwayAfter(0), f.halfwayAfter(1), f.halfwayAfter(1<<f.fractionBits-1), f.halfwayAfter(f.top-1))
		for range 25 {
			large := f.nearest(exactly().SetUint64(random.Uint64() & mask(from) >> random.IntN(8)))
			points = append(points, f.halfwayAfter(random.Uint64N(f.top)), f.halfwayAfter(min(large, f.top-1)))
		}
	}
	for _, x := range points {
		centre, _ := x.Uint64()
		negated := -centre
		if f, ok := floatFormats[from]; ok {
			centre = f.nearest(x)
			negated = centre | f.sign()
		}
		for _, element := range []uint64{centre - 1, centre, centre + 1, negated - 1, negated, negated + 1, random.Uint64()} {
			elements = append(elements, element&mask(from))
		}
	}
	return elements
}

func TestConvertRoundsOnceAndSaturates(t *testing.T) {
	for from := dtype.Bool; from <= dtype.Float64; from++ {
		for to := dtype.Bool; to <= dtype.Float64; to++ {
			for _, element := range hardCases(to, from) {
				got, want := dtype.Convert(to, from, element), reference(to, from, element)
				if bothNaN := got <= mask(to) && valueOf(to, got) == nil && valueOf(to, want) == nil; got != want && !bothNaN {
					t.Errorf("%s %#x as %s is %#x, want %#x", from, element, to, got, want)
					break
				}
			}
		}
	}
}

func TestEveryNarrowFloatWidensExactlyAndComesBack(t *testing.T) {
	for _, narrow := range []dtype.Type{dtype.Float8E4M3, dtype.Float8E5M2, dtype.Float16, dtype.BFloat16} {
		for element := range mask(narrow) + 1 {
			got, want := narrow.DecodeFloat32(uint32(element)), valueOf(narrow, element)
			if want == nil {
				if !math.IsNaN(float64(got)) || valueOf(narrow, uint64(narrow.EncodeFloat32(got))) != nil {
					t.Fatalf("the %s NaN %#x widens to %g, and comes back as %#x", narrow, element, got, narrow.EncodeFloat32(got))
				}
			} else if exact, _ := want.Float32(); math.Float32bits(got) != math.Float32bits(exact) || uint64(narrow.EncodeFloat32(got)) != element {
				t.Fatalf("%s %#x widens to %g, want %g, and comes back as %#x", narrow, element, got, exact, narrow.EncodeFloat32(got))
			}
		}
	}
}

func TestNames(t *testing.T) {
	for each := dtype.Bool; each <= dtype.Float64; each++ {
		if parsed, ok := dtype.Parse(each.String()); !ok || parsed != each {
			t.Errorf("Parse(%q) = %v, %t", each, parsed, ok)
		}
	}
	for _, invalid := range []dtype.Type{0, dtype.Float64 + 1} {
		if _, ok := dtype.Parse(invalid.String()); ok || invalid.IsValid() || invalid.Size() != 0 {
			t.Errorf("%s passes for a type", invalid)
		}
	}
}
