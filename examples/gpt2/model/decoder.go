package model

import (
	"fmt"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

// Decoder continues a prompt greedily. It lasts as long as the session or scope that made it.
type Decoder struct {
	s *gpu.Session
	// sequence holds the prompt and then each chosen token, at its position.
	sequence *gpu.Tensor
	// counters holds the newest token's position, and the length up to and with it.
	counters *gpu.Tensor
	step     *gpu.Graph

	// FirstLogits are those of the token after the prompt.
	FirstLogits         []float32
	prompt, read, limit int
}

// Start reads a prompt, and prepares to continue it by up to count tokens.
func (m *Model) Start(s *gpu.Session, prompt []int, count int) (d *Decoder, err error) {
	defer catch(&err)
	// The last token is never read back in, so it needs no position.
	if len(prompt) == 0 || count < 0 || max(count, 1)-1 > m.Config.Positions-len(prompt) {
		return nil, fmt.Errorf("a prompt of %d tokens and %d more do not fit the model's %d positions", len(prompt), count, m.Config.Positions)
	}
	t := s.Tensor()
	d = &Decoder{s: s, prompt: len(prompt), read: len(prompt), limit: len(prompt) + count}
	d.sequence = try(gpu.FromSlice(s, append(prompt[:len(prompt):len(prompt)], make([]int, count+1)...)))
	d.counters = try(gpu.FromSlice(s, []int{len(prompt) - 1, len(prompt)}))
	counters, kept := try(t.Split(d.counters, 0, 1, 1)), m.newCache(s, len(prompt)+count)
	position, length := counters[0], counters[1]

	advance := func(s *gpu.Session, in input) *gpu.Tensor {
		logits := m.forward(s, in, kept)
		check(s.Tensor().IndexPutInto(d.sequence, 0, length, try(s.Tensor().ArgMax(logits, 1))))
		check(s.Tensor().AddScalarInto(d.counters, d.counters, 1))
		return logits
	}
	check(s.Scope(func(s *gpu.Session) error {
		t := s.Tensor()
		whole := input{try(t.Slice(d.sequence, 0, 0, len(prompt), 1)), try(t.Arange(gpu.Int64, 0, len(prompt), 1)), length}
		d.FirstLogits = try(gpu.ToSlice[float32](try(t.Cast(advance(s, whole), gpu.Float32))))
		return nil
	}))
	d.step = try(s.RecordGraph(func(s *gpu.Session) error {
		return s.Scope(func(s *gpu.Session) error {
			advance(s, input{try(s.Tensor().IndexSelect(d.sequence, 0, position)), position, length})
			return nil
		})
	}))
	return d, nil
}

// Next returns up to count more tokens, and none at the end. The device runs
// them all without the host, which waits only once.
func (d *Decoder) Next(count int) (tokens []int, err error) {
	defer catch(&err)
	end := d.read + min(max(count, 0), d.limit-d.read)
	for position := max(d.read, d.prompt+1); position < end; position++ {
		check(d.s.Replay(d.step))
	}
	chosen := try(d.s.Tensor().Slice(d.sequence, 0, d.read, end, 1))
	defer func() { _ = chosen.Close() }()
	tokens, d.read = make([]int, end-d.read), end
	return tokens, gpu.ReadSlice(d.s, tokens, chosen)
}

// Rewind goes back to just after the prompt.
func (d *Decoder) Rewind() error {
	d.read = d.prompt
	return d.s.Write(d.counters.Span(), device.Bytes([]int{d.prompt, d.prompt + 1}))
}
