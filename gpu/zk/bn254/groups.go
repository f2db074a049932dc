package bn254

import (
	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fp"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/curves"
	"github.com/puregpu/puregpu/internal/kernels/msm/gen"
	"github.com/puregpu/puregpu/internal/sealed"
)

type (
	// G1Group is the operations in G1.
	G1Group = zk.Group[bn254.G1Affine, fr.Element]
	// G2Group is the operations in G2.
	G2Group = zk.Group[bn254.G2Affine, fr.Element]
	// G1Bases is points of G1 on a device.
	G1Bases = zk.Bases[bn254.G1Affine]
	// G2Bases is points of G2 on a device.
	G2Bases = zk.Bases[bn254.G2Affine]
)

// G1 returns the operations in G1 on a session. Its encoding is EIP-196's.
func G1(o zk.Ops) G1Group {
	return G1Group(sealed.NewGroup(o.Queue(), curves.FromGnark[fp.Element, bn254.G1Jac](curves.Description[bn254.G1Affine, fr.Element]{
		Name: "BN254's G1", Scalars: field(), Encoding: curves.EncodingOf[fp.Element](fp.Modulus(), 32, 0, 1),
	}, curves.KernelsOf(1, gen.AccumulateBN254G1, gen.ReduceBN254G1, gen.MultiplyBN254G1))))
}

// G2 returns the operations in G2 on a session. Its encoding is EIP-197's, which puts imaginary parts first.
func G2(o zk.Ops) G2Group {
	return G2Group(sealed.NewGroup(o.Queue(), curves.FromGnark[bn254.E2, bn254.G2Jac](curves.Description[bn254.G2Affine, fr.Element]{
		Name: "BN254's G2", Scalars: field(), Encoding: curves.EncodingOf[fp.Element](fp.Modulus(), 32, 1, 0, 3, 2),
		Subgroup: curves.SubgroupTest[bn254.G2Affine]{Scalar: fr.Modulus()},
	}, curves.KernelsOf(3, gen.AccumulateBN254G2, gen.ReduceBN254G2, gen.MultiplyBN254G2))))
}
