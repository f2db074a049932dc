package dex

import (
	"github.com/puregpu/puregpu/gpu/device"
)

// The methods here stay thin, since Go compiles them anew, for each
// formula, in every package that imports gpu.

// Formula gives a result R for each request Q, on the session that it came from.
// It is a small value, safe for concurrent use.
type Formula[Q, R any] struct {
	untyped untypedFormula
	decode  func(dst []R, raw []byte)
}

// newFormula takes the CPU's body on K, which is the kernel's type for Q.
func newFormula[Q, R, K, Raw any](
	q device.Queue, t *table, cost int, compute func(dst *Raw, request *K, tables [][]byte), launch launcher, decode func(*R, *Raw),
) Formula[Q, R] {
	return Formula[Q, R]{
		untyped: untypedFormula{
			queue: q, table: t, cost: cost, requestSize: sizeOf[Q](), rawSize: sizeOf[Raw](), launch: launch,
			compute: func(raw, requests []byte, tables [][]byte) {
				results, inputs := device.Elements[Raw](raw), device.Elements[K](requests)
				for i := range inputs {
					compute(&results[i], &inputs[i], tables)
				}
			},
		},
		decode: func(dst []R, raw []byte) {
			results := device.Elements[Raw](raw)
			for i := range dst {
				decode(&dst[i], &results[i])
			}
		},
	}
}

// Run returns a result for each request.
func (f Formula[Q, R]) Run(requests []Q) ([]R, error) {
	results := make([]R, len(requests))
	if err := f.RunInto(results, requests); err != nil {
		return nil, err
	}
	return results, nil
}

// RunInto is Run into a slice as long as the requests.
func (f Formula[Q, R]) RunInto(dst []R, requests []Q) error {
	return f.untyped.run(resultsIn(dst, f.decode), device.Bytes(requests))
}

func resultsIn[R any](dst []R, decode func([]R, []byte)) results {
	return results{len(dst), func(start, end int, raw []byte) { decode(dst[start:end], raw) }}
}

// Batch is requests that stay on the device, with room for their results. Any formula of its types can run it.
type Batch[Q, R any] struct {
	untyped *untypedBatch
}

// Upload returns a copy of requests on the device.
func (f Formula[Q, R]) Upload(requests []Q) (*Batch[Q, R], error) {
	b, err := f.untyped.upload(device.Bytes(requests))
	if err != nil {
		return nil, err
	}
	return &Batch[Q, R]{b}, nil
}

// Launch queues the answering of a batch, which crosses no bus. Read waits for it.
func (f Formula[Q, R]) Launch(b *Batch[Q, R]) error { return f.untyped.launchBatch(b.parts()) }

// Read waits for a batch that has been queued, and copies its results into a slice of its length.
func (f Formula[Q, R]) Read(dst []R, b *Batch[Q, R]) error {
	return f.untyped.read(resultsIn(dst, f.decode), b.parts())
}

func (b *Batch[Q, R]) parts() *untypedBatch {
	if b == nil || b.untyped == nil {
		return new(untypedBatch)
	}
	return b.untyped
}

// Len returns the number of requests.
func (b *Batch[Q, R]) Len() int { return b.parts().count }

// Requests returns the memory of the requests, which a session's Write, or a kernel of one's own, may change.
func (b *Batch[Q, R]) Requests() device.Span { return b.parts().requests.Span() }

// Keep marks the batch to outlive the scope that it was made in, and returns it.
func (b *Batch[Q, R]) Keep() *Batch[Q, R] {
	b.parts().keep()
	return b
}

// Close frees the batch after the work that is queued on it. Closing twice does nothing.
func (b *Batch[Q, R]) Close() error { return b.parts().close() }
