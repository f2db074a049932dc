package conformance

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

// fieldProduct multiplies polynomials, and takes the remainder by x^8+x^4+x^3+x+1.
func fieldProduct(a, b byte) byte {
	var product uint
	for bit := range 8 {
		product ^= uint(a>>bit&1) * uint(b) << bit
	}
	for bit := 6; bit >= 0; bit-- {
		product ^= (product >> (8 + bit) & 1) * 0x11b << bit
	}
	return byte(product)
}

// shareOf evaluates polynomials, whose coefficients are the rows, in the documented format.
func shareOf(rows [][]byte, x byte) []byte {
	share := make([]byte, len(rows[0]))
	for _, row := range slices.Backward(rows) {
		for i := range share {
			share[i] = fieldProduct(share[i], x) ^ row[i]
		}
	}
	return append(share, x)
}

func (r *rig) combined(shares [][][]byte) []crypto.Combined {
	r.Helper()
	combined, err := r.s.Crypto().CombineShares(shares)
	r.ok(err)
	return combined
}

func (suite) SharesMadeElsewhereCombine(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		if fieldProduct(0x57, 0x83) != 0xc1 { // FIPS 197, section 4.2
			r.Fatal("the reference is wrong")
		}
		var sets [][][]byte
		var want []crypto.Combined
		add := func(secret []byte, err error, shares ...[]byte) {
			sets, want = append(sets, shares), append(want, crypto.Combined{Secret: secret, Err: err})
		}
		for length := range 40 {
			rows := make([][]byte, 2+length%5)
			for i := range rows {
				rows[i] = r.randomBytes(length)
			}
			var shares [][]byte
			for _, x := range r.random.Perm(255)[:len(rows)+length%3*100] {
				shares = append(shares, shareOf(rows, byte(x+1)))
			}
			add(rows[0], nil, shares...)
			add(nil, crypto.ErrTooFewShares, shares[:length%2]...)
			add(nil, crypto.ErrDuplicateShare, shares[0], shares[1], shares[0])
			add(nil, crypto.ErrZeroShare, shares[0], shareOf(rows, 0))
			add(nil, crypto.ErrMismatchedShares, shares[0], shares[1][1:])
		}
		add(nil, crypto.ErrMismatchedShares, nil, nil)
		add([]byte("ok"), nil, []byte{0x38, 0x3c, 1}, []byte{0xae, 0xaa, 0x83}) // users store shares, so these bytes stay
		r.expectLaunches(1, 0, func() {
			for i, got := range r.combined(sets) {
				if !bytes.Equal(got.Secret, want[i].Secret) || !errors.Is(got.Err, want[i].Err) {
					r.Errorf("item %d is %v, want %v", i, got, want[i])
				}
			}
		})
	})
}

func (suite) SecretsTakeTheirThreshold(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		cases := []struct{ count, threshold, longest int }{{2, 2, 40}, {5, 3, 100}, {255, 255, 9}}
		if r.full() || !r.emulated() { // several jobs each way
			cases = append(cases, struct{ count, threshold, longest int }{4, 3, 3 << 19})
		}
		for _, c := range cases {
			secrets := [][]byte{r.randomBytes(33), nil, r.randomBytes(c.longest), r.randomBytes(1), make([]byte, 16), make([]byte, 16)}
			shares, err := r.s.Crypto().SplitSecrets(secrets, c.count, c.threshold)
			r.ok(err)
			var enough, tooFew [][][]byte
			for _, all := range shares {
				var chosen [][]byte
				for _, n := range r.random.Perm(c.count)[:c.threshold] {
					if chosen = append(chosen, all[n]); int(all[n][len(all[n])-1]) != n+1 {
						r.Fatalf("share %d has the wrong coordinate", n)
					}
				}
				enough, tooFew = append(enough, chosen), append(tooFew, chosen[1:])
			}
			right, wrong := r.combined(enough), r.combined(tooFew)
			for i, secret := range secrets {
				if right[i].Err != nil || !bytes.Equal(right[i].Secret, secret) {
					r.Errorf("%+v: secret %d did not come back: %v", c, i, right[i].Err)
				}
				// Every stretch needs coefficients of its own, up to the highest.
				for at := 0; wrong[i].Err == nil && at+8 <= len(secret); at += 8 {
					if bytes.Equal(wrong[i].Secret[at:at+8], secret[at:at+8]) {
						r.Fatalf("%+v: too few shares gave secret %d from byte %d on", c, i, at)
					}
				}
			}
			if bytes.Equal(shares[4][0], shares[5][0]) {
				r.Errorf("%+v: equal secrets have equal shares", c)
			}
		}
		for _, unfit := range [][2]int{{3, 1}, {2, 3}, {256, 2}, {-1, -2}} {
			r.fails(errOf(r.s.Crypto().SplitSecrets(nil, unfit[0], unfit[1])), "SplitSecrets", gpu.ErrInvalidArgument)
		}
		r.ok(errOf(r.s.Crypto().SplitSecrets(nil, 2, 2)))
		r.combined(nil)
	})
}
