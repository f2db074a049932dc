// Package groth16 makes Groth16 proofs on BN254 from gnark's constraint systems, proving keys and witnesses.
// gnark verifies them. It is a module of its own, so that only its users depend on gnark.
//
// The transforms and the five sums of points run on a session's device. Solving the
// constraints, which gnark does, and blinding the proof are host steps.
//
// The code has not been audited, and does not promise constant time.
package groth16

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"

	curve "github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark/backend/groth16"
	groth16bn254 "github.com/consensys/gnark/backend/groth16/bn254"
	"github.com/consensys/gnark/constraint"
	cs "github.com/consensys/gnark/constraint/bn254"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

// Prover is a circuit whose proving key stays on a device. It is safe for concurrent use.
type Prover struct {
	session *gpu.Session
	system  *cs.R1CS
	domain  *bn254.Domain
	// vanishingInverse is 1/(Xⁿ - 1), which has one value on the domain's coset.
	vanishingInverse fr.Element

	alpha, beta, delta curve.G1Affine
	beta2, delta2      curve.G2Affine
	a, b, private, z   *bn254.G1Bases
	b2                 *bn254.G2Bases
	// inA and inB list the wires that a and b have a point for.
	inA, inB []int
}

// Options says what a device keeps.
type Options struct {
	// Precompute is that of [zk.BasesOptions]. It multiplies the key's size on the device.
	Precompute int
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", gpu.ErrInvalidArgument, fmt.Sprintf(format, args...))
}

// NewProver copies a key to the device, after which the caller may drop it. It keeps the constraint system.
// A circuit with commitments, which gnark's range checks and lookups use, is ErrNotSupported.
//
// The key's points must be on their curves. Testing each for G2 is left to the key's ReadFrom.
func NewProver(s *gpu.Session, system constraint.ConstraintSystem, key groth16.ProvingKey, options Options) (*Prover, error) {
	q := s.Queue().For("NewProver")
	r1cs, _ := system.(*cs.R1CS)
	pk, _ := key.(*groth16bn254.ProvingKey)
	if err := cmp.Or(q.Err(), checkCircuit(r1cs, pk)); err != nil {
		return nil, q.Fail(err)
	}
	p := &Prover{
		session: s, system: r1cs, inA: finite(pk.InfinityA), inB: finite(pk.InfinityB),
		alpha: pk.G1.Alpha, beta: pk.G1.Beta, delta: pk.G1.Delta, beta2: pk.G2.Beta, delta2: pk.G2.Delta,
	}
	if err := p.load(pk, zk.BasesOptions{Precompute: options.Precompute, SkipSubgroupCheck: true}); err != nil {
		return nil, q.Fail(errors.Join(err, p.Close()))
	}
	return p, nil
}

func checkCircuit(r1cs *cs.R1CS, pk *groth16bn254.ProvingKey) error {
	if r1cs == nil || r1cs.Type != constraint.SystemR1CS {
		return invalid("the constraint system is no R1CS over BN254")
	} else if pk == nil {
		return invalid("the proving key is not Groth16's on BN254")
	}
	if commitments, _ := r1cs.CommitmentInfo.(constraint.Groth16Commitments); len(commitments) > 0 || len(pk.CommitmentKeys) > 0 {
		return fmt.Errorf("%w: the circuit has commitments", gpu.ErrNotSupported)
	}
	private := r1cs.GetNbSecretVariables() + r1cs.GetNbInternalVariables()
	wires, size := r1cs.GetNbPublicVariables()+private, pk.Domain.Cardinality
	if len(pk.InfinityA) != wires || len(pk.InfinityB) != wires || len(pk.G1.K) != private ||
		size < uint64(r1cs.GetNbConstraints()) || uint64(len(pk.G1.Z)) < size-1 {
		return invalid("the proving key is not for a circuit of %d constraints and %d wires, %d of them private", r1cs.GetNbConstraints(), wires, private)
	}
	return nil
}

func finite(atInfinity []bool) (wires []int) {
	for wire, infinite := range atInfinity {
		if !infinite {
			wires = append(wires, wire)
		}
	}
	return wires
}

func (p *Prover) load(pk *groth16bn254.ProvingKey, options zk.BasesOptions) (err error) {
	if len(pk.G1.A) != len(p.inA) || len(pk.G1.B) != len(p.inB) || len(pk.G2.B) != len(p.inB) {
		return invalid("the proving key's points do not match its flags for infinity")
	}
	g1, g2, size := bn254.G1(p.session.ZK()), bn254.G2(p.session.ZK()), int(pk.Domain.Cardinality)
	if p.domain, err = g1.Scalars().NewDomain(size); err != nil {
		return err
	} else if p.domain.Root() != pk.Domain.Generator {
		return invalid("the proving key's root of unity is not gnark's")
	}
	p.vanishingInverse.Exp(p.domain.Shift(), big.NewInt(int64(size))).Sub(&p.vanishingInverse, new(fr.One())).Inverse(&p.vanishingInverse)

	if !p.alpha.IsOnCurve() || !p.beta.IsOnCurve() || !p.delta.IsOnCurve() || !p.beta2.IsOnCurve() || !p.delta2.IsOnCurve() {
		return fmt.Errorf("the proving key's α, β or δ: %w", zk.ErrNotOnCurve)
	} else if p.delta.IsInfinity() || p.delta2.IsInfinity() {
		return invalid("the proving key's δ is infinity, which would leave proofs unblinded")
	}
	for _, list := range []struct {
		name   string
		bases  **bn254.G1Bases
		points []curve.G1Affine
	}{{"A", &p.a, pk.G1.A}, {"B", &p.b, pk.G1.B}, {"K", &p.private, pk.G1.K}, {"Z", &p.z, pk.G1.Z[:size-1]}} {
		if *list.bases, err = g1.NewBases(list.points, options); err != nil {
			return fmt.Errorf("the proving key's G1.%s: %w", list.name, err)
		}
	}
	if p.b2, err = g2.NewBases(pk.G2.B, options); err != nil {
		return fmt.Errorf("the proving key's G2.B: %w", err)
	}
	return nil
}

// Keep marks the prover to outlive the scope that it was made in, and returns it.
func (p *Prover) Keep() *Prover {
	if p != nil {
		p.domain.Keep()
		p.b2.Keep()
		for _, bases := range []*bn254.G1Bases{p.a, p.b, p.private, p.z} {
			bases.Keep()
		}
	}
	return p
}

// Close frees the device's copy of the key. Closing twice does nothing.
func (p *Prover) Close() error {
	if p == nil {
		return nil
	}
	return errors.Join(p.domain.Close(), p.a.Close(), p.b.Close(), p.private.Close(), p.z.Close(), p.b2.Close())
}
