package leveled

import (
	"cmp"
	"fmt"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/rns"
)

// Evaluator computes on ciphertexts that stay on one device. It is safe for concurrent use.
//
// Operations are queued, and return new ciphertexts, which last until they are closed or their
// scope ends. Of two operands at different levels, the higher is taken down to the lower.
type Evaluator[V Slot] struct {
	queue device.Queue
	*resident[V]
}

// resident is what an evaluator's views share. Its ring has the primes of Q, of P, and of BFV's products, in that order.
type resident[V Slot] struct {
	scheme  *Scheme[V]
	device  *device.Device
	ring    *rns.Ring
	keys    map[uint64]rns.Polys
	buffers []*device.Buffer
}

// NewEvaluator copies evaluation keys, which may be nil, to a session's device. They stay until Close.
func (s *Scheme[V]) NewEvaluator(o fhe.Ops, keys rlwe.EvaluationKeySet) (*Evaluator[V], error) {
	q := o.Queue().For("NewEvaluator").WithScope(nil)
	if err := cmp.Or(q.Err(), s.check()); err != nil {
		return nil, q.Fail(err)
	}
	list, err := s.listKeys(keys)
	if err != nil {
		return nil, q.Fail(err)
	}
	rings := []*ring.Ring{s.parameters.RingQ(), s.parameters.RingP()}
	if s.invariant != nil {
		rings = append(rings, s.widening)
	}
	e := &Evaluator[V]{o.Queue(), &resident[V]{scheme: s, device: q.Device(), keys: map[uint64]rns.Polys{}}}
	if e.ring, err = rns.NewRing(q, rings...); err != nil {
		return nil, q.Fail(err)
	}
	c := call[V]{e.ring.Begin(q), e.resident}
	uploaded := make([]rns.Polys, len(list))
	for i, key := range list {
		uploaded[i] = c.upload(c.extended(key.limbs()-1), key.polynomials()...)
		e.keys[key.galois] = uploaded[i]
	}
	c.Fail(q.Sync()) // other views must not inherit a failure of this one
	if e.buffers, err = c.End(uploaded...); err != nil {
		e.ring.Close()
		return nil, err
	}
	return e, nil
}

// On returns the evaluator on another view of its session, such as one with a scope or a request's context. The two share their keys.
func (e *Evaluator[V]) On(o fhe.Ops) *Evaluator[V] {
	if e == nil {
		return nil
	}
	return &Evaluator[V]{o.Queue(), e.resident}
}

// Close frees the keys, for every view.
func (e *Evaluator[V]) Close() error {
	if e != nil && e.resident != nil {
		e.ring.Close()
		for _, buffer := range e.buffers {
			batch.Free(buffer)
		}
	}
	return nil
}

// call is one operation. Its steps do nothing after a failure, so they need not test for one.
type call[V Slot] struct {
	*rns.Work
	*resident[V]
}

// operand is a ciphertext, a plaintext or a matrix.
type operand interface {
	// base returns nil for a nil operand.
	base() *object
}

func (e *Evaluator[V]) begin(op string, operands ...operand) (c call[V], q device.Queue, err error) {
	if e == nil || e.resident == nil {
		return c, q, q.For(op).Fail(errs.BadArgument("the evaluator was not made by a scheme"))
	}
	q = e.queue.For(op)
	switch err = q.Err(); {
	case err != nil:
	case e.ring.IsClosed():
		err = fmt.Errorf("the evaluator is %w", driver.ErrSessionClosed)
	case q.Device() != e.device:
		err = errs.BadArgument("the evaluator's keys are on another device")
	}
	for i := 0; i < len(operands) && err == nil; i++ {
		switch x := operands[i].base(); {
		case x == nil || x.owner == nil:
			err = errs.BadArgument("an operand is nil, or was not made by an evaluator")
		case x.id != e.scheme.id:
			err = mismatch("an operand has other parameters than the evaluator")
		default:
			err = q.CheckSpan(x.Span())
		}
	}
	return call[V]{e.ring.Begin(q), e.resident}, q, q.Fail(err)
}

// produce runs an operation. body's result is not a view.
func (e *Evaluator[V]) produce(op string, body func(c call[V]) value, operands ...operand) (object, error) {
	c, _, err := e.begin(op, operands...)
	if err != nil {
		return object{}, err
	}
	result := body(c)
	owners, err := c.End(result.Polys)
	if err != nil {
		return object{}, err
	}
	return object{result, owners[0], e.scheme.id}, nil
}

func (e *Evaluator[V]) run(op string, body func(c call[V]) value, operands ...operand) (*Ciphertext, error) {
	result, err := e.produce(op, body, operands...)
	if err != nil {
		return nil, err
	}
	return &Ciphertext{result}, nil
}

// basis returns the primes of a level, auxiliary those of P, and extended both.
func (c call[V]) basis(level int) rns.Basis { return rns.Run(0, level+1) }

func (c call[V]) auxiliary() rns.Basis {
	return rns.Run(c.scheme.parameters.QCount(), c.scheme.parameters.PCount())
}

func (c call[V]) extended(level int) rns.Basis { return rns.Join(c.basis(level), c.auxiliary()) }

func (c call[V]) newValue(count, level int, meta rlwe.MetaData) value {
	return value{c.New(count, level+1), level, meta}
}

// require fails the call unless a condition holds, and reports whether it may go on.
func (c call[V]) require(condition bool, kind error, format string, args ...any) bool {
	if !condition {
		c.Fail(fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...)))
	}
	return !c.Failed()
}
