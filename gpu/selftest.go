package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/selftest"
	"github.com/puregpu/puregpu/internal/kernels/selftest/gen"
	"github.com/puregpu/puregpu/kernels/simt"
)

const (
	selfTestGroups = 3
	selfTestSeed   = 0xfedcba9876543210
)

// selfTest runs a small kernel on the device and as Go, and compares the results.
func selfTest(d *device.Device) error {
	in := make([]byte, selfTestGroups*selftest.GroupSize)
	for i := range in {
		in[i] = byte(i*37 + 11)
	}
	want, wantTotal := make([]uint64, len(in)), make([]uint32, 1)
	grid := simt.Grid{Groups: [3]int{selfTestGroups}, GroupSize: [3]int{selftest.GroupSize}}
	if err := grid.Run(func(t *simt.Thread) { selftest.Mix(t, want, wantTotal, in, selfTestSeed) }); err != nil {
		return err
	}

	q := d.Queue().For("self-test")
	got, gotTotal := make([]uint64, len(in)), make([]uint32, 1)
	if err := mixOnDevice(q, got, gotTotal, in); err != nil {
		return err
	}
	if !slices.Equal(got, want) || gotTotal[0] != wantTotal[0] {
		return fmt.Errorf("%w: %s computed a wrong result in its self-test", ErrKernelFailed, d.Info().Name)
	}
	return q.Trim()
}

func mixOnDevice(q device.Queue, got []uint64, gotTotal []uint32, in []byte) (err error) {
	outSize := len(device.Bytes(got))
	buffer, err := q.NewBuffer(outSize + 4 + len(in))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, buffer.Close()) }()
	out, total, input := buffer.Range(0, outSize), buffer.Range(outSize, 4), buffer.Range(outSize+4, len(in))
	if err := q.Write(input, in); err != nil {
		return err
	}
	err = gen.Mix(q, device.Groups(selfTestGroups), device.Slice[uint64](out), device.Slice[uint32](total), input, selfTestSeed)
	if err != nil {
		return err
	}
	return errors.Join(q.Read(device.Bytes(got), out), q.Read(device.Bytes(gotTotal), total))
}
