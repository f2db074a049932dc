package device

import (
	"slices"

	"github.com/puregpu/puregpu/driver"
)

// block is one allocation, with the queued work that touches it. That record
// follows it through the pool, which is what makes freeing stream-ordered.
type block struct {
	memory driver.Memory
	size   int
	host   []byte // where the host can reach it
	kind   blockKind

	refs    int
	writer  *batch
	readers []*batch // at most one for each stream
	// origins is the work, besides the writer, whose failure would spoil the contents.
	origins []origin
	// mutable contents are updated in place, and recover once a failure is reported.
	mutable bool
	// secret contents are wiped when the block is freed.
	secret bool
	// retains lists the blocks that a graph's block keeps allocated.
	retains []*block
	// freedAt orders pooled blocks by age.
	freedAt uint64
}

type blockKind int

const (
	pooledBlock  blockKind = iota
	pinnedBlock            // host memory
	foreignBlock           // another library's
	graphBlock             // a recorded graph, which is freed like memory
	kernelBlock            // a Function's kernel, likewise
)

// use stands for reading b, through a handle that nobody can close.
func (b *block) use(d *Device) use {
	return use{Span: Span{handle: &handle{device: d, block: b, size: b.size}, size: b.size}}
}

// busy returns a batch that still touches b, on a stream other than except, or nil.
func (b *block) busy(except *Stream) *batch {
	if b.writer != nil && !b.writer.done && b.writer.stream != except {
		return b.writer
	}
	for _, reader := range b.readers {
		if !reader.done && reader.stream != except {
			return reader
		}
	}
	return nil
}

// recycle forgets what b held. Its last writer is kept as a reader, which still
// holds back the next one but cannot fail it.
func (b *block) recycle() {
	if b.writer != nil && !b.writer.done {
		b.addReader(b.writer)
	}
	clear(b.origins)
	b.writer, b.origins, b.mutable = nil, b.origins[:0], false
}

func (b *block) addReader(reader *batch) {
	for i, earlier := range b.readers {
		if earlier.stream == reader.stream {
			if earlier.done || earlier.position < reader.position {
				b.readers[i] = reader
			}
			return
		}
	}
	b.readers = append(slices.DeleteFunc(b.readers, func(r *batch) bool { return r.done }), reader)
}
