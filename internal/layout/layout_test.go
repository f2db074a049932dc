package layout

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

func dense(t *testing.T, shape ...int) Layout {
	t.Helper()
	l, err := Dense(shape...)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// positions lists where l's elements are stored, in row-major order.
func positions(l Layout) []int {
	all := make([]int, l.Count())
	for i := range all {
		all[i] = l.Position(i)
	}
	return all
}

func randomView(t *testing.T, random *rand.Rand) Layout {
	t.Helper()
	shape := make([]int, random.IntN(5))
	for axis := range shape {
		shape[axis] = 1 + random.IntN(4)
	}
	l, err := dense(t, shape...), error(nil)
	for axis := range shape {
		switch random.IntN(8) {
		case 0:
			l, err = l.Transpose(random.Perm(l.Rank))
		case 1:
			l, err = l.Slice(axis, math.MaxInt, math.MinInt, -1)
		case 2:
			l, err = l.Slice(axis, random.IntN(2), math.MaxInt, 1+random.IntN(2))
		case 3:
			l.Strides[axis] = 0
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return l
}

func TestViewsAgreeWithTheirPositions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		l := randomView(t, random)
		all := positions(l)
		if start, end := l.Extent(); len(all) > 0 && (start != slices.Min(all) || end != slices.Max(all)+1) {
			t.Fatalf("%#v has the extent %d to %d", l, start, end)
		}
		packed := l.Packed()
		if packed.Offset = l.Offset; l.IsContiguous() != slices.Equal(all, positions(packed)) {
			t.Fatalf("IsContiguous is wrong for %#v", l)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(all))); l.Repeats() != (len(distinct) < len(all)) {
			t.Fatalf("Repeats is wrong for %#v", l)
		}
		if err := l.Check(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCoalesceKeepsOrderAndSimplifyKeepsPairs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		view := randomView(t, random)
		want := positions(view)
		l, packed := view, view.Packed()
		if Coalesce(&l, &packed); !slices.Equal(positions(l), want) || l.Rank == 0 {
			t.Fatalf("%#v coalesced to %#v", view, l)
		}
		l, packed = view, view.Packed()
		Simplify(&l, &packed)
		got := make([]int, len(want))
		for i, index := range positions(packed) {
			got[index] = l.Position(i)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%#v simplified to %#v", view, l)
		}
	}
}

// stridesExist reports whether any strides give the positions under a shape.
func stridesExist(want []int, shape Layout) bool {
	for axis, dim := range shape.Shape() {
		if shape.Offset = want[0]; dim > 1 {
			shape.Strides[axis] = want[shape.Strides[axis]] - want[0]
		}
	}
	return slices.Equal(positions(shape), want)
}

func TestReshapeIsAViewWheneverStridesAllow(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		l := randomView(t, random)
		target, err := l.Infer([]int{1 + random.IntN(4), -1, 1 + random.IntN(3)})
		if err != nil || l.Count() == 0 {
			continue
		}
		got, ok := l.Reshape(&target)
		if want := positions(l); ok != stridesExist(want, target) || ok && !slices.Equal(positions(got), want) {
			t.Fatalf("%#v reshaped to %v is %#v, %v", l, target, got, ok)
		}
	}
}

func TestSliceFollowsPython(t *testing.T) {
	for _, c := range []struct {
		start, end, step int
		want             []int
	}{
		{1, 4, 2, []int{1, 3}}, {-2, 99, 1, []int{3, 4}}, {3, 1, 1, nil}, {3, 0, -2, []int{3, 1}}, {-1, -6, -1, []int{4, 3, 2, 1, 0}},
		{math.MinInt, math.MaxInt, math.MaxInt, []int{0}}, {math.MaxInt, math.MinInt, math.MinInt, []int{4}}, {-9, -9, -1, nil},
	} {
		l := dense(t, 5)
		if got, err := l.Slice(-1, c.start, c.end, c.step); err != nil || !slices.Equal(positions(got), c.want) {
			t.Errorf("%+v gave %v, %v", c, positions(got), err)
		}
	}
}

func TestBroadcastRepeats(t *testing.T) {
	column, row := dense(t, 2, 1), dense(t, 3)
	both, err := Broadcast(&column, &row)
	if err != nil {
		t.Fatal(err)
	}
	for l, want := range map[Layout][]int{column: {0, 0, 0, 1, 1, 1}, row: {0, 1, 2, 0, 1, 2}} {
		if got, err := l.BroadcastTo(&both); err != nil || !slices.Equal(positions(got), want) {
			t.Errorf("%v gave %v, %v", l, positions(got), err)
		}
	}
}

func TestRefusals(t *testing.T) {
	failure := func(_ any, err error) error { return err }
	matrix, pair, empty, tall, wide := dense(t, 2, 3), dense(t, 2), dense(t, 0, 3), dense(t, 1<<40, 1), dense(t, 1<<40)
	for name, err := range map[string]error{
		"a negative size":        failure(Dense(2, -1)),
		"nine axes":              failure(Dense(make([]int, 9)...)),
		"a count that wraps":     failure(Dense(1<<32, 1<<32)),
		"vast but empty":         failure(Dense(0, 1<<40, 1<<40)),
		"unequal sizes":          failure(Broadcast(&matrix, &pair)),
		"a vast broadcast":       failure(Broadcast(&tall, &wide)),
		"fewer axes":             failure(matrix.BroadcastTo(&pair)),
		"the least axis":         failure(matrix.Axis(math.MinInt)),
		"an axis twice":          failure(matrix.Transpose([]int{1, -1})),
		"a step of 0":            failure(matrix.Slice(0, 0, 1, 0)),
		"a remainder":            failure(matrix.Infer([]int{4, -1})),
		"an ambiguous size":      failure(empty.Infer([]int{0, -1})),
		"nil":                    (*Layout)(nil).Check(),
		"a rank out of range":    (&Layout{Rank: 9}).Check(),
		"a size below 0":         (&Layout{Rank: 1, Dims: [MaxRank]int{-1}}).Check(),
		"a reach that wraps":     (&Layout{Rank: 1, Dims: [MaxRank]int{5}, Strides: [MaxRank]int{1 << 62}}).Check(),
		"sizes that wrap":        (&Layout{Rank: 2, Dims: [MaxRank]int{1 << 32, 1 << 32}}).Check(),
		"an offset out of range": (&Layout{Offset: math.MinInt}).Check(),
	} {
		if !errors.Is(err, driver.ErrInvalidShape) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
