// Package ntt is the batched negacyclic number-theoretic transform that lattice schemes are built on, under the caller's primes.
package ntt

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/tuneinsight/lattigo/v6/ring"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/rns"
)

// Ring is the polynomials modulo X^N + 1 and each of some primes. It is safe for concurrent use.
//
// A polynomial is a row of N residues for each prime, and a batch is polynomials one after another.
// Value i of a row's transform is the row at ψ^(2·reverse(i)+1), where ψ is the prime's
// Root and reverse turns the log N bits of i around. That is Lattigo's root and order too.
type Ring struct {
	queue   device.Queue
	device  *device.Device
	tables  *rns.Ring
	lattigo *ring.Ring
}

// NewRing returns the ring of a degree from 16 to 2¹⁷, which is a power of two, and of
// distinct primes below 2⁶¹ that are 1 modulo twice the degree.
func NewRing(o fhe.Ops, degree int, primes ...uint64) (*Ring, error) {
	q := o.Queue().For("NewRing")
	if err := cmp.Or(q.Err(), check(degree, primes)); err != nil {
		return nil, q.Fail(err)
	}
	lattigo, err := ring.NewRing(degree, slices.Clone(primes))
	if err != nil {
		return nil, q.Fail(errs.BadArgument("%v", err))
	}
	tables, err := rns.NewRing(q, lattigo)
	if err != nil {
		return nil, q.Fail(err)
	}
	return &Ring{o.Queue(), q.Device(), tables, lattigo}, nil
}

func check(degree int, primes []uint64) error {
	const maxPrimes = 256
	if degree < 16 || degree > 1<<rns.MaxLogN || bits.OnesCount(uint(degree)) != 1 {
		return errs.BadArgument("the degree %d is no power of two from 16 to %d", degree, 1<<rns.MaxLogN)
	} else if len(primes) == 0 || len(primes) > maxPrimes {
		return errs.BadArgument("there are %d primes, and not from 1 to %d", len(primes), maxPrimes)
	}
	for i, p := range primes {
		switch {
		case p>>61 != 0 || !ring.IsPrime(p):
			return errs.BadArgument("%d is no prime below 2^61", p)
		case p%uint64(2*degree) != 1:
			return errs.BadArgument("%d has no root of unity of order %d", p, 2*degree)
		case slices.Contains(primes[:i], p):
			return errs.BadArgument("%d is given twice", p)
		}
	}
	return nil
}

// On returns the ring on another view of its session, such as one with a request's context. The two share their tables.
func (r *Ring) On(o fhe.Ops) *Ring {
	if r == nil {
		return nil
	}
	view := *r
	view.queue = o.Queue()
	return &view
}

// Close frees the ring's tables, for every view.
func (r *Ring) Close() error {
	if r != nil && r.tables != nil {
		r.tables.Close()
	}
	return nil
}

// Roots returns each prime's ψ, whose order is 2N.
func (r *Ring) Roots() (roots []uint64) {
	for i := 0; r != nil && r.lattigo != nil && i < len(r.lattigo.SubRings); i++ {
		s := r.lattigo.SubRings[i]
		roots = append(roots, ring.IMForm(s.RootsForward[s.N/2], s.Modulus, s.MRedConstant))
	}
	return roots
}

// NTT returns the transforms of a batch. Residues that are not below their prime are reduced first.
func (r *Ring) NTT(polynomials []uint64) ([]uint64, error) {
	return r.onSlices("NTT", (*rns.Work).Forward, polynomials)
}

// InverseNTT undoes NTT.
func (r *Ring) InverseNTT(transforms []uint64) ([]uint64, error) {
	return r.onSlices("InverseNTT", (*rns.Work).Backward, transforms)
}

// NTTSpan is NTT for uint64 residues on the device, which must be below their primes. dst shares no memory with src.
func (r *Ring) NTTSpan(dst, src device.Span) error {
	return r.onSpans("NTTSpan", (*rns.Work).Forward, dst, src)
}

// InverseNTTSpan undoes NTTSpan.
func (r *Ring) InverseNTTSpan(dst, src device.Span) error {
	return r.onSpans("InverseNTTSpan", (*rns.Work).Backward, dst, src)
}

type transform func(w *rns.Work, dst, src rns.Polys, b rns.Basis)

// begin also returns the bytes of one polynomial.
func (r *Ring) begin(op string, size int) (q device.Queue, each int, err error) {
	if r == nil || r.tables == nil {
		return q, 0, q.For(op).Fail(errs.BadArgument("the ring was not made by NewRing"))
	}
	q, each = r.queue.For(op), r.limbs()*r.tables.RowSize()
	if err = q.Err(); r.tables.IsClosed() {
		err = fmt.Errorf("the ring is %w", driver.ErrSessionClosed)
	} else if err == nil && q.Device() != r.device {
		err = errs.BadArgument("the ring's tables are on another device")
	} else if size%each != 0 {
		err = errs.BadShape("%d bytes are not whole polynomials of %d", size, each)
	}
	return q, each, q.Fail(err)
}

func (r *Ring) limbs() int { return len(r.lattigo.SubRings) }

func (r *Ring) onSlices(op string, apply transform, in []uint64) ([]uint64, error) {
	q, each, err := r.begin(op, len(device.Bytes(in)))
	if err != nil {
		return nil, err
	}
	out, basis, n := make([]uint64, len(in)), rns.Run(0, r.limbs()), r.lattigo.N()
	err = batch.Run(q, device.Bytes(out), each, func(first int) batch.Job {
		count := min(max(batch.JobSize/each, 1), len(in)/n/r.limbs()-first)
		return batch.Job{Count: count, Launch: func(dst, _ device.Span) error {
			w := r.tables.Begin(q)
			src := w.New(count, r.limbs())
			w.Write(src, basis, func(polynomial, limb int) []uint64 { return in[((first+polynomial)*r.limbs()+limb)*n:] })
			apply(w, w.View(dst, count, r.limbs()), src, basis)
			_, err := w.End()
			return err
		}}
	})
	if err != nil {
		return nil, q.Fail(err)
	}
	return out, nil
}

func (r *Ring) onSpans(op string, apply transform, dst, src device.Span) error {
	q, each, err := r.begin(op, src.Size())
	if err != nil {
		return err
	}
	w := r.tables.Begin(q)
	w.Fail(cmp.Or(q.CheckSpan(device.Slice[uint64](dst).Span()), q.CheckSpan(device.Slice[uint64](src).Span())))
	if !w.Failed() && (dst.Size() != src.Size() || dst.Overlaps(src)) {
		w.Fail(errs.BadArgument("dst overlaps src, or has another size"))
	}
	const launchSize = 256 << 20
	for at, step := 0, max(launchSize/each, 1)*each; at < src.Size() && !w.Failed(); at += step {
		size := min(step, src.Size()-at)
		apply(w, w.View(dst.Range(at, size), size/each, r.limbs()), w.View(src.Range(at, size), size/each, r.limbs()), rns.Run(0, r.limbs()))
	}
	_, err = w.End()
	return err
}
