package slhdsa

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/kernels/simt"
)

// children is the input of H or T: a seed, an address, and evenly spaced values.
type children struct {
	seed, words uint32
	// The address starts at word seedEnd, and has tweakSize bytes.
	seedEnd, tweakSize uint32
	tweak              value
	// spacing wraps around where the second value lies before the first.
	first, spacing, count uint32
	// reciprocal is 2^16 over words, rounded up.
	reciprocal uint32
}

func (c children) Size() uint32 { return 4*c.seedEnd + c.tweakSize + 4*c.count*c.words }

func (c children) Word(memory []uint32, i uint32) (word uint32) {
	if i < c.words {
		return memory[c.seed+i]
	} else if i < c.seedEnd {
		return 0
	}
	i -= c.seedEnd
	//simt:unroll
	for j := range uint32(len(c.tweak)) {
		if i == j {
			word = c.tweak[j]
		}
	}
	if i -= c.tweakSize / 4; c.tweakSize%4 == 0 {
		return word | c.valueWord(memory, i)
	}
	return word | c.valueWord(memory, i-1)>>16 | c.valueWord(memory, i)<<16
}

func (c children) valueWord(memory []uint32, i uint32) uint32 {
	if i >= c.count*c.words {
		return 0
	}
	n := i * c.reciprocal >> 16
	return memory[c.first+n*c.spacing+i-n*c.words]
}

// parent is the functions H and T.
type parent interface {
	of(memory []uint32, c children, a *address) pq.Digest
}

type (
	shakeParent  struct{}
	sha256Parent struct{}
	sha512Parent struct{}
)

func (shakeParent) of(memory []uint32, c children, a *address) pq.Digest {
	c.seedEnd, c.tweak, c.tweakSize = c.words, a.full(), uint32(4*len(c.tweak))
	return pq.SumSHAKE256(memory, c)
}

func (sha256Parent) of(memory []uint32, c children, a *address) pq.Digest {
	c.seedEnd, c.tweak, c.tweakSize = pq.SHA256Words, reversed(a.compressed()), compressedSize
	return pq.SumSHA256(memory, c)
}

func (sha512Parent) of(memory []uint32, c children, a *address) pq.Digest {
	c.seedEnd, c.tweak, c.tweakSize = pq.SHA512Words, reversed(a.compressed()), compressedSize
	return pq.SumSHA512(memory, c)
}

func nodes[P parent](t *simt.Thread, memory []uint32, p *Plan) {
	item, n := uint32(t.GlobalX())/p.Each, uint32(t.GlobalX())%p.Each
	if item >= p.Count {
		return
	}
	leaf := n << p.Level
	tree, at := p.tree(memory, item, leaf>>p.LeafBits), p.leafAt(memory, item, leaf)
	leaf &= 1<<p.LeafBits - 1
	c := children{seed: p.PublicSeed.At(memory, item), words: p.Words, reciprocal: 0xffff/p.Words + 1, first: at, count: 2}
	a, to, levels := tree.address, at, uint32(1)
	switch {
	case p.Step == Join:
		a.major, a.minor, c.spacing = p.Level, (tree.firstLeaf+leaf)>>p.Level, p.Width()*p.Words<<(p.Level-1)
		if p.Signature.Words != 0 && leaf>>p.Level == tree.leaf>>p.Level {
			sibling := load(memory, at+^tree.leaf>>(p.Level-1)&1*c.spacing, p.Words)
			sibling.store(memory, tree.path+(p.Level-1)*p.Words, p.Words)
		}
	case p.Step == Climb:
		if levels = p.TreeHeight(); !p.FORS {
			to = p.Signed.At(memory, item)
		}
	case p.FORS:
		a.kind, c.count, c.spacing, to = forsRoots, p.K, p.Words<<p.LeafBits, p.Signed.At(memory, item)
	default:
		if a.kind, a.keyPair, c.count, c.spacing = wotsKey, leaf, p.Chains(), p.Words; p.LeafBits == 0 {
			a.keyPair = tree.leaf
		}
	}
	for level := range levels {
		if sibling := tree.path + level*p.Words; p.Step == Climb {
			a.major, a.minor, c.first, c.spacing = level+1, (tree.firstLeaf+tree.leaf)>>(level+1), at, sibling-at
			if tree.leaf>>level&1 != 0 {
				c.first, c.spacing = sibling, at-sibling
			}
		}
		var hash P
		digest := hash.of(memory, c, &a)
		digest.Store(memory, to, p.Words)
		at = to
	}
}

// NodesSHAKE has a thread for each node that the step makes.
//
//simt:kernel group=128
func NodesSHAKE(t *simt.Thread, memory []uint32, p Plan) { nodes[shakeParent](t, memory, &p) }

// NodesSHA256 is NodesSHAKE for the smallest sets of SHA-2.
//
//simt:kernel group=128
func NodesSHA256(t *simt.Thread, memory []uint32, p Plan) { nodes[sha256Parent](t, memory, &p) }

// NodesSHA512 is NodesSHAKE for the other sets of SHA-2.
//
//simt:kernel group=128
func NodesSHA512(t *simt.Thread, memory []uint32, p Plan) { nodes[sha512Parent](t, memory, &p) }
