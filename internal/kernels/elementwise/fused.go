package elementwise

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// FusedPlan describes a program and its tensors: the result, and then the inputs.
type FusedPlan struct {
	Inputs, Length int32
	// UnusedBits is how much narrower than 64 bits an integer program's type is.
	UnusedBits uint32
	Formats    [1 + MaxInputs]strided.Format
	Quads      strided.Quads[[1 + MaxInputs]int]
	Rows       Rows
	Steps      [MaxSteps]Step
}

// Rows restates a walk of at most two axes, which most are, in a form that takes
// a quarter of the instructions to follow. It is zero for any other walk.
type Rows struct {
	Quads   strided.Divisor // in a row
	Strides [1 + MaxInputs]int
}

// FusedFloat32 runs a program on float32, float16, bfloat16 and bool.
//
//simt:kernel group=256
func FusedFloat32(t *simt.Thread, dst, a, b, c, d []byte, plan FusedPlan) {
	fused(t, float32Unit{}, dst, a, b, c, d, &plan)
}

// FusedFloat64 runs a program on float64 and bool.
//
//simt:kernel group=256
func FusedFloat64(t *simt.Thread, dst, a, b, c, d []byte, plan FusedPlan) {
	fused(t, float64Unit{}, dst, a, b, c, d, &plan)
}

// FusedSigned runs a program on a signed integer type and bool.
//
//simt:kernel group=256
func FusedSigned(t *simt.Thread, dst, a, b, c, d []byte, plan FusedPlan) {
	fused(t, integerUnit[int64]{unusedBits: plan.UnusedBits}, dst, a, b, c, d, &plan)
}

// FusedUnsigned runs a program on an unsigned integer type and bool.
//
//simt:kernel group=256
func FusedUnsigned(t *simt.Thread, dst, a, b, c, d []byte, plan FusedPlan) {
	fused(t, integerUnit[uint64]{unusedBits: plan.UnusedBits}, dst, a, b, c, d, &plan)
}

// MapQuads is the quads that a thread of MapFloat32 handles.
const MapQuads = 2

// MapFloat32 is FusedFloat32 for one input. A single load for each thread would
// leave too few bytes in flight to saturate memory.
//
//simt:kernel group=256
func MapFloat32(t *simt.Thread, dst, src []byte, plan FusedPlan) {
	var u float32Unit
	index := t.GroupX()*MapQuads*GroupSize + t.LocalX()
	at, count := plan.quad(index)
	nextAt, nextCount := plan.quad(index + GroupSize)
	to, nextTo := plan.run(0, at, count), plan.run(0, nextAt, nextCount)
	raw := u.Fetch(src, plan.Formats[1], plan.run(1, at, count))
	nextRaw := u.Fetch(src, plan.Formats[1], plan.run(1, nextAt, nextCount))
	for to.Count > 0 {
		x := u.Decode(plan.Formats[1], raw)
		u.Store(dst, plan.Formats[0], to, interpret(u, &plan, registers[float32]{x, x, x, x}))
		to, raw, nextTo.Count = nextTo, nextRaw, 0
	}
}

// quad is empty past the end.
func (plan *FusedPlan) quad(index int) (at [1 + MaxInputs]int, count int32) {
	if index >= plan.Quads.Count {
		return at, 0
	}
	if plan.Rows.Quads.Value == 0 {
		return plan.Quads.Quad(index)
	}
	row, quad := plan.Rows.Quads.Divide(index)
	//simt:unroll
	for i := range len(at) {
		at[i] = plan.Quads.Origin[i] + row*plan.Rows.Strides[i] + 4*quad*plan.Quads.Strides[i]
	}
	return at, int32(min(plan.Quads.Length-4*quad, 4))
}

func (plan *FusedPlan) run(operand int, at [1 + MaxInputs]int, count int32) strided.Run {
	return strided.Run{Position: at[operand], Stride: plan.Quads.Strides[operand], Count: count}
}

func fused[V arith.Value, Raw any, U unit[V, Raw]](t *simt.Thread, u U, dst, a, b, c, d []byte, plan *FusedPlan) {
	at, count := plan.quad(t.GlobalX())
	if count == 0 {
		return
	}
	// Every load is under way before any is waited for.
	var raw [MaxInputs]Raw
	raw[0] = u.Fetch(a, plan.Formats[1], plan.run(1, at, count))
	if plan.Inputs > 1 {
		raw[1] = u.Fetch(b, plan.Formats[2], plan.run(2, at, count))
	}
	if plan.Inputs > 2 {
		raw[2] = u.Fetch(c, plan.Formats[3], plan.run(3, at, count))
	}
	if plan.Inputs > 3 {
		raw[3] = u.Fetch(d, plan.Formats[4], plan.run(4, at, count))
	}
	var r registers[V]
	//simt:unroll
	for i := range MaxInputs {
		if int32(i) < plan.Inputs {
			r[i] = u.Decode(plan.Formats[1+i], raw[i])
		}
	}
	u.Store(dst, plan.Formats[0], plan.run(0, at, count), interpret(u, plan, r))
}

// registers holds a quad for each Source. Only constants index it, since any
// other index would move it to memory.
type registers[V arith.Value] [Constant][4]V

func (r *registers[V]) read(s Source) [4]V {
	switch s {
	case 0:
		return r[0]
	case 1:
		return r[1]
	case 2:
		return r[2]
	case 3:
		return r[3]
	case Saved:
		return r[Saved]
	case Saved + 1:
		return r[Saved+1]
	}
	return r[Saved+2]
}

func (r *registers[V]) save(s Source, values [4]V) {
	//simt:unroll
	for i := Saved; i < Constant; i++ {
		if s == i {
			r[i] = values
		}
	}
}

// interpret runs the program on a quad. All threads take each step together, so
// choosing it costs no divergence, and is shared by four elements.
func interpret[V arith.Value, Raw any, U unit[V, Raw]](u U, plan *FusedPlan, r registers[V]) [4]V {
	a := r[0] // a program need not load its first input
	for i := range plan.Length {
		step := &plan.Steps[i]
		if step.Action == Map {
			a = u.Wrap(u.Unary(step.Unary, a))
			continue
		}
		var s [4]V
		if step.Source == Constant {
			c := u.Constant(step.Constant)
			s = [4]V{c, c, c, c}
		} else {
			s = r.read(step.Source)
		}
		if step.Action >= Combine && (step.Binary == arith.Add || step.Binary == arith.Mul) { // the commonest, in either order
			a = u.Wrap(arith.ApplyQuad(step.Binary, a, s))
			continue
		}
		switch step.Action {
		case Load:
			a = s
		case Save:
			r.save(step.Source, a)
		case Select:
			condition := r.read(step.Condition)
			//simt:unroll
			for lane := range 4 {
				if condition[lane] == 0 {
					a[lane] = s[lane]
				}
			}
		default:
			if step.Action == CombineReversed {
				a, s = s, a
			}
			a = u.Wrap(u.Binary(step.Binary, a, s))
		}
	}
	return a
}
