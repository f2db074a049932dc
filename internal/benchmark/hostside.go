package benchmark

import (
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/internal/parallel"
)

var hostSideRows = []Row{
	{Name: "host-launch", Unit: Microseconds, HostSide: true, prepare: func(b *bench) Work { return b.counted(b.smallAdd(), launches) }},
	{Name: "host-replay", Unit: Microseconds, HostSide: true, prepare: func(b *bench) Work { return b.counted(b.graphReplay(), launches) }},
	{Name: "host-upload", Unit: GBPerSecond, HostSide: true, prepare: func(b *bench) Work {
		return b.counted(b.upload(), func(s gpu.Stats) uint64 { return s.BytesUploaded })
	}, prepareTwin: func(b *bench) Work { return b.copyOf(1<<28, 1) }},
	packingRow("host-sha256-flat", func(data []byte) crypto.Messages { return crypto.Flat(data, messageLength) }),
	packingRow("host-sha256-list", func(data []byte) crypto.Messages {
		return crypto.List(slices.Collect(slices.Chunk(data, messageLength)))
	}),
}

func launches(s gpu.Stats) uint64 { return s.Launches }

// counted replaces the check of work whose results nothing computes: a run must raise a counter by its amount.
func (b *bench) counted(w Work, counter func(gpu.Stats) uint64) Work {
	w.check = func() {
		before := counter(b.s.Stats())
		w.run()
		if got := counter(b.s.Stats()) - before; float64(got) != w.Amount {
			ok(fmt.Errorf("the driver was given %d, not %g", got, w.Amount))
		}
	}
	return w
}

// copyOf is Go's copy on all cores, of as many bytes as count items have.
func (b *bench) copyOf(count, size int) Work {
	src, dst := b.randomBytes(count*size), make([]byte, count*size)
	return Work{Shape: []int{count}, Amount: float64(count), run: func() { parallel.Copy(dst, src) }, check: func() {}}
}

// packingRow stands beside a copy of the messages and their digests.
func packingRow(name string, layOut func(data []byte) crypto.Messages) Row {
	const count = 1 << 22
	size := crypto.SHA256().Size()
	return Row{Name: name, Unit: MillionsPerS, HostSide: true, prepare: func(b *bench) Work {
		messages, digests := layOut(b.randomBytes(count*messageLength)), make([]byte, count*size)
		work := Work{Shape: []int{count, messageLength}, Amount: count, run: func() {
			ok(b.s.Crypto().HashInto(digests, crypto.SHA256(), messages))
		}}
		return b.counted(work, func(s gpu.Stats) uint64 { return s.BytesDownloaded / uint64(size) })
	}, prepareTwin: func(b *bench) Work { return b.copyOf(count, messageLength+size) }}
}
