package host

import (
	"fmt"
	"sync/atomic"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/index"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/simd"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Indexing pairs each element of Plain with the one of Indexed that its index
// selects along Axis. The three views have one shape, and Indexed's does not
// move along that axis. An index out of range is left out, and is an error.
type Indexing struct {
	Plain, Indexed, Indices View
	Axis                    index.Axis
}

// pairing is an Indexing as lines.
type pairing struct {
	plain, indexed, indices lines
	axis                    index.Axis
	outOfRange              atomic.Pointer[int64]
}

func (x Indexing) pairing() *pairing {
	layout.Coalesce(&x.Plain.Layout, &x.Indexed.Layout, &x.Indices.Layout)
	return &pairing{plain: linesOf(&x.Plain), indexed: linesOf(&x.Indexed), indices: linesOf(&x.Indices), axis: x.Axis}
}

// visit calls move, in order, for each run of a range of lines that has one index.
func (p *pairing) visit(start, end int, move func(plain, indexed matrix, count int)) {
	count := 1
	if p.indices.colStride == 0 {
		count = p.plain.length
	}
	for line := start; line < end; line++ {
		plain, indexed, indices := p.plain.line(line), p.indexed.line(line), p.indices.line(line)
		for i := 0; i < p.plain.length; i += count {
			if at := indices.typ.DecodeInt64(indices.bitsAt(i)); uint64(at) < uint64(p.axis.Size) {
				move(plain.from(0, i), indexed.from(0, i).shifted(int(at)*p.axis.Stride), count)
			} else {
				p.outOfRange.CompareAndSwap(nil, new(at))
			}
		}
	}
}

func (p *pairing) err() error {
	if at := p.outOfRange.Load(); at != nil {
		return fmt.Errorf("%w: index out of range: %d along an axis of size %d", driver.ErrKernelFailed, *at, p.axis.Size)
	}
	return nil
}

func copyRun(dst, src matrix, count int) {
	if count == 1 {
		storeBits(dst.data, dst.typ.Size(), dst.offset, src.bitsAt(0))
	} else {
		copyMatrix(dst, src, 1, count)
	}
}

// Gather copies from Indexed to Plain.
func (x Indexing) Gather() error {
	p := x.pairing()
	p.plain.each(2, func(start, end int) { p.visit(start, end, copyRun) })
	return p.err()
}

// Scatter copies from Plain to Indexed, in order.
func (x Indexing) Scatter() error {
	p := x.pairing()
	p.visit(0, p.plain.outer.Count(), func(plain, indexed matrix, count int) { copyRun(indexed, plain, count) })
	return p.err()
}

// Combine folds Plain into Indexed, in order. Their type is float32, float64, int64 or uint64.
func (x Indexing) Combine(op arith.Binary) error {
	p := x.pairing()
	p.visit(0, p.plain.outer.Count(), map[dtype.Type]func(plain, indexed matrix, count int){
		dtype.Float32: combiner[float32](op), dtype.Float64: combiner[float64](op),
		dtype.Int64: combiner[int64](op), dtype.Uint64: combiner[uint64](op),
	}[x.Plain.Type])
	return p.err()
}

func combiner[T interface {
	simd.Number
	arith.Value
}](op arith.Binary) func(plain, indexed matrix, count int) {
	return func(plain, indexed matrix, count int) {
		from, to := elements[T](plain.data), elements[T](indexed.data)
		for i := range count {
			target := &to[indexed.offset+i*indexed.colStride]
			*target = arith.Apply(op, *target, from[plain.offset+i*plain.colStride])
		}
	}
}
