package tfhe

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// Evaluator computes on the ciphertexts of one key, on one device. It is safe for concurrent use.
//
// The operands of a call have one length, and are all in Go memory or all on the device. The
// result is where they are. A call in Go memory returns with its result; one on the device is queued.
type Evaluator struct {
	queue device.Queue
	*expandedKey
}

// EvaluatorOptions are the options of [NewEvaluator].
type EvaluatorOptions struct {
	// Exact makes a GPU multiply polynomials with integers, as one without float64 always does. That is
	// several times the instructions of the float64 FFT, which most consumer cards run 32 or 64 times slower.
	Exact bool
}

// expandedKey is an evaluation key in the forms that the CPU and the device compute with, each made on first use.
type expandedKey struct {
	family
	device *device.Device
	exact  bool

	mu       sync.Mutex
	key      *EvaluationKey // nil once closed
	onHost   *hostKey
	onDevice *deviceKey
}

// NewEvaluator prepares a key for a session's device, where it takes 131 MB under the
// default parameters until Close. Expanding its masks from their seed is a host step.
func NewEvaluator(o fhe.Ops, key *EvaluationKey, options EvaluatorOptions) (*Evaluator, error) {
	q := o.Queue().For("NewEvaluator")
	if err := cmp.Or(q.Err(), key.check()); err != nil {
		return nil, q.Fail(err)
	}
	k := &expandedKey{family: key.family, device: q.Device(), key: new(*key)}
	k.exact = options.Exact || !q.Device().Info().Capabilities.Float64
	var err error
	if q.OnHost() {
		_, err = k.forHost()
	} else if !q.MayUseHost() {
		_, err = k.forDevice(q)
	}
	if err != nil {
		return nil, q.Fail(err)
	}
	return &Evaluator{o.Queue(), k}, nil
}

// On returns the evaluator on another view of its session, such as one with a request's context. The two share their key.
func (e *Evaluator) On(o fhe.Ops) *Evaluator {
	if e == nil {
		return nil
	}
	return &Evaluator{o.Queue(), e.expandedKey}
}

// Close frees the key, for every view.
func (e *Evaluator) Close() error {
	if e == nil || e.expandedKey == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.onDevice.free()
	e.key, e.onHost, e.onDevice = nil, nil, nil
	return nil
}

func (k *expandedKey) checkOpen() error {
	if k.key == nil {
		return fmt.Errorf("the evaluator is %w", driver.ErrSessionClosed)
	}
	return nil
}

func (k *expandedKey) forHost() (*hostKey, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.onHost == nil && k.key != nil {
		k.onHost = newHostKey(k.key)
	}
	return k.onHost, k.checkOpen()
}

func (k *expandedKey) forDevice(q device.Queue) (_ *deviceKey, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.onDevice == nil && k.key != nil {
		k.onDevice, err = newDeviceKey(q, k.key, k.exact)
	}
	return k.onDevice, cmp.Or(err, k.checkOpen())
}

// begin returns the queue of an operation, or why its operands cannot go together.
func (e *Evaluator) begin(op string, operands ...*Ciphertexts) (device.Queue, error) {
	if e == nil || e.expandedKey == nil {
		q := device.Queue{}.For(op)
		return q, q.Fail(errs.BadArgument("the evaluator was not made by NewEvaluator"))
	}
	q := e.queue.For(op)
	err := q.Err()
	if err == nil && q.Device() != e.device {
		err = errs.BadArgument("the evaluator's key is on another device")
	}
	for _, c := range operands {
		if err = cmp.Or(err, e.checkOwner(c)); err != nil {
			break
		}
		if err = c.checkModulus(operands[0].encoding); c.onDevice != operands[0].onDevice {
			err = errs.BadArgument("some of the ciphertexts are on a device, and some are not")
		}
	}
	return q, q.Fail(err)
}

func (e *Evaluator) evaluate(op string, f formula, in ...*Ciphertexts) (*Ciphertexts, error) {
	q, err := e.begin(op, in...)
	if err != nil {
		return nil, err
	}
	for _, c := range in {
		if c.count != in[0].count {
			return nil, q.Fail(errs.BadArgument("there are %d ciphertexts in one operand, and %d in another", in[0].count, c.count))
		}
	}
	if err := in[0].checkModulus(f.result); err != nil {
		return nil, q.Fail(err)
	}
	if in[0].onDevice {
		return e.produceOnDevice(q, f.result, in[0].count, func(out device.Span) error { return e.onSpans(q, &f, out, in) })
	}
	out, err := e.newOnHost(f.result, in[0].count)
	if err != nil {
		return nil, q.Fail(err)
	}
	if err := e.onSlices(q, &f, out, in); err != nil {
		return nil, err
	}
	return out, nil
}

func (e *Evaluator) onSlices(q device.Queue, f *formula, out *Ciphertexts, in []*Ciphertexts) error {
	w := batch.Workload{Op: "TFHE sum"} // of no items: it never repays a copy
	if f.table != nil {
		// Even one bootstrap takes the CPU as long as a batch of signatures.
		w = batch.Workload{Op: "TFHE " + strconv.Itoa(e.parameters.bootstrapRows()), Items: 64 * len(f.sums) * out.count, Costly: true}
	}
	words := each(in, func(c *Ciphertexts) []uint32 { return c.words })
	return batch.Route(q, w,
		func(ctx context.Context) error {
			key, err := e.forHost()
			if err != nil {
				return err
			}
			return key.run(ctx, f, out.words, words)
		},
		func(q device.Queue) error {
			key, err := e.forDevice(q)
			if err != nil {
				return err
			}
			return key.stream(q, f, out.words, words)
		})
}

func (e *Evaluator) onSpans(q device.Queue, f *formula, out device.Span, in []*Ciphertexts) error {
	spans := each(in, func(c *Ciphertexts) device.Span { return c.span })
	if q.OnHost() {
		key, err := e.forHost()
		if err != nil {
			return err
		}
		if f.table != nil {
			q = q.WithCost(in[0].count * len(f.sums) * e.parameters.LWEDimension * e.parameters.rotationCost())
		}
		return q.RunHost(device.HostTask{Run: func(ctx context.Context) error {
			memory := func(s device.Span) []uint32 { return device.Elements[uint32](s.HostBytes()) }
			return key.run(ctx, f, memory(out), each(spans, memory))
		}}, []device.Span{out}, spans...)
	}
	key, err := e.forDevice(q)
	if err != nil {
		return err
	}
	return key.run(q, f, out, spans)
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
