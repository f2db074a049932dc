package conformance

import (
	"math"
	"strconv"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	bear "github.com/consensys/gnark-crypto/field/babybear"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

func (suite) ZKRefusesBadInput(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		argument, shape := gpu.ErrInvalidArgument, gpu.ErrInvalidShape
		for _, p := range []uint64{0, 1, 2, 4, 561, 3825123056546413051, math.MaxUint64} { // with pseudoprimes
			r.fails(errOf(zk.Prime(r.s.ZK(), p)), "Prime", argument, strconv.FormatUint(p, 10), "odd prime")
		}
		f, d := r.bn254().f, r.bn254().domain(4)
		var prime fr.Element
		for i, word := range fr.Modulus().Bits() {
			prime[i] = uint64(word)
		}
		good, bad, dst := make([]fr.Element, 4), []fr.Element{{}, {}, prime, prime}, make([]fr.Element, 4)
		r.fails(f.Mul(dst, good, bad), "Mul", argument, "element 2 of b", "BN254")
		r.fails(f.NTT(dst, bad, d, zk.NTTOptions{}), "NTT", argument, "element 2 of src")
		r.fails(errOf(f.Upload(bad)), "Upload", argument, "element 2")
		r.fails(f.Scale(dst, good, prime), "Scale", argument, "the factor")
		r.fails(f.DivideByLinear(dst, good, prime), "DivideByLinear", argument, "the point")
		r.fails(f.Fold(dst[:2], good, d, prime, zk.FoldOptions{}), "Fold", argument, "the challenge")
		r.fails(errOf(r.babyBear().f.Upload([]bear.Element{{1}, {2013265921}})), "Upload", argument, "element 1", "BabyBear")
		r.fails(f.Pow(dst, good, nil), "Pow", argument, "nil")
		r.fails(f.Add(dst, good, good[:3]), "Add", shape, "4", "3")
		r.fails(f.Inverse(dst[:1], good), "Inverse", shape, "1", "4")
		r.fails(f.Add(dst[1:], dst[:3], good[1:]), "Add", argument, "overlaps a")
		r.fails(f.Evaluate(dst, good, dst), "Evaluate", argument, "overlaps points")
		r.fails(f.NTT(dst[:3], good[:3], d, zk.NTTOptions{}), "NTT", shape, "rows of 4")
		r.fails(f.NTT(dst, good, nil, zk.NTTOptions{}), "NTT", argument, "domain")
		r.fails(errOf(f.NewDomain(12)), "NewDomain", shape, "12")
		r.fails(errOf(f.NewDomain(0)), "NewDomain", shape)
		r.fails(errOf(f.NewDomain(1<<29)), "NewDomain", shape, "no root of unity", "2^28")
		r.fails(errOf(f.NewShiftedDomain(4, fr.Element{})), "NewShiftedDomain", argument, "shift")
		r.fails(errOf(f.NewVector(math.MaxInt)), "NewVector", shape)
		r.fails(r.s.ZK().FFT(make([]complex64, 6), make([]complex64, 6), 3), "FFT", shape, "3")
		r.fails(errOf(r.s.ZK().FFTTensor(r.must(gpu.FromSlice(r.s, make([]float32, 4), 4, 1)))), "FFTTensor", argument, "[..., size, 2]")
		r.fails(bn254.Field{}.Add(dst, good, good), "Add", argument)

		seven, eleven := r.primeField(7).f, r.primeField(11).f
		r.fails(seven.Product(make([]uint64, 3), []uint64{1, 2}, []uint64{3, 4}), "Product", shape, "GF(7)", "order 4")
		r.fails(errOf(seven.Upload([]uint64{6, 7})), "Upload", argument, "element 1")
		v, err := eleven.NewVector(3)
		r.ok(err)
		r.ok(eleven.Write(v, []uint64{8, 9, 10}))
		r.fails(seven.Resident().Add(v, v, v), "Add", argument, "GF(11)")
		r.fails(eleven.Resident().Add(v, v, nil), "Add", argument, "b is nil")
		r.fails(eleven.Write(v, []uint64{1}), "Write", shape)
		r.fails(errOf(v.Slice(2, 4)), "Slice", argument, "[2:4]")
		r.ok(v.Close())
		r.fails(errOf(eleven.Download(v)), "Read", gpu.ErrSessionClosed)
		r.ok(d.Close())
		r.fails(f.NTT(dst, good, d, zk.NTTOptions{}), "NTT", gpu.ErrSessionClosed)

		r.fails(errOf(bn254.Poseidon(17)), "Poseidon", argument, "17")
		r.fails(errOf(bn254.Poseidon2(4, 6, 50)), "Poseidon2", argument, "56")
		r.fails(errOf(babybear.Poseidon2(8, 8, 13)), "Poseidon2", argument, "width 8")
		r.fails(errOf(babybear.Poseidon2(16, 7, 13)), "Poseidon2", argument, "7 full")
		odd, err := bn254.Poseidon2(3, 8, 56)
		r.ok(err)
		r.fails(f.Hash(dst[:1], good[:3], odd), "Hash", argument, "even width")
		r.fails(f.Hash(dst, good, nil), "Hash", argument, "hasher")
		pair, err := bn254.Poseidon2(2, 6, 50)
		r.ok(err)
		r.fails(errOf(f.MerklePath(good, dst[:3], pair, 4)), "MerklePath", argument, "no leaf 4")
		r.fails(errOf(f.MerklePath(good, dst, pair, 0)), "MerklePath", shape)
		for inputs, leaves := range map[int]int{1: 4, 2: 6, 3: 1} {
			h, err := bn254.Poseidon(inputs)
			r.ok(err)
			r.fails(f.MerkleTree(dst, make([]fr.Element, leaves), h), "MerkleTree", shape, "full tree")
		}
	})
}

func (suite) ZKStreamsLongSlices(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const p = 1<<61 - 1
		values := make([]uint64, 1<<20+5)
		for i := range values {
			values[i] = p - 1 - uint64(i)
		}
		r.ok(r.primeField(p).f.Add(values, values, values))
		for i, got := range values {
			if want := p - 2 - 2*uint64(i); got != want {
				r.Fatalf("element %d is %d, want %d", i, got, want)
			}
		}
	})
}
