package kernelc_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/checked"
	checkedgen "github.com/puregpu/puregpu/internal/kernelc/testkernels/checked/gen"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/gen"
)

func expectFault(t *testing.T, q device.Queue, words ...string) {
	t.Helper()
	err := q.Sync()
	if !errors.Is(err, driver.ErrKernelFailed) {
		t.Fatalf("got %v, want a fault with %q", err, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func TestPanicEndsItsThreadAndIsReported(t *testing.T) {
	everywhere(t, func(t *testing.T, q device.Queue) {
		q = q.InPlace()
		cells := zeroed[int32](t, q, 4)
		check(t, gen.Panics(q, device.Groups(4), cells, -1))
		expectFault(t, q, "failing is negative")
		expectSame(t, "cells", download(t, q, cells), []int32{0, 0, 0, 0})

		check(t, gen.Panics(q, device.Groups(4), cells, 0))
		expectFault(t, q, "this thread fails")
		if download(t, q, cells)[0] != 0 {
			t.Error("the thread went on after a function that it called panicked")
		}

		check(t, gen.Panics(q, device.Groups(4), cells, 9))
		expectSame(t, "cells", download(t, q, cells), []int32{1, 1, 1, 1})
	})
}

func TestCheckedBuild(t *testing.T) {
	const index, bounds = "index out of range", "slice bounds out of range"
	cases := []struct {
		mistake checked.Mistake
		reason  string
		good    int
		bad     []int
	}{
		{checked.Read, index, 7, []int{8, -1, 1 << 32, 1 << 62}},
		{checked.Write, index, 6, []int{8, -1, 1 << 32, 1 << 62}},
		{checked.WriteThroughPointer, index, 0, []int{8, -1}},
		{checked.WriteInSubslice, index, 1, []int{2, -1}},
		{checked.WriteLocal, index, 0, []int{4, -1, 1 << 32}},
		{checked.WriteShared, index, 0, []int{4, -1}},
		{checked.ReadTable, index, 3, []int{4, -1}},
		{checked.ReadArgument, index, 3, []int{4, -1, 1 << 20}},
		{checked.Atomic, index, 6, []int{8, -1}},
		{checked.WideLoad, index, 0, []int{4, 8, -4}},
		{checked.WideStore, index, 0, []int{4, 8, -4}},
		{checked.Slice, bounds, 8, []int{9, -1}},
		{checked.Divide, "integer divide by zero", -1, []int{0}},
		{checked.Shift, "negative shift amount", 3, []int{-1}},
	}
	// The kernel gets the middle eight cells.
	before := []int32{90, 91, 92, 93, 1, 2, 3, 4, 5, 6, 7, 8, 94, 95, 96, 97}
	for name, launch := range map[string]func(device.Queue, device.Grid, device.Slice[int32], checked.Mistake, int, [4]int32) error{
		"Alone": checkedgen.Alone, "Together": checkedgen.Together,
	} {
		start := func(t *testing.T, q device.Queue, mistake checked.Mistake, n int) device.Slice[int32] {
			all := upload(t, q, before)
			check(t, launch(q.InPlace(), device.Groups(1), device.Slice[int32](all.Span().Range(16, 32)), mistake, n, [4]int32{20, 21, 22, 23}))
			return all
		}
		t.Run(name, func(t *testing.T) {
			onEach(t, targets, func(t *testing.T, q device.Queue) {
				host := open(t, asGo.start(t))
				for _, c := range cases {
					expectSame(t, "cells", download(t, q, start(t, q, c.mistake, c.good)), download(t, host, start(t, host, c.mistake, c.good)))
					for _, n := range c.bad {
						start(t, host, c.mistake, n)
						expectFault(t, host)
						all := start(t, q, c.mistake, n)
						expectFault(t, q, c.reason, "checked.go:")
						got := download(t, q, all)
						if name == "Together" && got[4] != 77 {
							got[4], got[11] = before[4], before[11] // threads go on, and write these with anything but the stray 77
						}
						if !slices.Equal(got, before) {
							t.Errorf("mistake %d with %d left %v", c.mistake, n, got)
						}
					}
				}
				// Go may take either value of the index.
				all := start(t, q, checked.MovedIndex, 8)
				_ = q.Sync()
				expectSame(t, "cells past the end", download(t, q, all)[12:], before[12:])
				if name == "Alone" {
					start(t, q, checked.Search, 1000)
					expectFault(t, q, index)
				}
			})
		})
	}
}
