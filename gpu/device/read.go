package device

import (
	"slices"

	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// readAhead is how many pieces may be on the bus while the host handles one.
const readAhead = 2

// Read copies a span to dst, which has its size. It waits for the work that
// writes the span, and fails if that or anything it came from did.
func (q Queue) Read(dst []byte, src Span) error {
	q = q.within("Read")
	if src.err == nil && src.size != len(dst) {
		return q.Fail(errs.BadArgument("the destination has %d bytes and the source %d", len(dst), src.size))
	}
	return q.ReadFunc(src, func(piece []byte, offset int) error { return copyPiece(dst, piece, offset) })
}

func copyPiece(dst, piece []byte, offset int) error {
	parallel.Copy(dst[offset:offset+len(piece)], piece)
	return nil
}

// ReadFunc is Read for data that is used on the way: consume is called, in order,
// for each piece of src. All but the last have at least PieceSize bytes.
func (q Queue) ReadFunc(src Span, consume func(piece []byte, offset int) error) error {
	q = q.within("Read")
	if consume == nil {
		return q.Fail(errNilFunction)
	}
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
		return r.deliver(src.handle.block, consume)
	})
}

// reader is a download in progress.
type reader struct {
	Queue
	src Span
	// witness, if it is not empty, counts as written by each download. So it has
	// the failures that the bytes come from, whatever becomes of src afterwards.
	witness   Span
	requested int
	inFlight  []download
}

// deliver hands over all the pieces, unless work that source comes from has failed.
func (r *reader) deliver(source *block, consume func(piece []byte, offset int) error) error {
	defer r.abandon()
	for consumed := 0; consumed < r.src.size; consumed += chunkSize {
		if err := r.requestAhead(); err != nil {
			return err
		}
		if err := r.receive(source, func(piece []byte) error { return consume(piece, consumed) }); err != nil {
			return err
		}
	}
	return nil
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
		err = r.submit("download", []use{reading(part), writing(r.witness)}, func(b *batch) error {
			b.hold(piece.chunk)
			next.batch = b
			r.stream.device.stats.BytesDownloaded += uint64(part.size)
			return r.stream.driver.Download(piece.chunk.memory, piece.offset, part.driverRange())
		})
		if err != nil {
			return err
		}
		if r.requested += part.size; r.src.size > chunkSize { // the wait for a lone piece ends its batch
			r.stream.sealIfOpen(next.batch)
		}
	}
	return nil
}

func (r *reader) receive(source *block, consume func(piece []byte) error) error {
	d, next := r.stream.device, r.inFlight[0]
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
