package conformance

import (
	"bytes"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/internal/plan"
)

// guardByte surrounds a view. It is a NaN in every float type, so a stray read shows too.
const guardByte = 0xff

// guarded is a view with a random layout, in the midst of guard values.
type guarded struct {
	*gpu.Tensor
	storage *gpu.Buffer
}

// scatter puts an array on the device with random axis order, gaps, direction and offset.
func (r *rig) scatter(a array) guarded {
	r.Helper()
	l, size := r.randomLayout(a.shape)
	width, data := a.dtype.Size(), a.bytes()
	image := bytes.Repeat([]byte{guardByte}, size*width)
	for i := range a.bits {
		copy(image[l.Position(i)*width:], data[i*width:][:width])
	}
	storage, err := r.s.Queue().Scratch(len(image))
	r.ok(err)
	r.ok(r.s.Write(storage.Span(), image))
	return guarded{r.must(plan.View(r.s.Queue(), storage.Span(), a.dtype, &l)), storage}
}

// view is scatter for an input.
func (r *rig) view(a array) *gpu.Tensor {
	r.Helper()
	return r.scatter(a).Tensor
}

func (r *rig) randomLayout(shape []int) (l layout.Layout, size int) {
	const margin = 64
	l, err := layout.Dense(shape...)
	r.ok(err)
	l.Offset = margin
	style := r.random.IntN(4) // aligned and dense; dense; permuted; anything
	if style > 0 {
		l.Offset += r.random.IntN(4)
	}
	if style < 2 {
		return l, l.Count() + 2*margin + 4
	}
	stride := 1
	if style == 3 {
		stride += r.random.IntN(2)
	}
	for _, axis := range r.random.Perm(len(shape)) {
		l.Strides[axis] = stride
		if style == 3 && shape[axis] > 0 && r.random.IntN(4) == 0 {
			l.Offset, l.Strides[axis] = l.Offset+(shape[axis]-1)*stride, -stride
		}
		if stride *= max(shape[axis], 1); style == 3 && shape[axis] > 2 {
			stride += r.random.IntN(5)
		}
	}
	return l, stride + 2*margin + 4
}

// expectInto checks a view that an operation wrote, and that nothing round it changed.
func (r *rig) expectInto(what string, g guarded, want array, within tolerance) {
	r.Helper()
	image := make([]byte, g.storage.Size())
	r.ok(r.s.Read(image, g.storage.Span()))
	l, width := plan.LayoutOf(g.Tensor), g.DType().Size()
	data := make([]byte, 0, l.Count()*width)
	for i := range l.Count() {
		element := image[l.Position(i)*width:][:width]
		data = append(data, element...)
		for j := range element {
			element[j] = guardByte
		}
	}
	r.compare(what, fromBytes(g.DType(), g.Shape(), data), want, within)
	if bytes.Count(image, []byte{guardByte}) != len(image) {
		r.Fatalf("%s wrote outside its destination %v with strides %v", what, g.Shape(), g.Strides())
	}
}
