package conformance

import (
	"bytes"
	"crypto/sha3"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/cloudflare/circl/sign"
	"github.com/cloudflare/circl/sign/mldsa/mldsa44"
	"github.com/cloudflare/circl/sign/mldsa/mldsa65"
	"github.com/cloudflare/circl/sign/mldsa/mldsa87"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
)

const dsaModulus = 8380417

// dsaSet is CIRCL's side of a parameter set, and the numbers of FIPS 204.
type dsaSet struct {
	sign.Scheme
	k, l, eta, beta, gamma1, gamma2, omega, challengeSize int
}

func onEveryDSA(t *testing.T, test func(r *rig, s lattice.Signer, set dsaSet)) {
	beyondTheSample(t, func(r *rig) {
		for _, set := range []dsaSet{
			{mldsa44.Scheme(), 4, 4, 2, 78, 1 << 17, (dsaModulus - 1) / 88, 80, 32},
			{mldsa65.Scheme(), 6, 5, 4, 196, 1 << 19, (dsaModulus - 1) / 32, 55, 48},
			{mldsa87.Scheme(), 8, 7, 2, 120, 1 << 19, (dsaModulus - 1) / 32, 75, 64},
		} {
			r.run(set.Name(), func(r *rig) { test(r, r.signer(set.Name()), set) })
		}
	})
}

// verdictsOf adapts a signer to the tests of other signatures, for which a key's error is a false verdict.
func (r *rig) verdictsOf(s lattice.Signer, context []byte) verifier {
	return func(keys, messages, signatures [][]byte) (valid []bool, err error) {
		verdicts, err := s.VerifyBatch(keys, messages, signatures, lattice.VerifyOptions{Context: context})
		for i, v := range verdicts {
			if valid = append(valid, v.Valid); len(keys[i]) != s.Sizes().PublicKey {
				r.itemFails(i, v.Err, lattice.ErrInvalidKey)
			} else if v.Err != nil {
				r.Errorf("item %d has the error %v", i, v.Err)
			}
		}
		return valid, err
	}
}

// agreesWithCIRCL takes a message of each length through all of a signer's calls.
func (r *rig) agreesWithCIRCL(s lattice.Signer, library sign.Scheme, signs func(key, message, context []byte) []byte, lengths ...int) {
	context := r.randomBytes(3)
	pairs := append(valueOf(s.DeriveKeyBatch(r.randomList(len(lengths)-1, s.Sizes().Seed))), valueOf(s.GenerateKey()))
	var keys, messages [][]byte
	for i, length := range lengths {
		keys, messages = append(keys, pairs[i].Private), append(messages, r.randomBytes(length))
	}
	var b signedBatch
	for i, signed := range valueOf(s.SignBatch(keys, messages, lattice.SignOptions{Context: context, Deterministic: true})) {
		r.sameBytes(i, signed.Signature, signs(keys[i], messages[i], context), signed.Err)
		b.addDamaged(r, pairs[i].Public, messages[i], signed.Signature)
	}
	r.expectVerdicts(&b, r.verdictsOf(s, context))
	r.onRowsOf(&b, [3]int{s.Sizes().PublicKey, lengths[0], s.Sizes().Signature}, func(keys, messages, signatures *gpu.Tensor) (*gpu.Tensor, error) {
		return s.VerifyTensor(keys, messages, signatures, lattice.VerifyOptions{Context: context})
	})

	// One key, and the longest context among others.
	contexts, twice := [][]byte{r.randomBytes(255), r.randomBytes(256), nil}, [][]byte{messages[0], nil, messages[0]}
	hedged := valueOf(s.SignBatch(keys[:1], twice, lattice.SignOptions{Contexts: contexts}))
	r.itemFails("a long context", hedged[1].Err, lattice.ErrInvalidContext, hedged[1].Signature)
	again := valueOf(s.Sign(keys[0], messages[0], lattice.SignOptions{}))
	if bytes.Equal(again, hedged[2].Signature) {
		r.Error("two hedged signatures are the same")
	}
	public := valueOf(library.UnmarshalBinaryPublicKey(pairs[0].Public))
	if !library.Verify(public, messages[0], hedged[0].Signature, &sign.SignatureOpts{Context: string(contexts[0])}) || !library.Verify(public, messages[0], again, nil) {
		r.Error("CIRCL refuses a hedged signature")
	}
	verdicts := valueOf(s.VerifyBatch([][]byte{pairs[0].Public}, twice, [][]byte{hedged[0].Signature, again, hedged[0].Signature}, lattice.VerifyOptions{Contexts: contexts}))
	if !slices.Equal(verdicts, []lattice.Verdict{{Valid: true}, {Err: lattice.ErrInvalidContext}, {}}) {
		r.Errorf("under its own, a long and another context the verdicts are %v", verdicts)
	}
	if !valueOf(s.Verify(pairs[0].Public, messages[0], hedged[2].Signature, lattice.VerifyOptions{})) {
		r.Error("a single call refuses a valid signature")
	}
}

