package groth16

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/parallel"
	"github.com/consensys/gnark/backend"
	"github.com/consensys/gnark/backend/groth16"
	groth16bn254 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

// Prove is gnark's groth16.Prove on a session. It copies the key for one proof: for more, keep a [Prover].
func Prove(s *gpu.Session, system constraint.ConstraintSystem, key groth16.ProvingKey, w witness.Witness, options ...backend.ProverOption) (groth16.Proof, error) {
	p, err := NewProver(s, system, key, Options{})
	if err != nil {
		return nil, err
	}
	proof, err := p.Prove(s.Queue().Context(), w, options...)
	return proof, cmp.Or(err, p.Close())
}

// Prove returns a proof for a full witness, blinded from crypto/rand. Of gnark's options, the solver's apply.
//
// Each call has a stream of its own, and stops when ctx ends, though not within the solver.
// The device memory that held the witness, and the solver's result, are wiped.
func (p *Prover) Prove(ctx context.Context, w witness.Witness, options ...backend.ProverOption) (groth16.Proof, error) {
	if p == nil || p.system == nil {
		return nil, &gpu.Error{Op: "Prove", Err: invalid("the prover was not made by NewProver")}
	} else if ctx == nil {
		return nil, &gpu.Error{Op: "Prove", Err: invalid("the context is nil")}
	}
	view := p.session.WithContext(ctx)
	q := view.Queue().For("Prove")
	if err := q.Err(); err != nil {
		return nil, err
	}
	solution, err := p.solve(w, options)
	if err != nil {
		return nil, q.Fail(err)
	}
	defer wipe(solution.W, solution.A, solution.B, solution.C)

	stream, err := view.NewStream()
	if err != nil {
		return nil, err
	}
	var sums sums
	err = view.WithStream(stream).Scope(func(s *gpu.Session) (err error) {
		sums, err = p.sum(zk.On(s.Queue().Secret()), solution)
		return err
	})
	if err = cmp.Or(err, stream.Close()); err != nil {
		return nil, err
	}
	proof, err := p.blind(sums)
	if err != nil {
		return nil, q.Fail(err)
	}
	return proof, nil
}

func wipe(secrets ...[]fr.Element) {
	for _, secret := range secrets {
		parallel.Execute(len(secret), func(start, end int) { clear(secret[start:end]) })
	}
}

func (p *Prover) solve(w witness.Witness, options []backend.ProverOption) (*cs.R1CSSolution, error) {
	if w == nil {
		return nil, invalid("the witness is nil")
	} else if _, ok := w.Vector().(fr.Vector); !ok {
		return nil, invalid("the witness is not over BN254")
	} else if slices.ContainsFunc(options, func(option backend.ProverOption) bool { return option == nil }) {
		return nil, invalid("an option is nil")
	}
	config, err := backend.NewProverConfig(options...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", gpu.ErrInvalidArgument, err)
	}
	solution, err := p.system.Solve(w, config.SolverOpts...)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", gpu.ErrInvalidArgument, err)
	}
	return solution.(*cs.R1CSSolution), nil
}

// sums is the key's lists of points, each weighted by its wires or, for z, by the quotient.
type sums struct {
	a, b, private, z [1]curve.G1Affine
	b2               [1]curve.G2Affine
}

func (p *Prover) sum(o zk.Ops, solution *cs.R1CSSolution) (s sums, err error) {
	// The quotient is queued first, so that the device works on it while the host picks wires.
	quotient, err := p.quotient(bn254.On(o).Resident(), solution)
	if err != nil {
		return s, err
	}
	ofA, ofB := pick(solution.W, p.inA), pick(solution.W, p.inB)
	defer wipe(ofA, ofB)
	g1 := bn254.G1(o)
	forBoth, err := g1.Scalars().Upload(ofB)
	if err != nil {
		return s, err
	}
	for _, step := range []func() error{
		func() error { return g1.FixedMSM(s.a[:], p.a, ofA) },
		func() error {
			return g1.FixedMSM(s.private[:], p.private, solution.W[p.system.GetNbPublicVariables():])
		},
		func() error { return g1.FixedMSMVector(s.z[:], p.z, quotient) },
		func() error { return g1.FixedMSMVector(s.b[:], p.b, forBoth) },
		func() error { return bn254.G2(o).FixedMSMVector(s.b2[:], p.b2, forBoth) },
	} {
		if err := step(); err != nil {
			return s, err
		}
	}
	return s, nil
}

