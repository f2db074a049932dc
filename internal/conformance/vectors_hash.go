package conformance

import (
	"bytes"
	"slices"

	"github.com/puregpu/puregpu/gpu/crypto"
)

// knownDigest is a case of any hash.
type knownDigest struct {
	ID          string
	Msg, Digest hexBytes
}

func (r *rig) expectKnownDigests(h crypto.Hash, cases []knownDigest) {
	r.Helper()
	var messages [][]byte
	for _, c := range cases {
		messages = append(messages, c.Msg)
	}
	digests, err := r.s.Crypto().Hash(h, crypto.List(messages))
	r.ok(err)
	for i, c := range cases {
		if got := digests[i*h.Size():][:h.Size()]; !bytes.Equal(got, c.Digest) {
			r.Errorf("%s of %s: got %x, want %x", h, c.ID, got, []byte(c.Digest))
		}
	}
}

func digestVectors(function func() crypto.Hash) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) { r.expectKnownDigests(function(), decodeAll[knownDigest](r, file)) }
}

func shakeVectors(function func(size int) crypto.Hash) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		bySize := map[int][]knownDigest{}
		for _, c := range decodeAll[struct {
			ID       string
			Msg, Out hexBytes
			Size     int `json:"out_len"`
		}](r, file) {
			bySize[c.Size] = append(bySize[c.Size], knownDigest{c.ID, c.Msg, c.Out})
		}
		for size, cases := range bySize {
			r.expectKnownDigests(function(size), cases)
		}
	}
}

func runBLAKE3Vectors(r *rig, file vectorFile) {
	for _, c := range decodeAll[struct {
		ID                      string
		Msg, Key, Context, Hash hexBytes
		Keyed                   hexBytes `json:"keyed_hash"`
		Derived                 hexBytes `json:"derive_key"`
	}](r, file) {
		// Five copies are hashed by a thread or a lane each, and a single one by many.
		for size, copies := range map[int]int{32: 5, len(c.Hash): 1} {
			expect := func(h crypto.Hash, want hexBytes) {
				r.expectKnownDigests(h, slices.Repeat([]knownDigest{{c.ID, c.Msg, want[:size]}}, copies))
			}
			expect(crypto.BLAKE3(size), c.Hash)
			expect(crypto.BLAKE3Keyed([32]byte(c.Key), size), c.Keyed)
			expect(crypto.BLAKE3DeriveKey(string(c.Context), size), c.Derived)
		}
	}
}

func runRootVectors(r *rig, file vectorFile) {
	for _, c := range decodeAll[struct {
		ID     string
		Leaves []hexBytes
		Root   hexBytes
	}](r, file) {
		root, err := r.s.Crypto().MerkleRoot(crypto.RFC6962(), crypto.List(plainBytes(c.Leaves)))
		if r.ok(err); !bytes.Equal(root, c.Root) {
			r.Errorf("%s: got %x, want %x", c.ID, root, []byte(c.Root))
		}
	}
}

func runInclusionVectors(r *rig, file vectorFile) {
	cases := decodeAll[struct {
		ID    string
		Index uint64   `json:"leaf_index"`
		Size  uint64   `json:"tree_size"`
		Leaf  hexBytes `json:"leaf_hash"`
		Proof []hexBytes
		Root  hexBytes
		Valid bool
	}](r, file)
	var roots, leaves [][]byte
	var proofs []crypto.Proof
	for _, c := range cases {
		roots, leaves = append(roots, c.Root), append(leaves, c.Leaf)
		proofs = append(proofs, crypto.Proof{Index: int(c.Index), Size: int(c.Size), Path: plainBytes(c.Proof)})
	}
	verdicts, err := r.s.Crypto().VerifyMerkleProofs(crypto.RFC6962().OfDigests(), roots, crypto.List(leaves), proofs)
	r.ok(err)
	for i, c := range cases {
		if verdicts[i] != c.Valid {
			r.Errorf("%s: the verdict is %t", c.ID, verdicts[i])
		}
	}
}
