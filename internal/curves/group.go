// Package curves computes in the groups of pairing-friendly curves: on the host through gnark-crypto,
// and on a device through package msm's kernels. It imports no curve, so that a program links only its own.
package curves

import (
	"cmp"
	"context"
	"math/big"

	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Description is what sets a group of affine points P, with scalars E, apart from the others.
type Description[P, E comparable] struct {
	Name     string
	Scalars  *algebra.Field[E]
	Encoding Encoding
	// Subgroup is zero for a curve of prime order.
	Subgroup SubgroupTest[P]
}

// SubgroupTest says that p is in the subgroup just if Scalar·p + Image(p) is infinity. Image may be nil.
type SubgroupTest[P any] struct {
	Scalar *big.Int
	Image  func(p P) P
}

// Pairing is what KZG needs of a curve whose first group has points P, under a verifying key.
type Pairing[P, Key any] interface {
	Generator(key *Key) P
	IsSound(key *Key) bool
	// IsSecretTimes reports whether product is p times the key's secret.
	IsSecretTimes(key *Key, product, p P) bool
}

// Group is a described group with its arithmetic.
type Group[P, E comparable] struct {
	Description[P, E]
	arithmetic[P, E]
	kernels Kernels
}

// arithmetic is one core's work, but for MultiExp.
type arithmetic[P, E any] interface {
	IsOnCurve(p *P) bool
	IsInSubgroup(p *P) bool
	Add(dst, a, b []P)
	Mul(dst, points []P, scalars []E)
	MultiExp(points []P, scalars []E, tasks int) (P, error)
	// Finish adds up the kernels' sums, each 2^bits times as weighty as the one before.
	Finish(totals []byte, bits int) P
}

// HasCofactor reports whether the curve has points outside the group.
func (g *Group[P, E]) HasCofactor() bool { return g.Subgroup.Scalar != nil }

// The items that a core takes between looks at the context. Sums and products share an inversion.
const (
	sumsAtOnce     = 256
	productsAtOnce = 8
)

func onAllCores(ctx context.Context, count, grain int, body func(start, end int)) error {
	parallel.For(count, grain, func(start, end int) {
		for ; start < end && ctx.Err() == nil; start += grain {
			body(start, min(start+grain, end))
		}
	})
	return ctx.Err()
}

// AddOnHost sets dst[i] to a[i] + b[i].
func (g *Group[P, E]) AddOnHost(ctx context.Context, dst, a, b []P) error {
	return onAllCores(ctx, len(dst), sumsAtOnce, func(start, end int) { g.Add(dst[start:end], a[start:end], b[start:end]) })
}

// MulOnHost sets dst[i] to scalars[i]·points[i].
func (g *Group[P, E]) MulOnHost(ctx context.Context, dst, points []P, scalars []E) error {
	return onAllCores(ctx, len(dst), productsAtOnce, func(start, end int) { g.Mul(dst[start:end], points[start:end], scalars[start:end]) })
}

// MarkOutsidersOnHost sets outside[i] for each point of the curve that is not in the subgroup.
func (g *Group[P, E]) MarkOutsidersOnHost(ctx context.Context, outside []bool, points []P) error {
	return onAllCores(ctx, len(points), 1, func(i, _ int) { outside[i] = !g.IsInSubgroup(&points[i]) })
}

// hostChunk bounds a call of gnark-crypto, which cannot be stopped. Under a context that can end, it is a few
// seconds of each core's work at most, which costs up to a fifth more on a machine with few. Otherwise it loses nothing.
func (g *Group[P, E]) hostChunk(view context.Context, cores int) int {
	const longest = 1 << 22
	if view.Done() == nil {
		return longest
	}
	return min(cores<<18/g.kernels.weight, longest)
}

// MSMOnHost sets each sum from its row of scalars. points has one row, or one for each sum.
// view is the context of the call, and ctx the one that stops the work.
func (g *Group[P, E]) MSMOnHost(ctx, view context.Context, sums, points []P, scalars []E) error {
	length, failures := len(scalars)/len(sums), make([]error, len(sums))
	grain, tasks := len(sums), 0 // one row at a time on all cores
	if len(sums) >= 4*parallel.Workers() {
		grain, tasks = 1, 1
	}
	chunk := g.hostChunk(view, cmp.Or(tasks, parallel.Workers()))
	err := onAllCores(ctx, len(sums), grain, func(start, end int) {
		for row := start; row < end; row++ {
			bases, weights := points[row*length%len(points):][:length], scalars[row*length:][:length]
			var sum [2]P
			for first := 0; first < length && failures[row] == nil && ctx.Err() == nil; first += chunk {
				last := min(first+chunk, length)
				sum[1], failures[row] = g.MultiExp(bases[first:last], weights[first:last], tasks)
				g.Add(sum[:1], sum[:1], sum[1:])
			}
			sums[row] = sum[0]
		}
	})
	return cmp.Or(err, cmp.Or(failures...))
}
