package lattice

import (
	"cmp"
	"context"
	"sync"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// operation is one algorithm at one parameter set, with a body for the CPU and one for devices.
type operation struct {
	// name tells it from all others.
	name string
	// The sizes are of one item. The input is a ciphertext or a signature.
	keySize, inputSize, randomSize, resultSize int
	// badInput is the error of an input of the wrong length, and fault that of an item that the kernels mark.
	badInput, fault error
	// weight, if set, is how many ordinary items one counts as when the CPU or the device is chosen.
	weight int
	// public marks work that has nothing to wipe.
	public bool

	onHost   func(key []byte) (hostStep, error)
	onDevice func(w *workspace) pipeline
	// kernelsOnly marks what CIRCL does not offer. The CPU then runs the kernels.
	kernelsOnly bool
}

// hostStep does one item under a key that has been expanded.
type hostStep func(result []byte, in item) error

// item is what an operation takes besides a key. randomness is nil unless the caller gave it.
type item struct {
	input, message, context, randomness []byte
}

// items is the lists of a call. Those that it does not have are nil; keys and contexts may have one entry for all.
type items struct {
	count                                        int
	keys, inputs, messages, contexts, randomness [][]byte
	// unframed leaves out what the standards' external functions put before a message.
	unframed bool
}

func entry(list [][]byte, i int) []byte {
	if len(list) == 0 {
		return nil
	}
	return list[min(i, len(list)-1)]
}

func (in *items) at(i int) item {
	return item{entry(in.inputs, i), entry(in.messages, i), entry(in.contexts, i), entry(in.randomness, i)}
}

func (in *items) sharesKey() bool { return len(in.keys) < in.count }

// checkCount refuses a list that does not have an entry for each item.
func checkCount(noun string, list [][]byte, count int) error {
	if len(list) != count {
		return errs.BadArgument("there are %d %s for %d items", len(list), noun, count)
	}
	return nil
}

// outcomes is a row for each item, which holds its result and then the word that the kernels mark.
type outcomes struct {
	rows                []byte
	resultSize, rowSize int
	errs                []error
}

func (op *operation) rowSize() int { return aligned(op.resultSize) + alignment }

func (o *outcomes) result(i int) []byte { return o.rows[i*o.rowSize:][:o.resultSize:o.resultSize] }

const maxContext = 255

func (op *operation) checkLengths(in *items, i int) error {
	switch it := in.at(i); {
	case len(entry(in.keys, i)) != op.keySize:
		return ErrInvalidKey
	case len(it.context) > maxContext:
		return ErrInvalidContext
	case in.randomness != nil && len(it.randomness) != op.randomSize:
		return ErrInvalidRandomness
	case len(it.input) != op.inputSize:
		return op.badInput
	}
	return nil
}

// bookkeeping bounds the host memory that an item takes besides its row.
const bookkeeping = 128

func (op *operation) checkCall(in *items) error {
	if in.count < 0 {
		return errs.BadArgument("the count %d is negative", in.count)
	} else if len(in.keys) != 1 && len(in.keys) != in.count {
		return errs.BadArgument("there are %d keys for %d items, and not one for each or one for all", len(in.keys), in.count)
	}
	return batch.CheckResultSize(in.count, op.rowSize()+bookkeeping)
}

// run does a call on host slices, and returns what present makes of each item. An item with an error has a result of zeros.
func run[T any](q device.Queue, op operation, in *items, present func(i int, result []byte, err error) T) ([]T, error) {
	if err := op.checkCall(in); err != nil {
		return nil, q.Fail(err)
	}
	if in.count != 1 || op.kernelsOnly || !batch.StaysOnHost(q, op.workload(in)) {
		return runBatch(q, op, *in, present)
	}
	// One item on the CPU does without a batch's lists, whose allocations show beside the fastest operations.
	result, itemErr := make([]byte, op.resultSize), op.checkLengths(in, 0)
	err := q.CallHost(func(context.Context) error {
		if itemErr == nil {
			itemErr = doItem(op.onHost, in, 0, result)
		}
		return nil
	})
	if err != nil {
		return nil, err
	} else if itemErr != nil {
		clear(result)
	}
	return []T{present(0, result, itemErr)}, nil
}

func (op *operation) workload(in *items) batch.Workload {
	return batch.Workload{Op: op.name, Items: in.count * max(op.weight, 1), Bytes: batch.TotalSize(in.messages) + len(in.keys)*op.keySize, Costly: true}
}

func runBatch[T any](q device.Queue, op operation, lists items, present func(i int, result []byte, err error) T) ([]T, error) {
	in := &lists
	out := op.newOutcomes(in)
	onDevice := func(q device.Queue) error { return op.stream(q, out, in) }
	var err error
	if op.kernelsOnly {
		err = q.Fail(onDevice(q))
	} else {
		err = batch.Route(q, op.workload(in), func(ctx context.Context) error { return op.runOnHost(ctx, out, in, in.count, itself) }, onDevice)
	}
	if err != nil {
		clear(out.rows)
		return nil, err
	}
	presented := make([]T, in.count)
	batch.ForEach(in.count, func(i int) {
		if out.errs[i] != nil {
			clear(out.result(i))
		}
		presented[i] = present(i, out.result(i), out.errs[i])
	})
	return presented, nil
}

func (op *operation) newOutcomes(in *items) *outcomes {
	out := &outcomes{make([]byte, in.count*op.rowSize()), op.resultSize, op.rowSize(), make([]error, in.count)}
	batch.ForEach(in.count, func(i int) { out.errs[i] = op.checkLengths(in, i) })
	return out
}

func itself(i int) int { return i }

// runOnHost does count of the items with CIRCL.
func (op *operation) runOnHost(ctx context.Context, out *outcomes, in *items, count int, indexOf func(int) int) error {
	expand := op.onHost
	if in.sharesKey() {
		shared := sync.OnceValues(func() (hostStep, error) { return op.onHost(in.keys[0]) })
		expand = func([]byte) (hostStep, error) { return shared() }
	}
	parallel.For(count, 1, func(start, end int) {
		for n := start; n < end && ctx.Err() == nil; n++ {
			if i := indexOf(n); out.errs[i] == nil {
				out.errs[i] = doItem(expand, in, i, out.result(i))
			}
		}
	})
	return ctx.Err()
}

func doItem(expand func(key []byte) (hostStep, error), in *items, i int, result []byte) error {
	step, err := expand(entry(in.keys, i))
	if err != nil {
		return err
	}
	return step(result, in.at(i))
}

// outcome is what a batch gives for an item.
type outcome interface{ failure() error }

// only returns the one item of a batch, with its error as the call's.
func only[T outcome](q device.Queue, results []T, err error) (result T, _ error) {
	if err == nil {
		result = results[0]
	}
	return result, q.Fail(cmp.Or(err, result.failure()))
}
