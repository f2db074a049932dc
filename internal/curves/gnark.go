package curves

import (
	"math/big"

	"github.com/consensys/gnark-crypto/ecc"

	"github.com/puregpu/puregpu/gpu/device"
)

type affine[P, E any] interface {
	*P
	IsOnCurve() bool
	IsInSubGroup() bool
	MultiExp(points []P, scalars []E, config ecc.MultiExpConfig) (*P, error)
}

type jacobian[J, P any] interface {
	*J
	FromAffine(*P) *J
	AddMixed(*P) *J
	AddAssign(*J) *J
	DoubleAssign() *J
	ScalarMultiplication(*J, *big.Int) *J
}

type coordinate[C any] interface {
	*C
	SetOne() *C
	IsZero() bool
	Mul(x, y *C) *C
	Inverse(*C) *C
}

type scalar[E any] interface {
	*E
	BigInt(*big.Int) *big.Int
}

type xyz[C any] = struct{ X, Y, Z C }

// gnark is arithmetic on gnark-crypto's affine points P and Jacobian points J, of coordinates C.
type gnark[J ~xyz[C], P ~struct{ X, Y C }, E, C any, PJ jacobian[J, P], PP affine[P, E], PE scalar[E], PC coordinate[C]] struct{}

// FromGnark returns the group whose coordinates are C, and whose Jacobian points are J.
func FromGnark[C comparable, J ~xyz[C], P interface {
	comparable
	~struct{ X, Y C }
}, E comparable, PJ jacobian[J, P], PP affine[P, E], PE scalar[E], PC coordinate[C]](d Description[P, E], k Kernels) *Group[P, E] {
	return &Group[P, E]{d, gnark[J, P, E, C, PJ, PP, PE, PC]{}, k}
}

func (gnark[J, P, E, C, PJ, PP, PE, PC]) IsOnCurve(p *P) bool { return PP(p).IsOnCurve() }

func (gnark[J, P, E, C, PJ, PP, PE, PC]) IsInSubgroup(p *P) bool { return PP(p).IsInSubGroup() }

func (g gnark[J, P, E, C, PJ, PP, PE, PC]) Add(dst, a, b []P) {
	sums := make([]J, len(dst))
	for i := range sums {
		PJ(PJ(&sums[i]).FromAffine(&a[i])).AddMixed(&b[i])
	}
	g.normalize(dst, sums)
}

func (g gnark[J, P, E, C, PJ, PP, PE, PC]) Mul(dst, points []P, scalars []E) {
	products, k := make([]J, len(dst)), new(big.Int)
	for i := range products {
		PJ(&products[i]).ScalarMultiplication(PJ(&products[i]).FromAffine(&points[i]), PE(&scalars[i]).BigInt(k))
	}
	g.normalize(dst, products)
}

func (gnark[J, P, E, C, PJ, PP, PE, PC]) MultiExp(points []P, scalars []E, tasks int) (sum P, err error) {
	_, err = PP(&sum).MultiExp(points, scalars, ecc.MultiExpConfig{NbTasks: tasks})
	return sum, err
}

func (g gnark[J, P, E, C, PJ, PP, PE, PC]) Finish(totals []byte, bits int) P {
	sum, result := make([]J, 2), make([]P, 1)
	windows := device.Elements[struct{ x, y, zz, zzz C }](totals)
	for i := len(windows) - 1; i >= 0; i-- {
		for range bits {
			PJ(&sum[0]).DoubleAssign()
		}
		w := &windows[i]
		PC(&w.x).Mul(PC(&w.x).Mul(&w.x, &w.zz), &w.zz)
		PC(&w.y).Mul(PC(&w.y).Mul(&w.y, &w.zzz), &w.zzz)
		sum[1] = J{w.x, w.y, w.zzz}
		PJ(&sum[0]).AddAssign(&sum[1])
	}
	g.normalize(result, sum[:1])
	return result[0]
}

// normalize makes points affine, with one inversion for all.
func (gnark[J, P, E, C, PJ, PP, PE, PC]) normalize(dst []P, src []J) {
	points, results := device.Elements[xyz[C]](device.Bytes(src)), device.Elements[struct{ x, y C }](device.Bytes(dst))
	product, inverse := PC(new(C)), PC(new(C))
	product.SetOne()
	for i := range points {
		if results[i].x = *product; !PC(&points[i].Z).IsZero() {
			product.Mul(product, &points[i].Z)
		}
	}
	product.Inverse(product)
	for i := len(points) - 1; i >= 0; i-- {
		p, r := &points[i], &results[i]
		if PC(&p.Z).IsZero() {
			clear(results[i : i+1])
			continue
		}
		inverse.Mul(product, &r.x)
		product.Mul(product, &p.Z)
		PC(&r.x).Mul(inverse, inverse)
		PC(&r.y).Mul(PC(&r.y).Mul(&r.x, inverse), &p.Y)
		PC(&r.x).Mul(&r.x, &p.X)
	}
}
