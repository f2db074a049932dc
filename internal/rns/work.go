package rns

import (
	"context"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Polys is polynomials in device memory. The zero value is none, which stands for zero.
type Polys struct {
	kernel.Layout
	span    device.Span
	rowSize int
	// owner is the buffer that they fill, and nil for a view.
	owner *device.Buffer
}

// View returns count polynomials that fill a span.
func (r *Ring) View(span device.Span, count, limbs int) Polys {
	return Polys{Layout: kernel.Layout{Count: int32(count), Limbs: int32(limbs), Stride: int32(limbs)}, span: span, rowSize: r.RowSize()}
}

// Span returns the memory from the first row to the last.
func (p Polys) Span() device.Span { return p.span }

// Free lets go of a temporary before its operation ends. It does nothing for a view.
func (p Polys) Free() { batch.Free(p.owner) }

// Part returns count of the polynomials, from first on.
func (p Polys) Part(first, count int) Polys { return p.cut(first, count, 0, int(p.Limbs)) }

// Rows returns count of each polynomial's limbs, from first on.
func (p Polys) Rows(first, count int) Polys { return p.cut(0, int(p.Count), first, count) }

func (p Polys) cut(first, count, firstLimb, limbs int) Polys {
	p.span = p.span.Range((first*int(p.Stride)+firstLimb)*p.rowSize, ((count-1)*int(p.Stride)+limbs)*p.rowSize)
	p.Count, p.Limbs, p.owner = int32(count), int32(limbs), nil
	return p
}

// row is for a host task that lists the span.
func (p Polys) row(polynomial, limb int32) []uint64 {
	return device.Elements[uint64](p.span.HostBytes()[int(polynomial*p.Stride+limb)*p.rowSize:][:p.rowSize])
}

// Work queues the steps of one operation. After a failure the steps do nothing, and End reports it.
type Work struct {
	*Ring
	queue       device.Queue
	err         error
	temporaries []*device.Buffer
}

// Begin starts an operation.
func (r *Ring) Begin(q device.Queue) *Work { return &Work{Ring: r, queue: q} }

// Fail notes an error, unless it is nil or there is one already.
func (w *Work) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Failed reports whether there is an error.
func (w *Work) Failed() bool { return w.err != nil }

// End frees every temporary but those that hold the results, and returns their
// buffers. Each result must come from New. After a failure nothing is left.
func (w *Work) End(results ...Polys) (owners []*device.Buffer, err error) {
	for i := 0; i < len(results) && w.err == nil; i++ {
		owners = append(owners, results[i].owner)
	}
	w.temporaries = slices.DeleteFunc(w.temporaries, func(b *device.Buffer) bool { return slices.Contains(owners, b) })
	w.release(0)
	return owners, w.queue.Fail(w.err)
}

// Block returns a function that frees the temporaries that are made from now on.
func (w *Work) Block() (end func()) {
	mark := len(w.temporaries)
	return func() { w.release(mark) }
}

func (w *Work) release(mark int) {
	for _, buffer := range w.temporaries[mark:] {
		batch.Free(buffer)
	}
	w.temporaries = w.temporaries[:mark]
}

func (w *Work) scratch(size int) (buffer *device.Buffer) {
	if w.err == nil {
		buffer, w.err = w.queue.Scratch(size)
		w.temporaries = append(w.temporaries, buffer)
	}
	return buffer
}

// New returns temporary polynomials with undefined contents.
func (w *Work) New(count, limbs int) Polys {
	buffer := w.scratch(count * limbs * w.RowSize())
	p := w.View(buffer.Span(), count, limbs)
	p.owner = buffer
	return p
}

// Write copies rows from Go memory to polynomials that fill their span, reducing what is not.
func (w *Work) Write(dst Polys, b Basis, row func(polynomial, limb int) []uint64) {
	if w.err != nil {
		return
	}
	w.err = batch.WriteRows(w.queue, dst.span, w.RowSize(), func(to []byte, i int) {
		residues, prime := device.Elements[uint64](to), w.Modulus(b, i%int(dst.Limbs)).Prime
		for n, x := range row(i/int(dst.Limbs), i%int(dst.Limbs))[:len(residues)] {
			if x >= prime {
				x %= prime
			}
			residues[n] = x
		}
	})
}

// table returns a temporary copy of values for a kernel.
func table[T any](w *Work, values []T) device.Slice[T] {
	buffer := w.scratch(len(device.Bytes(values)))
	if w.err == nil {
		w.err = w.queue.Write(buffer.Span(), device.Bytes(values))
	}
	return device.Slice[T](buffer.Span())
}

// paced returns the queue for a primitive that makes dst.
func (w *Work) paced(dst Polys) device.Queue {
	const residueCost = 128 // of a transform, or a sum of products
	return w.queue.WithCost(int(dst.Count) * int(dst.Limbs) * residueCost << w.logN)
}

// onHost queues a body for each row of dst, and reports whether the primitive is settled: done so, or failed before.
func (w *Work) onHost(dst Polys, body func(polynomial, limb int32), reads ...Polys) (settled bool) {
	if w.err != nil || !w.queue.OnHost() {
		return w.err != nil
	}
	spans := make([]device.Span, len(reads))
	for i, p := range reads {
		spans[i] = p.span
	}
	const residuesPerTask = 1 << 13
	w.err = w.paced(dst).RunHost(device.HostTask{Run: func(context.Context) error {
		parallel.For(int(dst.Count)*int(dst.Limbs), max(residuesPerTask>>w.logN, 1), func(start, end int) {
			for i := start; i < end; i++ { // by limbs, since the polynomials of one often share operands
				body(int32(i%int(dst.Count)), int32(i/int(dst.Count)))
			}
		})
		return nil
	}}, []device.Span{dst.span}, spans...)
	return true
}
