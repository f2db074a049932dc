package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/parallel"
)

// Zero queues the clearing of a span.
func (q Queue) Zero(dst Span) error {
	q = q.within("Zero")
	if dst.isPinned() {
		return q.onHost(writing(dst), func(memory []byte) error {
			clear(memory)
			return nil
		})
	}
	return q.locked(func(*Device) error {
		return q.transfer("zero", []use{writing(dst)}, func(to driver.Commands) error { return to.Zero(dst.driverRange()) })
	})
}

// transfer queues or records a command that writes the first of uses, unless that is empty.
func (q Queue) transfer(name string, uses []use, command func(to driver.Commands) error) error {
	if uses[0].size == 0 {
		command = func(driver.Commands) error { return nil }
	}
	if q.recording != nil {
		return q.recording.add(q, uses, step{command: command})
	}
	return q.submit(name, uses, func(*batch) error { return command(q.stream.driver) })
}

// Copy queues a copy between spans of one size that do not overlap. One of them
// may be in a [HostBuffer].
func (q Queue) Copy(dst, src Span) error {
	q = q.within("Copy")
	return q.locked(func(d *Device) error {
		switch {
		case dst.err != nil || src.err != nil: // transfer reports it
		case dst.size != src.size:
			return errs.BadArgument("the destination has %d bytes and the source %d", dst.size, src.size)
		case dst.Overlaps(src):
			return errs.BadArgument("the %d bytes at offsets %d and %d overlap", src.size, dst.offset, src.offset)
		case dst.isPinned() && src.isPinned():
			return errs.BadArgument("both spans are in host buffers")
		}
		uses, to, from := []use{writing(dst), reading(src)}, dst.driverRange(), src.driverRange()
		switch {
		case src.isPinned():
			d.stats.BytesUploaded += uint64(src.size)
			return q.transfer("upload", uses, func(c driver.Commands) error { return c.Upload(to, from.Memory.(driver.HostMemory), from.Offset) })
		case dst.isPinned():
			d.stats.BytesDownloaded += uint64(src.size)
			return q.transfer("download", uses, func(c driver.Commands) error { return c.Download(to.Memory.(driver.HostMemory), to.Offset, from) })
		}
		return q.transfer("copy", uses, func(c driver.Commands) error { return c.Copy(to, from) })
	})
}

// Write queues a copy of src to a span of its size. It returns once src has been
// read, so the caller may reuse src at once.
func (q Queue) Write(dst Span, src []byte) error {
	q = q.within("Write")
	if dst.err == nil && dst.size != len(src) {
		return q.Fail(errs.BadArgument("the destination has %d bytes and the source %d", dst.size, len(src)))
	}
	return q.WriteFunc(dst, func(piece []byte, offset int) error {
		parallel.Copy(piece, src[offset:offset+len(piece)])
		return nil
	})
}

// WriteFunc is Write for data that is made on the way: fill is called, in order,
// for each piece of dst. All but the last have at least PieceSize bytes.
func (q Queue) WriteFunc(dst Span, fill func(piece []byte, offset int) error) error {
	q = q.within("Write")
	if fill == nil {
		return q.Fail(errNilFunction)
	}
	if q.canWriteDirectly(dst) {
		return q.onHost(writing(dst), func(memory []byte) error { return fill(memory, 0) })
	}
	return q.immediate(func(d *Device) error {
		err := dst.check(d)
		for offset := 0; offset < dst.size && err == nil; offset += chunkSize {
			err = q.uploadPiece(dst.Range(offset, min(chunkSize, dst.size-offset)), offset, fill)
		}
		return err
	})
}

// canWriteDirectly reports whether dst is host memory that can be had without a wait.
func (q Queue) canWriteDirectly(dst Span) (direct bool) {
	if dst.HostBytes() == nil || dst.isPinned() {
		return dst.isPinned()
	}
	_ = q.locked(func(d *Device) error { // either path reports the same errors
		direct = dst.check(d) == nil && dst.handle.block.busy(nil) == nil
		return nil
	})
	return direct
}

func (q Queue) uploadPiece(dst Span, offset int, fill func(piece []byte, offset int) error) error {
	d := q.stream.device
	if err := q.Context().Err(); err != nil {
		return err
	}
	piece, err := q.stageFor(dst)
	if err != nil {
		return err
	}
	defer d.dropChunk(piece.chunk)
	if err := d.unlocked(func() error { return fill(piece.bytes(), offset) }); err != nil {
		return err
	}
	err = q.submit("upload", []use{writing(dst)}, func(b *batch) error {
		b.hold(piece.chunk)
		d.stats.BytesUploaded += uint64(dst.size)
		return q.stream.driver.Upload(dst.driverRange(), piece.chunk.memory, piece.offset)
	})
	if dst.size > chunkSize/2 && q.stream.open != nil {
		q.stream.seal() // so that this chunk comes back without waiting for later ones
	}
	return err
}