func pick(values []fr.Element, wires []int) []fr.Element {
	picked := make([]fr.Element, len(wires))
	parallel.Execute(len(wires), func(start, end int) {
		for i := start; i < end; i++ {
			picked[i] = values[wires[i]]
		}
	})
	return picked
}

// quotient returns the n-1 coefficients of (a·b - c)/(Xⁿ - 1), in the key's order, which is bit-reversed.
// On the coset the divisor is a constant, so c is subtracted as coefficients, and six transforms are enough.
func (p *Prover) quotient(f bn254.Resident, solution *cs.R1CSSolution) (*bn254.Vector, error) {
	n := p.domain.Size()
	all, err := f.NewVector(3 * n)
	view := func(start, length int) *bn254.Vector {
		part, _ := all.Slice(start, start+length) // nil only after a failure
		return part
	}
	do := func(step func() error) {
		if err == nil {
			err = step()
		}
	}
	for i, values := range [][]fr.Element{solution.A, solution.B, solution.C} {
		do(func() error { return f.Write(view(i*n, len(values)), values) })
	}
	a, b, c, factors := view(0, n), view(n, n), view(2*n, n), view(0, 2*n)
	do(func() error { return f.InverseNTT(all, all, p.domain, zk.NTTOptions{ReversedOutput: true}) })
	do(func() error {
		return f.NTT(factors, factors, p.domain, zk.NTTOptions{Coset: true, ReversedInput: true})
	})
	do(func() error { return f.Mul(a, a, b) })
	do(func() error { return f.InverseNTT(a, a, p.domain, zk.NTTOptions{Coset: true, ReversedOutput: true}) })
	do(func() error { return f.Sub(a, a, c) })
	do(func() error { return f.Scale(a, a, p.vanishingInverse) })
	return view(0, n-1), err
}

// blind returns A = α + a + rδ, B = β + b + sδ, and C = private + z + sA + r(β + b), in which rsδ has cancelled.
func (p *Prover) blind(sums sums) (*groth16bn254.Proof, error) {
	var blinds [2]fr.Element
	defer clear(blinds[:])
	if err := fr.Vector(blinds[:]).SetRandom(); err != nil {
		return nil, err
	}
	r, s := blinds[0].BigInt(new(big.Int)), blinds[1].BigInt(new(big.Int))
	defer func() { clear(r.Bits()); clear(s.Bits()) }()

	var proof groth16bn254.Proof
	var term curve.G1Affine
	proof.Ar.ScalarMultiplication(&p.delta, r).Add(&proof.Ar, &p.alpha).Add(&proof.Ar, &sums.a[0])
	proof.Bs.ScalarMultiplication(&p.delta2, s).Add(&proof.Bs, &p.beta2).Add(&proof.Bs, &sums.b2[0])
	proof.Krs.Add(&sums.private[0], &sums.z[0])
	proof.Krs.Add(&proof.Krs, term.ScalarMultiplication(&proof.Ar, s))
	proof.Krs.Add(&proof.Krs, term.ScalarMultiplication(term.Add(&p.beta, &sums.b[0]), r))
	if !proof.Bs.IsInSubGroup() { // such a proof could show something of the witness
		return nil, fmt.Errorf("the proving key in G2: %w", zk.ErrOutsideSubgroup)
	}
	return &proof, nil
}
