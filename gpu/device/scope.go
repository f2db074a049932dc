package device

import (
	"slices"
	"sync"
)

// Scope owns the tensors and buffers made through the queues that name it.
type Scope struct {
	parent *Scope

	mu      sync.Mutex // taken after a device's
	handles []*handle
	ended   bool
}

// NewScope returns a scope inside parent, which may be nil.
func NewScope(parent *Scope) *Scope { return &Scope{parent: parent} }

// add gives h to the nearest scope that has not ended, if any.
func (s *Scope) add(h *handle) {
	for ; s != nil; s = s.parent {
		if s.tryAdd(h) {
			return
		}
	}
}

func (s *Scope) tryAdd(h *handle) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return false
	}
	if len(s.handles) == cap(s.handles) {
		// A long-lived scope must not grow with what was closed by hand.
		s.handles = slices.DeleteFunc(s.handles, func(h *handle) bool { return h.closed.Load() })
		s.handles = slices.Grow(s.handles, len(s.handles))
	}
	s.handles = append(s.handles, h)
	return true
}

// End closes what the scope owns. What is marked to keep passes to the enclosing scope.
func (s *Scope) End() {
	if s == nil {
		return
	}
	s.mu.Lock()
	handles := s.handles
	s.handles, s.ended = nil, true
	s.mu.Unlock()
	for _, h := range handles {
		if h.kept.Swap(false) {
			s.parent.add(h)
		} else {
			h.close()
		}
	}
}
