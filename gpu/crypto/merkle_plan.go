package crypto

import (
	"slices"

	"github.com/puregpu/puregpu/internal/kernels/merkle"
)

// circuit is hashing over a pool of nodes, planned apart from the hash and from
// where it runs. The pool starts with the leaves' digests, then has the given
// nodes, then the digest of nothing if that is needed, then each round's results.
type circuit struct {
	leaves int
	given  [][]byte
	// hasEmpty says that the digest of nothing is needed.
	hasEmpty bool
	// rounds lists nodes that are hashed in pairs.
	rounds []selection
	// size counts the nodes in the pool.
	size    int
	outputs []int
}

func (c *circuit) inputs() int { return c.leaves + len(c.given) }

func (c *circuit) addRound(pairs selection) {
	if pairs.count > 0 {
		c.rounds = append(c.rounds, pairs)
		c.size += pairs.count / 2
	}
}

// selection is a sequence of nodes of a pool. One that is a single run is used where it lies.
type selection struct {
	runs  []merkle.Run
	count int
}

func (s *selection) add(from, count int) {
	if last := len(s.runs) - 1; count > 0 && (last < 0 || s.runs[last].From+s.count-s.runs[last].To != from) {
		s.runs = append(s.runs, merkle.Run{From: from, To: s.count})
	}
	s.count += count
}

func selectionOf(nodes []int) (s selection) {
	for _, node := range nodes {
		s.add(node, 1)
	}
	return s
}

// subtree is a tree, or a part of one, over the next leaves.
type subtree struct {
	leaves int
	// height is that of the whole parts beside it, which it reaches where odd nodes are duplicated.
	height int
	// wanted lists leaves, from its first, whose siblings are output.
	wanted []int
}

// level is a tree's nodes at one height: a run of them, and then perhaps one that was promoted.
type level struct {
	tree         int
	start, count int
	promoted     int
}

const noNode = -1

func (l *level) width() int {
	if l.promoted == noNode {
		return l.count
	}
	return l.count + 1
}

func (l *level) node(i int) int {
	if i < l.count {
		return l.start + i
	}
	return l.promoted
}

// rise adds the level's pairs to a round whose results go to base on, and becomes the level above.
func (l *level) rise(pairs *selection, base int, odd OddNode) {
	start, width := base+pairs.count/2, l.width()
	last, promoted := l.node(width-1), noNode
	pairs.add(l.start, width-1)
	switch {
	case width%2 == 0:
		pairs.add(last, 1)
	case odd == DuplicateOdd:
		pairs.add(last, 1)
		pairs.add(last, 1)
	default:
		promoted = last
	}
	l.start, l.count, l.promoted = start, base+pairs.count/2-start, promoted
}

// pathLength returns how many siblings a leaf has on its way to the root.
func pathLength(index, width int) (length int) {
	for ; width > 1; index, width = index/2, width-width/2 {
		if index^1 < width {
			length++
		}
	}
	return length
}

// planForest outputs each tree's root, and then the path of each wanted leaf, from the bottom up.
func (t *Tree) planForest(trees []subtree) *circuit {
	c := &circuit{outputs: make([]int, len(trees))}
	levels := make([]level, 0, len(trees))
	// next holds, for each wanted leaf, where among the outputs its next sibling goes.
	next, outputs := map[int][]int{}, len(trees)
	for i, tree := range trees {
		levels = append(levels, level{i, c.leaves, tree.leaves, noNode})
		c.leaves += tree.leaves
		c.hasEmpty = c.hasEmpty || tree.leaves == 0
		for _, index := range tree.wanted {
			next[i] = append(next[i], outputs)
			outputs += pathLength(index, tree.leaves)
		}
	}
	c.outputs = slices.Grow(c.outputs, outputs-len(trees))[:outputs]
	if c.size = c.leaves; c.hasEmpty {
		c.size++
	}
	for height := 0; len(levels) > 0; height++ {
		var pairs selection
		rising := levels[:0]
		for _, l := range levels {
			tree, width := &trees[l.tree], l.width()
			switch {
			case width == 0:
				c.outputs[l.tree] = c.leaves
			case width == 1 && (t.odd != DuplicateOdd || height >= tree.height):
				c.outputs[l.tree] = l.node(0)
			default:
				if len(tree.wanted) > 0 {
					c.outputSiblings(&l, height, tree.wanted, next[l.tree])
				}
				l.rise(&pairs, c.size, t.odd)
				rising = append(rising, l)
			}
		}
		levels = rising
		c.addRound(pairs)
	}
	return c
}

func (c *circuit) outputSiblings(l *level, height int, wanted, next []int) {
	for n, index := range wanted {
		if sibling := index>>height ^ 1; sibling < l.width() {
			c.outputs[next[n]] = l.node(sibling)
			next[n]++
		}
	}
}

// fits reports whether a proof has the shape that its index and size call for.
func (t *Tree) fits(p *Proof) bool {
	return p.Index >= 0 && p.Index < p.Size && len(p.Path) == pathLength(p.Index, p.Size) &&
		!slices.ContainsFunc(p.Path, func(node []byte) bool { return len(node) != t.node.size })
}

// planPaths outputs the root that each proof leads to from its leaf. One that does not fit is not followed.
func (t *Tree) planPaths(proofs []Proof) *circuit {
	type climber struct{ proof, index, width, sibling int }
	c, climbers := &circuit{leaves: len(proofs), outputs: make([]int, len(proofs))}, make([]climber, 0, len(proofs))
	for i := range proofs {
		if c.outputs[i] = i; t.fits(&proofs[i]) {
			climbers = append(climbers, climber{i, proofs[i].Index, proofs[i].Size, c.inputs()})
			c.given = append(c.given, proofs[i].Path...)
		}
	}
	for c.size = c.inputs(); len(climbers) > 0; {
		climbers = slices.DeleteFunc(climbers, func(at climber) bool { return at.width == 1 })
		pairs := selection{runs: make([]merkle.Run, 0, 2*len(climbers))}
		for n := range climbers {
			at := &climbers[n]
			node, alone := &c.outputs[at.proof], at.index^1 >= at.width
			if !alone || t.odd == DuplicateOdd {
				left, right := *node, *node
				if !alone {
					if right = at.sibling; at.index%2 == 1 {
						left, right = right, left
					}
					at.sibling++
				}
				*node = c.size + pairs.count/2
				pairs.add(left, 1)
				pairs.add(right, 1)
			}
			at.index, at.width = at.index/2, at.width-at.width/2
		}
		c.addRound(pairs)
	}
	return c
}
