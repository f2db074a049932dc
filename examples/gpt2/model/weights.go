// Package model runs GPT-2, with a key-value cache and a replayed graph for each token.
package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
)

// Model is GPT-2's weights on a device. They last as long as the session or scope that loaded them.
type Model struct {
	Config Config

	tokens, positions, head *gpu.Tensor
	blocks                  []block
	finalNorm               ml.NormOptions
}

type block struct {
	attentionNorm, feedNorm           ml.NormOptions
	queryKeyValue, mix, widen, narrow linear
}

type linear struct{ weight, bias *gpu.Tensor }

// Source returns the weight with a name, as transformers has it without its prefix, and a shape.
type Source func(name string, shape ...int) (*gpu.Tensor, error)

// New assembles a model.
func New(s *gpu.Session, c Config, source Source) (m *Model, err error) {
	defer catch(&err)
	check(c.check())
	norm := func(name string) ml.NormOptions {
		return ml.NormOptions{Weight: try(source(name+".weight", c.Width)), Bias: try(source(name+".bias", c.Width)), Epsilon: c.Epsilon}
	}
	dense := func(name string, in, out int) linear { // a checkpoint has [in, out], and Linear takes [out, in]
		return linear{try(s.Tensor().Transpose(try(source(name+".weight", in, out)))), try(source(name+".bias", out))}
	}
	m = &Model{Config: c, finalNorm: norm("ln_f")}
	m.tokens, m.positions = try(source("wte.weight", c.Vocabulary, c.Width)), try(source("wpe.weight", c.Positions, c.Width))
	if m.head = m.tokens; !c.TiedEmbeddings {
		m.head = try(source("lm_head.weight", c.Vocabulary, c.Width))
	}
	for layer := range c.Layers {
		h := fmt.Sprintf("h.%d.", layer)
		m.blocks = append(m.blocks, block{
			attentionNorm: norm(h + "ln_1"), feedNorm: norm(h + "ln_2"),
			queryKeyValue: dense(h+"attn.c_attn", c.Width, 3*c.Width), mix: dense(h+"attn.c_proj", c.Width, c.Width),
			widen: dense(h+"mlp.c_fc", c.Width, c.inner()), narrow: dense(h+"mlp.c_proj", c.inner(), c.Width),
		})
	}
	return m, nil
}

// Load reads the folder that transformers' save_pretrained writes, whole or in
// shards. The weights are cast to elements, or for 0 keep their type.
func Load(s *gpu.Session, dir string, elements gpu.DType) (*Model, error) {
	c, err := ReadConfig(filepath.Join(dir, "config.json"))
	if err != nil {
		return nil, err
	}
	file, err := tensor.OpenFile(filepath.Join(dir, "model.safetensors"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	stored := map[string]tensor.Header{}
	for _, header := range file.Headers() {
		stored[strings.TrimPrefix(header.Name, "transformer.")] = header
	}
	if elements == 0 {
		elements = stored["wte.weight"].Type
	}
	return New(s, c, func(name string, shape ...int) (*gpu.Tensor, error) {
		header, ok := stored[name]
		if !ok {
			return nil, fmt.Errorf("the checkpoint in %s has no %s", dir, name)
		} else if !slices.Equal(header.Shape, shape) {
			return nil, fmt.Errorf("%s in %s has shape %v, and config.json asks for %v", name, dir, header.Shape, shape)
		}
		weight, err := s.Tensor().LoadFrom(file, header.Name)
		if err != nil || header.Type == elements {
			return weight, err
		}
		defer func() { _ = weight.Close() }()
		return s.Tensor().Cast(weight, elements)
	})
}
