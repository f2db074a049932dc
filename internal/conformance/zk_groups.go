package conformance

import (
	"math/big"
	"slices"
	"testing"

	blscurve "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfp "github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	bncurve "github.com/consensys/gnark-crypto/ecc/bn254"
	bnfp "github.com/consensys/gnark-crypto/ecc/bn254/fp"
	bnfr "github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/gpu/zk"
	"github.com/puregpu/puregpu/gpu/zk/bls12381"
	"github.com/puregpu/puregpu/gpu/zk/bn254"
)

// groupRig is a test on one group. It knows the logarithm of each point that it makes,
// so its references take no sum of points, and owe nothing to the CPU's way of making one.
type groupRig[P, E comparable] struct {
	*rig
	g     zk.Group[P, E]
	on    func(zk.Ops) zk.Group[P, E]
	field *fieldRig[E]
	// points returns the generator times each logarithm.
	points func(logs ...E) []P
	// outsiders are on the curve and outside the subgroup.
	outsiders []P
	// thorough marks the cheapest group, which an emulated device puts through what all groups share.
	thorough bool
}

type groupTests interface {
	sums()
	batches()
	pointwise()
	badPoints()
}

func newGroupRig[P, E comparable](f *fieldRig[E], on func(zk.Ops) zk.Group[P, E], generator P, multiples func(*P, []E) []P, outsiders ...P) *groupRig[P, E] {
	return &groupRig[P, E]{
		rig: f.rig, g: on(f.s.ZK()), on: on, field: f, outsiders: outsiders, thorough: outsiders == nil || !f.emulated(),
		points: func(logs ...E) []P {
			if len(logs) == 0 {
				return nil
			}
			return multiples(&generator, logs)
		},
	}
}

func (r *rig) bn254G1() *groupRig[bncurve.G1Affine, bnfr.Element] {
	_, _, generator, _ := bncurve.Generators()
	return newGroupRig(r.bn254(), bn254.G1, generator, bncurve.BatchScalarMultiplicationG1)
}

func (r *rig) bn254G2() *groupRig[bncurve.G2Affine, bnfr.Element] {
	_, _, _, generator := bncurve.Generators()
	return newGroupRig(r.bn254(), bn254.G2, generator, bncurve.BatchScalarMultiplicationG2, bncurve.MapToCurve2(&bncurve.E2{A0: bnfp.NewElement(7)}))
}

func (r *rig) bls12381G1() *groupRig[blscurve.G1Affine, blsfr.Element] {
	_, _, generator, _ := blscurve.Generators()
	outsider, ofOrderThree := blscurve.GeneratePointNotInG1(blsfp.NewElement(7)), blscurve.G1Affine{Y: blsfp.NewElement(2)}
	return newGroupRig(r.bls12381(), bls12381.G1, generator, blscurve.BatchScalarMultiplicationG1,
		*new(blscurve.G1Affine).FromJacobian(&outsider), ofOrderThree, *new(blscurve.G1Affine).Add(&generator, &ofOrderThree))
}

func (r *rig) bls12381G2() *groupRig[blscurve.G2Affine, blsfr.Element] {
	_, _, _, generator := blscurve.Generators()
	outsider := blscurve.GeneratePointNotInG2(blscurve.E2{A0: blsfp.NewElement(7)})
	return newGroupRig(r.bls12381(), bls12381.G2, generator, blscurve.BatchScalarMultiplicationG2, *new(blscurve.G2Affine).FromJacobian(&outsider))
}

func inEveryGroup(t *testing.T, test func(groupTests)) {
	beyondTheSample(t, func(r *rig) {
		r.run("BN254G1", func(r *rig) { test(r.bn254G1()) })
		r.run("BN254G2", func(r *rig) { test(r.bn254G2()) })
		r.run("BLS12381G1", func(r *rig) { test(r.bls12381G1()) })
		r.run("BLS12381G2", func(r *rig) { test(r.bls12381G2()) })
	})
}

func (r *groupRig[P, E]) number(n int64) E { return r.field.fromBig(big.NewInt(n)) }

func (r *groupRig[P, E]) uniform(n int) []E {
	values := make([]E, n)
	for i := range values {
		words := []uint64{r.random.Uint64(), r.random.Uint64(), r.random.Uint64(), r.random.Uint64(), r.random.Uint64()}
		values[i] = r.field.fromBig(new(big.Int).SetBytes(device.Bytes(words)))
	}
	return values
}

