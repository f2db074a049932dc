package msm

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// AccumulateBN254G1 fills buckets in BN254's G1.
//
//simt:kernel group=128
func AccumulateBN254G1(t *simt.Thread, sums []Sum[field.BN254Base], bases []Affine[field.BN254Base], entries []Entry, starts []uint32, l Layout) {
	accumulate[straight[field.BN254Base]](sums, bases, entries, starts, l, uint32(t.GlobalX()))
}

// ReduceBN254G1 adds up buckets in BN254's G1.
//
//simt:kernel group=128 resident=4
func ReduceBN254G1(t *simt.Thread, sums []Sum[field.BN254Base], entries []Entry, starts []uint32, s Step) {
	reduce[straight[field.BN254Base]](sums, entries, starts, s, uint32(t.GlobalX()))
}

// MultiplyBN254G1 multiplies and adds points of BN254's G1.
//
//simt:kernel group=128
func MultiplyBN254G1(t *simt.Thread, results, points, addends []Affine[field.BN254Base], scalars []field.Words, common field.Words) {
	multiply[straight[field.BN254Base]](results, points, addends, scalars, common, t.GlobalX())
}

// AccumulateBN254G2 fills buckets in BN254's G2.
//
//simt:kernel group=128
func AccumulateBN254G2(t *simt.Thread, sums []Sum[field.BN254Quadratic], bases []Affine[field.BN254Quadratic], entries []Entry, starts []uint32, l Layout) {
	accumulate[looped[field.BN254Quadratic]](sums, bases, entries, starts, l, uint32(t.GlobalX()))
}

// ReduceBN254G2 adds up buckets in BN254's G2.
//
//simt:kernel group=128
func ReduceBN254G2(t *simt.Thread, sums []Sum[field.BN254Quadratic], entries []Entry, starts []uint32, s Step) {
	reduce[looped[field.BN254Quadratic]](sums, entries, starts, s, uint32(t.GlobalX()))
}

// MultiplyBN254G2 multiplies and adds points of BN254's G2.
//
//simt:kernel group=128
func MultiplyBN254G2(t *simt.Thread, results, points, addends []Affine[field.BN254Quadratic], scalars []field.Words, common field.Words) {
	multiply[looped[field.BN254Quadratic]](results, points, addends, scalars, common, t.GlobalX())
}

// AccumulateBLS12381G1 fills buckets in BLS12-381's G1.
//
//simt:kernel group=128 resident=3
func AccumulateBLS12381G1(t *simt.Thread, sums []Sum[field.BLS12381Base], bases []Affine[field.BLS12381Base], entries []Entry, starts []uint32, l Layout) {
	accumulate[straight[field.BLS12381Base]](sums, bases, entries, starts, l, uint32(t.GlobalX()))
}

// ReduceBLS12381G1 adds up buckets in BLS12-381's G1.
//
//simt:kernel group=128
func ReduceBLS12381G1(t *simt.Thread, sums []Sum[field.BLS12381Base], entries []Entry, starts []uint32, s Step) {
	reduce[straight[field.BLS12381Base]](sums, entries, starts, s, uint32(t.GlobalX()))
}

// MultiplyBLS12381G1 multiplies and adds points of BLS12-381's G1.
//
//simt:kernel group=128
func MultiplyBLS12381G1(t *simt.Thread, results, points, addends []Affine[field.BLS12381Base], scalars []field.Words, common field.Words) {
	multiply[straight[field.BLS12381Base]](results, points, addends, scalars, common, t.GlobalX())
}

// AccumulateBLS12381G2 fills buckets in BLS12-381's G2.
//
//simt:kernel group=128
func AccumulateBLS12381G2(t *simt.Thread, sums []Sum[field.BLS12381Quadratic], bases []Affine[field.BLS12381Quadratic], entries []Entry, starts []uint32, l Layout) {
	accumulate[looped[field.BLS12381Quadratic]](sums, bases, entries, starts, l, uint32(t.GlobalX()))
}

// ReduceBLS12381G2 adds up buckets in BLS12-381's G2.
//
//simt:kernel group=128
func ReduceBLS12381G2(t *simt.Thread, sums []Sum[field.BLS12381Quadratic], entries []Entry, starts []uint32, s Step) {
	reduce[looped[field.BLS12381Quadratic]](sums, entries, starts, s, uint32(t.GlobalX()))
}

// MultiplyBLS12381G2 multiplies and adds points of BLS12-381's G2.
//
//simt:kernel group=128
func MultiplyBLS12381G2(t *simt.Thread, results, points, addends []Affine[field.BLS12381Quadratic], scalars []field.Words, common field.Words) {
	multiply[looped[field.BLS12381Quadratic]](results, points, addends, scalars, common, t.GlobalX())
}
