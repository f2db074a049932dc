package rns

import (
	"math/bits"

	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
)

// These set dst to sums over 2⁶⁴. Each pass adds a few products in registers, and reduces
// once: with factors below 2⁶², four products stay below the prime times 2⁶⁴.

func addProduct(sum kernel.Wide, a, b uint64) kernel.Wide {
	high, low := bits.Mul64(a, b)
	low, carry := bits.Add64(low, sum.Low, 0)
	high, _ = bits.Add64(high, sum.High, carry)
	return kernel.Wide{High: high, Low: low}
}

func product(a, b uint64) (p kernel.Wide) {
	p.High, p.Low = bits.Mul64(a, b)
	return p
}

func sumProducts(dst []uint64, m kernel.Modulus, a, b [][]uint64) {
	clear(dst)
	for n := len(dst); len(a) > 0; {
		a0, b0 := a[0][:n], b[0][:n]
		switch len(a) {
		case 1:
			for i := range dst {
				dst[i] = m.Add(dst[i], m.Mul(a0[i], b0[i]))
			}
			return
		case 2, 4:
			a1, b1 := a[1][:n], b[1][:n]
			for i := range dst {
				dst[i] = m.Add(dst[i], m.Reduce(addProduct(product(a0[i], b0[i]), a1[i], b1[i])))
			}
			a, b = a[2:], b[2:]
		default:
			a1, b1, a2, b2 := a[1][:n], b[1][:n], a[2][:n], b[2][:n]
			for i := range dst {
				dst[i] = m.Add(dst[i], m.Reduce(addProduct(addProduct(product(a0[i], b0[i]), a1[i], b1[i]), a2[i], b2[i])))
			}
			a, b = a[3:], b[3:]
		}
	}
}

func sumMultiples(dst []uint64, m kernel.Modulus, rows [][]uint64, weights []uint64) {
	clear(dst)
	for n, first := len(dst), 0; first < len(rows); first += 4 {
		var w [4]uint64 // 0 for the rows that pad the last pass
		last := first + copy(w[:], weights[first:]) - 1
		a, b, c, d := rows[first][:n], rows[min(first+1, last)][:n], rows[min(first+2, last)][:n], rows[last][:n]
		for i := range dst {
			dst[i] = m.Add(dst[i], m.Reduce(addProduct(addProduct(addProduct(product(a[i], w[0]), b[i], w[1]), c[i], w[2]), d[i], w[3])))
		}
	}
}
