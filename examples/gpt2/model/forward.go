package model

import (
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

// cache holds each layer's keys and values, as [2, heads, positions, head size].
type cache []*gpu.Tensor

func (m *Model) newCache(s *gpu.Session, positions int) (c cache) {
	for range m.blocks {
		c = append(c, try(s.Tensor().Zeros(m.tokens.DType(), 2, m.Config.Heads, positions, m.Config.headSize())))
	}
	return c
}

// input is some tokens at their positions. length counts them and all before
// them. Each is a tensor, so that a recorded graph reads it anew.
type input struct {
	tokens, positions, length *gpu.Tensor
}

// forward adds the input to the cache, and returns the logits of the token that follows it.
func (m *Model) forward(s *gpu.Session, in input, kept cache) *gpu.Tensor {
	t, nn := s.Tensor(), s.ML()
	x := try(nn.Embedding(in.tokens, m.tokens))
	check(t.AddInto(x, x, try(nn.Embedding(in.positions, m.positions))))
	for layer, b := range m.blocks {
		check(s.Scope(func(s *gpu.Session) error {
			nn := s.ML()
			attended := m.attend(s, layer, try(nn.LayerNorm(x, b.attentionNorm)), in, kept[layer])
			check(nn.LinearInto(x, attended, b.mix.weight, ml.LinearOptions{Bias: b.mix.bias, Residual: x}))

			widening := ml.LinearOptions{Bias: b.widen.bias, Activation: activations[m.Config.Activation]}
			hidden := try(nn.Linear(try(nn.LayerNorm(x, b.feedNorm)), b.widen.weight, widening))
			return nn.LinearInto(x, hidden, b.narrow.weight, ml.LinearOptions{Bias: b.narrow.bias, Residual: x})
		}))
	}
	last := try(t.Slice(x, 0, -1, tensor.End, 1))
	return try(nn.Linear(try(nn.LayerNorm(last, m.finalNorm)), m.head, ml.LinearOptions{}))
}

func (m *Model) attend(s *gpu.Session, layer int, x *gpu.Tensor, in input, kept *gpu.Tensor) *gpu.Tensor {
	t, c, projection := s.Tensor(), m.Config, m.blocks[layer].queryKeyValue
	byHead := func(x *gpu.Tensor, parts int) *gpu.Tensor { // a view, as [parts, heads, tokens, head size]
		return try(t.Transpose(try(t.Reshape(x, -1, parts, c.Heads, c.headSize())), 1, 2, 0, 3))
	}
	projected := try(s.ML().Linear(x, projection.weight, ml.LinearOptions{Bias: projection.bias}))
	fresh := try(t.Split(byHead(projected, 3), 0, 1, 2))
	check(t.IndexPutInto(kept, 2, in.positions, fresh[1]))

	// x has been read, so its memory takes the result.
	keysAndValues := try(t.Split(kept, 0, 1, 1))
	options := ml.AttentionOptions{Causal: true, Lengths: in.length, Scale: c.attentionScale(layer)}
	check(s.ML().AttentionInto(byHead(x, 1), fresh[0], keysAndValues[0], keysAndValues[1], options))
	return x
}
