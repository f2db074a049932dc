package lattice

import (
	"github.com/puregpu/puregpu/internal/kernels/pq"
	pqgen "github.com/puregpu/puregpu/internal/kernels/pq/gen"
	"github.com/puregpu/puregpu/internal/kernels/slhdsa"
	"github.com/puregpu/puregpu/internal/kernels/slhdsa/gen"
)

// The names here are those of FIPS 205.

// slhDigestSize holds the longest digest of a message.
const slhDigestSize = 64

// forest launches the steps over some trees of each item.
type forest struct {
	*slhSet
	w     *workspace
	plan  slhdsa.Plan
	trees uint32
}

// newForest reserves room for some values of each item. A private key starts with its secret seed.
func (s *slhSet) newForest(w *workspace, publicSeed pq.Field, values uint32) forest {
	return forest{slhSet: s, w: w, plan: slhdsa.Plan{
		Params: s.Params, PublicSeed: publicSeed, SecretSeed: w.key,
		Digest: w.perItem(slhDigestSize), Signed: w.perItem(s.n), Values: w.perItem(int(values) * s.n),
	}}
}

func (f forest) fors() forest {
	f.plan.FORS, f.trees = true, f.K
	return f
}

func (f forest) layers(first, count uint32) forest {
	f.plan.FirstLayer, f.trees = first, count
	return f
}

func (f *forest) usesSHA512() bool { return f.usesSHA2 && f.n > 16 }

// launch has each threads for an item.
func (f forest) launch(step slhdsa.Step, each uint32) {
	kernel, w := gen.NodesSHAKE, f.w
	switch chains := step < slhdsa.Compress; {
	case chains && f.usesSHA2:
		kernel = gen.ChainsSHA256
	case chains:
		kernel = gen.ChainsSHAKE
	case f.usesSHA512():
		kernel = gen.NodesSHA512
	case f.usesSHA2:
		kernel = gen.NodesSHA256
	}
	f.plan.Step, f.plan.Count, f.plan.Each = step, uint32(w.count), each
	hashes := 16 // in a chain, or a path
	if step == slhdsa.Join || f.plan.FORS && step == slhdsa.Grow {
		hashes = 2
	}
	w.try(func() error {
		return kernel(w.q.WithCost(w.count*int(each)*hashes*permutationCost), threads(w.count, each), w.memory, f.plan)
	})
}

// grow computes whole trees, and their part of the signature if there is one.
func (f forest) grow() {
	f.plan.LeafBits = f.plan.TreeHeight()
	leaves := f.trees << f.plan.LeafBits
	f.launch(slhdsa.Grow, leaves*f.plan.Width())
	if !f.plan.FORS {
		f.launch(slhdsa.Compress, leaves)
	}
	for level := range f.plan.LeafBits {
		above := f
		above.plan.Level = level + 1
		above.launch(slhdsa.Join, leaves>>above.plan.Level)
	}
	if f.plan.FORS {
		f.launch(slhdsa.Compress, 1)
	}
	if f.plan.Signature.Words != 0 {
		f.launch(slhdsa.Reveal, f.trees*f.plan.Width())
	}
}

// climb computes the key of FORS, or one layer's root, that a signature claims.
func (f forest) climb() {
	f.launch(slhdsa.Complete, f.trees*f.plan.Width())
	if f.plan.FORS {
		f.launch(slhdsa.Climb, f.trees)
		f.launch(slhdsa.Compress, 1)
	} else {
		f.launch(slhdsa.Compress, 1)
		f.launch(slhdsa.Climb, 1)
	}
}

// sha2 returns the size of a digest and the words in a block, for the function that hashes messages.
func (f *forest) sha2() (size int, blockWords uint32) {
	if f.usesSHA512() {
		return 64, pq.SHA512Words
	}
	return 32, pq.SHA256Words
}

func (f *forest) hashSHA2(h pq.Hashing) {
	kernel := pqgen.SHA256
	if f.usesSHA512() {
		kernel = pqgen.SHA512
	}
	f.w.try(func() error { return kernel(f.w.q, threads(int(h.Count), h.Each), f.w.memory, h) })
}

// randomize is PRF_msg. Its first hash passes through the digest's field.
func (f *forest) randomize(r, key, randomness pq.Field) {
	w := f.w
	if !f.usesSHA2 {
		w.shake256(w.withMessage(hashOf(w.count, r, key, randomness)))
		return
	}
	size, blockWords := f.sha2()
	inner := w.withMessage(hashOf(w.count, f.plan.Digest.Part(0, size), key, randomness))
	outer := hashOf(w.count, r, key, inner.Out)
	inner.KeyWords, inner.KeyPad, outer.KeyWords, outer.KeyPad = blockWords, 0x36363636, blockWords, 0x5c5c5c5c
	f.hashSHA2(inner)
	f.hashSHA2(outer)
}

// digest is H_msg.
func (f *forest) digest(r, publicKey, spare pq.Field) {
	w := f.w
	if !f.usesSHA2 {
		w.shake256(w.withMessage(hashOf(w.count, f.plan.Digest, r, publicKey)))
		return
	}
	size, _ := f.sha2()
	f.hashSHA2(w.withMessage(hashOf(w.count, spare.Part(0, size), r, publicKey)))
	mgf1 := numbered(hashOf(w.count, f.plan.Digest, r, f.plan.PublicSeed, spare.Part(0, size)), uint32(slhDigestSize/size), 0, wordSize)
	mgf1.NonceStep = 1 << 24 // the counter is big-endian
	f.hashSHA2(mgf1)
}

func (s *slhSet) generateOnDevice(w *workspace) pipeline {
	f := s.newForest(w, w.key.Part(2*s.n, s.n), s.Chains()<<s.Height)
	return pipeline{run: func() {
		f.layers(s.Layers-1, 1).grow() // the top layer has one tree, whatever the digest
		w.move(w.count, w.result, w.key.Part(0, s.Seed))
		w.move(w.count, w.result.Part(s.Seed, s.n), f.plan.Values.Part(0, s.n))
	}}
}

func (s *slhSet) signOnDevice(w *workspace) pipeline {
	key, r := split(w.key, s.n, s.n, s.PublicKey), w.result.Part(0, s.n)
	f := s.newForest(w, key[2].Part(0, s.n), max(s.K<<s.A, s.Layers*s.Chains()<<s.Height))
	f.plan.Signature = w.result
	randomness := w.randomness
	if randomness.Words == 0 {
		randomness = f.plan.PublicSeed
	}
	return pipeline{run: func() {
		f.randomize(r, key[1], randomness)
		f.digest(r, key[2], f.plan.Values)
		f.fors().grow()
		f.layers(0, s.Layers).grow()
	}}
}

func (s *slhSet) verifyOnDevice(w *workspace) pipeline {
	key := split(w.key, s.n, s.n)
	f := s.newForest(w, key[0], max(s.K, s.Chains()))
	f.plan.Signature = w.input
	return pipeline{run: func() {
		f.digest(w.input.Part(0, s.n), w.key, f.plan.Values)
		f.fors().climb()
		for layer := range s.Layers {
			f.layers(layer, 1).climb()
		}
		w.compare(w.count, w.fault, f.plan.Signed, key[1])
	}}
}
