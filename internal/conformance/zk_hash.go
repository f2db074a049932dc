package conformance

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	blsposeidon "github.com/consensys/gnark-crypto/ecc/bls12-381/fr/poseidon2"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	bnposeidon "github.com/consensys/gnark-crypto/ecc/bn254/fr/poseidon2"
	bearposeidon "github.com/consensys/gnark-crypto/field/babybear/poseidon2"
	goldposeidon "github.com/consensys/gnark-crypto/field/goldilocks/poseidon2"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/babybear"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
	"github.com/puregpu/puregpu/gpu/zk/goldilocks"
)

func (r *rig) expectPoseidon(id string, inputs []string, hash string) {
	values, got := make([]fr.Element, len(inputs)), make([]fr.Element, 1)
	for i, input := range inputs {
		r.ok(errOf(values[i].SetString(input)))
	}
	h, err := bn254.Poseidon(len(values))
	r.ok(err)
	r.ok(bn254.On(r.s.ZK()).Hash(got, values, h))
	if number := got[0].BigInt(new(big.Int)); number.String() != hash {
		r.Errorf("%s: got %s, want %s", id, number, hash)
	}
}

func runPoseidonVectors(r *rig, file vectorFile) {
	r.needFullTier()
	for _, c := range decodeAll[struct {
		ID, Hash string
		Inputs   []string
	}](r, file) {
		r.expectPoseidon(c.ID, c.Inputs, c.Hash)
	}
}

func (suite) Poseidon(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		f, onCPU := r.bn254(), bn254.On(r.onCPU().ZK())
		for _, arity := range []int{2, 3} {
			h, err := bn254.Poseidon(arity)
			r.ok(err)
			f.hashes(h, func(inputs []fr.Element) []fr.Element {
				state := append([]fr.Element{{}}, inputs...)
				r.ok(onCPU.Permute(state, state, h))
				return state[:1]
			})
		}
	})
}

func (r *rig) onCPU() *gpu.Session {
	s, err := gpu.NewSession(gpu.WithBackend(gpu.CPU))
	r.ok(err)
	r.Cleanup(func() { r.ok(s.Close()) })
	return s
}

// hashes checks a batch of hashes, and a tree, against a reference for one.
func (r *fieldRig[E]) hashes(h *zk.Hasher[E], reference func(inputs []E) []E) {
	inputs, outputs := h.Lengths()
	above := func(level []E) (digests []E) {
		for row := range slices.Chunk(level, inputs) {
			digests = append(digests, reference(row)...)
		}
		return digests
	}
	rows := r.elements(inputs * (1 + 260/inputs))
	r.check("Hash", above(rows), rows, nil, false,
		func(o onSlices[E]) error { return o.Hash(o.dst, o.a, h) }, func(o onVectors[E]) error { return o.Hash(o.dst, o.a, h) })
	arity := inputs / outputs
	leaves, tree := r.elements(inputs*arity*arity), []E(nil)
	for level := leaves; len(level) > outputs; {
		level = above(level)
		tree = append(tree, level...)
	}
	r.check("MerkleTree", tree, leaves, nil, false,
		func(o onSlices[E]) error { return o.MerkleTree(o.dst, o.a, h) }, func(o onVectors[E]) error { return o.MerkleTree(o.dst, o.a, h) })
	residentLeaves, _ := r.guarded(leaves)
	residentTree, _ := r.guarded(tree)
	for _, leaf := range []int{0, 5, len(leaves)/outputs - 1} {
		path, err := r.f.MerklePath(leaves, tree, h, leaf)
		r.ok(err)
		resident, err := r.f.Resident().MerklePath(residentLeaves, residentTree, h, leaf)
		r.ok(err)
		r.same("MerklePath of vectors", resident, path)
		node := leaves[leaf*outputs:][:outputs]
		for siblings := range slices.Chunk(path, inputs-outputs) {
			node, leaf = reference(slices.Insert(slices.Clone(siblings), leaf%arity*outputs, node...)), leaf/arity
		}
		r.same("the end of a path", node, tree[len(tree)-outputs:])
	}
}

func (suite) Poseidon2(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		checkPoseidon2(r.bn254(), bn254.Poseidon2, bnposeidon.NewPermutation, [][3]int{{2, 6, 50}, {3, 8, 56}, {4, 8, 56}, {8, 8, 57}, {12, 8, 57}, {16, 8, 57}})
		checkPoseidon2(r.bls12381(), bls12381.Poseidon2, blsposeidon.NewPermutation, [][3]int{{2, 6, 50}, {3, 8, 56}})
		checkPoseidon2(r.goldilocks(), goldilocks.Poseidon2, goldposeidon.NewPermutation, [][3]int{{8, 6, 17}, {12, 8, 22}})
		checkPoseidon2(r.babyBear(), babybear.Poseidon2, bearposeidon.NewPermutation, [][3]int{{16, 8, 13}, {24, 8, 21}})
	})
}

// checkPoseidon2 hashes with the first of the parameters, and permutes with all.
func checkPoseidon2[E comparable, P interface {
	*E
	Marshal() []byte
	SetBytes(encoded []byte) *E
}, G interface {
	Permutation(state []E) error
	Compress(left, right []byte) ([]byte, error)
}](r *fieldRig[E], ours func(int, int, int) (*zk.Hasher[E], error), gnarks func(int, int, int) G, parameters [][3]int) {
	for i, p := range parameters {
		h, err := ours(p[0], p[1], p[2])
		r.ok(err)
		reference, states := gnarks(p[0], p[1], p[2]), r.elements(5*h.Width())
		want := slices.Clone(states)
		for state := range slices.Chunk(want, h.Width()) {
			r.ok(reference.Permutation(state))
		}
		r.check(fmt.Sprint("Permute with ", p), want, states, nil, true,
			func(o onSlices[E]) error { return o.Permute(o.dst, o.a, h) }, func(o onVectors[E]) error { return o.Permute(o.dst, o.a, h) })
		if i > 0 {
			continue
		}
		r.hashes(h, func(inputs []E) (digest []E) {
			var encoded []byte
			for _, x := range inputs {
				encoded = append(encoded, P(&x).Marshal()...)
			}
			compressed, err := reference.Compress(encoded[:len(encoded)/2], encoded[len(encoded)/2:])
			r.ok(err)
			for element := range slices.Chunk(compressed, len(encoded)/len(inputs)) {
				digest = append(digest, *P(new(E)).SetBytes(element))
			}
			return digest
		})
	}
}