func (set *dsaSet) sign(key, message, context []byte) []byte {
	return set.Sign(valueOf(set.UnmarshalBinaryPrivateKey(key)), message, &sign.SignatureOpts{Context: string(context)})
}

func (suite) MLDSAAgreesWithCIRCL(t *testing.T) {
	onEveryDSA(t, func(r *rig, s lattice.Signer, set dsaSet) {
		for i, pair := range valueOf(s.DeriveKeyBatch(r.randomList(20, 32))) {
			public, private := set.DeriveKey(pair.Seed)
			r.sameBytes(i, pair.Public, valueOf(public.MarshalBinary()), pair.Err)
			r.sameBytes(i, pair.Private, valueOf(private.MarshalBinary()), nil)
		}
		// With tr and the context, 67 bytes fill the sponge's first block.
		r.agreesWithCIRCL(s, set.Scheme, set.sign, 32, 32, 32, 0, 1, 2, 3, 65, 66, 67, 68, 203, 5000)
	})
}

func (suite) MLDSAChecksPrivateKeys(t *testing.T) {
	onEveryDSA(t, func(r *rig, s lattice.Signer, set dsaSet) {
		key, width, message := valueOf(s.DeriveKey(r.randomBytes(32))).Private, bits.Len(uint(2*set.eta)), []byte("message")
		keys := [][]byte{key, key[1:]}
		for _, i := range []int{0, 1, 2, 3, 4, 5, 6, 7, 256*(set.l+set.k) - 1} {
			keys = append(keys, withBits(key, 8*128+i*width, width, 2*set.eta), withBits(key, 8*128+i*width, width, 2*set.eta+1))
		}
		for i, signed := range valueOf(s.SignBatch(keys, slices.Repeat([][]byte{message}, len(keys)), lattice.SignOptions{Deterministic: true})) {
			if i%2 == 0 {
				r.sameBytes(i, signed.Signature, set.sign(keys[i], message, nil), signed.Err)
			} else {
				r.itemFails(i, signed.Err, lattice.ErrInvalidKey, signed.Signature)
			}
		}
		for i, signed := range valueOf(s.SignBatch(keys[3:4], [][]byte{nil, nil}, lattice.SignOptions{})) {
			r.itemFails(i, signed.Err, lattice.ErrInvalidKey, signed.Signature)
		}
		if set.k > 4 {
			return
		}
		// A t0 of the largest size needs too many hints in nearly every attempt.
		for i := range 256 * set.k {
			key = withBits(key, 8*len(key)-13*(i+1), 13, -r.random.IntN(2))
		}
		_, err := s.Sign(key, message, lattice.SignOptions{Deterministic: true})
		r.fails(err, "Sign", lattice.ErrInvalidKey)
	})
}

// forge signs an empty message for the public key of zeros, under which w is A×z whatever the challenge.
// z has one coefficient, at the end of its last polynomial. The hints, for the first row, are encoded as listed.
func (set *dsaSet) forge(ring lattice.Ring, z int, hints ...byte) []byte {
	response := lattice.Polynomial{255: uint32(z + dsaModulus)}
	steps, w1 := (dsaModulus-1)/(2*set.gamma2), make([]byte, 32*set.k*bits.Len(uint((dsaModulus-1)/(2*set.gamma2)-1)))
	for row := range set.k {
		var a lattice.Polynomial
		stream, n := sha3.SumSHAKE128(append(make([]byte, 32), byte(set.l-1), byte(row)), 1024), 0
		for ; n < len(a); stream = stream[3:] {
			if a[n] = uint32(stream[0]) | uint32(stream[1])<<8 | uint32(stream[2]&0x7f)<<16; a[n] < dsaModulus {
				n++
			}
		}
		for i, w := range valueOf(ring.InverseNTT(valueOf(ring.MulNTT(a, valueOf(ring.NTT(response)))))) {
			high := (int(w) + set.gamma2 - 1) / (2 * set.gamma2)
			if hinted := row == 0 && slices.Contains(hints, byte(i)); hinted && high < steps && int(w) > high*2*set.gamma2 {
				high++
			} else if hinted {
				high += steps - 1
			}
			width := bits.Len(uint(steps - 1))
			w1 = withBits(w1, (256*row+i)*width, width, high%steps)
		}
	}
	mu := sha3.SumSHAKE256(append(sha3.SumSHAKE256(make([]byte, set.PublicKeySize()), 64), 0, 0), 64)
	width := bits.Len(uint(set.gamma1))
	eight := make([]byte, width)
	for i := range 8 {
		eight = withBits(eight, i*width, width, set.gamma1)
	}
	packed := withBits(bytes.Repeat(eight, 32*set.l), (256*set.l-1)*width, width, set.gamma1-z)
	return slices.Concat(sha3.SumSHAKE256(append(mu, w1...), set.challengeSize), packed,
		hints, make([]byte, set.omega-len(hints)), bytes.Repeat([]byte{byte(len(hints))}, set.k))
}

