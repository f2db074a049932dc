package bn254

import (
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"
	"github.com/consensys/gnark-crypto/ecc/bn254/kzg"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Commitments is the operations of KZG.
type Commitments = zk.KZG[bn254.G1Affine, fr.Element, kzg.OpeningProof, kzg.VerifyingKey]

// KZG returns polynomial commitments on a session.
func KZG(o zk.Ops) Commitments {
	g1 := sealed.Group[bn254.G1Affine, fr.Element](G1(o))
	return Commitments(sealed.NewKZG(g1, pairing{}))
}

type pairing struct{}

func (pairing) Generator(key *kzg.VerifyingKey) bn254.G1Affine { return key.G1 }

func (pairing) IsSound(key *kzg.VerifyingKey) bool {
	return !key.G1.IsInfinity() && !key.G2[0].IsInfinity() && !key.G2[1].IsInfinity() && key.G1.IsOnCurve() && key.G2[0].IsOnCurve() && key.G2[1].IsOnCurve()
}

func (pairing) IsSecretTimes(key *kzg.VerifyingKey, product, p bn254.G1Affine) bool {
	holds, err := bn254.PairingCheck([]bn254.G1Affine{product, *p.Neg(&p)}, key.G2[:])
	return holds && err == nil
}
