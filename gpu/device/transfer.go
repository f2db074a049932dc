package device

import "github.com/puregpu/puregpu/internal/errs"

// Transfer is a copy to Go memory that runs in the background.
type Transfer struct {
	done chan struct{}
	err  error
}

// maxStagedTransfer is what a reader requests at once.
const maxStagedTransfer = (readAhead + 1) * chunkSize

// ReadAsync is Read without the wait: dst gets what src holds at this point of
// the stream, and is not to be touched until the transfer is done. Past 12 MiB, or
// from a [HostBuffer], it takes device memory for a snapshot, which a copy to one does not.
func (q Queue) ReadAsync(dst []byte, src Span) (*Transfer, error) {
	q = q.within("ReadAsync").WithScope(nil)
	if src.err == nil && src.size != len(dst) {
		return nil, q.Fail(errs.BadArgument("the destination has %d bytes and the source %d", len(dst), src.size))
	}
	begin := q.beginStaged
	if (src.size > maxStagedTransfer || src.isPinned()) && q.recording == nil {
		begin = q.beginSnapshot
	}
	finish, err := begin(dst, src)
	if err != nil {
		return nil, err
	}
	t := &Transfer{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		t.err = finish()
	}()
	return t, nil
}

// beginStaged queues all the downloads, so that what is left needs neither src nor the stream.
func (q Queue) beginStaged(dst []byte, src Span) (finish func() error, err error) {
	d, contents := q.Device(), &block{}
	r := &reader{Queue: q, src: src, witness: Span{handle: &handle{device: d, block: contents, size: 1}, size: 1}}
	err = q.immediate(func(*Device) error {
		err := src.check(d)
		if err == nil {
			err = r.requestAhead()
		}
		if err != nil {
			r.abandon()
			return err
		}
		d.handles++ // as a tensor does, it keeps open a device that its session has moved from
		return nil
	})
	return func() error {
		d.mu.Lock()
		defer d.unlock()
		defer func() { d.handles-- }()
		return q.Fail(r.deliver(contents, func(piece []byte, offset int) error { return copyPiece(dst, piece, offset) }))
	}, err
}

func (q Queue) beginSnapshot(dst []byte, src Span) (finish func() error, err error) {
	snapshot, err := q.Scratch(len(dst))
	if err != nil {
		return nil, err
	}
	if err := q.Copy(snapshot.Span(), src); err != nil {
		snapshot.handle.close()
		return nil, err
	}
	return func() error {
		defer snapshot.handle.close()
		return snapshot.handle.atHome(func(home Queue) error {
			return home.For(q.op).WithContext(q.ctx).Read(dst, snapshot.Span())
		})
	}, nil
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
		return Queue{}.For("Wait").Fail(errs.BadArgument("the transfer is nil"))
	}
	<-t.done
	return t.err
}
