package zk

import (
	"cmp"
	"context"
	"math/bits"
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/kernels/ntt"
)

// Domain is the roots of unity of one order, and one coset of them. Its tables stay on
// the device, and grow with the square root of the size. It serves slices and vectors alike.
type Domain[E comparable] struct {
	field       *algebra.Field[E]
	layout      ntt.Table
	root, shift E
	tables      *device.Buffer // the forward one, and then the inverse
	onHost      func() algebra.Transform[E]
}

// maxLogSize keeps a position within 32 bits.
const maxLogSize = 30

// layoutOf returns the layout of a transform, if the size is a power of two up to 2^limit.
func layoutOf(size int, limit uint, of string) (ntt.Table, error) {
	logSize := uint(bits.TrailingZeros(uint(size)))
	switch {
	case size <= 0 || size != 1<<logSize:
		return ntt.Table{}, errs.BadShape("the size %d is not a power of two, and has no root of unity here", size)
	case logSize > limit:
		return ntt.Table{}, errs.BadShape("%s has no root of unity of order %d: its largest is 2^%d", of, size, limit)
	case logSize > maxLogSize:
		return ntt.Table{}, errs.BadShape("the size %d is above 2^%d", size, maxLogSize)
	}
	return ntt.Table{LogSize: uint32(logSize)}, nil
}

func (f Field[E, V]) layoutOf(size int) (ntt.Table, error) {
	return layoutOf(size, f.field().Order().TrailingZeroBits(), f.field().Name)
}

// NewDomain returns the domain of a size that is a power of two. Its root and its coset
// are gnark-crypto's. In a field from [Prime], the shift is the least number that is
// no square, and the root is that to the power (p-1)/size.
func (f Field[E, V]) NewDomain(size int) (*Domain[E], error) {
	q, err := f.begin("NewDomain")
	if err != nil {
		return nil, err
	}
	return f.newDomain(q, size, f.field().Generator)
}

// NewShiftedDomain is NewDomain with the coset of another shift.
func (f Field[E, V]) NewShiftedDomain(size int, shift E) (*Domain[E], error) {
	q, err := f.begin("NewShiftedDomain")
	if err != nil {
		return nil, err
	}
	if shift == *new(E) {
		err = errs.BadArgument("the shift is 0")
	}
	if err := cmp.Or(err, f.checkRange("the shift", shift)); err != nil {
		return nil, q.Fail(err)
	}
	return f.newDomain(q, size, shift)
}

func (f Field[E, V]) newDomain(q device.Queue, size int, shift E) (*Domain[E], error) {
	layout, err := f.layoutOf(size)
	if err != nil {
		return nil, q.Fail(err)
	}
	tables, err := batch.UploadInScope(q, device.Bytes(append(f.field().Table(layout, shift, false), f.field().Table(layout, shift, true)...)))
	if err != nil {
		return nil, err
	}
	field := f.field()
	return &Domain[E]{
		field: field, layout: layout, root: field.Root(layout.LogSize), shift: shift, tables: tables,
		onHost: sync.OnceValue(func() algebra.Transform[E] { return field.NewTransform(size, shift) }),
	}, nil
}

// Size returns the number of points.
func (d *Domain[E]) Size() int {
	if d == nil || d.field == nil {
		return 0
	}
	return 1 << d.layout.LogSize
}

// Root returns ω. Point i of the domain is ω^i.
func (d *Domain[E]) Root() E { return cmp.Or(d, &Domain[E]{}).root }

// Shift returns g. Point i of the coset is g·ω^i.
func (d *Domain[E]) Shift() E { return cmp.Or(d, &Domain[E]{}).shift }

// Keep marks the domain to outlive the scope that it was made in, and returns it.
func (d *Domain[E]) Keep() *Domain[E] {
	if d != nil {
		d.tables.Keep()
	}
	return d
}

// Close frees the domain after the work that is queued on it. Closing twice does nothing.
func (d *Domain[E]) Close() error {
	if d == nil {
		return nil
	}
	return d.tables.Close()
}

func (d *Domain[E]) table(inverse bool) device.Span {
	if inverse {
		return part[E](d.tables.Span(), d.layout.Len(), 2*d.layout.Len())
	}
	return part[E](d.tables.Span(), 0, d.layout.Len())
}

// beginOn is begin for an operation on rows of a domain's size, which it counts.
func (f Field[E, V]) beginOn(op string, d *Domain[E], src V) (q device.Queue, rows int, err error) {
	if q, err = f.begin(op); err != nil {
		return q, 0, err
	}
	if err := f.checkField("the domain", cmp.Or(d, &Domain[E]{}).field); err != nil {
		return q, 0, q.Fail(err)
	}
	// The host's bodies do not read the tables, and would not notice that they are closed or elsewhere.
	if err := q.CheckSpan(d.tables.Span()); err != nil {
		return q, 0, err
	}
	rows, err = rowsOf(length[E](src), d.Size())
	return q, rows, q.Fail(err)
}

func rowsOf(n, size int) (int, error) {
	if n%size != 0 {
		return 0, errs.BadShape("%d elements are not whole rows of %d", n, size)
	}
	return n / size, nil
}

// NTTOptions says which points a transform is on, and in which order its rows are.
type NTTOptions struct {
	// Coset takes the values to be on the domain's coset.
	Coset bool
	// ReversedInput and ReversedOutput select bit-reversed order. A transform with
	// exactly one of them is the fastest, and needs no scratch memory.
	ReversedInput, ReversedOutput bool
}

// NTT turns coefficients into values on the domain, for each row of its size in src. It works in place.
func (f Field[E, V]) NTT(dst, src V, d *Domain[E], options NTTOptions) error {
	return f.transform("NTT", dst, src, d, options, false)
}

// InverseNTT undoes NTT. It works in place.
func (f Field[E, V]) InverseNTT(dst, src V, d *Domain[E], options NTTOptions) error {
	return f.transform("InverseNTT", dst, src, d, options, true)
}

// Interpolate gives the coefficients of the polynomial that has the values on the domain: InverseNTT with no options.
func (f Field[E, V]) Interpolate(dst, values V, d *Domain[E]) error {
	return f.transform("Interpolate", dst, values, d, NTTOptions{}, true)
}

func (f Field[E, V]) transform(op string, dst, src V, d *Domain[E], options NTTOptions, inverse bool) error {
	q, rows, err := f.beginOn(op, d, src)
	if err != nil {
		return err
	}
	kind := ntt.Kind{Inverse: inverse, Coset: options.Coset, ReversedInput: options.ReversedInput, ReversedOutput: options.ReversedOutput}
	return f.run(q, call[E]{
		names: []string{"src"}, rows: rows, products: int(d.layout.LogSize) / 2, inPlace: true,
		host: func(ctx context.Context, dst []E, in [][]E) error {
			return d.onHost().Run(ctx, dst, in[0], d.Size(), kind)
		},
		device: func(w *work[E], dst device.Span, in []device.Span) {
			w.transform(dst, in[0], d.table(inverse), d.layout, kind)
		},
	}, sameLength(length[E](dst), length[E](src)), dst, src)
}
