package exchange

import (
	"math"
	"math/bits"
)

// MaxTick is the last tick whose price is below 2¹²⁸. The first is its negative.
const MaxTick = 887272

// MinSqrtPrice is that of the first tick.
func MinSqrtPrice() Word { return small(4295128739) }

// MaxSqrtPrice is that of the last tick.
func MaxSqrtPrice() Word { return Word{0x5d951d5263988d26, 0xefd1fc6a50648849, 0xfffd8963, 0} }

// tickFactors[i] is 2¹²⁸/√1.0001^(2^i) to the nearest integer, with its high half first.
var tickFactors = [20][2]uint64{
	{0xfffcb933bd6fad37, 0xaa2d162d1a594001},
	{0xfff97272373d4132, 0x59a46990580e213a},
	{0xfff2e50f5f656932, 0xef12357cf3c7fdcc},
	{0xffe5caca7e10e4e6, 0x1c3624eaa0941cd0},
	{0xffcb9843d60f6159, 0xc9db58835c926644},
	{0xff973b41fa98c081, 0x472e6896dfb254c0},
	{0xff2ea16466c96a38, 0x43ec78b326b52861},
	{0xfe5dee046a99a2a8, 0x11c461f1969c3053},
	{0xfcbe86c7900a88ae, 0xdcffc83b479aa3a4},
	{0xf987a7253ac41317, 0x6f2b074cf7815e54},
	{0xf3392b0822b70005, 0x940c7a398e4b70f3},
	{0xe7159475a2c29b74, 0x43b29c7fa6e889d9},
	{0xd097f3bdfd2022b8, 0x845ad8f792aa5825},
	{0xa9f746462d870fdf, 0x8a65dc1f90e061e5},
	{0x70d869a156d2a1b8, 0x90bb3df62baf32f7},
	{0x31be135f97d08fd9, 0x81231505542fcfa6},
	{0x09aa508b5b7a84e1, 0xc677de54f3e99bc9},
	{0x005d6af8dedb8119, 0x6699c329225ee604},
	{0x00002216e584f5fa, 0x1ea926041bedfe98},
	{0x00000000048a1703, 0x91f7dc42444e8fa2},
}

func isTick(tick int32) bool { return -MaxTick <= tick && tick <= MaxTick }

// upperHalf returns that of the product of two 128-bit numbers, in a quarter of the work of a whole Mul.
func upperHalf(xHigh, xLow, yHigh, yLow uint64) Word {
	carry, _ := bits.Mul64(xLow, yLow)
	upper, middle := mulAdd(xHigh, yLow, carry)
	carry, _ = mulAdd(xLow, yHigh, middle)
	high, low := mulAdd(xHigh, yHigh, upper)
	return Word{W0: low, W1: high}.plus(small(carry))
}

// sqrtPriceAt multiplies the factors of the tick's bits from the lowest up, and truncates after each.
//
//simt:noinline
func sqrtPriceAt[A Arithmetic](a A, tick int32) Word {
	ratio := Word{W2: 1}
	for rest := uint32(max(tick, -tick)); rest != 0; rest &= rest - 1 {
		factor := tickFactors[bits.Len32(rest&-rest)-1]
		if ratio.fits128() {
			ratio = upperHalf(ratio.W1, ratio.W0, factor[0], factor[1])
		} else {
			ratio = Word{W0: factor[1], W1: factor[0]}
		}
	}
	if tick > 0 {
		ratio = a.Div(Word{}.minus(small(1)), ratio, false)
	}
	return ratio.plus(small(math.MaxUint32)).over2to32()
}

// nearestTick estimates the logarithm to within a fiftieth of a tick, and rounds it.
func nearestTick(sqrtPrice Word) int32 {
	const (
		fractionBits = 20
		// ticksPerOctave is 1/log₂√1.0001, in units of 2⁻¹⁶.
		ticksPerOctave = 908567298
	)
	high, low, octave := sqrtPrice.W2, sqrtPrice.W1, int64(128-96)
	if high == 0 {
		high, low, octave = low, sqrtPrice.W0, octave-64
	}
	if high == 0 {
		high, low, octave = low, 0, octave-64
	}
	length := uint64(bits.Len64(high))
	mantissa, logarithm := uint32((high<<(64-length)|low>>length)>>32), octave+int64(length)-1
	for range fractionBits {
		// Squaring doubles the logarithm, whose next bit says whether the square reaches 2.
		square := uint64(mantissa) * uint64(mantissa)
		bit := square >> 63
		mantissa, logarithm = uint32(square>>(31+bit)), 2*logarithm+int64(bit)
	}
	return int32((logarithm*ticksPerOctave + 1<<(fractionBits+15)) >> (fractionBits + 16))
}

// tickAt returns the last tick whose price is not above one that is in range.
func tickAt[A Arithmetic](a A, sqrtPrice Word) int32 {
	tick := nearestTick(sqrtPrice)
	if sqrtPrice.less(sqrtPriceAt(a, tick)) {
		tick--
	}
	return tick
}

// SqrtPriceAtTick is sqrtPriceAt for any tick.
func SqrtPriceAtTick[A Arithmetic](a A, tick int32) Single {
	if !isTick(tick) {
		return Single{Status: TickOutOfRange}
	}
	return Single{Value: sqrtPriceAt(a, tick)}
}

// TickAtSqrtPrice is tickAt for any price.
func TickAtSqrtPrice[A Arithmetic](a A, sqrtPrice Word) Single {
	if sqrtPrice.less(MinSqrtPrice()) || !sqrtPrice.less(MaxSqrtPrice()) {
		return Single{Status: PriceOutOfRange}
	}
	return Single{Tick: tickAt(a, sqrtPrice)}
}
