package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr/poseidon2"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/internal/parallel"
)

// fieldWork is a computation on a vector of BN254's scalars, in three forms.
type fieldWork struct {
	size       int
	amount     float64
	onVectors  func(f bn254.Resident, dst, src *bn254.Vector) error
	onSlices   func(f bn254.Field, dst, src []fr.Element) error
	inGnark    func(dst, src []fr.Element)
	checkFirst int // elements, or 0 for all
}

func zkRows() []Row {
	rows := []Row{
		onVectorsRow("bn254-product", MillionsPerS, chainedProducts),
		onVectorsRow("bn254-mul", MillionsPerS, singleProducts),
	}
	for _, logSize := range []int{16, 20, 22, 24} {
		row := onVectorsRow(fmt.Sprint("bn254-ntt-log", logSize), Microseconds, transformOf(logSize))
		row.GPUOnly = logSize > 20
		rows = append(rows, row)
	}
	return append(rows, onSlicesRow("bn254-ntt-log20", Microseconds, transformOf(20)), onSlicesRow("bn254-poseidon2", ThousandsPerS, permutations))
}

// chainedProducts measures the multiplier: each element is squared 250 times between a load and a store.
func chainedProducts(b *bench) fieldWork {
	const squarings = 250
	size, exponent := sized(b, 1<<22, 1<<13, 1<<8), new(big.Int).Lsh(big.NewInt(1), squarings)
	return fieldWork{
		size: size, amount: float64(size * squarings), checkFirst: min(size, 1<<10),
		onVectors: func(f bn254.Resident, dst, src *bn254.Vector) error { return f.Pow(dst, src, exponent) },
		inGnark: func(dst, src []fr.Element) {
			parallel.For(len(dst), 16, func(start, end int) {
				for i := start; i < end; i++ {
					dst[i].Exp(src[i], exponent)
				}
			})
		},
	}
}

// singleProducts is bound by memory.
func singleProducts(b *bench) fieldWork {
	size := sized(b, 1<<24, 1<<20, 1<<14)
	return fieldWork{
		size: size, amount: float64(size),
		onVectors: func(f bn254.Resident, dst, src *bn254.Vector) error { return f.Mul(dst, src, src) },
		inGnark: func(dst, src []fr.Element) {
			parallel.For(len(dst), 4096, func(start, end int) { new(fr.Vector(dst[start:end])).Mul(src[start:end], src[start:end]) })
		},
	}
}

// transformOf goes from natural to bit-reversed order, as provers do.
func transformOf(logSize int) func(b *bench) fieldWork {
	return func(b *bench) fieldWork {
		size, options := 1<<sized(b, logSize, logSize, logSize/2), zk.NTTOptions{ReversedOutput: true}
		ours, gnarks := must(bn254.On(b.s.ZK()).NewDomain(size)), fft.NewDomain(uint64(size))
		return fieldWork{
			size: size, amount: 1,
			onVectors: func(f bn254.Resident, dst, src *bn254.Vector) error { return f.NTT(dst, src, ours, options) },
			onSlices:  func(f bn254.Field, dst, src []fr.Element) error { return f.NTT(dst, src, ours, options) },
			inGnark: func(dst, src []fr.Element) {
				copy(dst, src)
				gnarks.FFT(dst, fft.DIF)
			},
		}
	}
}

func permutations(b *bench) fieldWork {
	const width = 2
	count := sized(b, 1<<20, 1<<13, 1<<7)
	ours, gnarks := must(bn254.Poseidon2(width, 6, 50)), poseidon2.NewPermutation(width, 6, 50)
	return fieldWork{
		size: width * count, amount: float64(count),
		onSlices: func(f bn254.Field, dst, src []fr.Element) error { return f.Permute(dst, src, ours) },
		inGnark: func(dst, src []fr.Element) {
			copy(dst, src)
			parallel.For(count, 16, func(start, end int) {
				for i := start; i < end; i++ {
					ok(gnarks.Permutation(dst[width*i:][:width]))
				}
			})
		},
	}
}

// fieldRow takes a function that returns how to run on the source, and how to get the result.
func fieldRow(name string, unit Unit, describe func(*bench) fieldWork, prepare func(b *bench, w fieldWork, src []fr.Element) (func(), func() []fr.Element)) Row {
	with := func(prepare func(*bench, fieldWork, []fr.Element) (func(), func() []fr.Element)) func(*bench) Work {
		return func(b *bench) Work {
			w := describe(b)
			src := make([]fr.Element, w.size)
			for i := range src {
				src[i] = fr.Element{b.random.Uint64(), b.random.Uint64(), b.random.Uint64(), b.random.Uint64() >> 3}
			}
			run, result := prepare(b, w, src)
			return Work{Shape: []int{w.size}, Amount: w.amount, run: run, check: func() {
				want := make([]fr.Element, cmp.Or(w.checkFirst, w.size))
				if w.inGnark(want, src); !slices.Equal(result()[:len(want)], want) {
					ok(errors.New("the result differs from gnark-crypto's"))
				}
			}}
		}
	}
	return Row{Name: name, Unit: unit, prepare: with(prepare), prepareTwin: with(func(_ *bench, w fieldWork, src []fr.Element) (func(), func() []fr.Element) {
		dst := make([]fr.Element, w.size)
		return func() { w.inGnark(dst, src) }, func() []fr.Element { return dst }
	})}
}

func onVectorsRow(name string, unit Unit, describe func(*bench) fieldWork) Row {
	return fieldRow(name+"-on-device", unit, describe, func(b *bench, w fieldWork, values []fr.Element) (func(), func() []fr.Element) {
		f := bn254.On(b.s.ZK()).Resident()
		dst, src := must(f.NewVector(w.size)), must(f.Upload(values))
		return func() { ok(w.onVectors(f, dst, src)) }, func() []fr.Element { return must(f.Download(dst)) }
	})
}

func onSlicesRow(name string, unit Unit, describe func(*bench) fieldWork) Row {
	return fieldRow(name+"-host-slices", unit, describe, func(b *bench, w fieldWork, src []fr.Element) (func(), func() []fr.Element) {
		f, dst := bn254.On(b.s.ZK()), make([]fr.Element, w.size)
		return func() { ok(w.onSlices(f, dst, src)) }, func() []fr.Element { return dst }
	})
}
