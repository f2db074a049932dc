package cuda

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/cudalike"
)

type device struct {
	cudalike.Device
	context  *primaryContext
	compiler func() (*compiler, error)
}

var (
	_ driver.MemoryWrapper = (*device)(nil)
	_ driver.StreamWrapper = (*device)(nil)
	_ driver.GraphRecorder = (*device)(nil)
)

func (d *device) RecordGraph(record func(driver.Commands) error) (driver.Graph, error) {
	return d.CaptureGraph(record)
}

func (d *device) Close() error { return d.context.release() }
