package benchmark

import (
	"errors"
	"slices"

	"github.com/puregpu/puregpu/examples/gpt2/model"
	"github.com/puregpu/puregpu/gpu"
)

var decodingRows = []Row{{Name: "gpt2-decode", Unit: TokensPerS, prepare: (*bench).gpt2}}

// gpt2 decodes with random bfloat16 weights in the shape of GPT-2 124M.
func (b *bench) gpt2() Work {
	c, count := model.Small(), sized(b, 256, 16, 4)
	if b.s.Device().IsSoftware {
		c.Layers, c.Vocabulary = 1, 1000
	}
	m := must(model.New(b.s, c, func(_ string, shape ...int) (*gpu.Tensor, error) {
		weight := must(b.ops.Normal(gpu.BFloat16, b.random.Uint64(), shape...))
		return weight, b.ops.MulScalarInto(weight, weight, 0.05)
	}))
	prompt := []int{1, 2, 3, 4, 5, 6, 7, 8}
	decoder := must(m.Start(b.s, prompt, 1+count))
	var tokens []int
	return Work{
		Shape: []int{c.Layers, c.Width, count}, Amount: float64(count),
		run: func() {
			ok(decoder.Rewind())
			tokens = must(decoder.Next(1 + count))
		},
		check: func() { // the last token must be a best one when the whole text is read at once
			logits := must(m.Start(b.s, append(prompt, tokens[:count]...), 0)).FirstLogits
			if best, worst := slices.Max(logits), slices.Min(logits); !(best-logits[tokens[count]] <= (best-worst)/32) {
				ok(errors.New("decoding with the cache chose another token"))
			}
		},
	}
}
