package kernelc_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels"
	"github.com/puregpu/puregpu/internal/kernelc/testkernels/gen"
	"github.com/puregpu/puregpu/kernels/simt"
)

func randomValues[T any](count int) []T {
	values := make([]T, count)
	_, _ = rand.NewChaCha8([32]byte{byte(count)}).Read(device.Bytes(values)) // never fails
	return values
}

func randomRecords(count int) []testkernels.Record {
	records := randomValues[testkernels.Record](count)
	for i := range records {
		r := &records[i]
		r.Flag, r.Pairs[0].Flag, r.Pairs[1].Flag, r.Real = i&1 != 0, i&2 != 0, i&4 != 0, float32(r.Short)
	}
	return records
}

func runAsGo(t *testing.T, k *device.Kernel, groups int, kernel func(*simt.Thread)) {
	check(t, simt.Grid{Groups: [3]int{groups}, GroupSize: k.Describe().GroupSize}.Run(kernel))
}

func TestLayoutsMatchGo(t *testing.T) {
	const count = 24
	records, triples, flags := randomRecords(count+1), randomValues[[3]int8](count+2), make([]bool, count+3)
	for i := range flags {
		flags[i] = i%3 == 0
	}
	given, bytes := records[5], [5]uint8{1, 2, 130, 4, 255}
	given.Pairs[1] = given.Small
	wantTraces, wantRecords, wantFlags, wantTriples := make([]trace, count), slices.Clone(records), slices.Clone(flags), slices.Clone(triples)
	runAsGo(t, &gen.LayoutsKernel, count/8, func(thread *simt.Thread) {
		testkernels.Layouts(thread, wantTraces, wantRecords, wantFlags, wantTriples, true, -100, 0xfffe, given, bytes)
		testkernels.OwnArguments(thread, wantTraces, given, 32760)
	})
	everywhere(t, func(t *testing.T, q device.Queue) {
		gotTraces, gotRecords, gotFlags := zeroed[trace](t, q, count), upload(t, q, records), upload(t, q, flags)
		// These start at an odd address.
		padded := upload(t, q, append([][3]int8{{}}, triples...)).Span()
		gotTriples := device.Slice[[3]int8](padded.Range(3, padded.Size()-3))
		check(t, gen.Layouts(q, device.Groups(count/8), gotTraces, gotRecords, gotFlags, gotTriples, true, -100, 0xfffe, given, bytes))
		check(t, gen.OwnArguments(q, device.Groups(count/8), gotTraces, given, 32760))
		expectSame(t, "traces", download(t, q, gotTraces), wantTraces)
		expectSame(t, "records", download(t, q, gotRecords), wantRecords)
		expectSame(t, "flags", download(t, q, gotFlags), wantFlags)
		expectSame(t, "triples", download(t, q, gotTriples), wantTriples)
	})
}

func TestWideAccessesMatchGo(t *testing.T) {
	src, before := randomValues[byte](64*48), randomValues[byte](64*48+16)
	want := slices.Clone(before)
	runAsGo(t, &gen.WideAccessesKernel, 3, func(thread *simt.Thread) { testkernels.WideAccesses(thread, want, src) })
	everywhere(t, func(t *testing.T, q device.Queue) {
		dst := upload(t, q, before)
		check(t, gen.WideAccesses(q, device.Groups(3), dst.Span(), upload(t, q, src).Span()))
		expectSame(t, "bytes", download(t, q, dst), want)
	})
}

// cramped makes a driver claim a grid limit so low that launches are split.
type cramped struct{ driver.Driver }

func (d cramped) Open(index int) (driver.Device, error) {
	opened, err := d.Driver.Open(index)
	return crampedDevice{opened}, err
}

type crampedDevice struct{ driver.Device }

func (d crampedDevice) Info() driver.Info {
	info := d.Device.Info()
	info.Capabilities.MaxGroups = [3]int{2, 1, 3}
	return info
}

func TestThreadsKnowTheirPlaces(t *testing.T) {
	size, groups := [3]int32{4, 3, 2}, [3]int32{3, 2, 4}
	var want []testkernels.Place
	for i := range int32(24 * 24) {
		p := testkernels.Place{Global: [3]int32{i % 12, i / 12 % 6, i / 72}, Groups: groups}
		var mirror [3]int32
		for axis, global := range p.Global {
			p.Local[axis], p.Group[axis] = global%size[axis], global/size[axis]
			mirror[axis] = (p.Group[axis]+1)*size[axis] - 1 - p.Local[axis]
		}
		p.Mirror = testkernels.Small{Flag: true, Short: int16(-mirror[0]), Tail: uint8(mirror[1]), Byte: int8(mirror[2])}
		want = append(want, p)
	}
	whole := append([]target{asGo}, targets...)
	all := slices.Clone(whole)
	for _, each := range whole {
		all = append(all, target{name: each.name + "-split", start: func(t *testing.T) driver.Driver { return cramped{each.start(t)} }})
	}
	onEach(t, all, func(t *testing.T, q device.Queue) {
		places := zeroed[testkernels.Place](t, q, len(want))
		check(t, gen.Places(q, device.Grid{3, 2, 4}, places))
		expectSame(t, "places", download(t, q, places), want)
		if split := q.Device().Info().Capabilities.MaxGroups[0] == 2; split && q.Device().Stats().Launches != 8 {
			t.Errorf("the grid ran as %d launches, want 8", q.Device().Stats().Launches)
		}
	})
}

