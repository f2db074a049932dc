package lattice

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/mldsa"
	"github.com/puregpu/puregpu/internal/kernels/mldsa/gen"
	"github.com/puregpu/puregpu/internal/kernels/pq"
	"github.com/puregpu/puregpu/internal/kernels/pqring"
)

const (
	// maxTries is the most attempts that a message gets in one round. Nineteen messages in twenty need no more.
	maxTries = 16
	// minSlots is the attempts that a device makes in about the time of one.
	minSlots = 256
)

// dsaSigning makes attempts in rounds. As fewer messages are left, each gets more attempts at
// once, which keeps the device full. The first that is accepted counts, as in the standard's loop.
type dsaSigning struct {
	*dsaSet
	mldsa.Attempts
	w     *workspace
	slots int
	// These are for each item.
	mu, maskSeed pq.Field
	// These are for each attempt: its item, its κ, and its challenge.
	owners, nonces, ternary pq.Field
	signed                  pq.Field
}

func (s *dsaSet) signOnDevice(w *workspace) pipeline {
	key, matrix, secrets := s.splitPrivateKey(w.key), w.perKey(polynomials(s.K*s.L)), w.perKey(polynomials(s.L+2*s.K))
	g := &dsaSigning{dsaSet: s, w: w, slots: max(w.capacity, min(maxTries*w.capacity, minSlots))}
	perAttempt := func(size int) pq.Field { return w.field(g.slots, size) }
	table := func() pq.Field { return w.forAll(wordSize * g.slots) }
	g.mu, g.maskSeed, g.ternary = w.perItem(longSeedSize), w.perItem(longSeedSize), perAttempt(packed(1, mldsa.Ternary().Bits))
	g.owners, g.nonces, g.signed = table(), table(), table()
	g.Attempts = mldsa.Attempts{
		Matrix: matrix.Through(g.owners), Secrets: secrets.Through(g.owners), Y: perAttempt(polynomials(s.L)), C: perAttempt(polynomials(1)),
		Mask: perAttempt(s.responseSize()), W: perAttempt(polynomials(s.K)), W1: perAttempt(packed(s.K, s.Commitment().Bits)),
		Candidate: perAttempt(s.challengeSize + s.responseSize()), Hints: perAttempt(packed(s.K, 1)), Weight: perAttempt(wordSize),
	}
	g.Z = g.Candidate.Part(s.challengeSize, s.responseSize())
	rnd := w.randomness
	if rnd.Words == 0 {
		rnd = w.result.Part(0, seedSize) // it is still zeros when it is read
	}
	return pipeline{
		ring: dsaRing(),
		expandKeys: func() {
			expanded := split(secrets, polynomials(s.L+s.K), polynomials(s.K))
			w.sampleMatrix(w.keyCount, matrix, key.rho, s.K, s.L, false)
			w.expand(w.keyCount, pqring.Expansion{To: expanded[0], From: key.secrets, Encoding: s.Secret(), Faults: w.keyFault, Most: 2 * s.Eta})
			w.expand(w.keyCount, pqring.Expansion{To: expanded[1], From: key.t0, Encoding: mldsa.T0()})
		},
		run: func() {
			w.shake256(w.withMessage(hashOf(w.count, g.mu, key.tr)))
			w.shake256(hashOf(w.count, g.maskSeed, key.k, rnd, g.mu))
			g.signAll()
		},
	}
}

func (g *dsaSigning) signAll() {
	var pending []uint32
	for i, err := range g.w.errs {
		if err == nil {
			pending = append(pending, uint32(i))
		}
	}
	for made := 0; len(pending) > 0 && made < maxAttempts && g.w.err == nil; {
		tries := min(g.slots/len(pending), maxTries, maxAttempts-made)
		g.schedule(pending, made, tries)
		g.attempt(len(pending) * tries)
		pending, made = g.accept(pending, tries), made+tries
	}
	for _, i := range pending {
		if g.w.err == nil {
			g.w.errs[i] = ErrInvalidKey
		}
	}
}

// tableSpan returns the first entries of a table of words.
func (w *workspace) tableSpan(table pq.Field, entries int) device.Span {
	return w.span(table, 1).Range(0, wordSize*entries)
}

func (g *dsaSigning) schedule(pending []uint32, made, tries int) {
	w, owners, nonces := g.w, make([]uint32, len(pending)*tries), make([]uint32, len(pending)*tries)
	for slot := range owners {
		owners[slot], nonces[slot] = pending[slot/tries], uint32(made+slot%tries)*g.L
	}
	w.try(func() error { return w.q.Write(w.tableSpan(g.owners, len(owners)), device.Bytes(owners)) })
	w.try(func() error { return w.q.Write(w.tableSpan(g.nonces, len(nonces)), device.Bytes(nonces)) })
}

func (g *dsaSigning) attempt(count int) {
	w, seed := g.w, g.Candidate.Part(0, g.challengeSize)
	mask := numbered(hashOf(count, g.Mask, g.maskSeed.Through(g.owners)), g.L, 0, 2)
	mask.Nonces = pq.Field{Start: g.nonces.Start, Stride: 1, Words: 1}
	w.shake256(mask)
	w.expand(count, pqring.Expansion{To: g.Y, From: g.Mask, Encoding: g.Response()})
	w.try(func() error {
		return gen.Commit(w.q, groups(count, g.K), w.memory, w.roots, w.ring.Ring, g.Params, g.Attempts)
	})
	w.shake256(hashOf(count, seed, g.mu.Through(g.owners), g.W1))
	g.challenge(w, count, g.C, g.ternary, seed)
	w.zero(g.Weight, count)
	w.try(func() error {
		return gen.Respond(w.q, groups(count, g.L+g.K), w.memory, w.roots, w.ring.Ring, g.Params, g.Attempts)
	})
}

// accept stores the round's signatures, and returns the items that still have none.
func (g *dsaSigning) accept(pending []uint32, tries int) []uint32 {
	w, signed, left := g.w, make([]uint32, len(pending)), pending[:0]
	w.try(func() error {
		return gen.Accept(w.q, groups(len(pending), 1), w.memory, g.Params, g.Attempts, w.result.Through(g.owners), g.signed, uint32(tries))
	})
	w.try(func() error { return w.q.Read(device.Bytes(signed), w.tableSpan(g.signed, len(signed))) })
	for n, i := range pending {
		if signed[n] == 0 {
			left = append(left, i)
		}
	}
	return left
}
