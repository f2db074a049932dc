package cuda

import (
	"errors"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

type graph struct {
	context    *primaryContext
	executable uintptr
}

// RecordGraph captures the commands on a stream of its own.
func (d *device) RecordGraph(record func(driver.Commands) error) (driver.Graph, error) {
	private, err := d.NewStream()
	if err != nil {
		return nil, err
	}
	g := &graph{context: d.context}
	if err := errors.Join(g.capture(private.(*stream), record), private.Close()); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *graph) capture(s *stream, record func(driver.Commands) error) error {
	// The stricter modes tie a capture to one thread, and forbid other threads to allocate.
	if err := g.context.invoke(cuStreamBeginCapture, s.handle, captureRelaxed); err != nil {
		return err
	}
	recordErr := record(s)
	var captured uintptr
	if err := g.context.call(cuStreamEndCapture, s.handle, uintptr(unsafe.Pointer(&captured))); err != nil {
		return errors.Join(recordErr, err)
	}
	if recordErr == nil {
		recordErr = g.context.call(cuGraphInstantiate, uintptr(unsafe.Pointer(&g.executable)), captured, 0)
	}
	return errors.Join(recordErr, g.context.invoke(cuGraphDestroy, captured))
}

func (g *graph) Replay(on driver.Stream) error {
	return g.context.invoke(cuGraphLaunch, g.executable, on.(*stream).handle)
}

func (g *graph) Close() error {
	if g.executable == 0 {
		return nil
	}
	return unlessLost(g.context.invoke(cuGraphExecDestroy, g.executable))
}