func TestBarrierOrdersBuffers(t *testing.T) {
	given := randomValues[int64](96)
	want := slices.Clone(given)
	for i := range want {
		if i%32 > 0 {
			want[i] += want[i-1]
		}
	}
	everywhere(t, func(t *testing.T, q device.Queue) {
		values := upload(t, q, given)
		check(t, gen.Scan(q, device.Groups(3), values))
		expectSame(t, "sums", download(t, q, values), want)
	})
}

func tally(inputs []input) testkernels.Counters {
	c := testkernels.Start()
	for _, in := range inputs {
		n := uint32(in.A)
		c.Sum, c.Least, c.Greatest, c.Retried = c.Sum+n, min(c.Least, n), max(c.Greatest, n), c.Retried+n
		c.And, c.Or, c.Xor, c.FloatSum = c.And&(n|0xff00ff), c.Or|n&0xff00ff, c.Xor^n, c.FloatSum+float32(int8(n))
		c.SignedSum, c.SignedLeast, c.SignedGreatest = c.SignedSum+int32(n), min(c.SignedLeast, int32(n)), max(c.SignedGreatest, int32(n))
	}
	return c
}

func TestAtomics(t *testing.T) {
	type counters = testkernels.Counters
	const groups = 4
	inputs := randomInputs(64 * groups)
	wantTraces := make([]trace, len(inputs))
	runAsGo(t, &gen.AtomicsKernel, groups, func(thread *simt.Thread) {
		testkernels.Atomics(thread, wantTraces, inputs, make([]counters, 1), make([]counters, groups), make([]counters, len(inputs)))
	})
	var wantPerGroup []counters
	for group := range slices.Chunk(inputs, 64) {
		wantPerGroup = append(wantPerGroup, tally(group))
	}
	everywhere(t, func(t *testing.T, q device.Queue) {
		traces, all, perGroup := zeroed[trace](t, q, len(inputs)), upload(t, q, []counters{testkernels.Start()}), zeroed[counters](t, q, groups)
		check(t, gen.Atomics(q, device.Groups(groups), traces, upload(t, q, inputs), all, perGroup, zeroed[counters](t, q, len(inputs))))
		expectSame(t, "counters in a buffer", download(t, q, all), []counters{tally(inputs)})
		expectSame(t, "counters in shared memory", download(t, q, perGroup), wantPerGroup)
		expectSame(t, "old values", download(t, q, traces), wantTraces)
	})
}

func TestSubgroupsOfAnyWidth(t *testing.T) {
	values := randomValues[int32](256)
	everywhere(t, func(t *testing.T, q device.Queue) {
		needKernel(t, q, &gen.SubgroupsKernel)
		reports := zeroed[testkernels.LaneReport](t, q, len(values))
		check(t, gen.Subgroups(q, device.Groups(2), reports, upload(t, q, values)))
		expectSubgroups(t, download(t, q, reports), values)
	})
	for width := 1; width <= 64; width *= 2 {
		reports := make([]testkernels.LaneReport, len(values))
		grid := simt.Grid{Groups: [3]int{2}, GroupSize: [3]int{64, 2}, SubgroupSize: width}
		check(t, grid.Run(func(thread *simt.Thread) { testkernels.Subgroups(thread, reports, values) }))
		expectSubgroups(t, reports, values)
	}
}

// expectSubgroups takes the threads' word for which lanes they are, and checks the rest.
func expectSubgroups(t *testing.T, reports []testkernels.LaneReport, values []int32) {
	t.Helper()
	type seat struct{ group, subgroup, lane int32 }
	size, seated := reports[0].Size, map[seat]int32{}
	for i, r := range reports {
		if r.Lane >= size || r.Subgroup >= 128/size {
			t.Fatalf("thread %d is lane %d of subgroup %d, with %d lanes in each", i, r.Lane, r.Subgroup, size)
		}
		seated[seat{int32(i / 128), r.Subgroup, r.Lane}] = values[i]
	}
	if len(seated) != len(reports) {
		t.Fatalf("%d threads have %d lanes between them", len(reports), len(seated))
	}
	want := make([]testkernels.LaneReport, len(reports))
	for i, r := range reports {
		at := func(lane int32) int32 { return seated[seat{int32(i / 128), r.Subgroup, (lane + size) % size}] }
		w := testkernels.LaneReport{Size: size, Subgroup: r.Subgroup, Lane: r.Lane, Next: at(r.Lane + 1), Previous: at(r.Lane - 1), Min: at(0), FloatMax: -128}
		for lane := range size {
			n := at(lane)
			w.Sum, w.Min, w.Max = w.Sum+n, min(w.Min, n), max(w.Max, uint32(n))
			w.FloatSum, w.FloatMax = w.FloatSum+float32(int8(n)), max(w.FloatMax, float32(int8(n)))
			if lane <= r.Lane {
				w.PrefixSum += uint32(n)
			}
		}
		want[i] = w
	}
	expectSame(t, "reports", reports, want)
}

func TestHandWrittenCUDASeesGoArguments(t *testing.T) {
	given := testkernels.Record{Halves: [3]uint16{2: 65535}, Wide: -1 << 40, Real: 12}
	given.Byte, given.Pairs[1].Short = -3, -300
	everywhere(t, func(t *testing.T, q device.Queue) {
		values := zeroed[int64](t, q, 11)
		err := gen.Echo(q, device.Groups(1), true, values, given, -9)
		if q.Device().Info().Backend != driver.CUDA {
			if !errors.Is(err, driver.ErrNotSupported) {
				t.Errorf("got %v, want ErrNotSupported", err)
			}
			return
		}
		check(t, err)
		expectSame(t, "values", download(t, q, values), []int64{11, 1, -3, 65535, -1 << 40, 12, -300, -9, 1, 42, 64})
	})
}
