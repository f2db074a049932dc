package conformance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"

	"github.com/puregpu/puregpu/gpu"
)

func blsSign(secret int64, message []byte) (key, signature []byte) {
	hash, _ := bls12381.HashToG2(message, []byte("BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_")) // the tag is valid
	k := big.NewInt(secret)
	return new(new(bls12381.G1Affine).ScalarMultiplicationBase(k).Bytes())[:], new(hash.ScalarMultiplication(&hash, k).Bytes())[:]
}

func (r *rig) blsItem() (key, message, signature []byte) {
	message = r.randomBytes(r.random.IntN(200))
	key, signature = blsSign(1+r.random.Int64N(1<<62), message)
	return key, message, signature
}

func (r *rig) expectBLSVerdicts(b *signedBatch) {
	r.Helper()
	r.expectVerdicts(b, r.s.Crypto().VerifyBLS)
	r.expectVerdicts(b, r.s.Crypto().BatchVerifyBLS)
}

// aggregateBatch is a signedBatch whose items have lists of keys, and perhaps of messages.
type aggregateBatch struct {
	signedBatch
	keyLists, messageLists [][][]byte
}

func (b *aggregateBatch) addLists(name string, want bool, keys, messages [][]byte, signature []byte) {
	b.add(name, want, slices.Concat(keys...), slices.Concat(messages...), signature)
	b.keyLists, b.messageLists = append(b.keyLists, keys), append(b.messageLists, messages)
}

func (r *rig) expectFastVerdicts(b *aggregateBatch) {
	r.Helper()
	c := r.s.Crypto()
	for _, verify := range []func([][][]byte, [][]byte, [][]byte) ([]bool, error){c.FastAggregateVerifyBLS, c.BatchFastAggregateVerifyBLS} {
		r.expectVerdicts(&b.signedBatch, func(_, messages, signatures [][]byte) ([]bool, error) {
			return verify(b.keyLists, messages, signatures)
		})
	}
}

func (r *rig) expectAggregateVerdicts(b *aggregateBatch) {
	r.Helper()
	r.expectVerdicts(&b.signedBatch, func(_, _, signatures [][]byte) ([]bool, error) {
		return r.s.Crypto().AggregateVerifyBLS(b.keyLists, b.messageLists, signatures)
	})
}

func (suite) BLSRefusesBadPoints(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		key, message, signature := r.blsItem()
		for !hasSecondForm(key) || !hasSecondForm(signature) {
			key, message, signature = r.blsItem()
		}
		var b signedBatch
		b.add("valid", true, key, message, signature)
		for part, c := range []*blsCurve{blsKeyCurve(), blsSignatureCurve()} {
			valid := [][]byte{key, signature}[part]
			forms, small := c.badForms(r, valid), c.pointOfOrder(r, c.smallPrimes[0])
			var groups [][][]byte
			for _, bad := range forms {
				item := [][]byte{key, signature}
				item[part] = bad.encoding
				b.add("a "+c.noun+": "+bad.name, false, item[0], message, item[1])
				groups = append(groups, [][]byte{valid, bad.encoding})
			}
			got := r.aggregates(c, append(groups, nil, [][]byte{valid, small, negatedPoint(small), nil}, [][]byte{valid}))
			refused := func(i int, name, detail string) {
				if err := got[i].Err; got[i].Point != nil || !errors.Is(err, gpu.ErrInvalidArgument) || !strings.Contains(err.Error(), detail) {
					r.Errorf("a %s, %s: got %x, %v; want %q", c.noun, name, got[i].Point, err, detail)
				}
			}
			for i, bad := range forms {
				refused(i, bad.name, c.noun+" 1 "+bad.reason)
			}
			refused(len(forms), "none", "empty")
			refused(len(forms)+1, "stray parts that cancel", c.noun+" 1 is outside")
			if last := got[len(got)-1]; last.Err != nil || !bytes.Equal(last.Point, valid) {
				r.Errorf("a valid %s among bad ones gave %x, %v", c.noun, last.Point, last.Err)
			}
		}
		b.add("both at infinity", false, blsKeyCurve().infinity(), message, blsSignatureCurve().infinity())
		b.add("valid again", true, key, message, signature)
		r.expectBLSVerdicts(&b)
	})
}

