package plan

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// Variant is a hand-tuned kernel that stands beside a portable one.
type Variant struct {
	Kernel *device.Kernel
	// Check runs the variant and the portable kernel on a small input, and compares their results.
	Check func(t *Trial) error
}

type verdictOn struct{ kernel *device.Kernel }

// verdict is what one device has made of a variant.
type verdict struct {
	mu              sync.Mutex
	settled, usable bool
}

// Usable reports whether q's device supports the variant and has passed its
// check. The first call runs that check on a stream of its own, so q may be
// recording, and logs a failure.
func (v *Variant) Usable(q device.Queue) bool {
	d := q.Device()
	known := remember[verdict](d, verdictOn{v.Kernel})
	known.mu.Lock()
	defer known.mu.Unlock()
	if known.settled || !d.Supports(v.Kernel) {
		known.settled = true
		return known.usable
	}
	err := try(d, v.Check)
	if errors.Is(err, driver.ErrOutOfMemory) || errors.Is(err, driver.ErrSessionClosed) {
		return false // which says nothing of the variant
	}
	if known.settled, known.usable = true, err == nil; err != nil {
		d.Options().Logger.Warn("puregpu: dropped a tuned kernel that failed its check",
			"kernel", v.Kernel.Describe().Name, "device", d.Info().String(), "error", err)
	}
	return known.usable
}

// remember returns the device's one T for key, which starts as zero.
func remember[T any](d *device.Device, key any) *T {
	known, _ := d.Remember(key, func() (any, error) { return new(T), nil })
	return known.(*T)
}

// Trial is the stream and the memory of a check.
type Trial struct {
	Queue device.Queue
	Temps Temps

	random *rand.Rand
	err    error
}

func try(d *device.Device, check func(t *Trial) error) error {
	stream, err := d.Queue().NewStream()
	if err != nil {
		return err
	}
	t := Trial{Queue: d.Queue().WithStream(stream).For("checking a variant"), random: rand.New(rand.NewPCG(1, 2))}
	if err = check(&t); t.err != nil {
		err = t.err
	}
	t.Temps.Close()
	return errors.Join(err, stream.Close())
}

// Random returns a row-major operand of floats between -1 and 1. If it cannot
// be made, work on it fails and the trial ends with the cause.
func (t *Trial) Random(elements dtype.Type, shape ...int) Operand {
	o, err := t.upload(elements, shape)
	if err != nil && t.err == nil {
		t.err = err
	}
	return o
}

func (t *Trial) upload(elements dtype.Type, shape []int) (o Operand, err error) {
	o.Type, o.Storage = elements, device.Span{}.Range(0, 1) // out of bounds, so that no kernel runs on it
	if o.Layout, err = layout.Dense(shape...); err != nil {
		return o, err
	}
	made, err := t.Temps.New(t.Queue, elements, &o.Layout)
	if err != nil {
		return o, err
	}
	data, size := make([]byte, made.Storage.Size()), elements.Size()
	for at := 0; at < len(data); at += size {
		bits := dtype.Convert(elements, dtype.Float64, math.Float64bits(2*t.random.Float64()-1))
		for i := range size {
			data[at+i] = byte(bits >> (8 * i))
		}
	}
	return made, t.Queue.Write(made.Storage, data)
}

// Compare fails unless each element of got is within tolerance·(1+|want|) of want's, which has its shape.
func (t *Trial) Compare(got, want Operand, tolerance float64) error {
	var values [2][]float64
	for i, o := range []*Operand{&got, &want} {
		data, size := make([]byte, o.Storage.Size()), o.Type.Size()
		if err := t.Queue.Read(data, o.Storage); err != nil {
			return err
		}
		for index := range o.Count() {
			var bits uint64
			for j, b := range data[o.Position(index)*size:][:size] {
				bits |= uint64(b) << (8 * j)
			}
			values[i] = append(values[i], math.Float64frombits(dtype.Convert(dtype.Float64, o.Type, bits)))
		}
	}
	for i, x := range values[0] {
		if y := values[1][i]; !(math.Abs(x-y) <= tolerance*(1+math.Abs(y))) {
			return fmt.Errorf("element %d of %s%v is %v, and %v by the portable kernel", i, got.Type, got.Layout, x, y)
		}
	}
	return nil
}
