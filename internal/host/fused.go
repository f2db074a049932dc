package host

import (
	"math"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Fused runs a program that computes in the Go type numbers. The views are its
// result and then its inputs, all of one shape; each input is apart from the
// result or is that very view. It takes every step on one block before it reads
// the next, so that intermediate values stay in the cache.
func Fused(steps []elementwise.Step, numbers dtype.Type, views ...*View) {
	j := &fusedJob{steps: steps, numbers: numbers}
	j.init(views...)
	count, grain := j.cut(blockElements)
	run := func(start, end int) { fusedRuns[numbers](j, start, end) }
	if grain = ints.CeilDiv(grain, 4); count <= grain { // a program costs more than one addition
		run(0, count)
	} else {
		parallel.For(count, grain, run)
	}
}

type fusedJob struct {
	tiling
	steps   []elementwise.Step
	numbers dtype.Type
}

var fusedRuns = [...]func(j *fusedJob, start, end int){
	dtype.Int8: integerUnit[int8]().run, dtype.Int16: integerUnit[int16]().run,
	dtype.Int32: integerUnit[int32]().run, dtype.Int64: integerUnit[int64]().run,
	dtype.Uint8: integerUnit[uint8]().run, dtype.Uint16: integerUnit[uint16]().run,
	dtype.Uint32: integerUnit[uint32]().run, dtype.Uint64: integerUnit[uint64]().run,
	dtype.Float32: floatUnit(func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }).run,
	dtype.Float64: floatUnit(math.Float64frombits).run,
}

// unit is the arithmetic of one type.
type unit[T simd.Number] struct {
	ops      *simd.Ops[T]
	constant func(bits uint64) T
	unary    func(op arith.Unary, dst, src []T)
	// rare is the binary operations that ops lacks.
	rare func(op arith.Binary, x, y T) T
}

func floatUnit[F fmath.Float](constant func(uint64) F) unit[F] {
	return unit[F]{floatOps[F](), constant, mapFloats[F], arith.ApplyFloat[F]}
}

func integerUnit[I arith.Integer]() unit[I] {
	return unit[I]{new(simd.Ops[I]), func(bits uint64) I { return I(bits) }, mapIntegers[I], arith.ApplyInteger[I]}
}

// accumulator is the block that follows those of the sources.
const accumulator = elementwise.Constant + 1

type fusedBlocks [accumulator + 1][blockBytes]byte

var fusedScratch pool[fusedBlocks]

func (u unit[T]) run(j *fusedJob, start, end int) {
	scratch := fusedScratch.get()
	defer fusedScratch.put(scratch)
	for index := start; index < end; index++ {
		tiles, rows, cols := j.tile(index)
		var values [len(scratch)][]T
		for i := range values {
			values[i] = elements[T](scratch[i][:])[:rows*cols]
		}
		isUsable := func(m matrix) bool { return m.typ == j.numbers && m.isDense(rows, cols) }
		for i, m := range tiles[1:j.views] {
			switch staged := dense(scratch[i][:], j.numbers, cols); {
			case isUsable(m):
				values[i] = rowOf[T](&m, 0, rows*cols)
			case m.typ == dtype.Bool:
				m.typ = dtype.Uint8
				copyMatrix(staged, m, rows, cols)
				for k, x := range values[i] {
					values[i][k] = truth[T](x != 0)
				}
			default:
				copyMatrix(staged, m, rows, cols)
			}
		}
		if dst := tiles[0]; isUsable(dst) {
			u.interpret(j.steps, &values, rowOf[T](&dst, 0, rows*cols))
		} else {
			u.interpret(j.steps, &values, values[accumulator])
			copyMatrix(dst, dense(scratch[accumulator][:], j.numbers, cols), rows, cols)
		}
	}
}

// interpret writes result in the last step only, since it may be an input.
func (u unit[T]) interpret(steps []elementwise.Step, values *[accumulator + 1][]T, result []T) {
	a, next := values[0], values[accumulator]
	for i := range steps {
		step := &steps[i]
		if i == len(steps)-1 {
			next = result
		}
		s := values[step.Source]
		if step.Source == elementwise.Constant {
			s[0], s = u.constant(step.Constant), s[:1]
		}
		switch step.Action {
		case elementwise.Load:
			if step.Source != elementwise.Constant {
				a = s
				continue
			}
			for k := range next {
				next[k] = s[0]
			}
		case elementwise.Save:
			copy(s, a)
			continue
		case elementwise.Map:
			u.unary(step.Unary, next, a)
		case elementwise.Combine:
			u.binary(step.Binary, next, a, s)
		case elementwise.CombineReversed:
			u.binary(step.Binary, next, s, a)
		case elementwise.Select:
			choose(next, values[step.Condition], a, s)
		}
		a = next
	}
	if &a[0] != &result[0] {
		copy(result, a)
	}
}

// indexMask is zero for a scalar, which pins its index.
func indexMask[T any](operand []T) int { return -min(len(operand)-1, 1) }

func (u unit[T]) binary(op arith.Binary, dst, a, b []T) {
	maskA, maskB := indexMask(a), indexMask(b)
	switch {
	case op <= arith.Minimum:
		u.ops.Binary(op, dst, a, b, false)
	case op == arith.Greater:
		u.binary(arith.Less, dst, b, a)
	case op == arith.GreaterEqual:
		u.binary(arith.LessEqual, dst, b, a)
	case op == arith.Less:
		for i := range dst {
			dst[i] = truth[T](a[i&maskA] < b[i&maskB])
		}
	case op == arith.LessEqual:
		for i := range dst {
			dst[i] = truth[T](a[i&maskA] <= b[i&maskB])
		}
	default:
		for i := range dst {
			dst[i] = u.rare(op, a[i&maskA], b[i&maskB])
		}
	}
}

// choose indexes where it could branch, since conditions are often unpredictable.
func choose[T simd.Number](dst, condition, a, b []T) {
	mask := indexMask(b)
	for i, c := range condition {
		dst[i] = [2]T{a[i], b[i&mask]}[bit(c == 0)]
	}
}

func truth[T simd.Number](holds bool) T { return [2]T{0, 1}[bit(holds)] }

func bit(holds bool) uint8 {
	if holds {
		return 1
	}
	return 0
}
