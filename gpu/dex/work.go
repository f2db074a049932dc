package dex

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
)

func scratch[T any](w *batch.Steps, n int) device.Slice[T] {
	return device.Slice[T](w.Scratch(n * sizeOf[T]()))
}

func zeros[T any](w *batch.Steps, n int) device.Slice[T] {
	values := scratch[T](w, n)
	w.Do(func(q device.Queue) error { return q.Zero(values.Span()) })
	return values
}

func uploaded[T any](w *batch.Steps, values []T) device.Slice[T] {
	return device.Slice[T](w.Upload(device.Bytes(values)))
}

func read[T any](w *batch.Steps, dst []T, src device.Slice[T]) {
	w.Do(func(q device.Queue) error { return q.Read(device.Bytes(dst), src.Span()) })
}
