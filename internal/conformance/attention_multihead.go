package conformance

import (
	"math"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

func (suite) MultiHeadAttentionMatchesReference(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for range r.rounds(12) {
			s := attentionShape{
				batch: r.attentionSize(1, 3), keyHeads: r.attentionSize(1, 2), queries: r.attentionSize(1, 7, 20),
				keys: r.attentionSize(0, 5, 33), size: r.attentionSize(3, 8), valueSize: r.attentionSize(5, 8),
			}
			s.heads = s.keyHeads * r.attentionSize(1, 2)
			c := r.randomAttention(gpu.Float32, s)
			var x, weight, bias [4]*gpu.Tensor
			project := func(i int, l linearCase) array {
				l.activation, l.residual = ml.NoActivation, array{}
				if x[i], weight[i] = r.view(l.x), r.view(l.weight); l.bias.dtype != 0 {
					bias[i] = r.view(l.bias)
				}
				return l.want()
			}
			for i, heads := range []*array{&c.q, &c.k, &c.v} {
				shape := heads.shape
				flat := project(i, r.randomLinear(gpu.Float32, []int{s.batch, shape[2]}, 6+i, shape[1]*shape[3]))
				*heads = build(gpu.Float32, shape, func(at []int) uint64 { return flat.at(at[0], at[2], at[1]*shape[3]+at[3]) })
			}
			heads, output := c.want(), r.randomLinear(gpu.Float32, []int{s.batch, s.queries}, s.heads*s.valueSize, 9)
			output.x = build(gpu.Float32, output.x.shape, func(at []int) uint64 { return heads.at(at[0], at[2]/s.valueSize, at[1], at[2]%s.valueSize) })
			want := project(3, output)
			weights := ml.MultiHeadWeights{
				Heads: s.heads, Query: weight[0], Key: weight[1], Value: weight[2], Output: weight[3],
				QueryBias: bias[0], KeyBias: bias[1], ValueBias: bias[2], OutputBias: bias[3],
			}
			r.expect(c.String(), r.must(r.s.ML().MultiHeadAttention(x[0], x[1], x[2], weights, c.options(r.view))), want, r.attentionTolerance(c))
		}
	})
}

func (suite) MultiHeadAttentionRefusesBadInput(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		floats := func(shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(gpu.Float32, shape...)) }
		x, square, flat, narrow, none := floats(2, 3, 8), floats(8, 8), floats(3, 8), floats(6, 8), floats(0, 8)
		type arguments struct {
			key *gpu.Tensor
			ml.MultiHeadWeights
			ml.AttentionOptions
		}
		for _, bad := range []struct {
			spoil func(a *arguments)
			want  error
		}{
			{func(a *arguments) { a.key = nil }, gpu.ErrInvalidArgument},
			{func(a *arguments) { a.key = flat }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Heads = 0 }, gpu.ErrInvalidArgument},
			{func(a *arguments) { a.Heads = 3 }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Heads = math.MaxInt }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Query = none }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Key = none }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Key = narrow }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Value = narrow }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Output = nil }, gpu.ErrInvalidArgument},
			{func(a *arguments) { a.OutputBias = flat }, gpu.ErrInvalidShape},
			{func(a *arguments) { a.Mask = flat }, gpu.ErrInvalidShape},
		} {
			a := arguments{key: x, MultiHeadWeights: ml.MultiHeadWeights{Heads: 4, Query: square, Key: square, Value: square, Output: square}}
			bad.spoil(&a)
			before := r.s.Stats().Launches
			r.fails(errOf(r.s.ML().MultiHeadAttention(x, a.key, x, a.MultiHeadWeights, a.AttentionOptions)), "MultiHeadAttention", bad.want)
			if r.s.Stats().Launches != before {
				r.Errorf("the refusal of %+v came after a launch", a)
			}
		}
	})
}