func (suite) BLSBatchesNameTheBadItems(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		var valid, mixed signedBatch
		for range 67 { // three levels of sums
			key, message, signature := r.blsItem()
			valid.add("valid", true, key, message, signature)
		}
		keys, messages, signatures, g2 := valid.keys, valid.messages, valid.signatures, blsSignatureCurve()
		for i := range 4 {
			mixed.addDamaged(r, keys[i], messages[i], signatures[i])
		}
		mixed.add("a negated key", false, negatedPoint(keys[0]), messages[0], signatures[0])
		mixed.add("both negated", true, negatedPoint(keys[0]), messages[0], negatedPoint(signatures[0]))
		mixed.add("a signature at infinity", false, keys[0], messages[0], g2.infinity())
		r.expectBLSVerdicts(&mixed)

		// Without weights, the errors of each pair would cancel.
		shift := g2.randomMember(r)
		for _, pairs := range [][][2]int{nil, {{2, 3}, {10, 66}}} {
			b := valid
			b.signatures, b.want = slices.Clone(signatures), slices.Clone(valid.want)
			for _, pair := range pairs {
				i, j := pair[0], pair[1]
				b.signatures[i], b.signatures[j] = g2.sum(signatures[i], shift), g2.sum(signatures[j], negatedPoint(shift))
				b.want[i], b.want[j] = false, false
			}
			r.expectVerdicts(&b, r.s.Crypto().BatchVerifyBLS)
		}
		var swapped, infinite signedBatch
		for i := range 10 {
			swapped.add("its neighbour's signature", false, keys[i], messages[i], signatures[i^1])
		}
		for _, key := range [][]byte{keys[0], negatedPoint(keys[0])} {
			infinite.add("keys that cancel", false, key, messages[0], g2.infinity())
		}
		r.expectVerdicts(&swapped, r.s.Crypto().BatchVerifyBLS)
		r.expectVerdicts(&infinite, r.s.Crypto().BatchVerifyBLS)
	})
}

func (suite) BLSAggregatesVerify(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		g1, g2 := blsKeyCurve(), blsSignatureCurve()
		var keys, messages, onOwn, onFirst [][]byte
		for i := range 10 {
			secret := 1 + r.random.Int64N(1<<62)
			messages = append(messages, r.randomBytes(32*i))
			key, own := blsSign(secret, messages[i])
			_, first := blsSign(secret, messages[0])
			keys, onOwn, onFirst = append(keys, key), append(onOwn, own), append(onFirst, first)
		}
		small, opposite := g1.pointOfOrder(r, 3), [][]byte{keys[0], negatedPoint(keys[0])}
		stray := [][]byte{g1.sum(keys[0], small), g1.sum(keys[1], negatedPoint(small))}

		var fast, distinct aggregateBatch
		both := func(name string, want bool, keys [][]byte, signers ...int) {
			var signed, ownParts, firstParts [][]byte
			for _, i := range signers {
				ownParts, firstParts, signed = append(ownParts, onOwn[i]), append(firstParts, onFirst[i]), append(signed, messages[i])
			}
			for len(signed) < len(keys) {
				signed = append(signed, messages[0])
			}
			fast.addLists(name, want, keys, messages[:1], g2.sum(firstParts...))
			distinct.addLists(name, want, keys, signed, g2.sum(ownParts...))
		}
		for _, count := range []int{1, 2, 8, 10} {
			both(fmt.Sprint(count, " signers"), true, keys[:count], []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}[:count]...)
		}
		both("one signer twice", true, [][]byte{keys[1], keys[1]}, 1, 1)
		both("nobody", false, nil)
		both("a signature is missing", false, keys[:3], 0, 1)
		both("a key is missing", false, keys[:2], 0, 1, 2)
		both("a key at infinity", false, [][]byte{keys[0], g1.infinity()}, 0)
		both("a malformed key", false, [][]byte{keys[0], nil}, 0)
		both("stray parts that cancel", false, stray, 0, 1)
		fast.addLists("a sum at infinity", false, opposite, messages[:1], g2.infinity())
		distinct.addLists("pairings that cancel", true, opposite, [][]byte{messages[1], messages[1]}, g2.infinity())
		distinct.addLists("no signature", false, opposite, [][]byte{messages[1], messages[1]}, nil)
		distinct.addLists("messages out of order", false, keys[:2], [][]byte{messages[1], messages[0]}, g2.sum(onOwn[:2]...))
		distinct.addLists("a message too many", false, keys[:1], messages[:2], onOwn[0])
		distinct.addLists("a message too few", false, keys[:2], messages[:1], onOwn[0])
		r.expectFastVerdicts(&fast)
		r.expectAggregateVerdicts(&distinct)
	})
}

