package conformance

import (
	"bytes"
	"cmp"
	"math/big"

	"github.com/puregpu/puregpu/gpu/zk"
)

// groupCase is a line of any file of sums or products of points.
type groupCase struct {
	ID                  string
	A, B, Point, Result hexBytes
	Points              []hexBytes
	Scalar              string
	Scalars             []string
	Error               bool
}

func (c *groupCase) operands() (points [][]byte, scalars []string) {
	switch {
	case c.A != nil:
		return [][]byte{c.A, c.B}, nil
	case c.Point != nil:
		return [][]byte{c.Point}, []string{c.Scalar}
	}
	return plainBytes(c.Points), c.Scalars
}

// terms is the operands of the cases that are not refused.
type terms[P, E any] struct {
	points  [][]P
	scalars [][]E
}

// runVectors decodes all points in one call, and has compute give a result for each case that is left.
func (r *groupRig[P, E]) runVectors(file vectorFile, compute func(terms[P, E]) []P) {
	cases := decodeAll[groupCase](r.rig, file)
	var encodings [][]byte
	for _, c := range cases {
		points, _ := c.operands()
		encodings = append(encodings, points...)
	}
	decoded, err := r.g.Decode(encodings, zk.DecodeOptions{})
	r.ok(err)
	var valid []groupCase
	var all terms[P, E]
	for _, c := range cases {
		encodings, numbers := c.operands()
		var refusal error
		points, scalars := make([]P, len(encodings)), make([]E, len(numbers))
		for i := range points {
			points[i], refusal, decoded = decoded[0].Point, cmp.Or(refusal, decoded[0].Err), decoded[1:]
		}
		for i, text := range numbers {
			number, ok := new(big.Int).SetString(text, 10)
			if !ok {
				r.Fatalf("%s: %q is no number", c.ID, text)
			}
			scalars[i] = r.field.fromBig(number)
		}
		if (refusal != nil) != c.Error {
			r.Errorf("%s: got the error %v, want one: %v", c.ID, refusal, c.Error)
		} else if refusal == nil {
			valid, all.points, all.scalars = append(valid, c), append(all.points, points), append(all.scalars, scalars)
		}
	}
	results, err := r.g.Encode(compute(all))
	r.ok(err)
	for i, c := range valid {
		if !bytes.Equal(results[i], c.Result) {
			r.Errorf("%s: got %x, want %x", c.ID, results[i], c.Result)
		}
	}
}

func column[T any](rows [][]T, i int) (values []T) {
	for _, row := range rows {
		values = append(values, row[i])
	}
	return values
}

func additionVectors[P, E comparable](group func(*rig) *groupRig[P, E]) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		g := group(r)
		g.runVectors(file, func(all terms[P, E]) []P {
			sums := make([]P, len(all.points))
			r.ok(g.g.Add(sums, column(all.points, 0), column(all.points, 1)))
			return sums
		})
	}
}

func productVectors[P, E comparable](group func(*rig) *groupRig[P, E]) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		g := group(r)
		g.runVectors(file, func(all terms[P, E]) []P {
			products := make([]P, len(all.points))
			r.ok(g.g.ScalarMul(products, column(all.points, 0), column(all.scalars, 0)))
			return products
		})
	}
}

func msmVectors[P, E comparable](group func(*rig) *groupRig[P, E]) func(*rig, vectorFile) {
	return func(r *rig, file vectorFile) {
		r.needFullTier()
		g := group(r)
		g.runVectors(file, func(all terms[P, E]) (sums []P) {
			for i, points := range all.points {
				sum, err := g.g.MSM(points, all.scalars[i])
				r.ok(err)
				sums = append(sums, sum)
			}
			return sums
		})
	}
}
