package curves

import (
	"context"
	"math/big"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/field"
)

// Bases is points on a device, in as many buffers as its limit on their size demands. There is at least one.
type Bases struct {
	Buffers []*device.Buffer
	Count   int
	parts   []part
	table   windows
}

// mostPartPoints keeps an index, and its sign, within an entry.
const mostPartPoints = 1 << 31

// Upload copies points to the device, which computes up to copies-1 further multiples of each.
func (g *Group[P, E]) Upload(q device.Queue, points []P, copies int) (Bases, error) {
	var table windows
	if bits := g.Scalars.Prime.BitLen(); !q.OnHost() && copies > 1 {
		table = g.kernels.newLimits(computeUnits(q), largestBuffer(q), mostWorkspace).cheapest(bits, len(points), min(copies, bits))
	}
	return g.uploadFor(q, points, table)
}

// uploadFor adds the multiples that a table needs, or none if it is zero.
func (g *Group[P, E]) uploadFor(q device.Queue, points []P, table windows) (_ Bases, err error) {
	b, copies := Bases{Count: len(points), table: table}, 1
	if table != (windows{}) {
		copies = table.copies()
	}
	defer func() {
		if err != nil {
			b.Close()
		}
	}()
	longest := max(min(largestBuffer(q)/g.kernels.pointSize, mostPartPoints)/copies, 1)
	if q.OnHost() {
		longest = len(points) // the host's body takes one slice
	}
	for len(points) > 0 || b.parts == nil {
		count := min(len(points), longest)
		buffer, err := q.Scratch(copies * count * g.kernels.pointSize)
		if err != nil {
			return Bases{}, err
		}
		b.Buffers, b.parts = append(b.Buffers, buffer), append(b.parts, part{Source{Device: buffer.Span()}, count})
		if err := g.fillPart(q, buffer.Span(), device.Bytes(points[:count]), b.table.bits*b.table.sets); err != nil {
			return Bases{}, err
		}
		points = points[count:]
	}
	return b, nil
}

// fillPart writes points, and fills the rest with copies that are each 2^shift times the one before.
func (g *Group[P, E]) fillPart(q device.Queue, dst device.Span, points []byte, shift int) error {
	err := q.Write(dst.Range(0, len(points)), points)
	factor := field.FromBig[field.Words](new(big.Int).Lsh(big.NewInt(1), uint(shift)))
	step := min(g.productsPerLaunch(q)*g.kernels.pointSize, len(points))
	for at := len(points); at < dst.Size() && err == nil; at += step {
		size := min(step, dst.Size()-at)
		err = g.kernels.multiply(q, dst.Range(at, size), dst.Range(at-len(points), size), device.Span{}, device.Span{}, factor)
	}
	return err
}

// Close frees the buffers.
func (b *Bases) Close() {
	for _, buffer := range b.Buffers {
		batch.Free(buffer)
	}
}

// FixedMSM sets each sum from its row of length scalars, and that many of the first bases.
func (g *Group[P, E]) FixedMSM(q device.Queue, sums []P, bases *Bases, scalars Source, length int) error {
	if !q.OnHost() {
		return g.solve(q, sums, problem{rows: len(sums), length: length, scalars: scalars, parts: bases.parts, table: bases.table})
	}
	// The task outlives a call whose context ends, so it touches none of the caller's memory.
	results, err := q.WithScope(nil).Scratch(len(device.Bytes(sums)))
	if err != nil {
		return err
	}
	defer batch.Free(results)
	dst, points, values := results.Span(), bases.parts[0].Device, scalars.Device
	if scalars.Host != nil {
		uploaded, err := batch.Upload(q, scalars.Host)
		if err != nil {
			return err
		}
		defer batch.Free(uploaded)
		values = uploaded.Span()
	}
	const windows = 16
	err = adding(q, g.kernels.weight, len(sums)*length*windows).RunHost(device.HostTask{Run: func(ctx context.Context) error {
		return g.MSMOnHost(ctx, q.Context(), device.Elements[P](dst.HostBytes()), device.Elements[P](points.HostBytes())[:length], device.Elements[E](values.HostBytes()))
	}}, []device.Span{dst}, points, values)
	if err != nil {
		return err
	}
	return q.Read(device.Bytes(sums), dst)
}
