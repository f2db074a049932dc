// Package mlkem holds the polynomial steps of K-PKE in FIPS 203, a group to each polynomial of the result.
package mlkem

import (
	"math/bits"

	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
	"github.com/puregpu/puregpu/kernels/simt"
)

// KeyBits is the width of a key's coefficients, and NoiseBits that of the noise of η2.
const (
	KeyBits   = 12
	NoiseBits = 4
)

// Params is the rank, and the widths of a ciphertext's two parts.
type Params struct {
	K, DU, DV uint32
}

// Compress returns x×2^width/q, rounded. It multiplies, since a division's time may depend on x.
func Compress(x, width uint32) uint32 {
	const reciprocal = 1<<35/pqring.KEMModulus + 1
	high, _ := bits.Mul32(x<<width+pqring.KEMModulus/2, reciprocal)
	return high >> 3 & (1<<width - 1)
}

func compress(x pqring.Quad, width uint32) pqring.Quad {
	return pqring.Quad{Compress(x[0], width), Compress(x[1], width), Compress(x[2], width), Compress(x[3], width)}
}

func compressed(width uint32) pqring.Encoding {
	return pqring.Encoding{Form: pqring.Compressed, Bits: width}
}

// Keys packs s, and then t = A×s + e, in 2K groups an item. secrets holds s and e, transformed.
//
//simt:kernel group=64
func Keys(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, keys, matrix, secrets pq.Field) {
	item, n, lane := pqring.Place(t, 2*p.K)
	s := secrets.At(memory, item)
	x := pqring.Load(memory, s+n*pq.Degree, lane)
	if n >= p.K {
		x = r.Sum(x, r.Dot(memory, roots, lane, matrix.At(memory, item)+(n-p.K)*p.K*pq.Degree, s, p.K))
	}
	simt.Shared[pqring.Exchange](t).Pack(t, memory, keys.At(memory, item)+n*(KeyBits*pq.Degree/32), x, pqring.Adjacent, KeyBits)
}

// Encrypt has K+1 groups an item. matrix holds the transpose of A, and t as one more row.
// noise holds the pseudorandom bytes of e1 and e2, evenly spaced.
//
//simt:kernel group=64
func Encrypt(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, ciphertext, matrix, y, noise, message pq.Field) {
	item, row, lane := pqring.Place(t, p.K+1)
	e, width := simt.Shared[pqring.Exchange](t), p.DU
	x := r.Inverse(t, e, roots, r.Dot(memory, roots, lane, matrix.At(memory, item)+row*p.K*pq.Degree, y.At(memory, item), p.K))
	x = r.Sum(x, r.Decode(memory, noise.At(memory, item)+row*(noise.Words/(p.K+1)), lane, pqring.Encoding{Form: pqring.Binomial, Bits: NoiseBits}))
	if row == p.K {
		x, width = r.Sum(x, r.Decode(memory, message.At(memory, item), lane, compressed(1))), p.DV
	}
	e.Pack(t, memory, ciphertext.At(memory, item)+row*compressed(p.DU).Words(), compress(x, width), pqring.Spread, width)
}

// Decrypt has a group for each item. s and u are transformed, and v is packed.
//
//simt:kernel group=64
func Decrypt(t *simt.Thread, memory, roots []uint32, r pqring.Ring, p Params, message, s, u, v pq.Field) {
	item, _, lane := pqring.Place(t, 1)
	e := simt.Shared[pqring.Exchange](t)
	x := r.Inverse(t, e, roots, r.Dot(memory, roots, lane, s.At(memory, item), u.At(memory, item), p.K))
	x = r.Difference(r.Decode(memory, v.At(memory, item), lane, compressed(p.DV)), x)
	e.Pack(t, memory, message.At(memory, item), compress(x, 1), pqring.Spread, 1)
}
