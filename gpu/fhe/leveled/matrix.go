package leveled

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/ring"
	"github.com/tuneinsight/lattigo/v6/ring/ringqp"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/fhe"
	kernel "github.com/puregpu/puregpu/internal/kernels/rns"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/rns"
)

// Diagonals is a matrix that maps x to the sum of each diagonal k times x rotated by k. Those that it lacks are zero.
type Diagonals[V Slot] map[int][]V

// DiagonalsOf returns the matrix that puts Σ rows[i][j]·x[j] into slot i, and zero into the other slots.
// Rotations stay within a row of slots, so neither side may be longer than that: half of the slots under BGV and BFV.
func DiagonalsOf[V Slot](rows [][]V) Diagonals[V] {
	diagonals := Diagonals[V]{}
	for i, row := range rows {
		for j, entry := range row {
			if entry != 0 {
				if diagonals[j-i] == nil {
					diagonals[j-i] = make([]V, len(rows))
				}
				diagonals[j-i][i] = entry
			}
		}
	}
	return diagonals
}

// steps splits each diagonal's rotation into a baby step, which all share, and a giant step, which follows a sum.
type steps struct {
	diagonals, babies, giants []int
	stride                    int // a power of two
}

func (s *steps) split(diagonal int) (baby, giant int) {
	return diagonal & (s.stride - 1), diagonal &^ (s.stride - 1)
}

func stepsOf[V Slot](d Diagonals[V]) (best steps) {
	const giantCost = 2 // it needs digits of its own
	diagonals, least := slices.Sorted(maps.Keys(d)), math.MaxInt
	for stride := 1; stride <= 1<<rns.MaxLogN; stride *= 2 {
		s := steps{diagonals: diagonals, stride: stride}
		for _, diagonal := range diagonals {
			baby, giant := s.split(diagonal)
			s.babies, s.giants = append(s.babies, baby), append(s.giants, giant)
		}
		slices.Sort(s.babies)
		s.babies, s.giants = slices.Compact(s.babies), slices.Compact(s.giants)
		if cost := len(s.babies) + giantCost*len(s.giants); cost < least {
			best, least = s, cost
		}
	}
	return best
}

// MatrixRotations returns the rotations that a matrix needs keys for: about twice the square root of its diagonals.
func MatrixRotations[V Slot](d Diagonals[V]) []int {
	s := stepsOf(d)
	return slices.DeleteFunc(slices.Concat(s.babies, s.giants), func(rotation int) bool { return rotation == 0 })
}

// Matrix is encoded diagonals on a device. It never changes.
type Matrix struct {
	object object
	steps  steps
}

func (m *Matrix) base() *object {
	if m == nil {
		return nil
	}
	return &m.object
}

// Keep marks the matrix to outlive the scope that it was made in, and returns it.
func (m *Matrix) Keep() *Matrix {
	get(m).owner.Keep()
	return m
}

// Close frees the matrix.
func (m *Matrix) Close() error { return get(m).owner.Close() }

// EncodeMatrix is EncodeFactor for a matrix. Encoding is a host step.
func (e *Evaluator[V]) EncodeMatrix(d Diagonals[V], like *Ciphertext) (*Matrix, error) {
	s := stepsOf(d)
	result, err := e.produce("EncodeMatrix", func(c call[V]) value {
		meta, basis := like.object.withScale(c.scheme.factorScale(like.Level())), c.extended(like.Level())
		c.require(len(d) > 0 && meta.IsBatched && !meta.IsBitReversed, driver.ErrInvalidArgument, "it takes a diagonal, and a ciphertext of slots in their natural order")
		for k, diagonal := range d {
			columns := 1 << meta.LogDimensions.Cols
			c.require(-columns < k && k < columns, driver.ErrInvalidArgument, "diagonal %d lies outside a row of %d slots", k, columns)
			c.Fail(c.scheme.checkValues(diagonal, &meta, like.Level()))
		}
		all := c.New(len(d), int(basis.Limbs))
		for first, workers := 0, parallel.Workers(); first < len(d) && !c.Failed(); first += workers {
			encoded, errs := make([]ringqp.Poly, min(workers, len(d)-first)), make([]error, workers)
			parallel.For(len(encoded), 1, func(start, end int) {
				for i := start; i < end; i++ {
					_, giant := s.split(s.diagonals[first+i])
					encoded[i], errs[i] = c.scheme.embed(d[s.diagonals[first+i]], giant, meta, like.Level())
				}
			})
			c.Fail(errors.Join(errs...))
			c.write(all.Part(first, len(encoded)), basis, encoded)
		}
		return value{all, like.Level(), meta}
	}, like)
	if err != nil {
		return nil, err
	}
	return &Matrix{result, s}, nil
}

