package model

import (
	"cmp"
	"fmt"
	"math"

	"github.com/puregpu/puregpu/examples/gpt2/internal/textfile"
	"github.com/puregpu/puregpu/gpu/ml"
)

// Config is the part of transformers' config.json that inference needs.
type Config struct {
	Type       string  `json:"model_type"`
	Vocabulary int     `json:"vocab_size"`
	Positions  int     `json:"n_positions"`
	Width      int     `json:"n_embd"`
	Inner      int     `json:"n_inner"` // 0 means four times the width
	Layers     int     `json:"n_layer"`
	Heads      int     `json:"n_head"`
	Epsilon    float64 `json:"layer_norm_epsilon"`
	Activation string  `json:"activation_function"`
	StartToken int     `json:"bos_token_id"`

	ScaleByHeadSize bool `json:"scale_attn_weights"`
	ScaleByLayer    bool `json:"scale_attn_by_inverse_layer_idx"`
	TiedEmbeddings  bool `json:"tie_word_embeddings"`
}

// Small returns the configuration of GPT-2 with 124M parameters, which is also what a config.json defaults to.
func Small() Config {
	return Config{
		Type: "gpt2", Vocabulary: 50257, Positions: 1024, Width: 768, Layers: 12, Heads: 12,
		Epsilon: 1e-5, Activation: "gelu_new", StartToken: 50256, ScaleByHeadSize: true, TiedEmbeddings: true,
	}
}

// ReadConfig reads a config.json.
func ReadConfig(path string) (Config, error) {
	c := Small()
	if err := textfile.ReadJSON(path, &c); err != nil {
		return c, err
	}
	if err := c.check(); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

var activations = map[string]ml.Activation{
	"gelu_new": ml.GELUTanh, "gelu_pytorch_tanh": ml.GELUTanh, "gelu_fast": ml.GELUTanh,
	"gelu": ml.GELU, "relu": ml.ReLU, "silu": ml.SiLU, "swish": ml.SiLU, "tanh": ml.Tanh,
}

func (c Config) check() error {
	switch _, known := activations[c.Activation]; {
	case c.Type != "gpt2":
		return fmt.Errorf("model_type is %q, not gpt2", c.Type)
	case !known:
		return fmt.Errorf("activation_function %q is not supported", c.Activation)
	case min(c.Vocabulary, c.Positions, c.Width, c.Layers, c.Heads, c.inner()) <= 0 || c.Width%c.Heads != 0:
		return fmt.Errorf("the sizes must be positive, and n_head %d must divide n_embd %d", c.Heads, c.Width)
	}
	return nil
}

func (c Config) inner() int { return cmp.Or(c.Inner, 4*c.Width) }

func (c Config) headSize() int { return c.Width / c.Heads }

func (c Config) attentionScale(layer int) float64 {
	scale := 1.0
	if c.ScaleByHeadSize {
		scale /= math.Sqrt(float64(c.headSize()))
	}
	if c.ScaleByLayer {
		scale /= float64(layer + 1)
	}
	return scale
}
