package mldsa

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Keys packs the two parts of t = A×s1 + s2. s1 is transformed, and s2 is packed.
//
//simt:kernel group=64
func Keys(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, t1, t0, matrix, s1, s2 pq.Field) {
	item, row, lane := pqring.Place(t, p.K)
	e := simt.Shared[pqring.Exchange](t)
	x := r.Inverse(t, e, roots, r.Dot(memory, roots, lane, matrix.At(memory, item)+row*p.L*pq.Degree, s1.At(memory, item), p.L))
	x = r.Sum(x, r.Decode(memory, s2.At(memory, item)+row*p.Secret().Words(), lane, p.Secret()))
	var high, low pqring.Quad
	//simt:unroll
	for j := range int32(len(x)) {
		const half = 1 << (T0Bits - 1)
		high[j] = (x[j] + half - 1) >> T0Bits
		low[j] = half + high[j]<<T0Bits - x[j]
	}
	e.Pack(t, memory, t1.At(memory, item)+row*T1().Words(), high, pqring.Spread, T1Bits)
	e.Pack(t, memory, t0.At(memory, item)+row*T0().Words(), low, pqring.Spread, T0Bits)
}
