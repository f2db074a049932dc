package dex

import (
	"cmp"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// table is lists on a device that requests refer to by index, with a copy
// on the host for the calls that are faster there. A formula without one has nil.
type table struct {
	count   int
	buffers []*device.Buffer

	mu     sync.RWMutex // guards the contents
	copies func() [][]byte
	// recorded says that a graph may read the buffers at any time.
	recorded atomic.Bool
}

// fill uploads the lists. None is empty: each ends with a spare entry, which a device may load for a bad index.
func (t *table) fill(q device.Queue, count int, lists ...[]byte) error {
	t.count, t.copies = count, func() [][]byte { return lists }
	for _, list := range lists {
		buffer, err := batch.UploadInScope(q, list)
		if err != nil {
			return cmp.Or(err, t.close())
		}
		t.buffers = append(t.buffers, buffer)
	}
	return nil
}

func (t *table) check(q device.Queue) error {
	switch {
	case t == nil:
		return nil
	case len(t.buffers) == 0:
		return errs.BadArgument("the table is nil")
	}
	return q.CheckSpan(t.buffers[0].Span())
}

func (t *table) spans() (spans []device.Span) {
	if t == nil {
		return nil
	}
	for _, buffer := range t.buffers {
		spans = append(spans, buffer.Span())
	}
	return spans
}

func (t *table) size() (bytes int) {
	for _, span := range t.spans() {
		bytes += span.Size()
	}
	return bytes
}

// hold keeps updates out, so that a call sees one state of the table however many launches it takes.
func (t *table) hold() (release func()) {
	if t == nil {
		return func() {}
	}
	t.mu.RLock()
	return t.mu.RUnlock
}

func (t *table) onHost() [][]byte {
	if t == nil {
		return nil
	}
	return t.copies()
}

func (t *table) keep() {
	for _, buffer := range t.buffers {
		buffer.Keep()
	}
}

func (t *table) close() (err error) {
	for _, buffer := range t.buffers {
		err = errors.Join(err, buffer.Close())
	}
	return err
}

// entries returns the first list of a table, without its spare entry.
func entries[T any](lists [][]byte) []T {
	all := device.Elements[T](lists[0])
	return all[:len(all)-1]
}

func entriesOn[T any](lists []device.Span) device.Slice[T] {
	return device.Slice[T](lists[0].Range(0, lists[0].Size()-sizeOf[T]()))
}
