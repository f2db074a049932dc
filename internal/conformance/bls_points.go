package conformance

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"testing"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/crypto"
)

// blsCurve is the curve of G1 or of G2, on compressed points that need not lie in the subgroup.
type blsCurve struct {
	noun      string
	generator []byte
	// cofactor has the coefficients of a polynomial in the seed, from the top, and then a divisor.
	cofactor    []int64
	smallPrimes []int64
	aggregate   func(gpu.CryptoOps, [][][]byte) ([]crypto.BLSAggregate, error)
	onCurve     func(encoding []byte) bool
	times       func(encoding []byte, k *big.Int) []byte
	sum         func(encodings ...[]byte) []byte
}

func blsKeyCurve() *blsCurve {
	_, _, generator, _ := bls12381.Generators()
	c := &blsCurve{noun: "key", cofactor: []int64{1, -2, 1, 3}, smallPrimes: []int64{3, 11, 10177}, aggregate: gpu.CryptoOps.AggregateBLSKeys}
	return withArithmetic(c, &generator)
}

func blsSignatureCurve() *blsCurve {
	_, _, _, generator := bls12381.Generators()
	c := &blsCurve{noun: "signature", cofactor: []int64{1, -4, 5, 0, -4, 6, -4, -4, 13, 9}, smallPrimes: []int64{13, 23, 2713}, aggregate: gpu.CryptoOps.AggregateBLSSignatures}
	return withArithmetic(c, &generator)
}

func withArithmetic[A any, Point interface {
	*A
	Add(a, b *A) *A
}](c *blsCurve, generator Point) *blsCurve {
	encode := func(p Point) []byte {
		var encoded bytes.Buffer
		_ = bls12381.NewEncoder(&encoded).Encode(p) // a buffer takes every write
		return encoded.Bytes()
	}
	decode := func(encoding []byte) Point {
		p := Point(new(A))
		if bls12381.NewDecoder(bytes.NewReader(encoding), bls12381.NoSubgroupChecks()).Decode(p) != nil {
			return nil
		}
		return p
	}
	c.generator, c.onCurve = encode(generator), func(encoding []byte) bool { return decode(encoding) != nil }
	c.sum = func(encodings ...[]byte) []byte {
		sum := Point(new(A))
		for _, encoding := range encodings {
			sum.Add(sum, decode(encoding))
		}
		return encode(sum)
	}
	// The library's own product holds only within the subgroup.
	c.times = func(encoding []byte, k *big.Int) []byte {
		sum, p := Point(new(A)), decode(encoding)
		for i := k.BitLen() - 1; i >= 0; i-- {
			if sum.Add(sum, sum); k.Bit(i) == 1 {
				sum.Add(sum, p)
			}
		}
		return encode(sum)
	}
	return c
}

func (c *blsCurve) infinity() []byte { return c.sum() }

func (c *blsCurve) randomMember(r *rig) []byte {
	return c.times(c.generator, big.NewInt(1+r.random.Int64N(1<<20)))
}

func negatedPoint(encoding []byte) []byte { return withByte(encoding, 0, encoding[0]^0x20) }

func withByte(encoding []byte, at int, value byte) []byte {
	changed := slices.Clone(encoding)
	changed[at] = value
	return changed
}

// randomX returns an encoding that is canonical, and lies on the curve or not.
func (c *blsCurve) randomX(r *rig, onCurve bool) []byte {
	for {
		encoding := r.randomBytes(len(c.generator))
		encoding[len(encoding)-fp.Bytes] &= 0x0f
		if encoding[0] = encoding[0]&0x2f | 0x80; c.onCurve(encoding) == onCurve {
			return encoding
		}
	}
}

func (c *blsCurve) pointOfOrder(r *rig, prime int64) []byte {
	order, seed, last := new(big.Int), new(big.Int).SetUint64(0xd201000000010000), len(c.cofactor)-1
	for _, coefficient := range c.cofactor[:last] {
		order.Sub(big.NewInt(coefficient), order.Mul(order, seed))
	}
	order.Mul(order.Div(order, big.NewInt(c.cofactor[last])), fr.Modulus())
	for new(big.Int).Mod(order, big.NewInt(prime)).Sign() == 0 {
		order.Div(order, big.NewInt(prime))
	}
	for range 40 {
		if p := c.times(c.randomX(r, true), order); !bytes.Equal(p, c.infinity()) && bytes.Equal(c.times(p, big.NewInt(prime)), c.infinity()) {
			return p
		}
	}
	r.Fatalf("no point has the order %d", prime)
	return nil
}

