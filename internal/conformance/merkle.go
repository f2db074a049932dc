package conformance

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

// checkedTree is a tree with what it takes to build it plainly.
type checkedTree struct {
	crypto.Tree
	hash                   checkedHash
	leafPrefix, nodePrefix []byte
	duplicates             bool
}

func checkedRFC6962() checkedTree {
	return checkedTree{Tree: crypto.RFC6962(), hash: checkedSHA256(), leafPrefix: []byte{0}, nodePrefix: []byte{1}}
}

func checkedPairwise(h checkedHash, odd crypto.OddNode) checkedTree {
	return checkedTree{Tree: crypto.Pairwise(h.Hash, odd), hash: h, duplicates: odd == crypto.DuplicateOdd}
}

func (r *rig) onEveryTree(test func(r *rig, tree checkedTree)) {
	trees := []checkedTree{checkedRFC6962()}
	if r.full() || !r.emulated() {
		trees = append(trees, checkedPairwise(checkedKeccak(), crypto.DuplicateOdd),
			checkedPairwise(checkedSHA512(), crypto.PromoteOdd), checkedPairwise(r.blake3Modes()[0], crypto.DuplicateOdd))
	}
	for _, tree := range trees {
		r.run(fmt.Sprint(tree.hash), func(r *rig) { test(r, tree) })
	}
}

// builtTree has the levels from the leaves' digests to the root.
type builtTree [][][]byte

func (t checkedTree) build(leaves [][]byte) builtTree {
	if len(leaves) == 0 {
		return builtTree{{t.hash.want(nil)}}
	}
	var level [][]byte
	for _, leaf := range leaves {
		level = append(level, t.hash.want(slices.Concat(t.leafPrefix, leaf)))
	}
	levels := builtTree{level}
	for len(level) > 1 {
		var above [][]byte
		for pair := range slices.Chunk(level, 2) {
			parent := pair[0]
			if len(pair) == 2 || t.duplicates {
				parent = t.hash.want(slices.Concat(t.nodePrefix, pair[0], pair[len(pair)-1]))
			}
			above = append(above, parent)
		}
		level, levels = above, append(levels, above)
	}
	return levels
}

func (b builtTree) root() []byte { return b[len(b)-1][0] }

func (b builtTree) proofs(indices []int) []crypto.Proof {
	proofs := []crypto.Proof{}
	for _, index := range indices {
		path := [][]byte{}
		for height, level := range b {
			if sibling := index>>height ^ 1; sibling < len(level) {
				path = append(path, level[sibling])
			}
		}
		proofs = append(proofs, crypto.Proof{Index: index, Size: len(b[0]), Path: path})
	}
	return proofs
}

// raggedLeaves go round SHA-256's padding, which the prefix moves.
func (r *rig) raggedLeaves(count int) [][]byte {
	leaves := make([][]byte, count)
	for i := range leaves {
		leaves[i] = r.randomBytes(i % 300)
	}
	return leaves
}

func (r *rig) expectRoots(tree checkedTree, leaves [][]byte, sizes []int) {
	r.Helper()
	roots, err := r.s.Crypto().MerkleRootBatch(tree.Tree, crypto.List(leaves), sizes)
	r.ok(err)
	for i, size := range sizes {
		if !bytes.Equal(roots[i*tree.Size():][:tree.Size()], tree.build(leaves[:size]).root()) {
			r.Fatalf("the root of tree %d, of %d leaves, is wrong", i, size)
		}
		leaves = leaves[size:]
	}
}

