package zk_test

import (
	"math/big"
	"slices"
	"testing"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/cpu"
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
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
	expect("slices", scalars, g.BatchMSM(sums, points, scalars))
	expect("points for each row", scalars, g.BatchMSM(sums, slices.Concat(points, points), scalars))
	for _, c := range []struct{ length, copies int }{{length, 0}, {largestBuffer/64/24 + 9, 24}} {
		bases, err := g.NewBases(points[:c.length], zk.BasesOptions{Precompute: c.copies})
		check(err)
		expect("bases", scalars[:2*c.length], g.FixedMSM(sums, bases, scalars[:2*c.length]))
		check(bases.Close())
	}
}
