package cudalike

import (
	"errors"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
)

type graph struct {
	context    *Context
	executable uintptr
}

// CaptureGraph is RecordGraph of [driver.GraphRecorder], for a backend whose library
// can capture every command. It uses a stream of its own.
func (d *Device) CaptureGraph(record func(driver.Commands) error) (driver.Graph, error) {
	private, err := d.NewStream()
	if err != nil {
		return nil, err
	}
	g := &graph{context: d.Context}
	if err := errors.Join(g.capture(private.(*stream), record), private.Close()); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *graph) capture(s *stream, record func(driver.Commands) error) error {
	// The stricter modes tie a capture to one thread, and forbid other threads to allocate.
	if err := g.context.Invoke(BeginCapture, s.handle, captureRelaxed); err != nil {
		return err
	}
	recordErr := record(s)
	var captured uintptr
	if err := g.context.Call(EndCapture, s.handle, uintptr(unsafe.Pointer(&captured))); err != nil {
		return errors.Join(recordErr, err)
	}
	if recordErr == nil {
		recordErr = g.context.Call(GraphInstantiate, uintptr(unsafe.Pointer(&g.executable)), captured, 0)
	}
	return errors.Join(recordErr, g.context.Invoke(GraphDestroy, captured))
}

func (g *graph) Replay(on driver.Stream) error {
	return g.context.Invoke(GraphLaunch, g.executable, on.(*stream).handle)
}

func (g *graph) Close() error {
	if g.executable == 0 {
		return nil
	}
	return UnlessLost(g.context.Invoke(GraphExecDestroy, g.executable))
}
