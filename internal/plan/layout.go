package plan

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// LayoutOf returns a tensor's layout with the methods that package device keeps out of its API.
func LayoutOf(t *device.Tensor) layout.Layout { return layout.Layout(t.Layout()) }

// Uninitialized is Queue.Uninitialized for such a layout.
func Uninitialized(q device.Queue, t dtype.Type, l *layout.Layout) (*device.Tensor, error) {
	return q.Uninitialized(t, (*device.Layout)(l))
}

// View is Queue.View for such a layout.
func View(q device.Queue, storage device.Span, t dtype.Type, l *layout.Layout) (*device.Tensor, error) {
	return q.View(storage, t, (*device.Layout)(l))
}
