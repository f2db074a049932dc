package curves

import (
	"math/big"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
)

// Encoding is Ethereum's: each element of the prime field in a point is a big-endian number of one width.
type Encoding struct {
	width int
	// order lists the elements of a point as they are encoded.
	order  []int
	prime  []uint64
	decode func(element, number []byte) bool
	encode func(number, element []byte)
}

// EncodingOf returns the encoding of points whose coordinates are made of elements F.
func EncodingOf[F any, PF interface {
	*F
	SetBytesCanonical([]byte) error
	Marshal() []byte
}](prime *big.Int, width int, order ...int) Encoding {
	limbs := prime.FillBytes(make([]byte, sizeOf[F]()))
	slices.Reverse(limbs)
	padding := width - sizeOf[F]()
	return Encoding{
		width: width, order: order, prime: device.Elements[uint64](limbs),
		decode: func(element, number []byte) bool {
			padded := !slices.ContainsFunc(number[:padding], func(b byte) bool { return b != 0 })
			return padded && PF(&device.Elements[F](element)[0]).SetBytesCanonical(number[padding:]) == nil
		},
		encode: func(number, element []byte) { copy(number[padding:], PF(&device.Elements[F](element)[0]).Marshal()) },
	}
}

// Size returns the bytes in an encoded point.
func (e *Encoding) Size() int { return e.width * len(e.order) }

func (e *Encoding) element(point []byte, i int) []byte {
	size := 8 * len(e.prime)
	return point[e.order[i]*size:][:size]
}

// Decode fills a point's memory from Size bytes, and reports whether all numbers are below the prime.
func (e *Encoding) Decode(point, encoded []byte) bool {
	for i := range e.order {
		if !e.decode(e.element(point, i), encoded[i*e.width:][:e.width]) {
			return false
		}
	}
	return true
}

// Encode undoes Decode.
func (e *Encoding) Encode(point []byte) []byte {
	encoded := make([]byte, e.Size())
	for i := range e.order {
		e.encode(encoded[i*e.width:][:e.width], e.element(point, i))
	}
	return encoded
}

// InRange reports whether all elements in a point's memory are below the prime.
func (e *Encoding) InRange(point []byte) bool {
	for limbs := device.Elements[uint64](point); len(limbs) > 0; limbs = limbs[len(e.prime):] {
		i := len(e.prime) - 1
		for i > 0 && limbs[i] == e.prime[i] {
			i--
		}
		if limbs[i] >= e.prime[i] {
			return false
		}
	}
	return true
}
