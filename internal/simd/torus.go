package simd

import (
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/torus"
)

// The routines of TFHE work on the polynomials of an accumulator side by side, one in each lane.
type (
	// Accumulator has each coefficient in the low half of a word. The high half means nothing.
	Accumulator [torus.Degree][torus.Width]uint64
	// Point is a complex number for each polynomial.
	Point struct{ Re, Im [torus.Width]float64 }
	// Spectrum is polynomials that are folded as by [torus.Complex], or their transforms.
	Spectrum [torus.Points]Point
	// SpectrumMatrix is, for each point, a row from each of four spectra.
	SpectrumMatrix [torus.Points][torus.Width]Point
	// Roots is a table as package torus describes it.
	Roots [torus.Roots]struct{ Re, Im, MinusIm float64 }
)

type torusKernels struct {
	digits            func(dst *float64, rotated, plain *uint64, count int, constants *uint64)
	forward, backward func(points, roots *float64, splits, half, halfBytes int, upcoming uintptr, pace int)
	product           func(sums, factors, matrices *float64, count int)
	round             func(dst *uint64, src *float64, count int, rounder float64)
	addWords          func(dst, src *uint32, lines int)
}

// coefficient returns where a spectrum holds a coefficient before it is transformed.
func (s *Spectrum) coefficient(i int) *[torus.Width]float64 {
	if i < torus.Points {
		return &s[i].Re
	}
	return &s[i-torus.Points].Im
}

// digitConstants makes a float of a digit by putting its bits into the mantissa of 2⁵².
type digitConstants struct {
	sign, offset, mask     uint64
	exponent, factor, term float64
}

// RotationDigits sets dst to one level of the digits of X^turn·a − a.
func (s *Set) RotationDigits(dst *Spectrum, a *Accumulator, turn int, g torus.Gadget, level uint32) {
	base, offset := uint64(1)<<g.BaseLog, g.Offset()
	factor := 1 / float64(uint64(1)<<g.Shift(level))
	var count int
	for i := 0; i < torus.Degree; i += count {
		from := (i - turn) & (2*torus.Degree - 1)
		sign := -uint32(from / torus.Degree)
		from %= torus.Degree
		count = min(torus.Degree-from, torus.Points-i%torus.Points)
		if s.torus != nil {
			c := digitConstants{uint64(sign), uint64(offset - sign), (base - 1) << g.Shift(level), 1 << 52, factor, -(1<<52*factor + float64(base/2))}
			s.torus.digits(&dst.coefficient(i)[0], &a[from][0], &a[i][0], count, &c.sign)
			continue
		}
		for n := range count {
			for lane := range torus.Width {
				difference := (uint32(a[from+n][lane]) ^ sign) - sign - uint32(a[i+n][lane])
				dst.coefficient(i + n)[lane] = float64(g.Digit(difference+offset, level))
			}
		}
	}
}

// prefetching spreads the requests for some memory evenly over the butterflies of a transform.
type prefetching struct {
	next uintptr
	pace int
}

func (s *Spectrum) prefetching(upcoming []byte) prefetching {
	const butterflies = 8 * torus.Points / 2
	if len(upcoming) == 0 {
		return prefetching{uintptr(unsafe.Pointer(s)), 0}
	}
	return prefetching{uintptr(unsafe.Pointer(&upcoming[0])), (len(upcoming) + butterflies - 1) / butterflies}
}

// level returns where the requests of the next level start.
func (p *prefetching) level() (start uintptr) {
	start, p.next = p.next, p.next+uintptr(p.pace*torus.Points/2)
	return start
}

// Forward transforms a spectrum in place. Meanwhile it asks the cache for upcoming, which may be empty.
func (s *Set) Forward(x *Spectrum, roots *Roots, upcoming []byte) {
	ahead := x.prefetching(upcoming)
	for splits := 1; splits < torus.Points; splits *= 2 {
		half := torus.Points / 2 / splits
		if s.torus != nil {
			s.torus.forward(&x[0].Re[0], &roots[splits].Re, splits, half, half*lineBytes, ahead.level(), ahead.pace)
			continue
		}
		x.eachPair(half, roots, splits, func(a, b, w complex128) (_, _ complex128) { return a + b*w, a - b*w })
	}
}

// Backward undoes Forward, but for a factor of the number of points.
func (s *Set) Backward(x *Spectrum, roots *Roots, upcoming []byte) {
	ahead := x.prefetching(upcoming)
	for splits := torus.Points / 2; splits > 0; splits /= 2 {
		half := torus.Points / 2 / splits
		if s.torus != nil {
			s.torus.backward(&x[0].Re[0], &roots[torus.Points+splits].Re, splits, half, half*lineBytes, ahead.level(), ahead.pace)
			continue
		}
		x.eachPair(half, roots, torus.Points+splits, func(a, b, w complex128) (_, _ complex128) { return a + b, (a - b) * w })
	}
}

func (s *Spectrum) eachPair(half int, roots *Roots, root int, butterfly func(a, b, w complex128) (_, _ complex128)) {
	for first := 0; first < torus.Points; first, root = first+2*half, root+1 {
		w := complex(roots[root].Re, roots[root].Im)
		for i := first; i < first+half; i++ {
			low, high := &s[i], &s[i+half]
			for lane := range torus.Width {
				a, b := butterfly(complex(low.Re[lane], low.Im[lane]), complex(high.Re[lane], high.Im[lane]), w)
				low.Re[lane], low.Im[lane], high.Re[lane], high.Im[lane] = real(a), imag(a), real(b), imag(b)
			}
		}
	}
}

// AddProduct adds, at each point, the rows of m weighted by the lanes of x.
func (s *Set) AddProduct(sums, x *Spectrum, m *SpectrumMatrix) {
	if s.torus != nil {
		s.torus.product(&sums[0].Re[0], &x[0].Re[0], &m[0][0].Re[0], torus.Points)
		return
	}
	for i := range sums {
		for row := range torus.Width {
			re, im, entry := x[i].Re[row], x[i].Im[row], &m[i][row]
			for lane := range torus.Width {
				sums[i].Re[lane] += re*entry.Re[lane] - im*entry.Im[lane]
				sums[i].Im[lane] += re*entry.Im[lane] + im*entry.Re[lane]
			}
		}
	}
}

// AddRounded adds the coefficients of x, which are below 2⁵¹ in size, to a.
func (s *Set) AddRounded(a *Accumulator, x *Spectrum) {
	const rounder = 3 << 51 // a sum with it has the nearest integer in its low bits
	if s.torus != nil {
		s.torus.round(&a[0][0], &x[0].Re[0], torus.Points, rounder)
		s.torus.round(&a[torus.Points][0], &x[0].Im[0], torus.Points, rounder)
		return
	}
	for i := range a {
		for lane, value := range x.coefficient(i) {
			a[i][lane] += math.Float64bits(value + rounder)
		}
	}
}

// LineWords is the 32-bit words in a cache line.
const LineWords = lineBytes / 4

// AddWords adds src to dst, wrapping.
func (s *Set) AddWords(dst, src []uint32) {
	done := 0
	if src = src[:len(dst)]; s.torus != nil && len(dst) >= LineWords {
		s.torus.addWords(&dst[0], &src[0], len(dst)/LineWords)
		done = len(dst) &^ (LineWords - 1)
	}
	for i := done; i < len(dst); i++ {
		dst[i] += src[i]
	}
}
