package lattice

import (
	"errors"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/keccak"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/internal/plan"
)

const (
	wordSize       = 4
	alignment      = 16
	polynomialSize = wordSize * pq.Degree
)

func aligned(size int) int { return (size + alignment - 1) &^ (alignment - 1) }

// workspace is the device memory of one call, which its jobs use in turn.
// After a failure its methods do nothing, so that a pipeline reads like the standard's algorithm.
type workspace struct {
	pipeline
	sharedKey bool
	q         device.Queue
	// capacity is the most items in a job.
	capacity, size int
	memory, roots  device.Slice[uint32]
	err            error

	// The pipeline finds the first four filled, and result zero.
	key, input, randomness, messages, result pq.Field
	// A word of fault marks an item, and one of keyFault all that have a key. outcomes is result and fault.
	fault, keyFault, outcomes pq.Field

	// The present job. keyCount is the keys that are new in it, and errs its items' errors so far.
	first, count, keyCount int
	errs                   []error
}

// jobShape is what a workspace's size depends on.
type jobShape struct {
	count int
	// longestMessage is of those that are packed behind their table.
	longestMessage int
	sharedKey      bool
}

// pipeline is an operation's launches. expandKeys, which may be nil, is those that depend on the keys alone.
type pipeline struct {
	expandKeys, run func()
	ring            *pqring.Tables
}

// field reserves rows of a size.
func (w *workspace) field(rows, size int) pq.Field {
	f := pq.Field{Start: uint32(w.size / wordSize), Stride: uint32(aligned(size) / wordSize), Words: uint32((size + wordSize - 1) / wordSize)}
	w.size += rows * aligned(size)
	return f
}

func (w *workspace) perItem(size int) pq.Field { return w.field(w.capacity, size) }

func (w *workspace) forAll(size int) pq.Field {
	f := w.field(1, size)
	f.Stride = 0
	return f
}

func (w *workspace) perKey(size int) pq.Field {
	if w.sharedKey {
		return w.forAll(size)
	}
	return w.perItem(size)
}

func rowSize(f pq.Field) int { return aligned(wordSize * int(f.Words)) }

// span returns the first rows of a whole field.
func (w *workspace) span(f pq.Field, rows int) device.Span {
	return device.Span(w.memory).Range(wordSize*int(f.Start), rows*rowSize(f))
}

// layOut plans a workspace, which has no memory yet.
func (op *operation) layOut(q device.Queue, shape jobShape, capacity int) *workspace {
	w := &workspace{q: q, sharedKey: shape.sharedKey, capacity: capacity, size: alignment} // no table may start at 0
	w.key, w.input, w.randomness = w.perKey(op.keySize), w.perItem(op.inputSize), w.perItem(op.randomSize)
	w.messages = w.forAll(aligned(capacity*batch.MessageEntrySize) + min(batch.JobSize, capacity*aligned(shape.longestMessage)))
	w.outcomes = w.perItem(op.rowSize())
	w.result, w.fault = w.outcomes.Part(0, op.resultSize), w.outcomes.Part(aligned(op.resultSize), wordSize)
	if w.keyFault = w.fault; shape.sharedKey {
		w.keyFault = w.forAll(wordSize)
	}
	w.pipeline = op.onDevice(w)
	return w
}

// workspaceLimit is enough items to fill a device, and few enough for a launch to stay far from a desktop's watchdog.
func workspaceLimit(q device.Queue) int {
	const most = 256 << 20
	info, perUnit := q.Device().Info(), 512<<10
	if info.IsDiscrete {
		perUnit *= 4
	}
	return int(min(most, uint64(perUnit*plan.ComputeUnits(q)), info.Capabilities.MaxBufferSize))
}

// inWorkspace calls work with a workspace, and again with a smaller one if the device runs out of memory.
func (op *operation) inWorkspace(q device.Queue, shape jobShape, work func(w *workspace) error) error {
	if err := q.Err(); err != nil || shape.count == 0 {
		return err
	}
	if !op.public {
		q = q.Secret()
	}
	limit := workspaceLimit(q)
	for capacity := min(shape.count, limit/alignment); ; capacity = (capacity + 1) / 2 {
		w := op.layOut(q, shape, capacity)
		if capacity > 1 && w.size > limit {
			continue
		}
		if err := w.use(work); capacity == 1 || !errors.Is(err, driver.ErrOutOfMemory) {
			return err
		}
	}
}

func (w *workspace) use(work func(w *workspace) error) error {
	memory, err := w.q.WithScope(nil).Scratch(w.size)
	if err != nil {
		return err
	}
	defer batch.Free(memory)
	w.memory = device.Slice[uint32](memory.Span())
	if w.ring != nil {
		roots, err := batch.Upload(w.q, device.Bytes(w.ring.Roots))
		if err != nil {
			return err
		}
		defer batch.Free(roots)
		w.roots = device.Slice[uint32](roots.Span())
	}
	return work(w)
}

func (w *workspace) try(step func() error) {
	if w.err == nil {
		w.err = step()
	}
}

func (w *workspace) zero(f pq.Field, rows int) {
	w.try(func() error { return w.q.Zero(w.span(f, rows)) })
}

// begin starts the job of count items from first on.
func (w *workspace) begin(first, count int) {
	w.first, w.count, w.keyCount = first, count, count
	// A launch that says no more is taken to hash a tenth of the job's memory.
	w.q = w.q.WithCost(w.size / w.capacity * count / keccak.Rate256 / 10 * permutationCost)
	if w.sharedKey {
		w.keyCount = max(1-first, 0)
	}
}

// compute queues the job's launches, once its fields are filled.
func (w *workspace) compute() {
	w.zero(w.outcomes, w.count)
	if w.sharedKey {
		w.zero(w.keyFault, w.keyCount)
	}
	if w.expandKeys != nil && w.keyCount > 0 {
		w.expandKeys()
	}
	if w.sharedKey {
		w.move(w.count, w.fault, w.keyFault)
	}
	w.run()
}
