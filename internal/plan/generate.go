package plan

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/generate"
	"github.com/puregpu/puregpu/internal/kernels/generate/gen"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Sequence describes elements that depend on their positions alone.
type Sequence struct {
	Kind generate.Kind
	Seed uint64
	// Start and Step are the bits of a float64 for a float result, and else of an int64.
	Start, Step uint64
}

// significands holds the bits of each float type's significand.
var significands = map[dtype.Type]uint32{dtype.BFloat16: 8, dtype.Float16: 11, dtype.Float32: 24, dtype.Float64: 53}

// Queue fills all the storage of dst, a new row-major tensor. The kernels are the host's body too.
func (s Sequence) Queue(q device.Queue, dst Operand) error {
	if dst.Count() == 0 {
		return q.Err()
	}
	grid := device.Cover(dst.Count(), generate.PerGroup)
	start, step := math.Float64frombits(s.Start), math.Float64frombits(s.Step)
	switch ClassOf(dst.Type) {
	case Float32s:
		return gen.Float32(q, grid, dst.Storage, sequencePlan(s, &dst, float32(start), float32(step)))
	case Float64s:
		return gen.Float64(q, grid, dst.Storage, sequencePlan(s, &dst, start, step))
	}
	return gen.Integer(q, grid, dst.Storage, sequencePlan(s, &dst, int64(s.Start), int64(s.Step)))
}

func sequencePlan[V arith.Value](s Sequence, dst *Operand, start, step V) generate.Plan[V] {
	// A uniform number has no more bits than its type, so that rounding cannot make it 1.
	precision := significands[dst.Type]
	if s.Kind == generate.Normal {
		precision = significands[ClassOf(dst.Type).Type()]
	}
	return generate.Plan[V]{Kind: s.Kind, Format: dst.Format(), Count: dst.Count(), Start: start, Step: step, Seed: s.Seed, Precision: precision}
}
