package zk

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/testenv"
)

func TestAutoStartsAgainOnlyFromIntactInput(t *testing.T) {
	for _, c := range []struct {
		name     string
		goodJobs int
		inPlace  bool
		want     error
	}{
		{"full at once", 0, true, nil},
		{"full halfway", 1, false, nil},
		{"full halfway, in place", 1, true, driver.ErrOutOfMemory},
	} {
		d, err := device.Open(testenv.Disguise(cpu.New()), 0, device.Options{HostShortcuts: true})
		if err != nil {
			t.Fatal(err)
		}
		jobs := 0
		copying := call[uint64]{
			rows: batch.JobSize / 4, inPlace: true,
			host: func(_ context.Context, dst []uint64, in [][]uint64) error { copy(dst, in[0]); return nil },
			device: func(w *work[uint64], dst device.Span, _ []device.Span) {
				if jobs++; jobs > c.goodJobs {
					w.Err = driver.ErrOutOfMemory
				}
				w.Do(func(q device.Queue) error { return q.Zero(dst) })
			},
		}
		src := slices.Repeat([]uint64{7}, copying.rows)
		dst := src
		if !c.inPlace {
			dst = make([]uint64, len(src))
		}
		for try := 0; jobs == 0 && try < 10; try++ {
			err = copying.onSlices(d.Queue().For("test"), nil, dst, [][]uint64{src})
		}
		if jobs == 0 || !errors.Is(err, c.want) || err == nil && slices.Contains(dst, 0) {
			t.Errorf("%s: after %d jobs the error is %v, and the first result %d", c.name, jobs, err, dst[0])
		}
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	}
}
