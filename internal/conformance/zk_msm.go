package conformance

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
)

// dots returns the logarithm of each row's sum. logs has one row, or one for each.
func (r *groupRig[P, E]) dots(rows int, logs, scalars []E) []E {
	sums := make([]E, rows)
	for i, scalar := range scalars {
		row := i / (len(scalars) / rows)
		sums[row] = r.field.add(sums[row], r.field.mul(logs[i%len(logs)], scalar))
	}
	return sums
}

func (r *groupRig[P, E]) expectMSM(what string, logs, scalars []E) {
	r.Helper()
	sum, err := r.g.MSM(r.points(logs...), scalars)
	r.ok(err)
	r.expect(fmt.Sprintf("%s, of length %d", what, len(logs)), []P{sum}, r.dots(1, logs, scalars)...)
}

// drawn returns n values from a few.
func (r *groupRig[P, E]) drawn(n int, from ...E) []E {
	values := make([]E, n)
	for i := range values {
		values[i] = oneOf(r.random, from...)
	}
	return values
}

func (suite) MSM(t *testing.T) { inEveryGroup(t, groupTests.sums) }

func (r *groupRig[P, E]) sums() {
	sizes, n := []int{0, 1, 21}, 19
	if r.thorough {
		sizes, n = []int{0, 1, 2, 3, 64, 257}, 203
	}
	if !r.emulated() && r.s.Backend() != gpu.CPU {
		sizes, n = append(sizes, 70_001), 20_011
	}
	for _, size := range sizes {
		r.expectMSM("uniform", r.uniform(size), r.uniform(size))
	}
	zero, one, x := r.number(0), r.number(1), r.uniform(2)
	opposite := r.field.sub(zero, x[0])
	r.expectMSM("edge scalars", r.uniform(len(r.edgeScalars())), r.edgeScalars())
	r.expectMSM("zeros", r.uniform(n), r.drawn(n, zero))
	r.expectMSM("equal scalars", r.uniform(n), r.drawn(n, x[1]))
	r.expectMSM("mostly 0 and 1", r.uniform(n), append(r.drawn(n-2, zero, one), x...))
	r.expectMSM("one term again and again", r.drawn(n, x[0]), r.drawn(n, x[1]))
	r.expectMSM("repeated, opposite and infinite points", r.drawn(n, x[0], opposite, zero), r.drawn(n, x[1], one))
	r.expectMSM("a sum at infinity", []E{x[0], opposite}, r.drawn(2, x[1]))
	r.expectMSM("only infinity", r.drawn(3, zero), r.uniform(3))
}

func (suite) BatchedAndResidentMSM(t *testing.T) { inEveryGroup(t, groupTests.batches) }

func (r *groupRig[P, E]) batches() {
	rows, length, tables := 2, 3, []int{2}
	if r.thorough {
		rows, length, tables = 3, 23, []int{0, 3, 1 << 40}
	}
	logs, scalars, sums := r.uniform(rows*length), r.uniform(rows*length), make([]P, rows)
	clear(logs[1:2])
	points := r.points(logs...)
	r.ok(r.g.MSMBatch(sums, points, scalars))
	r.expect("points for each row", sums, r.dots(rows, logs, scalars)...)
	want := r.dots(rows, logs[:length], scalars)
	r.ok(r.g.MSMBatch(sums, points[:length], scalars))
	r.expect("shared points", sums, want...)

	vector, err := r.g.Scalars().Upload(scalars)
	r.ok(err)
	for _, copies := range tables {
		bases, err := r.g.NewBases(points[:length+1], zk.BasesOptions{Precompute: copies})
		r.ok(err)
		r.ok(r.g.FixedMSMVector(sums, bases, vector))
		r.expect(fmt.Sprint("a vector, with multiples: ", copies), sums, want...)
		r.ok(r.g.FixedMSM(sums[:1], bases, scalars[:length+1]))
		r.expect(fmt.Sprint("all bases, with multiples: ", copies), sums[:1], r.dots(1, logs, scalars[:length+1])...)
		r.ok(r.g.FixedMSM(sums, bases, nil))
		r.expect("empty rows", sums, make([]E, rows)...)
	}
	none, err := r.g.NewBases(nil, zk.BasesOptions{Precompute: 4})
	r.ok(err)
	r.ok(r.g.FixedMSM(sums, none, nil))
}

// The device joins the windows of this many rows itself.
func (suite) MSMOfManyRows(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const rows = 259
		g := r.bn254G1()
		logs, scalars := g.uniform(rows), append(g.drawn(rows-8, g.number(0), g.number(-5), g.number(77)), g.uniform(8)...)
		sums := g.points(logs...)
		r.ok(g.g.MSMBatch(sums, g.points(logs...), scalars))
		g.expect("rows of one", sums, g.dots(rows, logs, scalars)...)
	})
}

func (suite) MSMInLittleMemory(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const length = 9000
		g, s := r.bn254G1(), r.fresh(gpu.WithMemoryLimit(512<<10))
		g.g = g.on(s.ZK())
		g.expectMSM("more than fits", g.drawn(length, g.uniform(50)...), append(g.drawn(length-100, g.number(1), g.number(-300)), g.uniform(100)...))
		if used := s.Stats().BytesInUse; used != 0 {
			r.Errorf("%d bytes stay in use", used)
		}
	})
}

func (suite) ConcurrentMSMs(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		g := r.bn254G1()
		logs, scalars := g.drawn(40, g.uniform(9)...), g.uniform(40)
		bases, err := g.g.NewBases(g.points(logs...), zk.BasesOptions{})
		r.ok(err)
		sums := g.points(logs[:8]...)
		var calls sync.WaitGroup
		for i := range sums {
			stream, err := r.s.NewStream()
			r.ok(err)
			calls.Go(func() {
				if err := g.on(r.s.WithStream(stream).ZK()).FixedMSM(sums[i:i+1], bases, scalars); err != nil {
					r.Error(err)
				}
			})
			defer func() { r.ok(stream.Close()) }()
		}
		calls.Wait()
		g.expect("at once", sums, slices.Repeat(g.dots(1, logs, scalars), len(sums))...)

		ended, cancel := context.WithCancel(r.Context())
		cancel()
		r.fails(g.on(r.s.WithContext(ended).ZK()).FixedMSM(sums[:1], bases, scalars), "FixedMSM", context.Canceled)
	})
}
