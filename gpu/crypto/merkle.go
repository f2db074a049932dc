package crypto

import (
	"cmp"
	"context"
	"crypto/subtle"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/errs"
)

// Tree is a way to build binary Merkle trees, for any number of leaves. The root
// of no leaves is the digest of no bytes. The zero value is none.
type Tree struct {
	leaf, node, empty Hash
	odd               OddNode
	hashedLeaves      bool
}

// OddNode says what becomes of the last node of a level that has an odd number.
type OddNode int

const (
	// PromoteOdd moves it up a level unchanged, which gives the shape of RFC 6962.
	PromoteOdd OddNode = iota
	// DuplicateOdd hashes it with itself. Lists that differ by repeating their last
	// leaves can then have one root, so the number of leaves must be known by other means.
	DuplicateOdd
)

// RFC6962 is the tree of Certificate Transparency: SHA-256, with the byte 0
// before a leaf and the byte 1 before two nodes.
func RFC6962() Tree {
	return Tree{leaf: prefixedSHA256(0), node: prefixedSHA256(1), empty: SHA256()}
}

// Pairwise is the plain tree over a hash of 32 or 64 bytes: h(leaf) at the
// bottom, and h(left ‖ right) above. Nothing in it tells a leaf from two nodes, so
// a proof is only as good as the verifier's knowledge of the tree's size.
func Pairwise(h Hash, odd OddNode) Tree { return Tree{leaf: h, node: h, empty: h, odd: odd} }

// OfDigests returns the same tree for leaves that are given as their digests. The
// roots of subtrees of one height are such leaves too.
func (t Tree) OfDigests() Tree {
	t.hashedLeaves = true
	return t
}

// Size returns the number of bytes in a node.
func (t Tree) Size() int { return t.node.size }

func (t *Tree) check() error {
	switch {
	case t.node.launch == nil:
		return errs.BadArgument("no tree, or no hash function for it, is given")
	case t.node.size != 32 && t.node.size != 64:
		return errs.BadArgument("a node has 32 or 64 bytes, and not the %d of this %s", t.node.size, t.node.name)
	case t.odd != PromoteOdd && t.odd != DuplicateOdd:
		return errs.BadArgument("%d is no rule for odd nodes", t.odd)
	}
	return nil
}

func (t *Tree) checkLeaves(leaves *Messages) error {
	if err := cmp.Or(t.check(), leaves.check()); err != nil || !t.hashedLeaves {
		return err
	}
	for i := range leaves.Len() {
		if length := len(leaves.batch.At(i)); length != t.node.size {
			return errs.BadArgument("leaf %d has %d bytes, and a digest %d", i, length, t.node.size)
		}
	}
	return nil
}

// Proof shows that a leaf is in a tree.
type Proof struct {
	// Index is the leaf's place, from 0, among Size leaves.
	Index, Size int
	// Path holds the siblings, from the leaf up. A level on which the node is the odd one has no entry.
	Path [][]byte
}

// newProofs returns proofs that have room for their paths.
func newProofs(indices []int, size int) ([]Proof, error) {
	proofs, total := make([]Proof, len(indices)), 0
	for _, index := range indices {
		if index < 0 || index >= size {
			return nil, errs.BadArgument("there is no leaf %d among %d", index, size)
		}
		total += pathLength(index, size)
	}
	paths := make([][]byte, total)
	for i, index := range indices {
		length := pathLength(index, size)
		proofs[i], paths = Proof{index, size, paths[:0:length]}, paths[length:]
	}
	return proofs, nil
}

// onSlices runs work where batch.Route says. nodes is about how many it hashes above the leaves.
func (t *Tree) onSlices(q device.Queue, op string, leaves *Messages, nodes int, work func(r runner) error) error {
	w := t.leaf.workload(op+t.node.name, &leaves.batch)
	w.Items += nodes
	return batch.Route(q, w,
		func(ctx context.Context) error { return work(&hostRunner{ctx: ctx, tree: t}) },
		func(q device.Queue) error { return work(&deviceRunner{q: t.node.queue(q), tree: t}) })
}

