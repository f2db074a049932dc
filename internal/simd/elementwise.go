package simd

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/kernels/arith"
)

// Binary sets dst[i] to a[i] op b[i]. An operand with one element stands for that
// value repeated, and dst may be an operand. With bypassCache the result goes
// straight to memory, which saves reading it first when it is too large to stay cached.
func (o *Ops[T]) Binary(op arith.Binary, dst, a, b []T, bypassCache bool) {
	if kernel, line := o.binary[op], lineBytes/sizeOf[T](); kernel != nil && len(dst) >= line {
		if bypassCache {
			// Such stores must be aligned.
			gap := int(-uintptr(unsafe.Pointer(&dst[0])) % lineBytes)
			head := gap / sizeOf[T]()
			binaryGo(op, dst[:head], a, b)
			dst, a, b, bypassCache = dst[head:], skip(a, head), skip(b, head), gap%sizeOf[T]() == 0
		}
		if n := len(dst) &^ (line - 1); n > 0 {
			restA, restB := skip(a, n), skip(b, n)
			kernel(&dst[0], &a[0], &b[0], n/line, len(a) == 1, len(b) == 1, bypassCache)
			dst, a, b = dst[n:], restA, restB
		}
	}
	if len(dst) > 0 {
		binaryGo(op, dst, a, b)
	}
}

// skip drops n elements of an operand that is not a scalar.
func skip[T Number](operand []T, n int) []T {
	if len(operand) == 1 {
		return operand
	}
	return operand[n:]
}

func binaryGo[T Number](op arith.Binary, dst, a, b []T) {
	// A mask of zero pins a scalar's index.
	maskA, maskB := -min(len(a)-1, 1), -min(len(b)-1, 1)
	switch op {
	case arith.Add:
		for i := range dst {
			dst[i] = a[i&maskA] + b[i&maskB]
		}
	case arith.Sub:
		for i := range dst {
			dst[i] = a[i&maskA] - b[i&maskB]
		}
	case arith.Mul:
		for i := range dst {
			dst[i] = a[i&maskA] * b[i&maskB]
		}
	case arith.Div:
		isInteger := T(1)/2 == 0
		for i := range dst {
			if divisor := b[i&maskB]; isInteger && divisor == 0 {
				dst[i] = 0
			} else {
				dst[i] = a[i&maskA] / divisor
			}
		}
	case arith.Maximum:
		for i := range dst {
			dst[i] = max(a[i&maskA], b[i&maskB])
		}
	case arith.Minimum:
		for i := range dst {
			dst[i] = min(a[i&maskA], b[i&maskB])
		}
	}
}

// foldRun is the most vectors in a run that are combined one after another.
const foldRun = 128

// Fold combines one or more values by Add, Maximum or Minimum. It works pairwise
// over short blocks, in an order that depends on the set and their number alone.
func (o *Ops[T]) Fold(op arith.Binary, src []T) T {
	if o.fold[op] != nil && len(src) >= o.lanes {
		// One core reads memory faster at several places than at one.
		vectors := len(src) / o.lanes
		run := vectors / rowGroup
		return foldGo(op, o.foldRuns(op, src, run*o.lanes, run, vectors%rowGroup), src[vectors*o.lanes:])
	}
	if half := len(src) / 2; half > 2*foldRun {
		return foldGo(op, o.Fold(op, src[:half]), []T{o.Fold(op, src[half:])})
	}
	return foldGo(op, src[0], src[1:])
}

func (o *Ops[T]) foldRuns(op arith.Binary, src []T, stride, vectors, extra int) T {
	if vectors <= foldRun {
		return o.fold[op](&src[0], stride*sizeOf[T](), vectors, extra)
	}
	half := vectors / 2
	first := o.foldRuns(op, src, stride, half, 0)
	return foldGo(op, first, []T{o.foldRuns(op, src[half*o.lanes:], stride, vectors-half, extra)})
}

func foldGo[T Number](op arith.Binary, result T, src []T) T {
	switch op {
	case arith.Add:
		// Summing in eights shortens the chain of dependent additions, and with it the error.
		for ; len(src) >= 8; src = src[8:] {
			result += ((src[0] + src[1]) + (src[2] + src[3])) + ((src[4] + src[5]) + (src[6] + src[7]))
		}
		for _, x := range src {
			result += x
		}
	case arith.Maximum:
		for _, x := range src {
			result = max(result, x)
		}
	case arith.Minimum:
		for _, x := range src {
			result = min(result, x)
		}
	default:
		panic("simd: Fold takes Add, Maximum or Minimum")
	}
	return result
}
