// Package rows holds the kernels that normalise or summarise each row of a
// tensor. A row that fits in its team's registers is read from memory once.
package rows

import (
	"math"

	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Op selects what becomes of a row.
type Op uint32

// The operations. The last two give one value for a row.
const (
	Softmax Op = iota
	LogSoftmax
	LayerNorm
	RMSNorm
	LogSumExp
	Norm
)

// Summarises reports whether op gives one value for a row.
func (op Op) Summarises() bool { return op >= LogSumExp }

// QuadsHeld is how many quads of a row a thread keeps at a time.
const QuadsHeld = 4

// Affine locates the gains or the biases of a norm.
type Affine struct {
	Present          bool
	Position, Stride int
}

// Plan describes one launch, with a team for each row.
type Plan[F fmath.Float] struct {
	Op         Op
	LaneBits   uint32
	Dst, Src   strided.Format
	Epsilon    F
	Gain, Bias Affine
	Lines      strided.Lines[[2]int] // in dst and in src
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst, src, gain, bias []byte, plan Plan[float32]) {
	process(t, strided.Float32s{}, dst, src, gain, bias, &plan)
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst, src, gain, bias []byte, plan Plan[float64]) {
	process(t, strided.Float64s{}, dst, src, gain, bias, &plan)
}

// Centre returns what a row's values are measured from, or for Norm scaled by,
// given their greatest, their greatest magnitude or their sum.
func Centre[F fmath.Float](op Op, extreme F, length int) F {
	switch {
	case op == LayerNorm:
		return extreme / F(length)
	case op == RMSNorm, op == LogSumExp && !fmath.IsFinite(extreme):
		return 0
	case op == Norm:
		return 1 / min(max(extreme, smallestScale[F]()), 1/smallestScale[F]())
	}
	return extreme
}

// smallestScale keeps a scale and its reciprocal clear of the subnormal numbers.
func smallestScale[F fmath.Float]() F {
	scale := F(0x1p-100)
	if F(1)+0x1p-30 > 1 {
		scale *= scale
		scale *= scale
		scale *= scale
	}
	return scale
}

// Finish turns the sum of a row's terms into its summary, or into the factor or
// the offset that its results take.
func Finish[F fmath.Float](op Op, centre, sum, epsilon F, length int) F {
	switch op {
	case Softmax:
		return 1 / sum
	case LayerNorm, RMSNorm:
		return 1 / simt.Sqrt(sum/F(length)+epsilon)
	case Norm:
		return simt.Sqrt(sum) / centre
	}
	logarithm := fmath.Log(sum)
	if op == LogSumExp {
		return centre + logarithm
	}
	return logarithm
}

// piece is the part of a row that one thread holds.
type piece[F fmath.Float] struct {
	values [QuadsHeld][4]F
	first  int // the index of the first value
	step   int // from one quad to the next
}

func process[F fmath.Float, Raw any, C strided.Codec[F, Raw]](t *simt.Thread, codec C, dst, src, gain, bias []byte, plan *Plan[F]) {
	team := strided.NewTeam(t.GroupX(), t.LocalX(), plan.LaneBits)
	// A team past the last row repeats it, so that all threads reach the barriers.
	origin, _ := plan.Lines.Locate(min(team.Line, plan.Lines.Count-1))
	length, stride := plan.Lines.Length, 4*QuadsHeld<<(plan.LaneBits&15)
	held := piece[F]{step: 4 * int(team.Lanes)}
	exchange := simt.Shared[exchange[F]](t)

	// The passes share one loop, and so one copy of the code that loads.
	const findCentre, sumTerms, writeResults = 0, 1, 2
	var centre, finished F
	for pass := range int32(3) {
		greatest := pass == findCentre && plan.Op != LayerNorm
		var total F
		if greatest {
			total = -fmath.Inf[F]()
		}
		for start := 0; start < length; start += stride {
			if pass == findCentre || length > stride {
				held.first = start + 4*int(team.Lane)
				load(codec, &held, src, plan, origin)
			}
			if pass == findCentre {
				total = held.extreme(plan.Op, total)
				continue
			}
			if pass == sumTerms || length > stride {
				total += held.centreOn(plan, centre)
			}
			if pass == writeResults && team.Line < plan.Lines.Count {
				store(codec, &held, dst, gain, bias, plan, origin, finished)
			}
		}
		if pass == writeResults {
			return
		}
		total = exchange.combine(t, team, total, greatest)
		if pass == findCentre {
			centre = Centre(plan.Op, total, length)
			continue
		}
		if finished = Finish(plan.Op, centre, total, plan.Epsilon, length); plan.Op.Summarises() {
			break
		}
	}
	if team.Lane == 0 && team.Line < plan.Lines.Count {
		codec.Store(dst, plan.Dst, strided.Run{Position: origin[0], Count: 1}, [4]F{finished})
	}
}

// load fills the places past the row's end with a value that the operation ignores.
func load[F fmath.Float, Raw any, C strided.Codec[F, Raw]](codec C, p *piece[F], src []byte, plan *Plan[F], origin [2]int) {
	var raw [QuadsHeld]Raw
	if p.isWhole(plan, 1) {
		//simt:unroll
		for i := range QuadsHeld {
			raw[i] = codec.Fetch(src, plan.Src, p.denseQuad(origin[1], i))
		}
	} else {
		for i := range QuadsHeld {
			raw = [QuadsHeld]Raw{raw[1], raw[2], raw[3], codec.Fetch(src, plan.Src, plan.Lines.Quad(origin, 1, p.first+i*p.step))}
		}
	}
	//simt:unroll
	for i := range QuadsHeld {
		p.values[i] = codec.Decode(plan.Src, raw[i])
	}
	if plan.Op.exponentiates() {
		p.pad(plan.Lines.Length, -fmath.Inf[F]())
	}
}

// isWhole reports whether the piece is full and dense in an operand, so that its accesses need no checks.
func (p *piece[F]) isWhole(plan *Plan[F], operand int) bool {
	return plan.Lines.Strides[operand] == 1 && p.isFull(plan.Lines.Length)
}

func (p *piece[F]) isFull(length int) bool { return p.first+(QuadsHeld-1)*p.step+4 <= length }

func (p *piece[F]) denseQuad(origin, i int) strided.Run {
	return strided.Run{Position: origin + p.first + i*p.step, Stride: 1, Count: 4}
}

func (op Op) exponentiates() bool { return op <= LogSoftmax || op == LogSumExp }

func (p *piece[F]) pad(length int, filler F) {
	if p.isFull(length) {
		return
	}
	//simt:unroll
	for i := range QuadsHeld {
		count := int32(max(length-p.first-i*p.step, 0))
		//simt:unroll
		for j := range int32(4) {
			if j >= count {
				p.values[i][j] = filler
			}
		}
	}
}

// extreme folds the values into what Centre takes. It may lose a NaN, which the terms keep.
func (p *piece[F]) extreme(op Op, total F) F {
	var sum F
	//simt:unroll
	for i := range 4 * QuadsHeld {
		x := p.values[i/4][i%4]
		if sum += x; op == Norm {
			x = simt.Abs(x)
		}
		if x > total && op != LayerNorm {
			total = x
		}
	}
	if op == LayerNorm {
		return total + sum
	}
	return total
}

// centreOn moves the values to where they lack only the finishing factor or offset, and returns the sum of their terms.
func (p *piece[F]) centreOn(plan *Plan[F], centre F) (sum F) {
	if !plan.Op.exponentiates() {
		scale, shift := F(1), centre
		if plan.Op == Norm {
			scale, shift = centre, 0
		}
		p.pad(plan.Lines.Length, shift)
		//simt:unroll
		for i := range 4 * QuadsHeld {
			x := p.values[i/4][i%4]*scale - shift
			p.values[i/4][i%4], sum = x, sum+x*x
		}
		return sum
	}
	// Rotating the quads keeps them in registers with only four copies of the exponential.
	for range QuadsHeld {
		quad := p.values[0]
		quad = [4]F{quad[0] - centre, quad[1] - centre, quad[2] - centre, quad[3] - centre}
		powers := exponentials(quad, plan.Dst.Type)
		if sum += powers[0] + powers[1] + (powers[2] + powers[3]); plan.Op == Softmax {
			quad = powers
		}
		p.values = [QuadsHeld][4]F{p.values[1], p.values[2], p.values[3], quad}
	}
	return sum
}

// exponentials uses the hardware's approximation where the result's rounding hides its error.
func exponentials[F fmath.Float](x [4]F, result dtype.Type) (powers [4]F) {
	if result < dtype.Float32 {
		//simt:unroll
		for i := range 4 {
			powers[i] = F(simt.FastExp2(float32(x[i] * math.Log2E)))
		}
		return powers
	}
	return [4]F{fmath.Exp(x[0]), fmath.Exp(x[1]), fmath.Exp(x[2]), fmath.Exp(x[3])}
}

func store[F fmath.Float, Raw any, C strided.Codec[F, Raw]](
	codec C, p *piece[F], dst, gain, bias []byte, plan *Plan[F], origin [2]int, finished F,
) {
	factor, offset := finished, F(0)
	if plan.Op == LogSoftmax {
		factor, offset = 1, -finished
	}
	if p.isWhole(plan, 0) && !plan.Gain.Present && !plan.Bias.Present {
		//simt:unroll
		for i, x := range p.values {
			x = [4]F{x[0]*factor + offset, x[1]*factor + offset, x[2]*factor + offset, x[3]*factor + offset}
			codec.Store(dst, plan.Dst, p.denseQuad(origin[0], i), x)
		}
		return
	}
	for i := range QuadsHeld {
		from, quad := p.first+i*p.step, p.values[0]
		p.values = [QuadsHeld][4]F{p.values[1], p.values[2], p.values[3]}
		to := plan.Lines.Quad(origin, 0, from)
		gains, biases := [4]F{1, 1, 1, 1}, [4]F{offset, offset, offset, offset}
		if plan.Gain.Present {
			gains = codec.Decode(plan.Src, codec.Fetch(gain, plan.Src, plan.Gain.run(from, to.Count)))
		}
		if plan.Bias.Present {
			biases = codec.Decode(plan.Src, codec.Fetch(bias, plan.Src, plan.Bias.run(from, to.Count)))
		}
		//simt:unroll
		for j := range 4 {
			quad[j] = quad[j]*factor*gains[j] + biases[j]
		}
		codec.Store(dst, plan.Dst, to, quad)
	}
}

func (a Affine) run(from int, count int32) strided.Run {
	return strided.Run{Position: a.Position + from*a.Stride, Stride: a.Stride, Count: count}
}
