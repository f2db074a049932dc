package zk

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/algebra"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/curves"
	"github.com/puregpu/puregpu/internal/errs"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Opening is the form of gnark-crypto's kzg.OpeningProof.
type Opening[P, E any] = struct {
	H            P
	ClaimedValue E
}

// KZG is polynomial commitments with gnark-crypto's proofs and verifying keys. The proving key is the
// reference string's points in G1, as [Bases]. It is a small value, safe for concurrent use.
type KZG[P, E comparable, Proof ~Opening[P, E], Key any] sealed.KZG[P, E, Key]

func (k KZG[P, E, Proof, Key]) g1() Group[P, E] { return Group[P, E](sealed.KZG[P, E, Key](k).G1()) }

func (k KZG[P, E, Proof, Key]) pairing() curves.Pairing[P, Key] {
	return sealed.KZG[P, E, Key](k).Pairing()
}

// Commit returns the commitment to a polynomial, whose coefficients start with the constant.
// That is a sum over the key, so [Group.FixedMSM] commits to many, and [Group.FixedMSMVector] to vectors.
func (k KZG[P, E, Proof, Key]) Commit(key *Bases[P], coefficients []E) (P, error) {
	var commitment [1]P
	q, err := k.g1().begin("Commit")
	if err == nil {
		err = q.Fail(k.g1().Scalars().checkRange("coefficients", coefficients...))
	}
	if err == nil {
		err = k.g1().fixedMSM(q, commitment[:], key, curves.Source{Host: device.Bytes(coefficients)}, len(coefficients))
	}
	return commitment[0], err
}

// Open returns a polynomial's value at a point, with its proof.
func (k KZG[P, E, Proof, Key]) Open(key *Bases[P], coefficients []E, point E) (proof Proof, err error) {
	q, err := k.g1().begin("Open")
	if err != nil {
		return proof, err
	}
	if err := k.g1().Scalars().checkRange("coefficients", coefficients...); err != nil {
		return proof, q.Fail(err)
	}
	buffer, err := batch.Upload(q, device.Bytes(coefficients))
	if err != nil {
		return proof, err
	}
	vector := &Vector[E]{k.g1().group().Scalars, buffer, buffer.Span()}
	proof, err = k.open(q, key, vector, point)
	return proof, cmp.Or(err, vector.Close())
}

// OpenVector is Open for coefficients on the device, which it leaves as they are.
func (k KZG[P, E, Proof, Key]) OpenVector(key *Bases[P], coefficients *Vector[E], point E) (proof Proof, err error) {
	q, err := k.g1().begin("OpenVector")
	if err != nil {
		return proof, err
	}
	return k.open(q, key, coefficients, point)
}

func (k KZG[P, E, Proof, Key]) open(q device.Queue, key *Bases[P], coefficients *Vector[E], point E) (proof Proof, err error) {
	f, n := k.g1().Scalars().Resident(), coefficients.Len()
	if err = cmp.Or(f.checkVector("coefficients", coefficients), f.checkRange("the point", point), key.check(q, n)); err != nil || n == 0 {
		return proof, q.Fail(err)
	}
	buffer, err := q.WithScope(nil).Scratch(n * sizeOf[E]())
	if err != nil {
		return proof, err
	}
	divided := &Vector[E]{f.field(), buffer, buffer.Span()}
	defer func() { err = cmp.Or(err, divided.Close()) }()
	var witness [1]P
	var value [1]E
	if err = f.DivideByLinear(divided, coefficients, point); err == nil {
		err = k.g1().fixedMSM(q, witness[:], key, curves.Source{Device: part[E](divided.span, 1, n)}, n-1)
	}
	if err == nil {
		err = q.Read(device.Bytes(value[:]), part[E](divided.span, 0, 1))
	}
	if err != nil {
		return proof, err
	}
	return Proof{witness[0], value[0]}, nil
}