// edgeScalars are where signs, carries and the top digit turn over.
func (r *groupRig[P, E]) edgeScalars() []E {
	half, top := new(big.Int).Rsh(r.field.prime, 1), new(big.Int).Lsh(big.NewInt(1), uint(r.field.prime.BitLen()-2))
	edges := []E{r.number(0), r.number(1), r.number(2), r.number(3), r.number(-1), r.number(-2), r.number(1 << 32), r.number(1<<62 - 1)}
	for _, n := range []*big.Int{half, top} {
		edge := r.field.fromBig(n)
		edges = append(edges, edge, r.field.add(edge, r.number(1)), r.field.sub(edge, r.number(1)))
	}
	return edges
}

func (r *groupRig[P, E]) expect(what string, got []P, logs ...E) {
	r.Helper()
	if want := r.points(logs...); !slices.Equal(got, want) {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (suite) PointSumsAndProducts(t *testing.T) { inEveryGroup(t, groupTests.pointwise) }

func (r *groupRig[P, E]) pointwise() {
	x, zero := r.uniform(2), r.number(0)
	a, b := []E{x[0], x[0], x[0], x[0], zero, zero}, []E{x[1], x[0], r.field.sub(zero, x[0]), zero, x[1], zero}
	scalars := append(r.edgeScalars(), r.uniform(2)...)
	logs := append(r.uniform(len(scalars)-1), zero)
	if r.thorough { // more than one launch of an emulated device
		a, b = append(a, r.uniform(600)...), append(b, r.uniform(600)...)
	}
	sums := r.points(a...)
	r.ok(r.g.Add(sums, sums, r.points(b...)))
	for i := range a {
		a[i] = r.field.add(a[i], b[i])
	}
	r.expect("Add", sums, a...)

	products := r.points(logs...)
	r.ok(r.g.ScalarMul(products, products, scalars))
	for i := range logs {
		logs[i] = r.field.mul(logs[i], scalars[i])
	}
	r.expect("ScalarMul", products, logs...)
	r.ok(r.g.Add(nil, nil, nil))
	r.ok(r.g.ScalarMul(nil, nil, nil))
}

func (suite) BadPoints(t *testing.T) { inEveryGroup(t, groupTests.badPoints) }

func (r *groupRig[P, E]) badPoints() {
	good, ones := r.points(r.uniform(3)...), slices.Repeat([]E{r.number(1)}, 3)
	with := func(bad P) []P { return []P{good[0], bad, good[2]} }
	offCurve, outOfRange := with(good[1]), with(good[1])
	device.Bytes(offCurve[1:])[0] ^= 1
	device.Bytes(outOfRange[1:2])[len(device.Bytes(good[:1]))-1] = 0xff
	type flawed struct {
		points []P
		want   error
	}
	cases := []flawed{{offCurve, zk.ErrNotOnCurve}, {outOfRange, zk.ErrCoordinateRange}}
	for _, outsider := range r.outsiders {
		cases = append(cases, flawed{with(outsider), zk.ErrOutsideSubgroup})
	}
	for _, c := range cases {
		dst := make([]P, 3)
		r.fails(r.g.Check(c.points), "Check", c.want, "points[1]")
		r.fails(errOf(r.g.MSM(c.points, ones)), "MSM", c.want, "points[1]")
		r.fails(r.g.ScalarMul(dst, c.points, ones), "ScalarMul", c.want, "points[1]")
		r.fails(errOf(r.g.NewBases(c.points, zk.BasesOptions{})), "NewBases", gpu.ErrInvalidArgument, "points[1]")
		if err := r.g.Add(dst, good, c.points); c.want == zk.ErrOutsideSubgroup { //nolint:errorlint // the table holds the sentinels themselves
			r.ok(err)
		} else {
			r.fails(err, "Add", c.want, "b[1]")
		}
	}
	r.badEncodings(good[0])
}

func (r *groupRig[P, E]) badEncodings(good P) {
	var infinity P
	encodings, err := r.g.Encode(append([]P{good, infinity}, r.outsiders...))
	r.ok(err)
	want := []zk.Decoded[P]{{Point: good}, {}}
	for range r.outsiders {
		want = append(want, zk.Decoded[P]{Err: zk.ErrOutsideSubgroup})
	}
	size := len(encodings[0])
	altered := func(at int, change byte) []byte {
		encoding := slices.Clone(encodings[0])
		encoding[at] ^= change
		return encoding
	}
	encodings = append(encodings, nil, encodings[0][1:], append(altered(0, 0), 0), altered(0, 0xc0), altered(size/2, 0xc0), altered(size-1, 1))
	for _, err := range []error{zk.ErrPointLength, zk.ErrPointLength, zk.ErrPointLength, zk.ErrCoordinateRange, zk.ErrCoordinateRange, zk.ErrNotOnCurve} {
		want = append(want, zk.Decoded[P]{Err: err})
	}
	for _, skip := range []bool{false, true} {
		got, err := r.g.Decode(encodings, zk.DecodeOptions{SkipSubgroupCheck: skip})
		if r.ok(err); !slices.Equal(got, want) {
			r.Errorf("Decode, skipping the subgroup %v: got %v, want %v", skip, got, want)
		}
		for i, outsider := range r.outsiders {
			want[2+i] = zk.Decoded[P]{Point: outsider}
		}
	}
}

func (suite) BadGroupArguments(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		rig := r.bn254G1()
		g, scalars := rig.g, rig.uniform(4)
		points, sums, huge := rig.points(scalars...), make([]bncurve.G1Affine, 4), []bnfr.Element{{}, {3: 1 << 63}}
		bases, err := g.NewBases(points[:2], zk.BasesOptions{})
		r.ok(err)
		vector, err := g.Scalars().Upload(scalars[:2])
		r.ok(err)

		r.fails(errOf(g.MSM(points, scalars[:3])), "MSM", gpu.ErrInvalidShape, "4 points", "3 scalars")
		r.fails(errOf(g.MSM(points[:2], huge)), "MSM", gpu.ErrInvalidArgument, "element 1", "out of range")
		r.fails(g.MSMBatch(sums[:3], points, scalars), "MSMBatch", gpu.ErrInvalidShape, "3 equal rows")
		r.fails(g.MSMBatch(nil, points, scalars), "MSMBatch", gpu.ErrInvalidShape)
		r.fails(g.MSMBatch(points[:1], points, scalars), "MSMBatch", gpu.ErrInvalidArgument, "overlaps")
		r.fails(g.Add(sums, points, points[:3]), "Add", gpu.ErrInvalidShape)
		r.fails(g.Add(points[1:], points[:3], sums[:3]), "Add", gpu.ErrInvalidArgument, "overlaps")
		r.fails(g.ScalarMul(sums, points, nil), "ScalarMul", gpu.ErrInvalidShape)
		r.fails(g.ScalarMul(sums[:2], points[:2], huge), "ScalarMul", gpu.ErrInvalidArgument, "out of range")
		r.fails(errOf(g.NewBases(points, zk.BasesOptions{Precompute: -1})), "NewBases", gpu.ErrInvalidArgument)
		r.fails(g.FixedMSM(sums[:1], bases, scalars), "FixedMSM", gpu.ErrInvalidShape, "2 bases")
		r.fails(g.FixedMSM(sums[:1], bases, huge), "FixedMSM", gpu.ErrInvalidArgument, "out of range")
		r.fails(g.FixedMSM(sums[:1], nil, nil), "FixedMSM", gpu.ErrInvalidArgument)
		r.fails(g.FixedMSM(sums[:1], &bn254.G1Bases{}, nil), "FixedMSM", gpu.ErrInvalidArgument)
		r.fails(g.FixedMSMVector(sums[:1], bases, nil), "FixedMSMVector", gpu.ErrInvalidArgument)
		r.fails(errOf(bn254.G1Group{}.MSM(nil, nil)), "MSM", gpu.ErrInvalidArgument)
		r.fails(bn254.G1(r.fresh().ZK()).FixedMSM(sums[:1], bases, scalars[:2]), "FixedMSM", gpu.ErrInvalidArgument)
		r.ok(bases.Close())
		r.ok(bases.Close())
		r.fails(g.FixedMSMVector(sums[:1], bases, vector), "FixedMSMVector", gpu.ErrSessionClosed, "closed")
	})
}
