package ml

import (
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// MultiHeadWeights is the parameters of a layer of attention. Each weight is [out, in],
// as Linear takes it. PyTorch's in_proj_weight is the first three, joined along axis 0.
type MultiHeadWeights struct {
	// Heads is the number of query heads, which share Query's outputs evenly. Where Key has
	// fewer outputs there are fewer key heads, which share Value's outputs evenly.
	Heads                     int
	Query, Key, Value, Output *Tensor
	// Each bias is [out], or nil.
	QueryBias, KeyBias, ValueBias, OutputBias *Tensor
}

// MultiHeadAttention projects its inputs, applies Attention to each head, and projects the
// joined heads, as PyTorch's layer does with batch_first. query is [batch, length, features],
// key and value are [batch, keys, features], and the result is [batch, length, out].
//
// The options are Attention's, so a bool mask is true where a query attends. PyTorch's layer takes the opposite.
func (o Ops) MultiHeadAttention(query, key, value *Tensor, weights MultiHeadWeights, options AttentionOptions) (*Tensor, error) {
	q := o.queue.For("MultiHeadAttention")
	if err := plan.Check(q, plan.Floats, query, key, value); err != nil {
		return nil, err
	}
	var inputs [3]linear
	for i, with := range [...][3]*Tensor{
		{query, weights.Query, weights.QueryBias}, {key, weights.Key, weights.KeyBias}, {value, weights.Value, weights.ValueBias},
	} {
		var err error
		if inputs[i], err = newLinear(q, with[0], with[1], LinearOptions{Bias: with[2]}); err != nil {
			return nil, err
		}
	}
	heads := weights.Heads
	keyHeads, shape, err := countHeads(&inputs[0].shape, &inputs[1].shape, &inputs[2].shape, heads)
	if err != nil {
		return nil, q.Fail(err)
	}

	// The intermediates come first, so that every check precedes every launch.
	var temps plan.Temps
	defer temps.Close()
	var flat [4]plan.Operand
	for i, l := range []*layout.Layout{&inputs[0].shape, &inputs[1].shape, &inputs[2].shape, &shape} {
		if flat[i], err = temps.New(q, query.DType(), l); err != nil {
			return nil, q.Fail(err)
		}
	}
	output, err := newLinear(q, temps[3], weights.Output, LinearOptions{Bias: weights.OutputBias})
	if err != nil {
		return nil, err
	}
	op := plan.Attention{Q: byHeads(flat[0], heads), K: byHeads(flat[1], keyHeads), V: byHeads(flat[2], keyHeads), Dst: byHeads(flat[3], heads)}
	if err := options.apply(q, &op); err != nil {
		return nil, err
	}
	for i := range inputs {
		if err := inputs[i].queue(q, flat[i]); err != nil {
			return nil, q.Fail(err)
		}
	}
	if err := op.Queue(q); err != nil {
		return nil, q.Fail(err)
	}
	return output.produce(q)
}

// countHeads checks the shapes of the projections, and returns the number of key heads and the shape of the joined results.
func countHeads(q, k, v *layout.Layout, heads int) (keyHeads int, joined layout.Layout, err error) {
	if q.Rank != 3 || k.Rank != 3 || v.Rank != 3 || q.Dims[0] != k.Dims[0] || [2]int(k.Dims[:]) != [2]int(v.Dims[:]) {
		return 0, joined, errs.BadShape("the projections %v, %v and %v are not [batch, length, _], [batch, keys, _] and [batch, keys, _]", *q, *k, *v)
	}
	if heads <= 0 {
		return 0, joined, errs.BadArgument("there are %d heads", heads)
	}
	size := max(q.Dims[2]/heads, 1)
	keyHeads = max(k.Dims[2]/size, 1)
	if q.Dims[2] != heads*size || k.Dims[2] != keyHeads*size || heads%keyHeads != 0 || v.Dims[2]%keyHeads != 0 {
		return 0, joined, errs.BadShape("the projections %v, %v and %v do not divide among %d heads", *q, *k, *v, heads)
	}
	if joined, err = layout.Dense(q.Dims[0], q.Dims[1], heads, v.Dims[2]/keyHeads); err != nil {
		return 0, joined, err
	}
	joined, err = layout.Dense(q.Dims[0], q.Dims[1], heads*joined.Dims[3])
	return keyHeads, joined, err
}

// byHeads views [batch, length, heads·size] as [batch, heads, length, size].
func byHeads(o plan.Operand, heads int) plan.Operand {
	o.Dims[2] /= heads
	o.Insert(1, heads, o.Dims[2])
	return o
}