// plusModulus adds p to one part of x, and reports whether that stays clear of the flags.
func plusModulus(encoding []byte, at int) ([]byte, bool) {
	changed := slices.Clone(encoding)
	part := changed[at:][:fp.Bytes]
	part[0] &= 0x1f
	n := new(big.Int).SetBytes(part)
	n.Add(n, fp.Modulus()).FillBytes(part)
	part[0] |= encoding[at] & 0xe0
	return changed, n.BitLen() <= fp.Bits
}

// hasSecondForm reports whether every part of x could be written with p added.
func hasSecondForm(encoding []byte) bool {
	_, first := plusModulus(encoding, 0)
	_, last := plusModulus(encoding, len(encoding)-fp.Bytes)
	return first && last
}

type badPoint struct {
	name, reason string
	encoding     []byte
}

// badForms returns what must be refused. Most would pass for the valid point, which has a second form, if a check were missing.
func (c *blsCurve) badForms(r *rig, valid []byte) (bad []badPoint) {
	malformed := func(name string, encoding []byte) {
		bad = append(bad, badPoint{name, "is no compressed point", encoding})
	}
	outside := func(name string, encoding []byte) {
		bad = append(bad, badPoint{name, "is outside the subgroup", encoding})
	}
	infinity, last := c.infinity(), len(valid)-1
	malformed("nothing", nil)
	malformed("a byte short", valid[:last])
	malformed("a byte long", append(slices.Clone(valid), 0))
	malformed("twice the length", slices.Concat(valid, valid))
	malformed("off the curve", c.randomX(r, false))
	malformed("infinity with a low bit", withByte(infinity, last, 1))
	malformed("infinity with a high bit", withByte(infinity, 0, 0xd0))
	for flags := range byte(8) {
		if flags&6 != 4 {
			malformed(fmt.Sprintf("the flags %03b", flags), withByte(valid, 0, valid[0]&0x1f|flags<<5))
		}
		if flags&6 != 4 && flags != 6 {
			malformed(fmt.Sprintf("the flags %03b on 0", flags), withByte(infinity, 0, flags<<5))
		}
	}
	for at := 0; at < len(valid); at += fp.Bytes {
		past, _ := plusModulus(valid, at)
		malformed(fmt.Sprint("p added at byte ", at), past)
		past, _ = plusModulus(infinity, at)
		malformed(fmt.Sprint("infinity with p at byte ", at), past)
		for flag := byte(0x20); at > 0 && flag != 0; flag <<= 1 {
			malformed("a flag in the second part", withByte(valid, at, valid[at]|flag))
			malformed("infinity with a flag in the second part", withByte(infinity, at, flag))
		}
	}
	outside("a random point", c.randomX(r, true))
	for _, prime := range c.smallPrimes {
		small := c.pointOfOrder(r, prime)
		outside(fmt.Sprint("the order ", prime), small)
		outside(fmt.Sprint("moved by a point of order ", prime), c.sum(valid, small))
	}
	if c.noun == "key" {
		bad = append(bad, badPoint{"infinity", "is at infinity", infinity})
	}
	return bad
}

func (r *rig) aggregates(c *blsCurve, groups [][][]byte) []crypto.BLSAggregate {
	r.Helper()
	before := r.s.Stats().Launches
	got, err := c.aggregate(r.s.Crypto(), groups)
	if r.ok(err); len(got) != len(groups) {
		r.Fatalf("got %d sums for %d groups", len(got), len(groups))
	}
	if r.s.Backend() != gpu.CPU && r.s.Stats().Launches == before {
		r.Error("nothing ran on the device")
	}
	return got
}

func (suite) BLSSumsAgreeWithTheLibrary(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, c := range []*blsCurve{blsKeyCurve(), blsSignatureCurve()} {
			p, q := c.randomMember(r), c.randomMember(r)
			groups := [][][]byte{
				{p}, {negatedPoint(p)}, {p, p}, {p, negatedPoint(p)}, {p, negatedPoint(p), q}, {p, q, c.sum(p, q)},
				slices.Repeat([][]byte{p}, 16), slices.Concat(slices.Repeat([][]byte{p}, 8), slices.Repeat([][]byte{negatedPoint(p)}, 8)),
			}
			if infinity := c.infinity(); c.noun == "signature" {
				groups = append(groups, [][]byte{infinity}, [][]byte{infinity, infinity}, [][]byte{infinity, p, infinity, q})
			}
			for _, size := range []int{7, 8, 9, 65} {
				group := make([][]byte, size)
				for i := range group {
					group[i] = c.randomMember(r)
				}
				groups = append(groups, group)
			}
			for i, got := range r.aggregates(c, groups) {
				if want := c.sum(groups[i]...); got.Err != nil || !bytes.Equal(got.Point, want) {
					r.Errorf("group %d of %ss: got %x, %v; want %x", i, c.noun, got.Point, got.Err, want)
				}
			}
		}
	})
}
