package simt

import "math"

// Float is a floating-point type with arithmetic. The functions on it spare a
// float32 kernel the float64 of package math, which is slow or missing on GPUs.
type Float interface {
	~float32 | ~float64
}

// Abs returns x without its sign.
//
//simt:native
func Abs[F Float](x F) F { return F(math.Abs(float64(x))) }

// Floor returns the greatest integer that is at most x.
//
//simt:native
func Floor[F Float](x F) F { return F(math.Floor(float64(x))) }

// Ceil returns the least integer that is at least x.
//
//simt:native
func Ceil[F Float](x F) F { return F(math.Ceil(float64(x))) }

// Trunc returns the integer part of x.
//
//simt:native
func Trunc[F Float](x F) F { return F(math.Trunc(float64(x))) }

// RoundToEven returns the nearest integer, with ties to even.
//
//simt:native
func RoundToEven[F Float](x F) F { return F(math.RoundToEven(float64(x))) }

// Sqrt returns the square root of x, within 3 units in the last place.
//
//simt:native
func Sqrt[F Float](x F) F { return F(math.Sqrt(float64(x))) }

// FastExp2 returns 2**x from the hardware's approximation, within 3+2|x| units
// in the last place. A subnormal result may be flushed to zero.
//
//simt:native
func FastExp2(x float32) float32 { return float32(math.Exp2(float64(x))) }

// FastLog2 returns the binary logarithm of a normal x from the hardware's
// approximation, within 3 units in the last place or 2**-21.
//
//simt:native
func FastLog2(x float32) float32 { return float32(math.Log2(float64(x))) }
