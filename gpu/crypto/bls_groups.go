package crypto

import (
	"bytes"

	bls12381 "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"

	"github.com/puregpu/puregpu/internal/kernels/bls"
	"github.com/puregpu/puregpu/internal/kernels/bls/gen"
	"github.com/puregpu/puregpu/internal/kernels/curve"
)

// gnark-crypto's affine points, whose zero value is infinity.
type (
	g1Point = bls12381.G1Affine
	g2Point = bls12381.G2Affine
)

// blsGroup is G1 or G2, with points of the type A.
type blsGroup[A any] struct {
	noun           string
	allowsInfinity bool
	decode         func(encoding []byte) (A, bls.Status)
	encode         func(*A) []byte
	add            func([]A) A
	kernels        blsKernels[A]
}

// These are functions, so that a program links only the kernels that it calls.

func blsKeys() *blsGroup[g1Point] {
	return &blsGroup[g1Point]{
		noun:   "key",
		decode: func(encoding []byte) (g1Point, bls.Status) { return decodePoint[g1Point](encoding, bls.G1Size) },
		encode: func(p *g1Point) []byte { return new(p.Bytes())[:] },
		add:    addPoints[g1Point, bls12381.G1Jac],
		kernels: &groupKernels[g1Point, fp.Element, *fp.Element, curve.BLS12381G1]{
			bls.G1Size, curve.BLS12381G1Shape{}.SubgroupScalar(), gen.DecodeG1, gen.CombineG1,
		},
	}
}

func blsSignatures() *blsGroup[g2Point] {
	return &blsGroup[g2Point]{
		noun: "signature", allowsInfinity: true,
		decode: func(encoding []byte) (g2Point, bls.Status) { return decodePoint[g2Point](encoding, bls.G2Size) },
		encode: func(p *g2Point) []byte { return new(p.Bytes())[:] },
		add:    addPoints[g2Point, bls12381.G2Jac],
		kernels: &groupKernels[g2Point, bls12381.E2, *bls12381.E2, curve.BLS12381G2]{
			bls.G2Size, curve.BLS12381G2Shape{}.SubgroupScalar(), gen.DecodeG2, gen.CombineG2,
		},
	}
}

func decodePoint[A any, Methods interface {
	*A
	SetBytes([]byte) (int, error)
	IsInfinity() bool
}](encoding []byte, size int) (point A, _ bls.Status) {
	if len(encoding) != size {
		return point, bls.Malformed
	}
	var decoded A
	if _, err := Methods(&decoded).SetBytes(encoding); err != nil {
		if bls12381.NewDecoder(bytes.NewReader(encoding), bls12381.NoSubgroupChecks()).Decode(&decoded) != nil {
			return point, bls.Malformed
		}
		return point, bls.OutsideSubgroup
	}
	if Methods(&decoded).IsInfinity() {
		return decoded, bls.Infinity
	}
	return decoded, bls.Finite
}

func addPoints[A, J any, Affine interface {
	*A
	FromJacobian(*J) *A
}, Jacobian interface {
	*J
	FromAffine(*A) *J
	AddMixed(*A) *J
}](points []A) A {
	if len(points) == 1 {
		return points[0]
	}
	sum := Jacobian(new(J))
	sum.FromAffine(&points[0])
	for i := 1; i < len(points); i++ {
		sum.AddMixed(&points[i])
	}
	return *Affine(new(A)).FromJacobian(sum)
}

// sumOnHost is blsKernels.Sum on the CPU.
func (g *blsGroup[A]) sumOnHost(site blsSite, carried A, encodings [][]byte, levels [][]bls.Task) ([]A, []bls.Status, error) {
	points, statuses := make([]A, 1+len(encodings)), make([]bls.Status, len(encodings))
	points[0] = carried
	err := site.onAllCores(len(encodings), func(i int) { points[1+i], statuses[i] = g.decode(encodings[i]) })
	for ; len(levels) > 0 && err == nil; levels = levels[1:] {
		tasks, sums := levels[0], make([]A, len(levels[0]))
		err = site.onAllCores(len(tasks), func(i int) { sums[i] = g.add(points[tasks[i].First:tasks[i].End]) })
		points = sums
	}
	return points, statuses, err
}
