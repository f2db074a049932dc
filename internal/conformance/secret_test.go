package conformance

import (
	"bytes"
	"context"
	"errors"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/internal/standin/cudasim"
	"github.com/puregpu/puregpu/internal/testenv"
)

func (r *rig) witnessed() *testenv.Witness {
	d, err := r.backend.driver()
	r.ok(err)
	return &testenv.Witness{Driver: d}
}

func TestSecretsLeaveNoTrace(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		w := r.witnessed()
		s, err := gpu.NewSession(gpu.WithDriver(w))
		r.ok(err)
		defer func() { r.ok(s.Close()) }()
		w.Forget() // the self-test has given its own back
		expectGone := func(what string, err error, needles ...[]byte) {
			if r.ok(errors.Join(err, s.Sync())); w.Holds(r, needles...) {
				r.Errorf("memory still holds %s", what)
			}
		}
		c, key, secret := s.Crypto(), r.randomBytes(32), r.randomBytes(6000)
		for _, h := range []crypto.Hash{crypto.BLAKE3Keyed([32]byte(key), 32), crypto.BLAKE3DeriveKey("test", 32)} {
			for _, length := range []int{100, len(secret)} {
				digests, err := c.Hash(h, crypto.Flat(secret, length))
				r.ok(err)
				expectGone("what "+h.String()+" had", nil, key, secret[:32], digests[:32])
			}
			root, err := c.MerkleRoot(crypto.Pairwise(h, crypto.PromoteOdd), crypto.Flat(secret, 100))
			expectGone("a tree of "+h.String(), err, key, secret[:32], root)
		}
		shares, err := c.SplitSecrets([][]byte{secret}, 3, 2)
		r.ok(err)
		expectGone("a split", nil, secret[:32], shares[0][1][:32])
		expectGone("a combination", errOf(c.CombineShares(shares)), secret[:32], shares[0][1][:32])

		kem := s.Lattice().MLKEM(lattice.MLKEM512)
		pair := valueOf(kem.DeriveKey(secret[:64]))
		shared, ciphertext, err := kem.Encapsulate(pair.Public)
		expectGone("an encapsulation", err, secret[:32], secret[32:64], pair.Private[:32], shared)
		expectGone("a decapsulation", errOf(kem.Decapsulate(pair.Private, ciphertext)), secret[32:64], pair.Private[:32], shared)
		for _, signer := range []lattice.Signer{s.Lattice().MLDSA(lattice.MLDSA44), s.Lattice().SLHDSA(lattice.SHA2_128f)} {
			pair := valueOf(signer.DeriveKey(secret[:signer.Sizes().Seed]))
			expectGone("a signing key", errOf(signer.Sign(pair.Private, nil, lattice.SignOptions{})), secret[:16], pair.Private[32:64])
		}

		public := r.must(gpu.FromSlice(s, secret))
		if r.ok(errors.Join(public.Close(), s.Sync())); !w.Holds(r, secret[:32]) {
			r.Error("the search misses what was not wiped")
		}
	})
}

func TestASecretIsWipedAfterItsLastUse(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		w, secret := r.witnessed(), r.randomBytes(64)
		d, err := device.Open(w, 0, device.Options{})
		r.ok(err)
		defer func() { r.ok(d.Close()) }()
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		stream, err := d.Queue().NewStream()
		r.ok(err)
		q, other := d.Queue().WithContext(ctx).Secret(), d.Queue().WithStream(stream).Secret()
		first, firstErr := q.Scratch(len(secret))
		second, err := other.Scratch(len(secret))
		r.ok(errors.Join(firstErr, err, q.Write(first.Span(), secret), other.Copy(second.Span(), first.Span())))
		cancel()
		got := make([]byte, len(secret))
		if r.ok(errors.Join(first.Close(), other.Read(got, second.Span()))); !bytes.Equal(got, secret) {
			r.Error("the wipe overtook another stream's copy")
		}
		if r.ok(errors.Join(second.Close(), other.Sync(), d.Queue().Sync())); w.Holds(r, secret) {
			r.Error("memory still holds the secret")
		}
	})
}

func TestASecretIsNeverReusedOrLeftUnwiped(t *testing.T) {
	sim := cudasim.New(t)
	d, err := device.Open(sim.Driver(), 0, device.Options{})
	r := &rig{T: t}
	r.ok(err)
	q := d.Queue().Secret()
	unwiped, err := q.Scratch(64)
	sim.FailCall("cuMemsetD8Async", 1, cudasim.OutOfMemory)
	r.ok(errors.Join(err, unwiped.Close(), q.Sync()))
	if stats := d.Stats(); stats.BytesPooled+stats.BytesInUse != 0 {
		t.Errorf("memory whose wipe failed was kept: %+v", stats)
	}
	open, err := q.Scratch(64)
	before := sim.Calls("cuMemsetD8Async")
	if r.ok(errors.Join(err, d.Close(), open.Close())); sim.Calls("cuMemsetD8Async") != before+1 {
		t.Error("closing the device did not wipe an open buffer")
	}
}

func TestADeviceFaultGivesNoCryptographicResult(t *testing.T) {
	data, shares := make([]byte, 64), [][][]byte{{{1, 1}, {2, 2}}}
	for op, call := range map[string]func(c gpu.CryptoOps) (int, error){
		"Hash": func(c gpu.CryptoOps) (int, error) { return lengthOf(c.Hash(crypto.SHA256(), crypto.Flat(data, 8))) },
		"VerifyMerkleProofs": func(c gpu.CryptoOps) (int, error) {
			return lengthOf(c.VerifyMerkleProofs(crypto.RFC6962(), [][]byte{data}, crypto.Flat(data, 64), []crypto.Proof{{Size: 1}}))
		},
		"CombineShares": func(c gpu.CryptoOps) (int, error) { return lengthOf(c.CombineShares(shares)) },
	} {
		t.Run(op, func(t *testing.T) {
			onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
				sim.FailKernel(1, cudasim.IllegalAddress)
				if results, err := call(r.s.Crypto()); results != 0 || err == nil {
					t.Errorf("got %d results and the error %v", results, err)
				}
			})
		})
	}
}

func TestADeviceFaultGivesNoLatticeResult(t *testing.T) {
	onOwnStandIn(t, func(r *rig, sim *cudasim.Sim) {
		signer := r.s.Lattice().MLDSA(lattice.MLDSA44)
		sim.FailKernel(1, cudasim.IllegalAddress)
		valid, err := signer.Verify(make([]byte, signer.Sizes().PublicKey), nil, make([]byte, signer.Sizes().Signature), lattice.VerifyOptions{})
		if valid || err == nil {
			t.Errorf("got the verdict %t and the error %v", valid, err)
		}
	})
}

func lengthOf[T any](results []T, err error) (int, error) { return len(results), err }
