package vulkan

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func reads(start, end uint64) access  { return access{span{start, end}, false} }
func writes(start, end uint64) access { return access{span{start, end}, true} }

func TestHazards(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, second []access
		want          bool
	}{
		{"read after read", []access{reads(0, 8)}, []access{reads(0, 8)}, false},
		{"read after write", []access{writes(0, 8)}, []access{reads(7, 9)}, true},
		{"write after read", []access{reads(4, 8)}, []access{writes(0, 5)}, true},
		{"write after write", []access{writes(0, 8)}, []access{writes(2, 3)}, true},
		{"neighbours", []access{writes(4, 8)}, []access{writes(0, 4), writes(8, 12)}, false},
		{"in a gap", []access{writes(0, 4), writes(8, 12)}, []access{reads(4, 8)}, false},
		{"within one command", nil, []access{reads(0, 8), writes(0, 8)}, false},
	} {
		var tracker hazardTracker
		if tracker.admit(c.first) || tracker.admit(c.second) != c.want {
			t.Errorf("%s: want a barrier: %v", c.name, c.want)
		}
	}
}

func TestTrackerAgreesWithPairwiseComparison(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var tracker hazardTracker
	var sinceBarrier []access
	for step := range 20_000 {
		command, want := make([]access, 1+random.IntN(3)), false
		for i := range command {
			start := random.Uint64N(300)
			a := access{span{start, start + 1 + random.Uint64N(8)}, random.IntN(4) == 0}
			command[i] = a
			want = want || slices.ContainsFunc(sinceBarrier, func(b access) bool {
				return (a.writes || b.writes) && a.start < b.end && b.start < a.end
			})
		}
		if got := tracker.admit(command); got != want {
			t.Fatalf("step %d: %v after %v: barrier %v, want %v", step, command, sinceBarrier, got, want)
		}
		if want {
			sinceBarrier = nil
		}
		sinceBarrier = append(sinceBarrier, command...)
	}
}

func TestSpansMergeAndSplit(t *testing.T) {
	set := spanSet{{0, 2}, {4, 8}, {10, 12}}
	if start, ok := set.take(3); !ok || start != 4 {
		t.Errorf("took 3 bytes at %d, %v", start, ok)
	}
	if start, ok := set.take(2); !ok || start != 0 {
		t.Errorf("took 2 bytes at %d, %v", start, ok)
	}
	if _, ok := set.take(3); ok {
		t.Errorf("took 3 bytes from %v", set)
	}
	set.add(span{8, 10})
	if want := (spanSet{{7, 12}}); !slices.Equal(set, want) {
		t.Errorf("got %v, want %v", set, want)
	}
}
