package batch

import "github.com/puregpu/puregpu/gpu/device"

// Steps is the work of one call on a device. It owns the memory that is made
// through its queue, and skips every step after one that fails.
type Steps struct {
	Queue device.Queue
	Err   error
	scope *device.Scope
}

// Begin starts a call, which End has to follow.
func Begin(q device.Queue) *Steps {
	scope := device.NewScope(nil)
	return &Steps{Queue: q.WithScope(scope), scope: scope}
}

// End frees the memory.
func (s *Steps) End() { s.scope.End() }

// Do runs a step.
func (s *Steps) Do(step func(q device.Queue) error) {
	if s.Err == nil {
		s.Err = step(s.Queue)
	}
}

// Scratch returns size bytes with undefined contents.
func (s *Steps) Scratch(size int) device.Span {
	var buffer *device.Buffer
	if s.Err == nil {
		buffer, s.Err = s.Queue.Scratch(size)
	}
	return buffer.Span()
}

// Upload returns a copy of data.
func (s *Steps) Upload(data []byte) device.Span {
	span := s.Scratch(len(data))
	s.Do(func(q device.Queue) error { return q.Write(span, data) })
	return span
}