// expectProofs makes proofs, and has them verified.
func (r *rig) expectProofs(tree checkedTree, leaves [][]byte, indices []int) {
	r.Helper()
	want := tree.build(leaves)
	root, proofs, err := r.s.Crypto().MerkleProofs(tree.Tree, crypto.List(leaves), indices)
	if r.ok(err); !bytes.Equal(root, want.root()) || !reflect.DeepEqual(proofs, want.proofs(indices)) {
		r.Fatalf("the root or the proofs of %d leaves are wrong", len(leaves))
	}
	var proved [][]byte
	for _, index := range indices {
		proved = append(proved, leaves[index])
	}
	verdicts, err := r.s.Crypto().VerifyMerkleProofs(tree.Tree, [][]byte{root}, crypto.List(proved), proofs)
	if r.ok(err); len(verdicts) != len(indices) || slices.Contains(verdicts, false) {
		r.Fatalf("a proof among %d leaves was refused", len(leaves))
	}
}

func (suite) MerkleTreesOfEverySize(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		r.onEveryTree(func(r *rig, tree checkedTree) {
			sizes := append(r.random.Perm(40), 0, 257, 1)
			r.expectLaunches(9, 0, func() { r.expectRoots(tree, r.raggedLeaves(39*40/2+258), sizes) })
			r.expectRoots(tree, nil, nil)
			for _, size := range []int{0, 1, 2, 3, 5, 6, 7, 8, 11, 33, 100} {
				r.expectProofs(tree, r.raggedLeaves(size), r.random.Perm(size))
			}
			leaves := append(r.raggedLeaves(2), r.randomBytes(257<<10))
			built := tree.build(leaves)
			r.expectRoots(tree, leaves, []int{3})
			root, err := r.s.Crypto().MerkleRoot(tree.OfDigests(), crypto.List(built[0]))
			if r.ok(err); !bytes.Equal(root, built.root()) {
				r.Error("the root of digests is wrong")
			}
		})
	})
}

func (suite) MerkleTreesInParts(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		const part = 1 << 16
		leaves := slices.Collect(slices.Chunk(r.randomBytes(2*(3*part+9)), 2))
		for _, tree := range []checkedTree{checkedRFC6962(), checkedPairwise(checkedSHA256(), crypto.DuplicateOdd)} {
			r.expectRoots(tree, leaves, []int{3, part + 1, 0, part, part + 5})
			indices := append(r.random.Perm(2*part + 3)[:8500], 2*part+2, 0, 0, part) // more siblings than one job returns
			r.expectProofs(tree, leaves[:2*part+3], indices)
		}
	})
}

func (suite) MerkleProofsThatAreDamaged(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		r.onEveryTree(func(r *rig, tree checkedTree) {
			type item struct {
				crypto.Proof
				root, leaf []byte
			}
			flip := func(data *[]byte) { *data = append([]byte{(*data)[0] ^ 1}, (*data)[1:]...) }
			damages := []func(*item){
				func(*item) {},
				func(it *item) { flip(&it.root) },
				func(it *item) { flip(&it.leaf) },
				func(it *item) { flip(&it.Path[len(it.Path)-1]) },
				func(it *item) { it.root = it.root[1:] },
				func(it *item) { it.leaf = append(slices.Clone(it.leaf), 0) },
				func(it *item) { it.Path[0] = append(slices.Clone(it.Path[0]), 0) },
				func(it *item) { it.Path[0] = nil },
				func(it *item) { it.Path = it.Path[1:] },
				func(it *item) { it.Path = append(it.Path, it.root) },
				func(it *item) { it.Path, it.root = nil, it.leaf },
				func(it *item) { it.Index ^= 1 },
				func(it *item) { it.Index -= 16 },
				func(it *item) { it.Index += 16 },
				func(it *item) { it.Size = 0 },
				func(it *item) { it.Size = math.MaxInt },
			}
			built := tree.build(r.raggedLeaves(13))
			var roots, leaves [][]byte
			var proofs []crypto.Proof
			for index, leaf := range built[0] {
				for _, damage := range damages {
					it := item{built.proofs([]int{index})[0], built.root(), leaf}
					damage(&it)
					roots, leaves, proofs = append(roots, it.root), append(leaves, it.leaf), append(proofs, it.Proof)
				}
			}
			verdicts, err := r.s.Crypto().VerifyMerkleProofs(tree.OfDigests(), roots, crypto.List(leaves), proofs)
			r.ok(err)
			for i := range proofs {
				if verdicts[i] != (i%len(damages) == 0) {
					r.Errorf("leaf %d with damage %d has the verdict %t", i/len(damages), i%len(damages), verdicts[i])
				}
			}
		})
	})
}