// MerkleRoot returns the root of one tree. Leaves stream through bounded memory,
// and a long one is a host step where it is one for Hash.
func (o Ops) MerkleRoot(tree Tree, leaves Messages) ([]byte, error) {
	return tree.roots(o.queue.For("MerkleRoot"), &leaves, []int{leaves.Len()})
}

// MerkleRootBatch returns the roots of many trees, one after another. Tree i has the next sizes[i] leaves.
func (o Ops) MerkleRootBatch(tree Tree, leaves Messages, sizes []int) ([]byte, error) {
	return tree.roots(o.queue.For("MerkleRootBatch"), &leaves, sizes)
}

func (t *Tree) roots(q device.Queue, leaves *Messages, sizes []int) ([]byte, error) {
	if err := cmp.Or(t.checkLeaves(leaves), checkSizes(sizes, leaves.Len())); err != nil {
		return nil, q.Fail(err)
	}
	roots := make([]byte, len(sizes)*t.node.size)
	err := t.onSlices(q, "roots", leaves, 0, func(r runner) error { return t.forest(r, roots, leaves.batch, sizes, nil) })
	if err != nil {
		return nil, err
	}
	return roots, nil
}

func checkSizes(sizes []int, leaves int) error {
	left := leaves
	for i, size := range sizes {
		if size < 0 || size > left {
			return errs.BadArgument("tree %d has %d leaves, and %d of the %d are left", i, size, left, leaves)
		}
		left -= size
	}
	if left > 0 {
		return errs.BadArgument("%d of the %d leaves are in no tree", left, leaves)
	}
	return nil
}

// MerkleProofs returns the root of one tree, and a proof for the leaf at each of the indices.
func (o Ops) MerkleProofs(tree Tree, leaves Messages, indices []int) (root []byte, proofs []Proof, err error) {
	q := o.queue.For("MerkleProofs")
	if err := tree.checkLeaves(&leaves); err != nil {
		return nil, nil, q.Fail(err)
	}
	if proofs, err = newProofs(indices, leaves.Len()); err != nil {
		return nil, nil, q.Fail(err)
	}
	root = make([]byte, tree.node.size)
	err = tree.onSlices(q, "proofs", &leaves, 0, func(r runner) error {
		for i := range proofs { // a device that ran out of memory may have begun them
			proofs[i].Path = proofs[i].Path[:0]
		}
		return tree.forest(r, root, leaves.batch, []int{leaves.Len()}, proofs)
	})
	if err != nil {
		return nil, nil, err
	}
	return root, proofs, nil
}

// VerifyMerkleProofs reports, for each item, whether its proof leads from its
// leaf to its root. A single root serves all of them. A malformed proof, root or
// digest is that item's false.
func (o Ops) VerifyMerkleProofs(tree Tree, roots [][]byte, leaves Messages, proofs []Proof) ([]bool, error) {
	q := o.queue.For("VerifyMerkleProofs")
	if err := cmp.Or(tree.check(), leaves.check()); err != nil {
		return nil, q.Fail(err)
	}
	if leaves.Len() != len(proofs) || len(roots) != len(proofs) && len(roots) != 1 {
		return nil, q.Fail(errs.BadArgument("there are %d roots and %d leaves for %d proofs", len(roots), leaves.Len(), len(proofs)))
	}
	size, nodes := tree.node.size, 0
	for i := range proofs {
		nodes += len(proofs[i].Path)
	}
	reached := make([]byte, len(proofs)*size)
	if err := tree.onSlices(q, "verify", &leaves, nodes, func(r runner) error { return tree.followPaths(r, reached, leaves.batch, proofs) }); err != nil {
		return nil, err
	}
	verdicts := make([]bool, len(proofs))
	batch.ForEach(len(proofs), func(i int) {
		verdicts[i] = tree.fits(&proofs[i]) && (!tree.hashedLeaves || len(leaves.batch.At(i)) == size) &&
			subtle.ConstantTimeCompare(reached[i*size:][:size], roots[min(i, len(roots)-1)]) == 1
	})
	return verdicts, nil
}
