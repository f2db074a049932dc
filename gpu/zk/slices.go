package zk

import (
	"context"
	"math/bits"
	"slices"
	"strconv"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
)

// costlyProducts is what takes the CPU tens of microseconds, in products of 32-byte elements.
const costlyProducts = 500

// sliceCall is a call on host slices.
type sliceCall[E comparable] struct {
	call[E]
	field *algebra.Field[E] // nil for complex numbers
	dst   []E
	in    [][]E
	// written says that results have begun to arrive in dst.
	written bool
}

func (c *call[E]) onSlices(q device.Queue, field *algebra.Field[E], dst []E, in [][]E) error {
	s := &sliceCall[E]{call: *c, field: field, dst: dst, in: in}
	s.rows = max(s.rows, 1)
	var failure error
	return batch.Route(q, s.workload(q.Op()), func(ctx context.Context) error {
		if s.written && slices.ContainsFunc(in, func(input []E) bool { return sameSlice(dst, input) }) {
			return failure // the input is gone, so the CPU cannot start again
		}
		return s.host(ctx, dst, in)
	}, func(q device.Queue) error {
		failure = s.stream(q)
		return failure
	})
}

func (s *sliceCall[E]) workload(op string) batch.Workload {
	op += " " + strconv.Itoa(bits.Len(uint(s.products)))
	if s.field != nil {
		op += " " + s.field.Name
	}
	return batch.Workload{
		Op: op, Items: s.widest(), Bytes: len(s.in[0]) * sizeOf[E](),
		Costly: s.products*sizeOf[E]() >= costlyProducts*32,
	}
}

func (s *sliceCall[E]) widest() int {
	n := len(s.dst)
	for _, input := range s.in {
		n = max(n, len(input))
	}
	return n
}

// stream overlaps the copies of short rows with the work on them. A long row has the device's memory to itself.
func (s *sliceCall[E]) stream(q device.Queue) (err error) {
	var pipeline batch.Pipeline
	step := batch.JobSize / (s.widest() / s.rows * sizeOf[E]())
	for first := 0; first < s.rows && err == nil; first += max(step, 1) {
		end := min(first+max(step, 1), s.rows)
		if step == 0 || step >= s.rows {
			err = s.atOnce(q, first, end)
			continue
		}
		err = pipeline.Add(q, device.Bytes(s.cut(s.dst, first, end)), batch.Job{Launch: func(out, _ device.Span) error {
			w := newWork(q, s.field)
			defer w.End()
			if in := s.upload(w, first, end); w.Err == nil {
				s.device(w, out, in)
			}
			return w.Err
		}})
		s.written = s.written || err == nil
	}
	return pipeline.Wait(q, err)
}

func (s *sliceCall[E]) atOnce(q device.Queue, first, end int) error {
	w := newWork(q, s.field)
	defer w.End()
	dst, in := s.cut(s.dst, first, end), s.upload(w, first, end)
	result := in[0]
	if !s.inPlace {
		result = w.scratch(len(dst))
	}
	if w.Err == nil {
		s.device(w, result, in)
	}
	if w.Err != nil {
		return w.Err
	}
	s.written = true
	return q.Read(device.Bytes(dst), result)
}

// cut returns an operand's rows from first to end.
func (s *sliceCall[E]) cut(values []E, first, end int) []E {
	return values[len(values)/s.rows*first : len(values)/s.rows*end]
}

func (s *sliceCall[E]) upload(w *work[E], first, end int) []device.Span {
	spans := make([]device.Span, len(s.in))
	for i, input := range s.in {
		spans[i] = w.upload(s.cut(input, first, end))
	}
	return spans
}
