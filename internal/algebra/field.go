// Package algebra computes in prime fields on the host, on all cores. It imports no
// field: each is described by the package that offers it, so that a program links only its own.
package algebra

import (
	"math/big"
	"sync"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Field is a prime field whose elements E are little-endian numbers of 4, 8 or 32 bytes.
type Field[E comparable] struct {
	Name    string
	Prime   *big.Int
	Modulus field.Modulus
	One     E
	// Generator is no square, so its powers include every root of unity whose order is a power of two.
	Generator E

	Add, Sub, Mul func(z, x, y *E) *E
	Exp           func(z *E, x E, exponent *big.Int) *E

	AddEach, SubEach, MulEach func(dst, a, b []E)
	ScaleEach                 func(dst, a []E, factor *E)
	InvertEach                func(a []E) []E
	NewTransform              func(size int, shift E) Transform[E]
}

type gnarkElement[E any] interface {
	*E
	SetOne() *E
	Add(x, y *E) *E
	Sub(x, y *E) *E
	Mul(x, y *E) *E
	Exp(x E, exponent *big.Int) *E
}

type gnarkVector[E any, V ~[]E] interface {
	*V
	Add(a, b V)
	Sub(a, b V)
	Mul(a, b V)
	ScalarMul(a V, factor *E)
}

// FromGnark describes the field of gnark-crypto whose vector type is V.
func FromGnark[V ~[]E, E comparable, PE gnarkElement[E], PV gnarkVector[E, V]](
	name string, prime *big.Int, generator E, invert func([]E) []E, newTransform func(size int, shift E) Transform[E],
) *Field[E] {
	return &Field[E]{
		Name: name, Prime: prime, Modulus: field.NewModulus(prime, 8*uint(unsafe.Sizeof(generator))),
		One: *PE(new(E)).SetOne(), Generator: generator,
		Add:        func(z, x, y *E) *E { return PE(z).Add(x, y) },
		Sub:        func(z, x, y *E) *E { return PE(z).Sub(x, y) },
		Mul:        func(z, x, y *E) *E { return PE(z).Mul(x, y) },
		Exp:        func(z *E, x E, exponent *big.Int) *E { return PE(z).Exp(x, exponent) },
		AddEach:    func(dst, a, b []E) { PV(new(V(dst))).Add(a, b) },
		SubEach:    func(dst, a, b []E) { PV(new(V(dst))).Sub(a, b) },
		MulEach:    func(dst, a, b []E) { PV(new(V(dst))).Mul(a, b) },
		ScaleEach:  func(dst, a []E, factor *E) { PV(new(V(dst))).ScalarMul(a, factor) },
		InvertEach: invert, NewTransform: newTransform,
	}
}

// Grain is about the products that are worth waking a core for.
const Grain = 4096

// Words returns an element as a kernel's argument.
func Words[E any](x E) (words field.Words) {
	copy(words[:], wordsOf(&x))
	return words
}

func wordsOf[E any](x *E) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(x)), unsafe.Sizeof(*x)/4)
}

// FirstOutOfRange returns the index of the first value that is not below the prime, or -1.
func (f *Field[E]) FirstOutOfRange(values []E) int {
	var mu sync.Mutex
	first := -1
	parallel.For(len(values), 16*Grain, func(start, end int) {
		size := len(wordsOf(&values[0]))
		words, top := unsafe.Slice(&wordsOf(&values[start])[0], (end-start)*size), f.Modulus.P[size-1]
		for i, at := start, size-1; at < len(words); i, at = i+1, at+size {
			if words[at] >= top && !isBelow(wordsOf(&values[i]), &f.Modulus.P) {
				mu.Lock()
				defer mu.Unlock()
				if first < 0 || i < first {
					first = i
				}
				return
			}
		}
	})
	return first
}

func isBelow(x []uint32, p *field.Words) bool {
	i := len(x) - 1
	for i > 0 && x[i] == p[i] {
		i--
	}
	return x[i] < p[i]
}

// Power returns x^n.
func (f *Field[E]) Power(x E, n int) E { return *f.Exp(new(E), x, big.NewInt(int64(n))) }

// Inverse returns 1/x, or 0 for 0.
func (f *Field[E]) Inverse(x E) E { return f.InvertEach([]E{x})[0] }

// Half returns 1/2.
func (f *Field[E]) Half() E { return f.Inverse(*f.Add(new(E), &f.One, &f.One)) }

// Order returns the order of the multiplicative group.
func (f *Field[E]) Order() *big.Int { return new(big.Int).Sub(f.Prime, big.NewInt(1)) }

// Root returns the root of unity of order 2^logSize, which the field has.
func (f *Field[E]) Root(logSize uint32) E {
	return *f.Exp(new(E), f.Generator, new(big.Int).Rsh(f.Order(), uint(logSize)))
}

// FillPowers sets dst[i] to first·ratio^i.
func (f *Field[E]) FillPowers(dst []E, first, ratio E) {
	parallel.For(len(dst), Grain, func(start, end int) {
		f.Mul(&dst[start], &first, new(f.Power(ratio, start)))
		for i := start + 1; i < end; i++ {
			f.Mul(&dst[i], &dst[i-1], &ratio)
		}
	})
}
