package host

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/puregpu/puregpu/internal/kernels/rows"
	"github.com/puregpu/puregpu/internal/layout"
	"github.com/puregpu/puregpu/kernels/dtype"
)

func TestRowsPastTheCacheEqualThoseWithin(t *testing.T) {
	const length = uncachedRow + 4 // so that only some rows start a cache line
	const count = uncachedBytes/4/length&^1 + 2
	src, whole, halves := make([]byte, 4*count*length), make([]byte, 4*count*length), make([]byte, 4*count*length)
	for i, values := 0, elements[float32](src); i < len(values); i++ {
		values[i] = rand.Float32()
	}
	view := func(data []byte, first, count int) *View {
		return &View{data, dtype.Float32, layout.Layout{Rank: 2, Dims: [8]int{count, length}, Strides: [8]int{length, 1}, Offset: first * length}}
	}
	for _, op := range []rows.Op{rows.Softmax, rows.LayerNorm} {
		Rows(op, 1e-5, view(whole, 0, count), view(src, 0, count), &View{}, &View{})
		for _, first := range []int{0, count / 2} {
			Rows(op, 1e-5, view(halves, first, count/2), view(src, first, count/2), &View{}, &View{})
		}
		if !bytes.Equal(whole, halves) {
			t.Errorf("operation %d differs", op)
		}
	}
}
