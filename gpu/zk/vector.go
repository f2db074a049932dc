package zk

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// Vector is field elements on a device. All are in range, since they are checked on their way there.
type Vector[E comparable] struct {
	field *algebra.Field[E]
	owner *device.Buffer // nil for a view
	span  device.Span
}

func sizeOf[E any]() int { return int(unsafe.Sizeof(*new(E))) }

func lenOf[E any](s device.Span) int { return s.Size() / sizeOf[E]() }

// part returns the elements of s from start to end.
func part[E any](s device.Span, start, end int) device.Span {
	return s.Range(start*sizeOf[E](), (end-start)*sizeOf[E]())
}

// NewVector returns n zeros on the device.
func (f Field[E, V]) NewVector(n int) (*Vector[E], error) {
	q, err := f.begin("NewVector")
	if err != nil {
		return nil, err
	}
	if n < 0 || n > math.MaxInt/sizeOf[E]() {
		return nil, q.Fail(errs.BadShape("no vector has %d elements", n))
	}
	buffer, err := q.NewBuffer(n * sizeOf[E]())
	if err != nil {
		return nil, err
	}
	return &Vector[E]{f.field(), buffer, buffer.Span()}, nil
}

// Upload returns a copy of values on the device.
func (f Field[E, V]) Upload(values []E) (*Vector[E], error) {
	q, err := f.begin("Upload")
	if err != nil {
		return nil, err
	}
	if err := f.checkRange("the slice", values...); err != nil {
		return nil, q.Fail(err)
	}
	buffer, err := batch.UploadInScope(q, device.Bytes(values))
	if err != nil {
		return nil, err
	}
	return &Vector[E]{f.field(), buffer, buffer.Span()}, nil
}

// Write copies values into a vector of their length.
func (f Field[E, V]) Write(dst *Vector[E], values []E) error {
	q, err := f.begin("Write")
	if err != nil {
		return err
	}
	if err := cmp.Or(f.checkVector("dst", dst), sameLength(dst.Len(), len(values)), f.checkRange("the slice", values...)); err != nil {
		return q.Fail(err)
	}
	return q.InPlace().Write(dst.span, device.Bytes(values))
}

// Read waits for a vector, and copies it into a slice of its length.
func (f Field[E, V]) Read(dst []E, src *Vector[E]) error {
	q, err := f.begin("Read")
	if err != nil {
		return err
	}
	if err := cmp.Or(f.checkVector("src", src), sameLength(len(dst), src.Len())); err != nil {
		return q.Fail(err)
	}
	return q.Read(device.Bytes(dst), src.span)
}

// Download is Read into a new slice.
func (f Field[E, V]) Download(src *Vector[E]) ([]E, error) {
	values := make([]E, src.Len())
	if err := f.Read(values, src); err != nil {
		return nil, err
	}
	return values, nil
}

func (f Field[E, V]) checkVector(name string, v *Vector[E]) error {
	if v == nil {
		return errs.BadArgument("%s is nil", name)
	}
	return f.checkField(name, v.field)
}

func sameLength(dst, result int) error {
	if dst != result {
		return errs.BadShape("dst has %d elements and the result %d", dst, result)
	}
	return nil
}

// Len returns the number of elements.
func (v *Vector[E]) Len() int {
	if v == nil {
		return 0
	}
	return lenOf[E](v.span)
}

// Slice returns a view of the elements from start to end, which lasts as long as v.
func (v *Vector[E]) Slice(start, end int) (*Vector[E], error) {
	if v == nil || start < 0 || end < start || end > v.Len() {
		return nil, device.Queue{}.For("Slice").Fail(errs.BadArgument("[%d:%d] does not lie within %d elements", start, end, v.Len()))
	}
	return &Vector[E]{field: v.field, span: part[E](v.span, start, end)}, nil
}

// Span returns the vector's memory, for kernels of one's own. They must leave its elements in range.
func (v *Vector[E]) Span() device.Span {
	if v == nil {
		return (*device.Buffer)(nil).Span()
	}
	return v.span
}

// Keep marks the vector to outlive the scope that it was made in, and returns it.
func (v *Vector[E]) Keep() *Vector[E] {
	if v != nil {
		v.owner.Keep()
	}
	return v
}

// Close frees the vector after the work that is queued on it. Closing twice, or a view, does nothing.
func (v *Vector[E]) Close() error {
	if v == nil {
		return nil
	}
	return v.owner.Close()
}
