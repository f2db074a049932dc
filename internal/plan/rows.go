package plan

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/kernels/rows/gen"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/fmath"
)

// Rows is an operation along the last axis of Src, which is not empty. Dst has
// Src's shape, with size 1 in that axis for a summary, and lies apart from it or
// is that very view. Gain and Bias are absent or have one axis.
type Rows struct {
	Op                   rows.Op
	Epsilon              float64
	Dst, Src, Gain, Bias Operand
}

const (
	// maxSummarised is the longest row that one team summarises.
	maxSummarised = 1 << 15
	// minPacked is the size from which rows with gaps are worth a transposing copy.
	minPacked = 1 << 12
)

// Queue queues the operation.
func (r Rows) Queue(q device.Queue) (err error) {
	var temps Temps
	defer temps.Close()
	if r.Op.Summarises() && r.Src.length() > maxSummarised && r.Dst.Count() > 0 {
		return r.summariseInParts(q, &temps)
	}
	if r.Src.hasDenseLines() || r.Src.Count() < minPacked {
		return Run(q, &r, Cost{Steps: 4 * r.Src.Count()}, &r.Dst, &r.Src, &r.Gain, &r.Bias)
	}
	if r.Src, err = temps.Packed(q, r.Src.Type, r.Src); err != nil {
		return err
	}
	if r.Dst.hasDenseLines() {
		return r.Queue(q)
	}
	dst := r.Dst
	r.Dst = r.Src
	if err := r.Queue(q); err != nil {
		return err
	}
	return Copy(q, dst, r.Dst)
}

// summariseInParts relies on the summary of a row being that of its parts' summaries.
func (r Rows) summariseInParts(q device.Queue, temps *Temps) error {
	whole, rest := r.Src.length()/maxSummarised, r.Src.length()%maxSummarised
	partials, err := temps.Resized(q, ClassOf(r.Src.Type).Type(), r.Src, whole+min(rest, 1))
	if err != nil {
		return err
	}
	parts := Rows{Op: r.Op, Dst: partials.Part(0, whole), Src: r.Src.Part(0, whole)}
	stride := r.Src.Strides[r.Src.Rank-1]
	parts.Src.Strides[r.Src.Rank-1] *= maxSummarised
	layout.Coalesce(&parts.Src.Layout, &parts.Dst.Layout)
	if parts.Src.Rank == layout.MaxRank { // no axis is left for the parts
		if r.Src, err = temps.Packed(q, r.Src.Type, r.Src); err != nil {
			return err
		}
		return r.summariseInParts(q, temps)
	}
	parts.Src.Append(maxSummarised, stride)
	parts.Dst.Append(1, 1)
	if err := parts.Queue(q); err != nil {
		return err
	}
	if rest > 0 {
		if err := (Rows{Op: r.Op, Dst: partials.Part(whole, 1), Src: r.Src.Part(whole*maxSummarised, rest)}).Queue(q); err != nil {
			return err
		}
	}
	return Rows{Op: r.Op, Dst: r.Dst, Src: partials}.Queue(q)
}

// OnHost implements Op.
func (r *Rows) OnHost(context.Context) error {
	host.Rows(r.Op, r.Epsilon, &r.Dst.View, &r.Src.View, &r.Gain.View, &r.Bias.View)
	return nil
}

// OnDevice implements Op.
func (r *Rows) OnDevice(q device.Queue) error {
	if ClassOf(r.Src.Type) == Float64s {
		return launchRows(q, r, gen.Float64)
	}
	return launchRows(q, r, gen.Float32)
}

func launchRows[F fmath.Float](
	q device.Queue, r *Rows, launch func(device.Queue, device.Grid, device.Span, device.Span, device.Span, device.Span, rows.Plan[F]) error,
) error {
	affine := func(o *Operand) rows.Affine {
		return rows.Affine{Present: o.Type != 0, Position: o.Offset, Stride: o.Strides[0]}
	}
	p := rows.Plan[F]{
		Op: r.Op, Dst: r.Dst.Format(), Src: r.Src.Format(), Epsilon: F(r.Epsilon), Gain: affine(&r.Gain), Bias: affine(&r.Bias),
		Lines: linesOf[[2]int](&r.Dst, &r.Src), LaneBits: laneBitsFor(ints.CeilDiv(r.Src.length(), 4*rows.QuadsHeld)),
	}
	return launch(q, teamGrid(p.Lines.Count, p.LaneBits, 1), r.Dst.Storage, r.Src.Storage, r.Gain.Storage, r.Bias.Storage, p)
}
