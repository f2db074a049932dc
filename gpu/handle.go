package gpu

import (
	"context"
	"errors"
	"fmt"

	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/dex"
	"github.com/puregpu/puregpu/gpu/fhe"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/gpu/ml"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/gpu/zk"
)

// view is what sets one view of a session apart from the others.
type view struct {
	ctx    context.Context
	stream *Stream
	scope  *device.Scope
	// recording is the queue of the graph that the view records, if any.
	recording *device.Queue
	err       error // from an argument that made the view
}

// sessionHandle is a session's present device, and what SetBackend swaps.
type sessionHandle interface {
	backend() Backend
	device() Device
	stats() Stats
	queue(v view) device.Queue
	sync(v view) error
	syncContext(ctx context.Context, v view) error
	// retire closes the device once its tensors are, and reports whether that has happened.
	retire() (closed bool)
	close() error

	tensor(v view) TensorOps
	ml(v view) MLOps
	crypto(v view) CryptoOps
	fhe(v view) FHEOps
	lattice(v view) LatticeOps
	zk(v view) ZKOps
	dex(v view) DEXOps
}

// deviceHandle is the handle of an open device. With none, it stands for a Session that was never opened.
type deviceHandle struct {
	opened *device.Device
}

var errNoSession = fmt.Errorf("%w: the session is nil or did not come from NewSession", ErrInvalidArgument)

func (h deviceHandle) backend() Backend { return h.device().Backend }

func (h deviceHandle) device() Device {
	if h.opened == nil {
		return Device{}
	}
	return h.opened.Info()
}

func (h deviceHandle) stats() Stats {
	if h.opened == nil {
		return Stats{}
	}
	return h.opened.Stats()
}

func (h deviceHandle) queue(v view) device.Queue {
	switch {
	case h.opened == nil:
		return device.Broken(errNoSession)
	case v.err != nil:
		return device.Broken(v.err)
	}
	q := h.opened.Queue()
	if v.recording != nil {
		q = *v.recording
	}
	if q = q.WithContext(v.ctx).WithScope(v.scope); v.stream != nil {
		q = q.WithStream(v.stream)
	}
	return q
}

func (h deviceHandle) sync(v view) error { return h.queue(v).For("Sync").Sync() }

func (h deviceHandle) syncContext(ctx context.Context, v view) error {
	q := h.queue(v).For("SyncContext")
	if err := q.Err(); err != nil {
		return err
	}
	either, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(q.Context(), cancel)()
	err := q.WithContext(either).Sync()
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return q.Err() // the view's context ended, perhaps at a deadline
	}
	return err
}

func (h deviceHandle) retire() bool {
	h.opened.CloseWhenUnused()
	return h.opened.IsClosed()
}

func (h deviceHandle) close() error { return h.opened.Close() }

func (h deviceHandle) tensor(v view) TensorOps { return tensor.On(h.queue(v)) }

func (h deviceHandle) ml(v view) MLOps { return ml.On(h.queue(v)) }

func (h deviceHandle) crypto(v view) CryptoOps { return crypto.On(h.queue(v)) }

func (h deviceHandle) fhe(v view) FHEOps         { return fhe.On(h.queue(v)) }
func (h deviceHandle) lattice(v view) LatticeOps { return lattice.On(h.queue(v)) }
func (h deviceHandle) zk(v view) ZKOps           { return zk.On(h.queue(v)) }

func (h deviceHandle) dex(v view) DEXOps { return dex.On(h.queue(v)) }
