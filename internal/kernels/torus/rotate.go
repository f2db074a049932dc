package torus

import "github.com/puregpu/puregpu/kernels/simt"

// TransformKeyFloat turns a row of the bootstrapping key, which has the shape of an accumulator, in each group.
//
//simt:kernel group=256
func TransformKeyFloat(t *simt.Thread, key []Complex, rows []uint32, roots []Complex) {
	transformKey(t, key, rows, roots)
}

// TransformKeyExact is TransformKeyFloat for the exact transform.
//
//simt:kernel group=256
func TransformKeyExact(t *simt.Thread, key []Residues, rows []uint32, roots []Residues) {
	transformKey(t, key, rows, roots)
}

// owned returns the polynomial whose coefficients a thread folds, and the first of those.
func owned(t *simt.Thread) (polynomial, coefficient int32) {
	return int32(t.LocalX()) / span, int32(t.LocalX()) % span
}

func transformKey[V Value[V]](t *simt.Thread, key []V, rows []uint32, roots []V) {
	shared, row := simt.Shared[spectra[V]](t), int32(t.GroupX())
	polynomial, coefficient := owned(t)
	var x [4]V
	//simt:unroll
	for m := range int32(4) {
		at := row*AccumulatorWords + polynomial*Degree + coefficient + m*span
		x[m] = x[m].Fold(int32(rows[at]), int32(rows[at+Points]))
	}
	forward(t, shared, x, roots)
	for at := int32(t.LocalX()); at < Width*Points; at += Points {
		key[row*Width*Points+at] = shared[spread(at)].Mul(roots[0])
	}
}

// Steps is a stretch of a blind rotation, which has a step for each word of a sample's mask.
type Steps struct {
	Gadget
	First, Count, SampleWords int32
}

// RotateFloat advances the blind rotation of a sample in each group. Before the first step an
// accumulator is the table, turned back by the sample's body. key starts at that of steps.First,
// and has for each step and level a row for each polynomial.
//
//simt:kernel group=256 resident=2
func RotateFloat(t *simt.Thread, accumulators, samples, table []uint32, key, roots []Complex, steps Steps) {
	rotate(t, accumulators, samples, table, key, roots, steps)
}

// RotateExact is RotateFloat for the exact transform.
//
//simt:kernel group=256 resident=2
func RotateExact(t *simt.Thread, accumulators, samples, table []uint32, key, roots []Residues, steps Steps) {
	rotate(t, accumulators, samples, table, key, roots, steps)
}

func rotate[V Value[V]](t *simt.Thread, accumulators, samples, table []uint32, key, roots []V, steps Steps) {
	shared, point := simt.Shared[spectra[V]](t), int32(t.LocalX())
	polynomial, coefficient := owned(t)
	first, sample := int32(t.GroupX())*AccumulatorWords+polynomial*Degree, int32(t.GroupX())*steps.SampleWords
	if steps.First == 0 {
		for at := coefficient; at < Degree; at += span {
			accumulators[first+at] = uint32(polynomial/(Width-1)) * Rotated(table, 0, at, -Turn(samples[sample+steps.SampleWords-1]))
		}
	}
	offset, next := steps.Offset(), point
	for step := range steps.Count {
		// The step adds the key's bit times X^turn·accumulator − accumulator.
		t.Barrier()
		turn := Turn(samples[sample+steps.First+step])
		var differences [8]uint32
		//simt:unroll
		for m := range int32(8) {
			differences[m] = Rotated(accumulators, first, coefficient+m*span, turn) - accumulators[first+coefficient+m*span] + offset
		}
		var sums [Width]V
		for level := range steps.Levels {
			var x [4]V
			//simt:unroll
			for m := range 4 {
				x[m] = x[m].Fold(steps.Digit(differences[m], level), steps.Digit(differences[m+4], level))
			}
			forward(t, shared, x, roots)
			for row := range int32(Width) {
				digits := shared[spread(row*Points+point)]
				//simt:unroll
				for column := range Width {
					sums[column] = sums[column].Add(digits.Mul(simt.Load[V](key, int(next))))
					next += Points
				}
			}
			t.Barrier()
		}
		scatter(shared, point, Points, sums)
		x := backward(t, shared, roots)
		//simt:unroll
		for m := range int32(4) {
			low, high := x[m].Unfold()
			accumulators[first+coefficient+m*span] += low
			accumulators[first+coefficient+m*span+Points] += high
		}
	}
}
