package vulkan

import (
	"errors"

	"github.com/puregpu/puregpu/driver"
)

// graph is command buffers that are recorded once and submitted many times.
type graph struct {
	batches []*batch
}

// RecordGraph lets a stream without a queue fill the batches.
func (d *device) RecordGraph(record func(driver.Commands) error) (driver.Graph, error) {
	g := &graph{}
	s := &stream{device: d, recording: g}
	if err := errors.Join(record(s), g.endBatch(s)); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// added starts a new batch only when the arguments of one no longer fit.
func (g *graph) added(s *stream) error {
	if s.open.hasRoomForLaunch() {
		return nil
	}
	return g.endBatch(s)
}

func (g *graph) endBatch(s *stream) error {
	b := s.open
	if b == nil {
		return nil
	}
	s.open, g.batches = nil, append(g.batches, b)
	return classify(b.end(), driver.ErrOutOfMemory)
}

func (g *graph) Replay(on driver.Stream) error {
	s := on.(*stream)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.submit(); err != nil {
		return err
	}
	for _, b := range g.batches {
		value, err := s.queue.submit(b.commands, &s.waits)
		if err != nil {
			return s.device.lose(err)
		}
		s.last, s.waits = value, queueValues{}
		if len(b.watches) > 0 {
			if s.verdict == nil {
				s.verdict = new(verdict)
			}
			s.verdict.replayed = append(s.verdict.replayed, b)
		}
	}
	return nil
}

func (g *graph) Close() error {
	for _, b := range g.batches {
		b.destroy()
	}
	return nil
}
