package zk_test

import (
	"errors"
	"math/big"
	"slices"
	"testing"

	gnarkbls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/internal/testenv"
)

// cramped is a device whose buffers hold at most largestBuffer bytes.
type (
	cramped       struct{ driver.Driver }
	crampedDevice struct{ driver.Device }
)

const largestBuffer = 80 << 10

func (c cramped) Open(index int) (driver.Device, error) {
	opened, err := c.Driver.Open(index)
	return crampedDevice{opened}, err
}

func (c crampedDevice) Info() driver.Info {
	info := c.Device.Info()
	info.Capabilities.MaxBufferSize = largestBuffer
	return info
}

func TestSumsBeyondTheLargestBuffer(t *testing.T) {
	d, err := device.Open(cramped{testenv.Disguise(cpu.New())}, 0, device.Options{})
	check(err)
	defer func() { check(d.Close()) }()
	g := bn254.G1(zk.On(d.Queue()))

	// Point i is i+1 times the generator. Scalars are short, which is quick, but for a few.
	const length = largestBuffer/64 + 21
	_, _, generator, _ := curve.Generators()
	points, scalars := slices.Repeat([]curve.G1Affine{generator}, length), make([]fr.Element, 2*length)
	for i := 1; i < length; i++ {
		points[i].Add(&points[i-1], &generator)
	}
	for i := range scalars {
		if scalars[i].SetInt64(int64(i%7 - 3)); i%100 == 99 {
			scalars[i].SetInt64(int64(i)).Inverse(&scalars[i])
		}
	}
	sums := make([]curve.G1Affine, 2)
	expect := func(what string, scalars []fr.Element, err error) {
		check(err)
		for row, weights := range slices.Collect(slices.Chunk(scalars, len(scalars)/2)) {
			var log, tail fr.Element
			for _, weight := range slices.Backward(weights) {
				log.Add(&log, tail.Add(&tail, &weight))
			}
			if !sums[row].Equal(new(curve.G1Affine).ScalarMultiplicationBase(log.BigInt(new(big.Int)))) {
				t.Errorf("%s: row %d is wrong", what, row)
			}
		}
	}
	expect("slices", scalars, g.MSMBatch(sums, points, scalars))
	expect("points for each row", scalars, g.MSMBatch(sums, slices.Concat(points, points), scalars))
	for _, c := range []struct{ length, copies int }{{length, 0}, {largestBuffer/64/24 + 9, 24}} {
		bases, err := g.NewBases(points[:c.length], zk.BasesOptions{Precompute: c.copies})
		check(err)
		expect("bases", scalars[:2*c.length], g.FixedMSM(sums, bases, scalars[:2*c.length]))
		check(bases.Close())
	}
}

// The kernels take the smaller of a scalar and its negative, so they lose other parts than the CPU does.
func TestASumOverAnOutsiderIsRefusedOrLeavesOutItsPart(t *testing.T) {
	_, _, generator, _ := gnarkbls.Generators()
	var outsider gnarkbls.G1Affine
	outsider.Y.SetUint64(2) // of order 3
	outsider.Add(&outsider, &generator)
	for _, d := range []driver.Driver{cpu.New(), testenv.Disguise(cpu.New())} {
		s, err := gpu.NewSession(gpu.WithDriver(d))
		check(err)
		refused := 0
		for _, n := range []int64{1, 2, 3, -1, -2, -3} {
			scalar := new(blsfr.Element).SetInt64(n)
			sum, err := bls12381.G1(s.ZK()).MSM([]gnarkbls.G1Affine{outsider}, []blsfr.Element{*scalar})
			if errors.Is(err, zk.ErrOutsideSubgroup) {
				refused++
			} else if err != nil || !sum.Equal(new(gnarkbls.G1Affine).ScalarMultiplicationBase(scalar.BigInt(new(big.Int)))) {
				t.Errorf("%T: %d times it is %v, %v", d, n, sum, err)
			}
		}
		if check(s.Close()); refused != 4 {
			t.Errorf("%T refused %d sums", d, refused)
		}
	}
}
