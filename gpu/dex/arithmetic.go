package dex

import (
	"unsafe"

	"github.com/holiman/uint256"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/exchange"
)

type word = exchange.Word

func asInt(w *word) uint256.Int { return *intAt(w) }

func intAt(w *word) *uint256.Int { return (*uint256.Int)(unsafe.Pointer(w)) }

func asWord(n *uint256.Int) word { return word{W0: n[0], W1: n[1], W2: n[2], W3: n[3]} }

// view returns values as the kernels' type of the same layout, or the other way.
func view[To, From any](values []From) []To { return device.Elements[To](device.Bytes(values)) }

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// onHost is the CPU's exchange.Arithmetic.
type onHost struct{}

func (onHost) Mul(x, y word) (product word, fits bool) {
	if x.W2|x.W3|y.W2|y.W3 == 0 { // which saves the upper half of the product
		intAt(&product).Mul(intAt(&x), intAt(&y))
		return product, true
	}
	_, overflows := intAt(&product).MulOverflow(intAt(&x), intAt(&y))
	return product, !overflows
}

func (onHost) Div(x, d word, roundUp bool) (quotient word) {
	if !roundUp || x == (word{}) {
		intAt(&quotient).Div(intAt(&x), intAt(&d))
		return quotient
	}
	q := intAt(&quotient)
	q.AddUint64(q.Div(q.SubUint64(intAt(&x), 1), intAt(&d)), 1)
	return quotient
}

func (onHost) MulDiv(x, y, d word, roundUp bool) (quotient word, fits bool) {
	q, overflows := intAt(&quotient).MulDivOverflow(intAt(&x), intAt(&y), intAt(&d))
	// The remainder is below 2²⁵⁶, so the products' lower halves tell whether there is one.
	var exact, rounded uint256.Int
	if roundUp && !exact.Mul(intAt(&x), intAt(&y)).Eq(rounded.Mul(q, intAt(&d))) {
		overflows = q.AddUint64(q, 1).IsZero() || overflows
	}
	return quotient, !overflows
}