// Verify returns whether each proof opens its commitment at its point. An item with a number out of
// range, or a point outside G1, is false. The key is trusted. Pairings are a host step.
//
// It tests the sum of all items under weights of 128 bits from crypto/rand, and each by itself if that fails.
func (k KZG[P, E, Proof, Key]) Verify(key *Key, commitments []P, proofs []Proof, points []E) ([]bool, error) {
	q, err := k.g1().begin("Verify")
	switch {
	case err != nil:
		return nil, err
	case key == nil || !k.pairing().IsSound(key):
		return nil, q.Fail(errs.BadArgument("the verifying key is nil, or has a point at infinity or off the curve"))
	case len(proofs) != len(commitments) || len(points) != len(commitments):
		return nil, q.Fail(errs.BadShape("there are %d commitments, %d proofs and %d points", len(commitments), len(proofs), len(points)))
	}
	claims, err := k.wellFormed(q, key, commitments, proofs, points)
	if err != nil {
		return nil, err
	}
	var holds []bool
	if len(claims.items) > 1 {
		if holds, err = k.testTogether(q, key, claims); err != nil {
			return nil, err
		}
	}
	if len(holds) == 1 && holds[0] {
		holds = slices.Repeat(holds, len(claims.items))
	} else if holds, err = k.testEach(q, key, claims); err != nil {
		return nil, err
	}
	verdicts := make([]bool, len(commitments))
	for i, item := range claims.items {
		verdicts[item] = holds[i]
	}
	return verdicts, nil
}

// claims has the terms of C + z·H - y·G for each of some items. That sum is H times the secret.
type claims[P, E any] struct {
	items   []int
	points  []P
	scalars []E
}

const termsOfClaim = 3

func (k KZG[P, E, Proof, Key]) wellFormed(q device.Queue, key *Key, commitments []P, proofs []Proof, points []E) (c claims[P, E], _ error) {
	f, pairs, flawed := k.g1().group().Scalars, make([]P, 2*len(proofs)), make([]bool, len(proofs))
	for i, proof := range proofs {
		pairs[2*i], pairs[2*i+1] = commitments[i], Opening[P, E](proof).H
		flawed[i] = f.FirstOutOfRange([]E{points[i], Opening[P, E](proof).ClaimedValue}) >= 0 || k.g1().flaw(pairs, 2*i) != nil || k.g1().flaw(pairs, 2*i+1) != nil
		if flawed[i] {
			clear(pairs[2*i:][:2])
		}
	}
	outside, err := k.g1().outsiders(q, pairs)
	for i, proof := range proofs {
		if !flawed[i] && (outside == nil || !outside[2*i] && !outside[2*i+1]) {
			value := Opening[P, E](proof).ClaimedValue
			c.items, c.points = append(c.items, i), append(c.points, pairs[2*i], pairs[2*i+1], k.pairing().Generator(key))
			c.scalars = append(c.scalars, f.One, points[i], *f.Sub(&value, new(E), &value))
		}
	}
	return c, err
}

func (k KZG[P, E, Proof, Key]) testTogether(q device.Queue, key *Key, c claims[P, E]) ([]bool, error) {
	f, rows, sums := k.g1().group().Scalars, make([]E, 2*len(c.scalars)), make([]P, 2)
	for at := 0; at < len(c.scalars); at += termsOfClaim {
		var weight [1]E
		_, _ = rand.Read(device.Bytes(weight[:])[:16]) // it never fails
		for i := at; i < at+termsOfClaim; i++ {
			f.Mul(&rows[i], &c.scalars[i], &weight[0])
		}
		rows[len(c.scalars)+at+1] = weight[0]
	}
	if err := k.g1().msm(q, sums, c.points, rows); err != nil {
		return nil, err
	}
	return k.pair(q, key, sums[:1], func(int) P { return sums[1] })
}

func (k KZG[P, E, Proof, Key]) testEach(q device.Queue, key *Key, c claims[P, E]) ([]bool, error) {
	sums := make([]P, len(c.items))
	if err := k.g1().msm(q, sums, c.points, c.scalars); err != nil {
		return nil, err
	}
	return k.pair(q, key, sums, func(i int) P { return c.points[i*termsOfClaim+1] })
}

// pair returns whether each sum is the secret times its witness.
func (k KZG[P, E, Proof, Key]) pair(q device.Queue, key *Key, sums []P, witness func(i int) P) ([]bool, error) {
	holds := make([]bool, len(sums))
	return holds, q.CallHost(func(ctx context.Context) error {
		return algebra.Each(ctx, len(sums), 1, func(start, end int) {
			for i := start; i < end; i++ {
				holds[i] = k.pairing().IsSecretTimes(key, sums[i], witness(i))
			}
		})
	})
}
