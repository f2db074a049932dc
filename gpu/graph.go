package gpu

import "github.com/puregpu/puregpu/gpu/device"

// RecordGraph calls body with a view whose work is recorded and not run. The
// tensors that it makes get their values from each Replay; new inputs are
// written into the tensors that it read. What involves the host, such as
// FromSlice, a read or a wait, fails there with ErrNotSupported.
func (s *Session) RecordGraph(body func(s *Session) error) (*Graph, error) {
	if body == nil {
		return s.Queue().RecordGraph(nil)
	}
	return s.Queue().RecordGraph(func(q device.Queue) error {
		return body(s.viewed(func(v *view) { v.recording = &q }))
	})
}

// Replay queues a graph's work on this view's stream.
func (s *Session) Replay(g *Graph) error { return s.Queue().Replay(g) }

// StartTrace starts a profile of the kernels and copies on all the session's streams.
func (s *Session) StartTrace() (*Trace, error) { return s.Queue().StartTrace() }
