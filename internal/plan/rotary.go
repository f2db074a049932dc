package plan

import (
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/rotary"
	"github.com/puregpu/puregpu/internal/kernels/rotary/gen"
	"github.com/puregpu/puregpu/internal/kernels/strided"
)

// Rotary turns pairs along the last axis of Src, whose size is even, into Dst.
// Positions has their shape and does not move along that axis; without a type,
// its layout's positions are the positions themselves.
type Rotary struct {
	Dst, Src, Positions Operand
	Offset              int
	Interleaved         bool
	// Frequency returns a pair's angle for one position.
	Frequency func(pair int) float64
}

// Queue queues the operation. The kernels are the host's body too.
func (r Rotary) Queue(q device.Queue) error {
	pairs := r.Src.length() / 2
	p := rotary.Plan{Format: r.Src.Format(), HasPositions: r.Positions.Type != 0, Offset: r.Offset}
	if p.HasPositions {
		p.PositionFormat = r.Positions.Format()
	}
	for i, o := range []*Operand{&r.Dst, &r.Src} {
		stride := &o.Strides[o.Rank-1]
		if p.Partner[i] = pairs * *stride; r.Interleaved {
			p.Partner[i], *stride = *stride, 2**stride
		}
	}
	launch := ByClass(r.Src.Type, gen.Float32, gen.Float64)
	for first := 0; first < pairs && r.Dst.Count() > 0; first += rotary.MaxPairs {
		count := min(pairs-first, rotary.MaxPairs)
		for i := range count {
			turns := r.Frequency(first+i) / (2 * math.Pi)
			p.Turns[i] = uint64(int64((turns-math.Round(turns))*0x1p63)) << 1
		}
		dst, src, positions := r.Dst.Part(first, count), r.Src.Part(first, count), r.Positions.Part(0, count)
		p.Lines, p.QuadsPerLine = linesOf[[3]int](&dst, &src, &positions), strided.NewDivisor(ints.CeilDiv(count, 4))
		grid := device.Cover(p.Lines.Count*p.QuadsPerLine.Value, rotary.GroupSize)
		if err := launch(q, grid, dst.Storage, src.Storage, positions.Storage, p); err != nil {
			return err
		}
	}
	return nil
}