// Each refused signature here has the right challenge, so that only the check in question can stop it.
func (suite) MLDSARefusesLargeResponsesAndMalformedHints(t *testing.T) {
	host := valueOf(gpu.NewSession(gpu.WithBackend(gpu.CPU)))
	defer func() { _ = host.Close() }()
	onEveryDSA(t, func(r *rig, s lattice.Signer, set dsaSet) {
		var b signedBatch
		key, ring, bound := make([]byte, set.PublicKeySize()), host.Lattice().MLDSARing(), set.gamma1-set.beta
		add := func(name string, want bool, signature []byte) {
			if b.add(name, want, key, nil, signature); set.Verify(valueOf(set.UnmarshalBinaryPublicKey(key)), nil, signature, nil) != want {
				r.Errorf("%s: CIRCL disagrees", name)
			}
		}
		for _, z := range []int{bound - 1, 1 - bound, bound, -bound, set.gamma1, 1 - set.gamma1} {
			add(fmt.Sprint("a response of ", z), max(z, -z) < bound, set.forge(ring, z))
		}
		withByte := func(signature []byte, fromEnd, value int) []byte {
			return withBits(signature, 8*(len(signature)-fromEnd), 8, value)
		}
		var most []byte
		for i := range set.omega {
			most = append(most, byte(255-3*(set.omega-1-i)))
		}
		add("hints", true, set.forge(ring, 1, 0, 7, 64, 255))
		add("the most hints", true, set.forge(ring, 1, most...))
		add("hints out of order", false, set.forge(ring, 1, 0, 64, 7, 255))
		add("a repeated hint", false, set.forge(ring, 1, 0, 7, 7, 255))
		add("a repeated hint of zero", false, set.forge(ring, 1, 0, 0))
		add("a byte behind the hints", false, withByte(set.forge(ring, 1, 7), set.k+set.omega-1, 9))
		add("a byte before the counts", false, withByte(set.forge(ring, 1, 7), set.k+1, 9))
		add("a falling count", false, withByte(set.forge(ring, 1, 0), 1, 0))
		add("a count past omega", false, withByte(set.forge(ring, 1, most...), 1, set.omega+1))
		add("a count of 255", false, withByte(set.forge(ring, 1, most...), 1, 255))
		r.expectVerdicts(&b, r.verdictsOf(s, nil))
	})
}

func (suite) MLDSATakesLongMessages(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		s, set, long := r.s.Lattice().MLDSA(lattice.MLDSA44), dsaSet{Scheme: mldsa44.Scheme()}, r.randomBytes(256<<10+1)
		pair, context := valueOf(s.DeriveKey(long[:32])), long[:255]
		keys, messages := [][]byte{pair.Private}, [][]byte{long, long[:1], long[1:]}
		var b signedBatch
		for i, signed := range valueOf(s.SignBatch(keys, messages, lattice.SignOptions{Context: context, Deterministic: true})) {
			r.sameBytes(i, signed.Signature, set.sign(pair.Private, messages[i], context), signed.Err)
			b.addDamaged(r, pair.Public, messages[i], signed.Signature)
		}
		for range 16 { // more than one job's messages
			b.add("valid", true, pair.Public, messages[2], b.signatures[8])
		}
		b.add("a long message under the signature of none", false, pair.Public, long, set.sign(pair.Private, nil, context))
		r.expectVerdicts(&b, r.verdictsOf(s, context))
		given := valueOf(s.SignBatch(keys, messages[:2], lattice.SignOptions{Randomness: r.randomList(2, 32)}))
		if !errors.Is(given[0].Err, gpu.ErrNotSupported) || given[0].Signature != nil || given[1].Err != nil {
			r.Errorf("with given randomness the errors are %v and %v", given[0].Err, given[1].Err)
		}
	})
}
