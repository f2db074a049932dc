package curves

import (
	"math/big"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/msm"
	"github.com/puregpu/puregpu/internal/parallel"
)

func (g *Group[P, E]) productsPerLaunch(q device.Queue) int {
	return min(4*msm.GroupSize*computeUnits(q), batch.JobSize/g.kernels.pointSize)
}

// products is k·points[i] + addend(i). k is scalars[i] or, without those, common. addend may be nil.
type products[P, E any] struct {
	points  []P
	scalars []E
	common  *big.Int
	addend  func(i int) P
}

func (g *Group[P, E]) multiplyOnDevice(q device.Queue, dst []P, p products[P, E]) error {
	size, addendSize, ownScalarSize := g.kernels.pointSize, 0, scalarSize
	if p.addend != nil {
		addendSize = size
	}
	var common field.Words
	if p.scalars == nil {
		common, ownScalarSize = field.FromBig[field.Words](p.common), 0
	}
	// A product with the element whose Montgomery form is 1 leaves a plain number.
	plain := device.Elements[E](device.Bytes([]field.Words{{1}}))[0]
	return batch.Run(q, device.Bytes(dst), size, func(first int) batch.Job {
		count := min(len(dst)-first, g.productsPerLaunch(q))
		cut := func(in device.Span) (points, addends, scalars device.Span) {
			return in.Range(0, count*size), in.Range(count*size, count*addendSize), in.Range(count*(size+addendSize), count*ownScalarSize)
		}
		return batch.Job{Count: count, Size: count * (size + addendSize + ownScalarSize), Upload: func(in device.Span) error {
			points, addends, scalars := cut(in)
			err := q.Write(points, device.Bytes(p.points[first:][:count]))
			if err == nil && p.addend != nil {
				err = batch.WriteRows(q, addends, size, func(row []byte, i int) { device.Elements[P](row)[0] = p.addend(first + i) })
			}
			if err == nil && p.scalars != nil {
				err = batch.WriteRows(q, scalars, scalarSize, func(row []byte, i int) {
					g.Scalars.Mul(&device.Elements[E](row)[0], &p.scalars[first+i], &plain)
				})
			}
			return err
		}, Launch: func(out, in device.Span) error {
			points, addends, scalars := cut(in)
			return g.kernels.multiply(q, out, points, addends, scalars, common)
		}}
	})
}

// AddOnDevice sets dst[i] to a[i] + b[i].
func (g *Group[P, E]) AddOnDevice(q device.Queue, dst, a, b []P) error {
	return g.multiplyOnDevice(q, dst, products[P, E]{points: a, common: big.NewInt(1), addend: func(i int) P { return b[i] }})
}

// MulOnDevice sets dst[i] to scalars[i]·points[i].
func (g *Group[P, E]) MulOnDevice(q device.Queue, dst, points []P, scalars []E) error {
	return g.multiplyOnDevice(q, dst, products[P, E]{points: points, scalars: scalars})
}

// mostTested bounds the results of tests that the host holds at a time.
const mostTested = 1 << 20

// MarkOutsidersOnDevice sets outside[i] for each point of the curve that is not in the subgroup.
func (g *Group[P, E]) MarkOutsidersOnDevice(q device.Queue, outside []bool, points []P) error {
	results := make([]P, min(len(points), mostTested))
	for first := 0; first < len(points); first += len(results) {
		tested := points[first:min(first+len(results), len(points))]
		p := products[P, E]{points: tested, common: g.Subgroup.Scalar}
		if g.Subgroup.Image != nil {
			p.addend = func(i int) P { return g.Subgroup.Image(tested[i]) }
		}
		if err := g.multiplyOnDevice(q, results[:len(tested)], p); err != nil {
			return err
		}
		parallel.For(len(tested), algebra.Grain, func(start, end int) {
			var infinity P
			for i := start; i < end; i++ {
				outside[first+i] = results[i] != infinity
			}
		})
	}
	return nil
}
