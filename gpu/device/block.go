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
	origins []*outcome
	// mutable contents are updated in place, and recover once a failure is reported.
	mutable bool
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
)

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

// spoiledBy returns the failed work that b's contents come from, or nil.
func (b *block) spoiledBy() *outcome {
	for _, origin := range b.origins {
		if b.spoils(origin) {
			return origin
		}
	}
	if b.writer != nil && b.spoils(&b.writer.outcome) {
		return &b.writer.outcome
	}
	return nil
}

func (b *block) spoils(o *outcome) bool { return o.err != nil && (!o.reported || !b.mutable) }

// failure reports why b's contents are not to be trusted, or nil.
func (b *block) failure() error {
	o := b.spoiledBy()
	if o == nil {
		return nil
	}
	o.reported = true
	return o.err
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

// track records that batch now touches the blocks of uses, and what the written ones depend on.
func (q Queue) track(uses []use, now *batch, checks []*check) {
	origins := make([]*outcome, 0, 8)
	for _, c := range checks {
		origins = append(origins, &c.outcome)
	}
	for _, u := range uses {
		if u.size > 0 {
			origins = u.handle.block.appendOrigins(origins, now.stream)
		}
	}
	for _, u := range uses {
		if u.size == 0 {
			continue
		}
		if b := u.handle.block; u.writes {
			clear(b.readers)
			b.writer, b.readers, b.mutable = now, b.readers[:0], b.mutable || q.inPlace
			b.origins = append(b.origins[:0], origins...)
		} else {
			b.addReader(now)
		}
	}
}

// appendOrigins adds the unsettled work that a use of b on s depends on.
func (b *block) appendOrigins(origins []*outcome, s *Stream) []*outcome {
	add := func(o *outcome) {
		// One that has failed since the use was admitted still counts.
		if (!o.done || b.spoils(o)) && !slices.Contains(origins, o) {
			origins = append(origins, o)
		}
	}
	for _, origin := range b.origins {
		add(origin)
	}
	// On one stream a failed batch fails those behind it, so only another stream's needs noting.
	if b.writer != nil && (b.writer.stream != s || b.writer.err != nil) {
		add(&b.writer.outcome)
	}
	return origins
}
