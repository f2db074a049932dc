package bls12381

import (
	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/internal/curves"
	"github.com/puregpu/puregpu/internal/kernels/curve"
	limbs "github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/internal/kernels/msm/gen"
	"github.com/puregpu/puregpu/internal/sealed"
)

type (
	// G1Group is the operations in G1.
	G1Group = zk.Group[bls12381.G1Affine, fr.Element]
	// G2Group is the operations in G2.
	G2Group = zk.Group[bls12381.G2Affine, fr.Element]
	// G1Bases is points of G1 on a device.
	G1Bases = zk.Bases[bls12381.G1Affine]
	// G2Bases is points of G2 on a device.
	G2Bases = zk.Bases[bls12381.G2Affine]
)

// G1 returns the operations in G1 on a session. Its encoding is EIP-2537's.
func G1(o zk.Ops) G1Group {
	return G1Group(sealed.NewGroup(o.Queue(), curves.FromGnark[fp.Element, bls12381.G1Jac](curves.Description[bls12381.G1Affine, fr.Element]{
		Name: "BLS12-381's G1", Scalars: field(), Encoding: curves.EncodingOf[fp.Element](fp.Modulus(), 64, 0, 1), Subgroup: g1Test(),
	}, curves.KernelsOf(2, gen.AccumulateBLS12381G1, gen.ReduceBLS12381G1, gen.MultiplyBLS12381G1))))
}

// G2 returns the operations in G2 on a session. Its encoding is EIP-2537's.
func G2(o zk.Ops) G2Group {
	return G2Group(sealed.NewGroup(o.Queue(), curves.FromGnark[bls12381.E2, bls12381.G2Jac](curves.Description[bls12381.G2Affine, fr.Element]{
		Name: "BLS12-381's G2", Scalars: field(), Encoding: curves.EncodingOf[fp.Element](fp.Modulus(), 64, 0, 1, 2, 3), Subgroup: g2Test(),
	}, curves.KernelsOf(7, gen.AccumulateBLS12381G2, gen.ReduceBLS12381G2, gen.MultiplyBLS12381G2))))
}

// factors returns the constants of an endomorphism, which are its image of (1, 1), as gnark-crypto's.
func factors[P any, E limbs.Arithmetic[E]](endomorphism func(x, y E) (E, E)) P {
	var one E
	x, y := endomorphism(one.One(), one.One())
	var image [1]P
	copy(device.Bytes(image[:]), device.Bytes([]E{x, y}))
	return image[0]
}

func g1Test() curves.SubgroupTest[bls12381.G1Affine] {
	var shape curve.BLS12381G1Shape
	by := factors[bls12381.G1Affine](shape.Endomorphism)
	return curves.SubgroupTest[bls12381.G1Affine]{Scalar: limbs.ToBig(shape.SubgroupScalar()), Image: func(p bls12381.G1Affine) bls12381.G1Affine {
		p.X.Mul(&p.X, &by.X)
		return p
	}}
}

func g2Test() curves.SubgroupTest[bls12381.G2Affine] {
	var shape curve.BLS12381G2Shape
	by := factors[bls12381.G2Affine](shape.Endomorphism)
	return curves.SubgroupTest[bls12381.G2Affine]{Scalar: limbs.ToBig(shape.SubgroupScalar()), Image: func(p bls12381.G2Affine) bls12381.G2Affine {
		p.X.Conjugate(&p.X).Mul(&p.X, &by.X)
		p.Y.Conjugate(&p.Y).Mul(&p.Y, &by.Y)
		return p
	}}
}
