package bls12381

import (
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/kzg"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/sealed"
)

// Commitments is the operations of KZG.
type Commitments = zk.KZG[bls12381.G1Affine, fr.Element, kzg.OpeningProof, kzg.VerifyingKey]

// KZG returns polynomial commitments on a session.
func KZG(o zk.Ops) Commitments {
	g1 := sealed.Group[bls12381.G1Affine, fr.Element](G1(o))
	return Commitments(sealed.NewKZG(g1, pairing{}))
}

type pairing struct{}

func (pairing) Generator(key *kzg.VerifyingKey) bls12381.G1Affine { return key.G1 }

func (pairing) IsSound(key *kzg.VerifyingKey) bool {
	return !key.G1.IsInfinity() && !key.G2[0].IsInfinity() && !key.G2[1].IsInfinity() && key.G1.IsOnCurve() && key.G2[0].IsOnCurve() && key.G2[1].IsOnCurve()
}

func (pairing) IsSecretTimes(key *kzg.VerifyingKey, product, p bls12381.G1Affine) bool {
	holds, err := bls12381.PairingCheck([]bls12381.G1Affine{product, *p.Neg(&p)}, key.G2[:])
	return holds && err == nil
}