func (suite) MerkleTreesOfTensors(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.onEveryTree(func(r *rig, tree checkedTree) {
			for _, shape := range [][]int{{1, 5}, {0, 5}, {8, 64}, {3, 0}, {11, 55}, {0, 3, 4}, {2, 0, 4}, {4, 16, 7}, {2, 3, 13, 63}} {
				leaves, rank := r.randomArray(gpu.Uint8, shape...), len(shape)
				batch, width, length, data := slices.Clip(shape[:rank-2]), shape[rank-2], shape[rank-1], leaves.bytes()
				var roots, digests []byte
				var built builtTree
				for range count(batch) {
					list := make([][]byte, width)
					for i := range list {
						list[i], data = data[:length], data[length:]
					}
					built = tree.build(list)
					roots, digests = append(roots, built.root()...), append(digests, slices.Concat(built[0][:width]...)...)
				}
				want := fromBytes(gpu.Uint8, append(batch, tree.Size()), roots)
				r.expect("the roots", r.must(r.s.Crypto().MerkleRootTensor(tree.Tree, r.view(leaves))), want, exact)
				hashed := r.view(fromBytes(gpu.Uint8, append(batch, width, tree.Size()), digests))
				r.expect("the roots of digests", r.must(r.s.Crypto().MerkleRootTensor(tree.OfDigests(), hashed)), want, exact)
				if indices := r.random.Perm(width); rank == 2 {
					root, proofs, err := r.s.Crypto().MerkleProofsTensor(tree.Tree, r.view(leaves), indices)
					if r.ok(err); !bytes.Equal(root, roots) || !reflect.DeepEqual(proofs, built.proofs(indices)) {
						r.Errorf("the root or the proofs of %v are wrong", shape)
					}
				}
			}
		})
	})
}

func (suite) MerkleTreesRefuseBadCalls(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		c, tree, leaves, invalid := r.s.Crypto(), crypto.RFC6962(), crypto.Flat(make([]byte, 10), 2), gpu.ErrInvalidArgument
		for _, unfit := range []crypto.Tree{{}, crypto.Pairwise(crypto.SHAKE128(20), 0), crypto.Pairwise(crypto.SHA256(), 2), tree.OfDigests()} {
			r.fails(errOf(c.MerkleRoot(unfit, leaves)), "MerkleRoot", invalid)
		}
		for _, sizes := range [][]int{nil, {6, -1}, {-1, 6}, {2, 2}, {math.MaxInt, math.MaxInt, 7}} {
			r.fails(errOf(c.MerkleRootBatch(tree, leaves, sizes)), "MerkleRootBatch", invalid)
		}
		for _, index := range []int{-1, 5} {
			_, _, err := c.MerkleProofs(tree, leaves, []int{index})
			r.fails(err, "MerkleProofs", invalid, fmt.Sprint(index))
		}
		r.fails(errOf(c.VerifyMerkleProofs(tree, make([][]byte, 2), leaves, make([]crypto.Proof, 5))), "VerifyMerkleProofs", invalid, "2 roots")
		r.fails(errOf(c.VerifyMerkleProofs(tree, make([][]byte, 4), leaves, make([]crypto.Proof, 4))), "VerifyMerkleProofs", invalid, "5 leaves")
		r.fails(errOf(c.MerkleRootTensor(tree, r.upload(r.randomArray(gpu.Uint8, 4)))), "MerkleRootTensor", invalid, "rank")
		r.fails(errOf(c.MerkleRootTensor(tree.OfDigests(), r.upload(r.randomArray(gpu.Uint8, 4, 4)))), "MerkleRootTensor", invalid, "32")
	})
}
