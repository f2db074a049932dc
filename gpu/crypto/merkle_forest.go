package crypto

import (
	"slices"

	"github.com/puregpu/puregpu/internal/host"
)

// A tree in Go memory is cut into parts of one height, whose roots are the leaves
// of a far smaller tree. A circuit takes as many parts as fit, which bounds its pool.
const (
	partHeight       = 16
	partLeaves       = 1 << partHeight
	maxCircuitLeaves = 2 * partLeaves
)

// forest computes the roots of trees that have sizes leaves each. Proofs are for
// a single tree: each has its Index, and gets its Path.
func (t *Tree) forest(r runner, roots []byte, leaves host.Messages, sizes []int, proofs []Proof) error {
	return t.climb(r, roots, leafBatch{Messages: leaves, hashed: t.hashedLeaves}, sizes, proofs, 0)
}

// climb is forest from a height on.
func (t *Tree) climb(r runner, roots []byte, leaves leafBatch, sizes []int, proofs []Proof, height int) error {
	parts, counts := cutIntoParts(sizes)
	for i := range proofs {
		index := proofs[i].Index >> height
		part := &parts[index/partLeaves]
		part.wanted = append(part.wanted, index%partLeaves)
	}
	partRoots := roots
	if len(parts) > len(sizes) {
		partRoots = make([]byte, len(parts)*t.node.size)
		defer clear(partRoots)
	}
	paths, err := t.runParts(r, partRoots, leaves, parts)
	if err != nil {
		return err
	}
	for i := range proofs {
		index := proofs[i].Index >> height
		part := index / partLeaves
		paths[part] = proofs[i].extend(paths[part], pathLength(index%partLeaves, parts[part].leaves), t.node.size)
	}
	if len(parts) == len(sizes) {
		return nil
	}
	return t.climb(r, roots, leafBatch{Messages: host.Pieces(partRoots, t.node.size), hashed: true}, counts, proofs, height+partHeight)
}

// cutIntoParts also returns how many parts each tree has.
func cutIntoParts(sizes []int) (parts []subtree, counts []int) {
	parts, counts = make([]subtree, 0, len(sizes)), make([]int, len(sizes))
	for i, size := range sizes {
		height := 0
		if size > partLeaves {
			height = partHeight
		}
		for ; size > 0 || counts[i] == 0; size -= partLeaves {
			parts = append(parts, subtree{leaves: min(size, partLeaves), height: height})
			counts[i]++
		}
	}
	return parts, counts
}

// runParts fills in the parts' roots, and returns for each that has wanted leaves their paths, one after another.
func (t *Tree) runParts(r runner, roots []byte, leaves leafBatch, parts []subtree) (paths map[int][]byte, err error) {
	size, paths, withPaths := t.node.size, map[int][]byte{}, map[int][]byte{}
	for first, firstLeaf := 0, 0; first < len(parts) && err == nil; {
		end := first
		for load := 0; end < len(parts) && load+max(parts[end].leaves, 1) <= maxCircuitLeaves; end++ {
			load += max(parts[end].leaves, 1)
		}
		c, outputs := t.planForest(parts[first:end]), roots[first*size:end*size]
		if len(c.outputs) > end-first {
			outputs = make([]byte, len(c.outputs)*size)
			withPaths[first] = outputs[:(end-first)*size]
			splitPaths(paths, outputs[(end-first)*size:], parts[:end], first, size)
		}
		err = r.run(outputs, c, leafBatch{leaves.Range(firstLeaf, c.leaves), firstLeaf, leaves.hashed})
		first, firstLeaf = end, firstLeaf+c.leaves
	}
	err = r.wait(err)
	for first, found := range withPaths {
		copy(roots[first*size:], found)
	}
	return paths, err
}

func splitPaths(paths map[int][]byte, nodes []byte, parts []subtree, first, size int) {
	for i := first; i < len(parts); i++ {
		paths[i] = nodes
		for _, index := range parts[i].wanted {
			nodes = nodes[pathLength(index, parts[i].leaves)*size:]
		}
	}
}

// extend adds the first count nodes to the path, and returns the others.
func (p *Proof) extend(nodes []byte, count, size int) []byte {
	p.Path = slices.AppendSeq(p.Path, slices.Chunk(nodes[:count*size], size))
	return nodes[count*size:]
}

// followPaths computes the root that each proof leads to.
func (t *Tree) followPaths(r runner, roots []byte, leaves host.Messages, proofs []Proof) (err error) {
	for first := 0; first < len(proofs) && err == nil; {
		end := first
		for load := 0; end < len(proofs) && load < maxCircuitLeaves; end++ {
			load += 1 + len(proofs[end].Path)
		}
		err = r.run(roots[first*t.node.size:end*t.node.size], t.planPaths(proofs[first:end]), leafBatch{leaves.Range(first, end-first), first, t.hashedLeaves})
		first = end
	}
	return r.wait(err)
}
