package host

import (
	"github.com/puregpu/puregpu/kernels/dtype"
)

// CumSum sets dst to the running sums along src's last axis. Floats accumulate in float64.
func CumSum(dst, src *View) {
	if src.Type.IsFloat() {
		cumSumIn[float64](dtype.Float64, dst, src)
	} else {
		cumSumIn[int64](dtype.Int64, dst, src)
	}
}

func cumSumIn[T int64 | float64](typ dtype.Type, dst, src *View) {
	to, from := linesOf(dst), linesOf(src)
	from.each(2, func(start, end int) {
		block := blocks.get()
		defer blocks.put(block)
		staged := dense(block[0][:], typ, blockElements)
		for i := start; i < end; i++ {
			var sum T
			in, out := from.line(i), to.line(i)
			for first := 0; first < from.length; first += blockElements {
				n := min(blockElements, from.length-first)
				copyMatrix(staged, in.from(0, first), 1, n)
				values := rowOf[T](&staged, 0, n)
				for j, x := range values {
					sum += x
					values[j] = sum
				}
				copyMatrix(out.from(0, first), staged, 1, n)
			}
		}
	})
}
