package conformance

import (
	"github.com/puregpu/puregpu/examples/gpt2/model"
	"github.com/puregpu/puregpu/examples/gpt2/tokenizer"
	"github.com/puregpu/puregpu/gpu"
)

func init() { vectorRunners["gpt2"] = runGPT2Vectors }

func runGPT2Vectors(r *rig, file vectorFile) {
	r.needFullTier()
	cases := decodeAll[struct {
		ID, Prompt, Greedy string
		NextLogits         []float64 `json:"next_logits"`
	}](r, file)
	m, err := model.Load(r.s, file.dir, gpu.Float32)
	r.ok(err)
	for _, c := range cases[:r.rounds(len(cases))] {
		r.run(c.ID, func(r *rig) {
			if !r.full() {
				c.Greedy = c.Greedy[:4]
			}
			prompt, err := tokenizer.Bytes().Encode(c.Prompt)
			r.ok(err)
			decoder, err := m.Start(r.s, prompt, len(c.Greedy))
			r.ok(err)
			logits := r.must(gpu.FromSlice(r.s, decoder.FirstLogits))
			r.expect("the logits", logits, floats(c.NextLogits...), tolerance{absolute: 1e-3})

			tokens, err := decoder.Next(len(c.Greedy))
			if r.ok(err); tokenizer.Bytes().Decode(tokens) != c.Greedy {
				r.Errorf("got %q, want %q", tokenizer.Bytes().Decode(tokens), c.Greedy)
			}
		})
	}
}
