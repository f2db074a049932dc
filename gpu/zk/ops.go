// Package zk holds the arithmetic of zero-knowledge provers that a session's ZK method leads to.
//
// The operations are methods of [Field], [Group] and [KZG]. Each of gnark-crypto's fields has a package below this one,
// so that a program links, and initialises, only those that it uses:
//
//	f := bn254.On(s.ZK())
//	err := f.Mul(c, a, b) // on []fr.Element
//
// Results are exact, and the same on every backend. The code has not been audited,
// and does not promise constant time.
package zk

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Ops is the way to the fields on one session. It is a small value, safe for concurrent use.
type Ops struct {
	queue device.Queue
}

// On returns the operations that work on a queue.
func On(q device.Queue) Ops { return Ops{q} }

// Queue returns where the operations' work goes, for the packages that build on them.
func (o Ops) Queue() device.Queue { return o.queue }

// Data is where the operands of a [Field] are: in host slices, or on the device.
type Data[E comparable] interface {
	[]E | *Vector[E]
}

// Field is the operations on elements E that are held in a V. It is a small value, safe for concurrent use.
//
// Each operation writes to its first operand. That may be one of the others where the method says
// "in place", and otherwise shares no memory with them. A call on slices returns with its result,
// and refuses an element that is not below the prime. A call on vectors is queued.
type Field[E comparable, V Data[E]] sealed.Field[E]

func (f Field[E, V]) field() *algebra.Field[E] { return sealed.Field[E](f).Field() }

// Prime returns the field of any odd prime. Its elements are plain numbers below p.
func Prime(o Ops, p uint64) (Field[uint64, []uint64], error) {
	field, ok := algebra.NewPrime(p)
	if !ok {
		why := "composite"
		if p <= 2 {
			why = "below 3"
		}
		return Field[uint64, []uint64]{}, o.queue.For("Prime").Fail(errs.BadArgument("the modulus %d is %s, and not an odd prime", p, why))
	}
	return Field[uint64, []uint64](sealed.NewField(o.queue, field)), nil
}

// Resident returns the same operations on vectors that stay on the device.
func (f Field[E, V]) Resident() Field[E, *Vector[E]] { return Field[E, *Vector[E]](f) }

// begin returns the queue of an operation, or why it cannot run.
func (f Field[E, V]) begin(op string) (device.Queue, error) {
	q := sealed.Field[E](f).Queue().For(op)
	if f.field() == nil {
		return q, q.Fail(errs.BadArgument("the field was not made by a session"))
	}
	return q, q.Err()
}

// checkRange refuses values that are not below the prime.
func (f Field[E, V]) checkRange(name string, values ...E) error {
	switch i := f.field().FirstOutOfRange(values); {
	case i < 0:
		return nil
	case len(values) == 1:
		return errs.BadArgument("%s is out of range for %s", name, f.field().Name)
	default:
		return errs.BadArgument("element %d of %s is out of range for %s", i, name, f.field().Name)
	}
}

// checkField refuses what belongs to another field with the same type of element.
func (f Field[E, V]) checkField(name string, other *algebra.Field[E]) error {
	switch {
	case other == nil:
		return errs.BadArgument("%s was not made by a field", name)
	case other.Modulus != f.field().Modulus:
		return errs.BadArgument("%s belongs to %s, not %s", name, other.Name, f.field().Name)
	}
	return nil
}
