package ntt

import "github.com/puregpu/puregpu/kernels/simt"

// complexes is the ring of pairs of float32: the real part, then the imaginary.
type complexes struct{}

func (complexes) Add(x, y [2]float32) [2]float32 { return [2]float32{x[0] + y[0], x[1] + y[1]} }

func (complexes) Sub(x, y [2]float32) [2]float32 { return [2]float32{x[0] - y[0], x[1] - y[1]} }

func (complexes) Mul(x, y [2]float32) [2]float32 {
	return [2]float32{x[0]*y[0] - x[1]*y[1], x[0]*y[1] + x[1]*y[0]}
}

func (complexes) Len(memory []uint32) int { return len(memory) >> 1 }

func (complexes) Load(memory []uint32, i int) [2]float32 { return simt.Load[[2]float32](memory, 2*i) }

func (complexes) Store(memory []uint32, i int, x [2]float32) { simt.Store(memory, 2*i, x) }

// TransformComplex is transform on complex64.
//
//simt:kernel group=256
func TransformComplex(t *simt.Thread, dst, src, table []uint32, p Pass) {
	transform[[2]float32](t, complexes{}, dst, src, table, p)
}
