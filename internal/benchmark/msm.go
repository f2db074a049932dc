package benchmark

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/consensys/gnark-crypto/ecc"
	blscurve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	bncurve "github.com/consensys/gnark-crypto/ecc/bn254"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

// msmWork says which sum to time, and how.
type msmWork struct {
	logSize int // on a GPU
	scalars scalarKind
	site    msmSite
}

type (
	scalarKind int
	msmSite    int
)

const (
	uniformScalars scalarKind = iota
	equalScalars
	// fewScalars is a thousand values, which fill too many buckets for one to stand out, and too few to fill a GPU.
	fewScalars
	// mostlyBits is nine in ten of them 0 or 1.
	mostlyBits
)

const (
	onDevice msmSite = iota
	precomputed
	fromHostSlices
	inGnark
)

func msmRows() (rows []Row) {
	add := func(name string, prepare func(*bench, msmWork) Work, w, twin msmWork) {
		rows = append(rows, Row{
			Name: name, Unit: Milliseconds,
			prepare:     func(b *bench) Work { return prepare(b, w) },
			prepareTwin: func(b *bench) Work { return prepare(b, twin) },
		})
	}
	bnG1, blsG1 := msmIn[bncurve.G1Affine](bn254.G1), msmIn[blscurve.G1Affine](bls12381.G1)
	for _, logSize := range []int{16, 20, 22, 24} {
		for i, prepare := range []func(*bench, msmWork) Work{bnG1, blsG1} {
			name := fmt.Sprintf("%s-g1-msm-log%d-on-device", []string{"bn254", "bls12381"}[i], logSize)
			add(name, prepare, msmWork{logSize: logSize}, msmWork{logSize: logSize, site: inGnark})
			rows[len(rows)-1].GPUOnly = logSize > 16
		}
	}
	uniform, gnark := msmWork{logSize: 20}, msmWork{logSize: 20, site: inGnark}
	add("bn254-g2-msm-on-device", msmIn[bncurve.G2Affine](bn254.G2), uniform, gnark)
	add("bls12381-g2-msm-on-device", msmIn[blscurve.G2Affine](bls12381.G2), uniform, gnark)
	add("bn254-g1-msm-host-slices", bnG1, msmWork{logSize: 20, site: fromHostSlices}, gnark)
	add("bn254-g1-msm-precomputed", bnG1, msmWork{logSize: 20, site: precomputed}, uniform)
	rows[len(rows)-1].GPUOnly = true
	add("bn254-g1-msm-equal-scalars", bnG1, msmWork{logSize: 20, scalars: equalScalars}, uniform)
	add("bn254-g1-msm-few-scalars", bnG1, msmWork{logSize: 20, scalars: fewScalars}, uniform)
	add("bn254-g1-msm-mostly-bits", bnG1, msmWork{logSize: 20, scalars: mostlyBits}, uniform)
	return rows
}

type gnarkPoint[P, E any] interface {
	*P
	ScalarMultiplicationBase(*big.Int) *P
	MultiExp([]P, []E, ecc.MultiExpConfig) (*P, error)
}

type gnarkScalar[E any] interface {
	*E
	SetUint64(uint64) *E
	Add(x, y *E) *E
	BigInt(*big.Int) *big.Int
}

// msmIn sums over the points G, 2G, 3G and so on, which are quick to make and to check a sum of.
func msmIn[P, E comparable, Point gnarkPoint[P, E], Scalar gnarkScalar[E]](on func(zk.Ops) zk.Group[P, E]) func(*bench, msmWork) Work {
	multiple := func(n *big.Int) P { return *Point(new(P)).ScalarMultiplicationBase(n) }
	return func(b *bench, w msmWork) Work {
		g, size := on(b.s.ZK()), 1<<sized(b, w.logSize, 16, w.logSize/2)
		points, scalars, sum := make([]P, size), drawScalars[E, Scalar](b, size, w.scalars), make([]P, 1)
		points[0] = multiple(big.NewInt(1))
		for done := 1; done < size; done *= 2 {
			ok(g.Add(points[done:2*done], points[:done], slices.Repeat(points[done-1:done], done)))
		}
		work := Work{Shape: []int{size}, Amount: 1, check: func() {
			var tail, log E
			for i := range scalars {
				Scalar(&log).Add(&log, Scalar(&tail).Add(&tail, &scalars[size-1-i]))
			}
			if sum[0] != multiple(Scalar(&log).BigInt(new(big.Int))) {
				ok(errors.New("the sum is wrong"))
			}
		}}
		switch w.site {
		case inGnark:
			work.run = func() { must(Point(&sum[0]).MultiExp(points, scalars, ecc.MultiExpConfig{})) }
		case fromHostSlices:
			work.run = func() { sum[0] = must(g.MSM(points, scalars)) }
		default:
			options := zk.BasesOptions{SkipSubgroupCheck: true}
			if w.site == precomputed {
				options.Precompute = 16
			}
			bases, vector := must(g.NewBases(points, options)), must(g.Scalars().Upload(scalars))
			work.run = func() { ok(g.FixedMSMVector(sum, bases, vector)) }
		}
		return work
	}
}

func drawScalars[E any, Scalar gnarkScalar[E]](b *bench, n int, kind scalarKind) []E {
	scalars := make([]E, n)
	for i := range scalars {
		switch {
		case kind == equalScalars && i > 0:
			scalars[i] = scalars[0]
		case kind == fewScalars && i >= 1000:
			scalars[i] = scalars[b.random.IntN(1000)]
		case kind == mostlyBits && b.random.IntN(10) > 0:
			Scalar(&scalars[i]).SetUint64(b.random.Uint64N(2))
		default: // any Montgomery form below 2²⁵³ is in range, and stands for a number of full length
			copy(device.Elements[uint64](device.Bytes(scalars[i:i+1])), []uint64{b.random.Uint64(), b.random.Uint64(), b.random.Uint64(), b.random.Uint64() >> 3})
		}
	}
	return scalars
}
