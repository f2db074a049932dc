package plan

import (
	"encoding/binary"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/index"
	"github.com/puregpu/puregpu/internal/kernels/index/gen"
	"github.com/puregpu/puregpu/internal/kernels/order"
	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Flat returns o with one axis, copying it if strides cannot express that.
func (ts *Temps) Flat(q device.Queue, o Operand) (Operand, error) {
	return ts.Merged(q, o, 1<<o.Rank-1)
}

// Merged returns o with some axes joined, in row-major order, into a new last
// one. It copies o if strides cannot express that.
func (ts *Temps) Merged(q device.Queue, o Operand, axes layout.AxisSet) (_ Operand, err error) {
	kept, merged := o.Split(axes)
	run := merged
	if layout.Coalesce(&run); run.Rank > 1 && o.Count() > 0 {
		for axis, dim := range merged.Shape() {
			kept.Append(dim, merged.Strides[axis])
		}
		if o, err = ts.Packed(q, o.Type, o.With(kept)); err != nil {
			return Operand{}, err
		}
		kept, _ = o.SplitLast(merged.Rank)
		run.Strides[0] = 1
	}
	kept.Append(merged.Count(), run.Strides[0])
	return o.With(kept), nil
}

// NonZero returns the coordinates of src's elements that are not zero. It waits
// for src, since their number is the result's size.
func NonZero(q device.Queue, src Operand) (*device.Tensor, error) {
	var temps Temps
	defer temps.Close()
	counts, total, err := runningCounts(q, &temps, src)
	if err != nil {
		return nil, q.Fail(err)
	}
	shape, err := layout.Dense(total, src.Rank)
	if err != nil {
		return nil, q.Fail(err)
	}
	return Produce(q, dtype.Int64, &shape, func(dst Operand) error {
		if dst.Count() == 0 {
			return nil
		}
		var divisors [layout.MaxRank]strided.Divisor
		for axis, dim := range src.Shape() {
			divisors[axis] = strided.NewDivisor(dim)
		}
		grid := device.Cover(src.Count(), index.GroupSize)
		return gen.Coordinates(q, grid, device.Slice[int](dst.Storage), device.Slice[int](counts.Storage), src.Rank, divisors)
	})
}

func runningCounts(q device.Queue, temps *Temps, src Operand) (counts Operand, total int, err error) {
	flags, err := temps.Packed(q, dtype.Bool, src)
	if err == nil {
		flags, err = temps.Flat(q, flags)
	}
	if err == nil {
		counts, err = temps.New(q, dtype.Int64, &flags.Layout)
	}
	if err == nil {
		err = CumSum(q, counts, flags)
	}
	if err != nil {
		return Operand{}, 0, err
	}
	var last [8]byte
	size := min(len(last), counts.Storage.Size())
	err = q.Read(last[:size], counts.Storage.Range(counts.Storage.Size()-size, size))
	return counts, int(binary.LittleEndian.Uint64(last[:])), err
}

// Sorted writes along the last axis of values and indices the first elements of src in the given order.
func Sorted(q device.Queue, values, indices, src Operand, descending bool) error {
	if err := Order(q, indices, src, order.NewKeying(src.Type, descending, false)); err != nil {
		return err
	}
	return Indexing{Plain: values, Indexed: src, Indices: indices, Axis: src.Rank - 1}.Gather(q)
}

// Draw describes sampling from rows of float32 logits, which it may overwrite.
type Draw struct {
	Logits Operand
	// Candidates is how many of the greatest logits may be drawn, and Mass what share of their probability.
	Candidates int
	Mass       float64
	Seed       uint64
	Step       Operand // absent, or one integer
}

// Queue writes an index for each row to dst, a new row-major tensor.
func (d Draw) Queue(q device.Queue, dst Operand) (err error) {
	var temps Temps
	defer temps.Close()
	weights, labels := d.Logits, Operand{}
	if d.Candidates < d.Logits.length() || d.Mass < 1 {
		if weights, err = temps.Resized(q, dtype.Float32, d.Logits, d.Candidates); err != nil {
			return err
		}
		if labels, err = temps.Resized(q, dtype.Int64, d.Logits, d.Candidates); err != nil {
			return err
		}
		if err := Sorted(q, weights, labels, d.Logits, true); err != nil {
			return err
		}
	}
	if err := (Rows{Op: rows.Softmax, Dst: weights, Src: weights}).Queue(q); err != nil {
		return err
	}
	if err := CumSum(q, weights, weights); err != nil {
		return err
	}
	p := index.DrawPlan{Length: d.Candidates, Mass: float32(d.Mass), Seed: d.Seed, StepAt: d.Step.Offset, HasStep: d.Step.Type != 0}
	if p.HasStep {
		p.StepFormat = d.Step.Format()
	}
	return gen.Draw(q, device.Cover(dst.Count(), index.GroupSize), device.Slice[int](dst.Storage),
		device.Slice[float32](weights.Storage), device.Slice[int](labels.Storage), d.Step.Storage, p)
}
