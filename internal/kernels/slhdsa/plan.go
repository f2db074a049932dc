// Package slhdsa holds the trees of FIPS 205. Once a message's digest is known, no tree of its signature
// depends on another, so a launch has a thread for every chain, or for every node of one level, of them all.
//
// The trees of FORS and of XMSS are treated alike: a leaf of FORS is one chain of one step.
// Branches and indices follow the digest and the roots, which a signature makes public.
package slhdsa

import "github.com/puregpu/puregpu/internal/kernels/pq"

// Params is a parameter set: the words in a value, the layers of the hypertree and
// the height of each, and the number and the height of the trees of FORS.
type Params struct {
	Words, Layers, Height, K, A uint32
}

// Chains returns the chains in a key of WOTS+.
func (p *Params) Chains() uint32 { return 8*p.Words + checksumDigits }

// SignatureWords returns the size of a signature.
func (p *Params) SignatureWords() uint32 {
	return (1 + p.K*(1+p.A) + p.Layers*(p.Chains()+p.Height)) * p.Words
}

const (
	checksumDigits = 3
	lastDigit      = 15
)

// Step is what a launch does.
type Step uint32

// The steps of the chains' kernels, and those of the nodes'.
const (
	Grow     Step = iota // every chain of every leaf, from its secret to its end
	Reveal               // the signing leaf's chains, from their secrets into the signature
	Complete             // the same chains, from the signature to their ends

	Compress // the ends of each leaf's chains into that leaf, or the roots of FORS into its key
	Join     // each pair of nodes below Level, and the path into the signature if there is one
	Climb    // from the signing leaf along the signature's path
)

// Plan describes a launch over some trees of each item.
type Plan struct {
	Params
	Step Step
	// There are Each threads for each of Count items.
	Count, Each uint32
	FORS        bool
	// FirstLayer is that of the first tree of XMSS.
	FirstLayer uint32
	// A tree keeps 2^LeafBits leaves: all, or only the one that signs.
	LeafBits, Level        uint32
	PublicSeed, SecretSeed pq.Field
	Digest, Signature      pq.Field
	// Values has the end of each chain. A leaf or a node replaces the first value below it.
	Values pq.Field
	// Signed is what a layer signs, when Values does not hold that: the key of FORS, or the last root that was climbed to.
	Signed pq.Field
}

// Width returns the chains in a leaf.
func (p *Plan) Width() uint32 {
	if p.FORS {
		return 1
	}
	return p.Chains()
}

// TreeHeight returns the levels above a tree's leaves.
func (p *Plan) TreeHeight() uint32 {
	if p.FORS {
		return p.A
	}
	return p.Height
}

// leafAt returns where a leaf lies, counting through all of an item's trees.
func (p *Plan) leafAt(memory []uint32, item, leaf uint32) uint32 {
	return p.Values.At(memory, item) + leaf*p.Width()*p.Words
}

// The types of address.
const (
	wotsHash = iota
	wotsKey
	xmssTree
	forsTree
	forsRoots
	wotsSecret
	forsSecret
)

// address is the tweak of a hash. Its last two words are a chain and a step along it, or a height and an index.
type address struct {
	layer, treeHigh, treeLow, kind, keyPair, major, minor uint32
}

// tree is one tree of an item.
type tree struct {
	address address // of its nodes
	// firstLeaf is the index that its first leaf has in an address, and leaf the one that signs.
	firstLeaf, leaf uint32
	// revealed is where its part of the signature starts, and path where the rest does.
	revealed, path uint32
}

// bigEndian returns the number in some bytes of a run.
func bigEndian(memory []uint32, at, first, count uint32) (number uint64) {
	for i := range count {
		number = number<<8 | uint64(pq.Byte(memory, at, first+i))
	}
	return number
}

func (p *Plan) tree(memory []uint32, item, n uint32) (t tree) {
	digest, treeBits := p.Digest.At(memory, item), (p.Layers-1)*p.Height
	forsBytes, treeBytes := (p.K*p.A+7)/8, (treeBits+7)/8
	index := bigEndian(memory, digest, forsBytes, treeBytes) & (1<<treeBits - 1)
	t.leaf = uint32(bigEndian(memory, digest, forsBytes+treeBytes, (p.Height+7)/8))
	if t.address.layer = p.FirstLayer + n; !p.FORS && t.address.layer > 0 {
		index >>= (t.address.layer - 1) * p.Height
		t.leaf, index = uint32(index), index>>p.Height
	}
	t.leaf &= 1<<p.Height - 1
	t.address.treeHigh, t.address.treeLow, t.address.kind = uint32(index>>32), uint32(index), xmssTree
	before := p.K*(1+p.A) + t.address.layer*(p.Chains()+p.Height)
	if p.FORS {
		t.address.layer, t.address.kind, t.address.keyPair = 0, forsTree, t.leaf
		t.firstLeaf, before = n<<p.A, n*(1+p.A)
		t.leaf = uint32(bigEndian(memory, digest, n*p.A/8, 3)) >> (24 - n*p.A%8 - p.A) & (1<<p.A - 1)
	}
	t.revealed = p.Signature.At(memory, item) + (1+before)*p.Words
	t.path = t.revealed + p.Width()*p.Words
	return t
}
