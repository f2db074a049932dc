package host

import (
	"context"
	"encoding/binary"

	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Pooling folds the taps of each stop of a window.
type Pooling struct {
	Op arith.Reduction
	// The sweep stands for the layouts of the views.
	Dst, X *View
	Sweep  *Sweep
	// Identity is the bits of the element that padding stands for.
	Identity uint64
	// MeanOf is what a mean divides by, or 0 for the number of taps that are not padding.
	MeanOf int
}

// Pool computes p. When ctx ends, it soon returns that error.
func Pool(ctx context.Context, p *Pooling) error {
	const blockStops = blockElements / 2
	stops, taps := p.Sweep.Stops.count(), p.Sweep.Taps.count()
	u := unfolding{p.X, p.Sweep.Bounds, p.Sweep.Stops.innerStrides(), binary.LittleEndian.AppendUint64(nil, p.Identity)}
	parallel.For(ints.CeilDiv(stops, blockStops), ints.CeilDiv(grainElements/blockStops, taps), func(start, end int) {
		lists := stretchLists.get()
		defer stretchLists.put(lists)
		for first := start * blockStops; first < min(end*blockStops, stops); first += blockStops {
			n := min(blockStops, stops-first)
			lists[0] = p.Sweep.Stops.cut(lists[0][:0], first, n)
			p.fold(ctx, &u, lists[0], n)
		}
	})
	return ctx.Err()
}

// fold computes n stops, a tap at a time.
func (p *Pooling) fold(ctx context.Context, u *unfolding, stops []stretch, n int) {
	space, more := blocks.get(), blocks.get()
	defer blocks.put(space)
	defer blocks.put(more)
	line := func(data []byte) View {
		v := View{Data: data, Type: computeType(p.X.Type)}
		v.Append(n, 1)
		return v
	}
	total, run, values, raw := line(space[0][:]), line(space[1][:]), line(space[2][:]), more[0][:n*p.X.Type.Size()]
	counts, size := elements[int64](more[1][:])[:n], n*total.Type.Size()
	clear(counts)

	taps, combine := &p.Sweep.Taps, p.Op.Combiner()
	for tap, count := 0, taps.count(); tap < count && ctx.Err() == nil; tap++ {
		// The first run of taps goes straight to the total, and each later one joins it whole.
		sum := &run
		if tap < runTerms {
			sum = &total
		}
		into := &values
		if tap%runTerms == 0 {
			into = sum
		}
		position, place := taps[1].Position(tap), taps[2].Position(tap)
		if p.X.Type == into.Type {
			u.row(into.Data, stops, position, place)
		} else {
			u.row(raw, stops, position, place)
			cast(into.Type, p.X.Type, into.Data[:size], raw)
		}
		if into != sum {
			Binary(combine, sum, sum, into)
		}
		if sum == &run && (tap%runTerms == runTerms-1 || tap == count-1) {
			Binary(combine, &total, &total, &run)
		}
		if p.Op == arith.Mean && p.MeanOf == 0 {
			u.countInside(counts, stops, place)
		}
	}

	if p.Op == arith.Mean {
		p.divide(&total, &values, more[1][:8*n])
	}
	scatterColumns(matrix{data: p.Dst.Data, typ: p.Dst.Type, colStride: u.strides[0]}, dense(total.Data, total.Type, n), 1, stops)
}

// countInside adds 1 for each element of the stretches that is not padding.
func (u *unfolding) countInside(counts []int64, stretches []stretch, place int) {
	for _, s := range stretches {
		for i, end := clip(u.bounds, place+s.at[2], u.strides[2], s.length); i < end; i++ {
			counts[i]++
		}
		counts = counts[s.length:]
	}
}

// divide turns sums into means, given the int64 counts of their terms.
func (p *Pooling) divide(sums, spare *View, counts []byte) {
	if p.MeanOf != 0 {
		counts, spare.Strides[0] = counts[:8], 0
		elements[int64](counts)[0] = int64(p.MeanOf)
	}
	cast(spare.Type, dtype.Int64, spare.Data[:len(counts)/8*spare.Type.Size()], counts)
	Binary(arith.Div, sums, sums, spare)
}
