package dex

import "github.com/puregpu/puregpu/gpu/device"

// work is the steps of one call on a device. It owns their memory, and skips all after one that fails.
type work struct {
	queue device.Queue
	scope *device.Scope
	err   error
}

func newWork(q device.Queue) *work {
	scope := device.NewScope(nil)
	return &work{queue: q.WithScope(scope), scope: scope}
}

func (w *work) end() { w.scope.End() }

func (w *work) do(step func(q device.Queue) error) {
	if w.err == nil {
		w.err = step(w.queue)
	}
}

func scratch[T any](w *work, n int) device.Slice[T] {
	var buffer *device.Buffer
	if w.err == nil {
		buffer, w.err = w.queue.Scratch(n * sizeOf[T]())
	}
	return device.Slice[T](buffer.Span())
}

func zeros[T any](w *work, n int) device.Slice[T] {
	values := scratch[T](w, n)
	w.do(func(q device.Queue) error { return q.Zero(values.Span()) })
	return values
}

func uploaded[T any](w *work, values []T) device.Slice[T] {
	dst := scratch[T](w, len(values))
	w.do(func(q device.Queue) error { return q.Write(dst.Span(), device.Bytes(values)) })
	return dst
}

func read[T any](w *work, dst []T, src device.Slice[T]) {
	w.do(func(q device.Queue) error { return q.Read(device.Bytes(dst), src.Span()) })
}
