package testenv

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/driver"
)

// Witness is a driver that keeps a list of the memory that its one device gives out.
type Witness struct {
	driver.Driver
	device  driver.Device
	blocks  []driver.Range
	staging []driver.HostMemory
}

type witnessedDevice struct {
	driver.Device
	*Witness
}

// Open implements driver.Driver.
func (w *Witness) Open(index int) (opened driver.Device, err error) {
	w.device, err = w.Driver.Open(index)
	return witnessedDevice{w.device, w}, err
}

func (d witnessedDevice) Alloc(size int) (driver.Memory, error) {
	memory, err := d.Device.Alloc(size)
	d.blocks = append(d.blocks, driver.Range{Memory: memory, Size: size})
	return memory, err
}

func (d witnessedDevice) AllocHost(size int) (driver.HostMemory, error) {
	memory, err := d.Device.AllocHost(size)
	d.staging = append(d.staging, memory)
	return memory, err
}

// Forget drops the device memory given out so far from the list.
func (w *Witness) Forget() { w.blocks = nil }

// Holds reports whether any of the needles is in device or staging memory, of which none has been freed.
func (w *Witness) Holds(t testing.TB, needles ...[]byte) bool {
	check := func(errs ...error) {
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	stream, streamErr := w.device.NewStream()
	done, eventErr := w.device.NewEvent(false)
	window, err := w.device.AllocHost(1 << 20)
	check(streamErr, eventErr, err)
	defer func() { check(window.Free(), done.Close(), stream.Close()) }()
	in := func(memory []byte) bool {
		return slices.ContainsFunc(needles, func(needle []byte) bool { return bytes.Contains(memory, needle) })
	}
	return slices.ContainsFunc(w.staging, func(m driver.HostMemory) bool { return in(m.Bytes()) }) ||
		slices.ContainsFunc(w.blocks, func(block driver.Range) bool {
			check(stream.Download(window, 0, block), stream.Record(done), done.Wait())
			return in(window.Bytes()[:block.Size])
		})
}
