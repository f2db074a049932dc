package device

import (
	"slices"

	"github.com/puregpu/puregpu/internal/parallel"
)

// readAhead is how many pieces may be on the bus while the host handles one.
const readAhead = 2

// Read copies a span to dst, which has its size. It waits for the work that
// writes the span, and fails if that or anything it came from did.
func (q Queue) Read(dst []byte, src Span) error {
	q = q.within("Read")
	if src.err == nil && src.size != len(dst) {
		return q.Fail(invalid("the destination has %d bytes and the source %d", len(dst), src.size))
	}
	return q.ReadFunc(src, func(piece []byte, offset int) error {
		parallel.Copy(dst[offset:offset+len(piece)], piece)
		return nil
	})
}

// ReadFunc is Read for data that is used on the way: consume is called, in order,
// for each piece of src. All but the last have at least PieceSize bytes.
func (q Queue) ReadFunc(src Span, consume func(piece []byte, offset int) error) error {
	q = q.within("Read")
	if src.HostBytes() != nil {
		return q.onHost(reading(src), func(memory []byte) error { return consume(memory, 0) })
	}
	return q.immediate(func(d *Device) error {
		if err := src.check(d); err != nil || src.size == 0 {
			return err
		}
		src.handle.block.refs++ // so that its record of failures outlives a concurrent Close
		defer d.dropBlock(src.handle.block)
		r := reader{Queue: q, src: src}
		defer r.abandon()
		for consumed := 0; consumed < src.size; consumed += chunkSize {
			if err := r.requestAhead(); err != nil {
				return err
			}
			if err := r.receive(func(piece []byte) error { return consume(piece, consumed) }); err != nil {
				return err
			}
		}
		return nil
	})
}

// reader is a download in progress.
type reader struct {
	Queue
	src       Span
	requested int
	inFlight  []download
}

type download struct {
	staged
	batch *batch
}

func (r *reader) requestAhead() error {
	for len(r.inFlight) <= readAhead && r.requested < r.src.size {
		part := r.src.Range(r.requested, min(chunkSize, r.src.size-r.requested))
		piece, err := r.stageFor(part)
		if err != nil {
			return err
		}
		r.inFlight = append(r.inFlight, download{staged: piece})
		next := &r.inFlight[len(r.inFlight)-1]
		err = r.submit("download", []use{reading(part)}, func(b *batch) error {
			b.hold(piece.chunk)
			next.batch = b
			r.stream.device.stats.BytesDownloaded += uint64(part.size)
			return r.stream.driver.Download(piece.chunk.memory, piece.offset, part.driverRange())
		})
		if err != nil {
			return err
		}
		r.stream.sealIfOpen(next.batch)
		r.requested += part.size
	}
	return nil
}

func (r *reader) receive(consume func(piece []byte) error) error {
	d, next, source := r.stream.device, r.inFlight[0], r.src.handle.block
	if err := r.Context().Err(); err != nil {
		return err
	}
	if err := r.wait(next.batch); err != nil {
		return err
	}
	if err := r.settle(source); err != nil {
		return err
	}
	if next.batch.err != nil {
		next.batch.reported = true
		return next.batch.err
	}
	r.inFlight = r.inFlight[1:]
	defer d.dropChunk(next.chunk)
	return d.unlocked(func() error { return consume(next.bytes()) })
}

func (r *reader) abandon() {
	for _, unread := range r.inFlight {
		r.stream.device.dropChunk(unread.chunk)
	}
}

// settle waits for all the work that b's contents come from, and returns its failure.
func (q Queue) settle(b *block) error {
	if err := q.wait(b.writer); err != nil {
		return err
	}
	// The origins have finished too, but their streams may not have been asked yet.
	for _, origin := range slices.Clone(b.origins) {
		if err := q.wait(origin.batch); err != nil {
			return err
		}
	}
	return b.failure()
}

// Transfer is a copy to Go memory that runs in the background.
type Transfer struct {
	done chan struct{}
	err  error
}

// ReadAsync is Read without the wait: dst gets what src holds at this point of
// the stream, and is not to be touched until the transfer is done. It takes
// device memory for a snapshot, which a copy to a [HostBuffer] does not.
func (q Queue) ReadAsync(dst []byte, src Span) (*Transfer, error) {
	q = q.within("ReadAsync").WithScope(nil)
	if q.recording != nil {
		return nil, q.Fail(errNotRecordable)
	}
	snapshot, err := q.Scratch(len(dst))
	if err != nil {
		return nil, err
	}
	if err := q.Copy(snapshot.Span(), src); err != nil {
		snapshot.handle.close()
		return nil, err
	}
	t := &Transfer{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		defer snapshot.handle.close()
		t.err = snapshot.handle.atHome(func(home Queue) error {
			return home.For(q.op).WithContext(q.ctx).Read(dst, snapshot.Span())
		})
	}()
	return t, nil
}

// Done is closed when the transfer no longer touches its destination.
func (t *Transfer) Done() <-chan struct{} {
	if t == nil || t.done == nil {
		unstarted := make(chan struct{})
		close(unstarted)
		return unstarted
	}
	return t.done
}

// Wait returns the transfer's result. To stop early, end the context of the queue that started it.
func (t *Transfer) Wait() error {
	if t == nil || t.done == nil {
		return Queue{}.For("Wait").Fail(invalid("the transfer is nil"))
	}
	<-t.done
	return t.err
}
