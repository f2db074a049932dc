package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/puregpu/puregpu/gpu/device"
)

// Session is an open device. WithContext, WithStream and Scope give cheap views
// of it, which share everything else, Close and SetBackend included.
type Session struct {
	state *sessionState
	view  view
}

type sessionState struct {
	current atomic.Pointer[sessionHandle]
	closed  atomic.Bool

	mu      sync.Mutex // orders SetBackend and Close
	config  config
	first   Backend         // that config opened
	retired []sessionHandle // earlier devices, which may still hold tensors
}

// NewSession opens a device: with no options, the best that works.
func NewSession(options ...Option) (*Session, error) {
	state := &sessionState{}
	for _, option := range options {
		if option != nil {
			option(&state.config)
		}
	}
	if err := state.open("NewSession", state.config); err != nil {
		return nil, err
	}
	s := &Session{state: state}
	state.first = s.Backend()
	return s, nil
}

func (state *sessionState) open(op string, c config) error {
	opened, backend, err := c.open(drivers())
	if err != nil {
		return failure(op, backend, err)
	}
	if previous := state.current.Swap(new(sessionHandle(deviceHandle{opened}))); previous != nil {
		state.retired = slices.DeleteFunc(append(state.retired, *previous), sessionHandle.retire)
	}
	return nil
}

var shared struct {
	sync.Mutex
	session *Session
}

// DefaultSession returns a session that the whole process shares, as NewSession
// opens it with no options. If it has been closed, a new one is opened.
func DefaultSession() (*Session, error) {
	shared.Lock()
	defer shared.Unlock()
	if shared.session == nil || shared.session.state.closed.Load() {
		opened, err := NewSession()
		if err != nil {
			return nil, err
		}
		shared.session = opened
	}
	return shared.session, nil
}

// parts returns the session's handle and view, which fail every call if s was never opened.
func (s *Session) parts() (sessionHandle, view) {
	if s == nil || s.state == nil {
		return deviceHandle{}, view{}
	}
	return *s.state.current.Load(), s.view
}

// Backend returns the backend in use, which is never Auto.
func (s *Session) Backend() Backend {
	h, _ := s.parts()
	return h.backend()
}

// Device describes the device in use.
func (s *Session) Device() Device {
	h, _ := s.parts()
	return h.device()
}

// Stats returns the counters of the device in use.
func (s *Session) Stats() Stats {
	h, _ := s.parts()
	return h.stats()
}

// Tensor returns the operations on tensors.
func (s *Session) Tensor() TensorOps {
	h, v := s.parts()
	return h.tensor(v)
}

// ML returns the layers of neural networks.
func (s *Session) ML() MLOps {
	h, v := s.parts()
	return h.ml(v)
}

// Crypto returns the batch cryptography.
func (s *Session) Crypto() CryptoOps {
	h, v := s.parts()
	return h.crypto(v)
}

// ZK returns the way to the arithmetic of zero-knowledge provers.
func (s *Session) ZK() ZKOps {
	h, v := s.parts()
	return h.zk(v)
}

// DEX returns the arithmetic of exchanges: swaps, liquidity, order matching and settlement.
func (s *Session) DEX() DEXOps {
	h, v := s.parts()
	return h.dex(v)
}

// Lattice returns the post-quantum cryptography.
func (s *Session) Lattice() LatticeOps {
	h, v := s.parts()
	return h.lattice(v)
}

// FHE returns the way to homomorphic encryption.
func (s *Session) FHE() FHEOps {
	h, v := s.parts()
	return h.fhe(v)
}

// Queue returns where this view's work goes, which generated kernel launchers take.
func (s *Session) Queue() device.Queue {
	h, v := s.parts()
	return h.queue(v)
}

// Sync waits for the work on this view's stream, and returns the first failure
// in it that has not been reported yet.
func (s *Session) Sync() error {
	h, v := s.parts()
	return h.sync(v)
}

// SyncContext is Sync, but returns when ctx ends. The work goes on.
func (s *Session) SyncContext(ctx context.Context) error {
	if ctx == nil {
		return failure("SyncContext", s.Backend(), errNilContext)
	}
	h, v := s.parts()
	return h.syncContext(ctx, v)
}

var errNilContext = fmt.Errorf("%w: the context is nil", ErrInvalidArgument)

func (s *Session) viewed(change func(v *view)) *Session {
	var copied Session
	if s != nil {
		copied = *s
	}
	change(&copied.view)
	return &copied
}

// WithContext returns a view whose calls fail, and whose waits return, once ctx
// has ended. The work of calls that have returned without an error still runs. A long
// call stops partway, and leaves what it was writing undefined.
func (s *Session) WithContext(ctx context.Context) *Session {
	return s.viewed(func(v *view) {
		if v.ctx = ctx; ctx == nil {
			v.err = errNilContext
		}
	})
}

// WithStream returns a view whose work goes to stream, or for nil to the default one.
func (s *Session) WithStream(stream *Stream) *Session {
	return s.viewed(func(v *view) { v.stream = stream })
}

// Scope calls body with a view, and then closes the tensors and buffers made
// through that view, also after a panic. Those marked with Keep pass to the
// enclosing scope, if there is one.
func (s *Session) Scope(body func(s *Session) error) error {
	q := s.Queue().For("Scope")
	if body == nil {
		return q.Fail(fmt.Errorf("%w: the function is nil", ErrInvalidArgument))
	}
	if err := q.Err(); err != nil {
		return err
	}
	scope := device.NewScope(s.view.scope)
	defer scope.End()
	return body(s.viewed(func(v *view) { v.scope = scope }))
}

// SetBackend moves the session, and all its views, to the first device of
// another backend. If that does not open, nothing changes. Tensors made earlier
// stay readable, and TensorOps.Move brings them over; earlier streams are of no
// more use. Namespaces that were taken earlier, and calls in progress, stay with the
// old device, and fail with ErrSessionClosed once it holds no tensor.
//
// Naming the backend that is already named does nothing, unless its device is lost, which is then opened anew.
// The backend that the session started on keeps the driver and the device that its options gave.
func (s *Session) SetBackend(b Backend) error {
	if s == nil || s.state == nil {
		return failure("SetBackend", b, errNoSession)
	}
	state := s.state
	state.mu.Lock()
	defer state.mu.Unlock()
	if state.closed.Load() {
		return failure("SetBackend", b, fmt.Errorf("the session is %w", ErrSessionClosed))
	}
	h, _ := s.parts()
	if q := h.queue(view{}); b == h.backend() && q.Err() == nil && q.MayUseHost() == q.OnHost() {
		return nil
	}
	c := state.config
	if b != state.first {
		c.driver, c.index = nil, 0
	}
	c.backend = b
	return state.open("SetBackend", c)
}

// Close waits for queued work, and frees the device with all its tensors,
// buffers and streams. Closing twice does nothing.
func (s *Session) Close() error {
	if s == nil || s.state == nil {
		return nil
	}
	state := s.state
	state.mu.Lock()
	state.closed.Store(true)
	handles := append(slices.Clone(state.retired), *state.current.Load())
	state.mu.Unlock()
	var errs []error
	for _, h := range handles {
		errs = append(errs, h.close())
	}
	return errors.Join(errs...)
}
