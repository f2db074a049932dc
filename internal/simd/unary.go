package simd

import (
	"cmp"
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// floatKernels is the assembly behind the functions on floats.
type floatKernels[T Number] struct {
	// unary and shiftedExp map whole vectors and then single elements, with the help of constants.
	unary      [arith.Log + 1]func(dst, src *T, vectors, singles int, constants *uint32)
	shiftedExp func(dst, src *T, vectors, singles int, constants *uint32, shift T)
	constants  []uint32

	squaredDistance func(src *T, vectors int, center T) T
	normalize       func(dst, src, gain, bias *T, gainStep, biasStep, vectors int, center, scale T, upcoming uintptr, bypassCache bool)
}

// Unary sets dst[i] to op of src[i]; dst may be src. The vector forms of the
// activations may give 0 for a result under 2**-119.
func Unary[F fmath.Float](o *Ops[F], op arith.Unary, dst, src []F) {
	switch src = src[:len(dst)]; {
	case len(dst) == 0:
	case int(op) < len(o.unary) && o.unary[op] != nil:
		o.unary[op](&dst[0], &src[0], len(dst)/o.lanes, len(dst)%o.lanes, &o.constants[0])
	case op == arith.Square:
		o.Binary(arith.Mul, dst, src, src, false)
	case op == arith.ReLU:
		o.Binary(arith.Maximum, dst, src, repeated[F]().zero[:1], false)
	case op == arith.Neg:
		o.Binary(arith.Sub, dst, repeated[F]().negativeZero[:1], src, false)
	case op == arith.Recip:
		o.Binary(arith.Div, dst, repeated[F]().one[:1], src, false)
	case op == arith.Rsqrt:
		Unary(o, arith.Sqrt, dst, src)
		Unary(o, arith.Recip, dst, dst)
	case op == arith.GELU: // arith's form is the quicker one on a GPU only
		for i, x := range src {
			dst[i] = x * fmath.NormalCDF(x)
		}
	default:
		for i, x := range src {
			dst[i] = arith.ApplyUnary(op, x)
		}
	}
}

// ExpSum sets dst[i] to e**(src[i] - shift), and returns the sum of those; dst
// may be src. It is for a shift near the greatest value: in float32 a result may
// be 0 under 2**-126, and infinite over 2**127.
func ExpSum[F fmath.Float](o *Ops[F], dst, src []F, shift F) F {
	const cached = 4096
	switch src = src[:len(dst)]; {
	case len(dst) == 0:
		return 0
	case len(dst) > cached:
		half := o.half(len(dst))
		return ExpSum(o, dst[:half], src, shift) + ExpSum(o, dst[half:], src[half:], shift)
	case o.shiftedExp != nil:
		o.shiftedExp(&dst[0], &src[0], len(dst)/o.lanes, len(dst)%o.lanes, &o.constants[0], shift)
	default:
		for i, x := range src {
			dst[i] = fmath.Exp(x - shift)
		}
	}
	return o.Fold(arith.Add, dst)
}

// half returns about n/2, in whole vectors.
func (o *Ops[T]) half(n int) int { return n / 2 &^ (o.Lanes() - 1) }

// SquaredDistance returns the sum of (src[i] - center)², taken pairwise over short blocks.
func SquaredDistance[F fmath.Float](o *Ops[F], src []F, center F) (sum F) {
	if len(src) > foldRun*o.Lanes() {
		half := o.half(len(src))
		return SquaredDistance(o, src[:half], center) + SquaredDistance(o, src[half:], center)
	}
	if o.squaredDistance != nil && len(src) >= o.lanes {
		sum, src = o.squaredDistance(&src[0], len(src)/o.lanes, center), src[len(src)&^(o.lanes-1):]
	}
	for _, x := range src {
		sum += (x - center) * (x - center)
	}
	return sum
}

// Streaming helps a routine that works through more rows than the cache holds.
type Streaming[F fmath.Float] struct {
	// Upcoming is the start of the next row to be read, which is fetched meanwhile.
	Upcoming *F
	// BypassCache is as in [Ops.Binary]. Only a result that starts a cache line heeds it.
	BypassCache bool
}

// Normalize sets dst[i] to (src[i] - center) * scale * gain[i] + bias[i]; dst may
// be src. A nil gain or bias is left out.
func Normalize[F fmath.Float](o *Ops[F], dst, src []F, center, scale F, gain, bias []F, s Streaming[F]) {
	src = src[:len(dst)]
	gain, gainStep := orRepeated(gain, repeated[F]().one[:], len(dst))
	bias, biasStep := orRepeated(bias, repeated[F]().negativeZero[:], len(dst))
	done := 0
	if o.normalize != nil && len(dst) >= o.lanes {
		done = len(dst) &^ (o.lanes - 1)
		bytes := o.lanes * sizeOf[F]()
		upcoming, aligned := uintptr(unsafe.Pointer(cmp.Or(s.Upcoming, &src[0]))), uintptr(unsafe.Pointer(&dst[0]))%lineBytes == 0
		o.normalize(&dst[0], &src[0], &gain[0], &bias[0], gainStep*bytes, biasStep*bytes, done/o.lanes, center, scale, upcoming, s.BypassCache && aligned)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = (src[i]-center)*scale*gain[i*gainStep] + bias[i*biasStep]
	}
}

func orRepeated[F fmath.Float](given, neutral []F, n int) (values []F, step int) {
	if given == nil {
		return neutral, 0
	}
	return given[:n], 1
}

// constantVectors are operands that need no allocation, each as long as any vector.
type constantVectors[F fmath.Float] struct{ zero, negativeZero, one [lineBytes / 4]F }

var constants32, constants64 = newConstantVectors[float32](), newConstantVectors[float64]()

func newConstantVectors[F fmath.Float]() (c constantVectors[F]) {
	for i := range c.one {
		c.negativeZero[i], c.one[i] = fmath.Copysign[F](0, -1), 1
	}
	return c
}

func repeated[F fmath.Float]() *constantVectors[F] {
	if c, ok := any(&constants32).(*constantVectors[F]); ok {
		return c
	}
	return any(&constants64).(*constantVectors[F])
}