// embed encodes a diagonal over Q and P, moved to the right by its giant step.
func (s *Scheme[V]) embed(diagonal []V, giant int, meta rlwe.MetaData, level int) (ringqp.Poly, error) {
	moved, mask := make([]V, meta.Slots()), 1<<meta.LogDimensions.Cols-1
	for i, entry := range diagonal {
		moved[i&^mask|(i+giant)&mask] = entry
	}
	n := s.parameters.N()
	encoded := ringqp.Poly{Q: ring.NewPoly(n, level), P: ring.NewPoly(n, s.parameters.MaxLevelP())}
	return encoded, s.encoder.Embed(moved, &meta, encoded)
}

// MulMatrix returns m·x. Under CKKS a Rescale then brings it back to the scale of x.
func (e *Evaluator[V]) MulMatrix(m *Matrix, x *Ciphertext) (*Ciphertext, error) {
	return e.run("MulMatrix", func(c call[V]) value {
		diagonals, x := m.object.value, x.object.at(min(x.Level(), m.object.level))
		result := c.newValue(2, x.level, c.merged(x, diagonals))
		result.meta.Scale = x.meta.Scale.Mul(diagonals.meta.Scale)
		c.require(x.meta.LogDimensions == diagonals.meta.LogDimensions, fhe.ErrMismatch, "the matrix is for another number of slots")
		if !c.hasRoom(result.meta.Scale, x.level) || !c.isLinear(x) {
			return value{}
		}
		babies, basis, total := c.babySteps(x, m.steps.babies), c.extended(x.level), c.New(2, x.level+1)
		for n, giant := range m.steps.giants {
			end, sum := c.Block(), c.New(2, int(basis.Limbs))
			c.Multiply(sum, basis, rns.Products{A: babies, B: diagonals.Polys, Terms: m.steps.terms(giant), Factor: 1})
			part := c.newValue(2, x.level, result.meta)
			c.divideByP(part, sum, rns.Polys{}, 1)
			addition := rns.Sum{A: c.rotate(part, rns.Polys{}, giant).Polys, Weights: c.Weights(c.basis(x.level), one, zero, zero)}
			if total, result.Polys = result.Polys, total; n > 0 {
				addition.C = total
			}
			c.Combine(result.Polys, c.basis(x.level), addition)
			end()
		}
		return result
	}, m, x)
}

// terms returns the products of the baby steps' two polynomials with the diagonals of one giant step.
func (s *steps) terms(giant int) []kernel.Term {
	var first, second []kernel.Term
	for i, diagonal := range s.diagonals {
		if baby, own := s.split(diagonal); own == giant {
			at, _ := slices.BinarySearch(s.babies, baby)
			first, second = append(first, kernel.Term{A: int32(2 * at), B: int32(i)}), append(second, kernel.Term{A: int32(2*at + 1), B: int32(i)})
		}
	}
	return append(first, second...)
}

// babySteps returns P times each rotation of x, over Q and P. Dividing by P only after
// the products saves transforms, and keeps its rounding from being multiplied.
func (c call[V]) babySteps(x value, babies []int) rns.Polys {
	basis := c.extended(x.level)
	all, weights := c.New(2*len(babies), int(basis.Limbs)), c.Weights(basis, rns.Scalar{Re: c.Product(c.auxiliary())}, zero, zero)
	defer c.Block()()
	digits, limbs := c.digitsOf(x, 1), x.Rows(0, x.level+1)
	for i, baby := range babies {
		end, sum := c.Block(), rns.Sum{A: limbs, Weights: weights, Galois: c.scheme.parameters.GaloisElement(baby)}
		if sum.Galois != 1 {
			sum.A, sum.C = limbs.Part(0, 1), c.ApplyKey(digits, c.key(sum.Galois, x.level, rotationName(baby)), basis)
		}
		c.Combine(all.Part(2*i, 2), basis, sum)
		end()
	}
	return all
}