func (suite) BLSCallsRefuseBadInput(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		c, one, two, groups := r.s.Crypto(), make([][]byte, 1), make([][]byte, 2), make([][][]byte, 2)
		r.fails(errOf(c.VerifyBLS(one, two, two)), "VerifyBLS", gpu.ErrInvalidArgument, "1 keys for 2")
		r.fails(errOf(c.BatchVerifyBLS(two, two, one)), "BatchVerifyBLS", gpu.ErrInvalidArgument, "1 signatures for 2")
		r.fails(errOf(c.FastAggregateVerifyBLS(groups, one, one)), "FastAggregateVerifyBLS", gpu.ErrInvalidArgument)
		r.fails(errOf(c.BatchFastAggregateVerifyBLS(groups, two, one)), "BatchFastAggregateVerifyBLS", gpu.ErrInvalidArgument)
		r.fails(errOf(c.AggregateVerifyBLS(groups, groups[:1], one)), "AggregateVerifyBLS", gpu.ErrInvalidArgument)
		if verdicts, err := c.BatchVerifyBLS(nil, nil, nil); err != nil || len(verdicts) != 0 {
			r.Errorf("an empty batch gave %v, %v", verdicts, err)
		}
		ctx, cancel := context.WithCancel(r.Context())
		cancel()
		ended := r.s.WithContext(ctx).Crypto()
		r.fails(errOf(ended.VerifyBLS(one, one, one)), "VerifyBLS", context.Canceled)
		r.fails(errOf(ended.AggregateBLSKeys(nil)), "AggregateBLSKeys", context.Canceled)
	})
}

type blsVector struct {
	signatureVector
	PKs, Msgs, Sigs []hexBytes
	Error           bool
}

func plainBytes(lists []hexBytes) (plain [][]byte) {
	for _, list := range lists {
		plain = append(plain, list)
	}
	return plain
}

func runBLSVerifyVectors(r *rig, file vectorFile) {
	r.needFullTier()
	r.expectBLSVerdicts(r.signatureVectors(file))
}

func runBLSFastAggregateVectors(r *rig, file vectorFile) {
	r.needFullTier()
	var b aggregateBatch
	for _, c := range decodeAll[blsVector](r, file) {
		b.addLists(c.ID, c.Valid, plainBytes(c.PKs), [][]byte{c.Msg}, c.Sig)
	}
	r.expectFastVerdicts(&b)
}

func runBLSAggregateVerifyVectors(r *rig, file vectorFile) {
	r.needFullTier()
	var b aggregateBatch
	for _, c := range decodeAll[blsVector](r, file) {
		b.addLists(c.ID, c.Valid, plainBytes(c.PKs), plainBytes(c.Msgs), c.Sig)
	}
	r.expectAggregateVerdicts(&b)
}

func runBLSAggregateVectors(r *rig, file vectorFile) {
	r.needFullTier()
	cases := decodeAll[blsVector](r, file)
	var groups [][][]byte
	for _, c := range cases {
		groups = append(groups, plainBytes(c.Sigs))
	}
	for i, got := range r.aggregates(blsSignatureCurve(), groups) {
		if c := cases[i]; (got.Err != nil) != c.Error || !bytes.Equal(got.Point, c.Sig) {
			r.Errorf("%s: got %x, %v", c.ID, got.Point, got.Err)
		}
	}
}
