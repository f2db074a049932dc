// Package attention holds the kernels of scaled dot-product attention. They take
// the softmax as the keys go by, so no score is ever stored in device memory.
//
// A grid has the heads of all sequences along X and blocks of queries along Y.
// Along Z it has the parts of the keys, for each panel of the values' columns.
package attention

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// GroupSize is the threads in a group of any portable kernel.
const GroupSize = 256

// BadLength is the fault that a length out of range causes.
const BadLength = "a sequence's length is negative or more than its keys"

// Operand locates a tensor of shape [batch, heads, rows, columns]. An absent one has no type.
type Operand struct {
	Format                                                   strided.Format
	Origin, BatchStride, HeadStride, RowStride, ColumnStride int
}

// Plan describes one launch. The rows of Q, K and V are dense, aligned and made of whole quads.
type Plan struct {
	Dst, Q, K, V, Mask, Lengths    Operand
	Heads, HeadsPerKeyHead         strided.Divisor
	Queries, Keys, Size, ValueSize int
	// Parts above 1 cuts the keys. Dst then receives a partial result for each, side by side.
	Parts  strided.Divisor
	Causal bool
}

// PartialSize returns the elements of a partial result: the weighted sum of the
// values in whole quads, then a quad with the greatest score and the sum of the weights.
func PartialSize(valueSize int) int { return (valueSize+3)&^3 + 4 }

// head is where one head of one sequence starts in each operand.
type head struct{ dst, q, k, v, mask, sequence int }

func (o *Operand) start(sequence, head int) int {
	return o.Origin + sequence*o.BatchStride + head*o.HeadStride
}

func (p *Plan) head(index int) head {
	sequence, own := p.Heads.Divide(index)
	shared, _ := p.HeadsPerKeyHead.Divide(own)
	return head{
		p.Dst.start(sequence, own), p.Q.start(sequence, own), p.K.start(sequence, shared), p.V.start(sequence, shared),
		p.Mask.start(sequence, own), sequence,
	}
}

// countedKeys returns how many of a sequence's keys count.
func (p *Plan) countedKeys(lengths []byte, sequence int) int {
	if p.Lengths.Format.Type == 0 {
		return p.Keys
	}
	length := int(strided.LoadInteger(lengths, p.Lengths.Format, p.Lengths.start(sequence, 0)))
	if length < 0 || length > p.Keys {
		panic(BadLength)
	}
	return min(max(length, 0), p.Keys)
}

// Visible returns how many of the counted keys one of some queries may attend to.
func Visible(causal bool, counted, query, queries int) int {
	if causal {
		return max(counted-max(queries-1-query, 0), 0)
	}
	return counted
}

// part returns one of the even shares of some keys, which start at multiples of a round.
func (p *Plan) part(index, keys, round int) (first, end int) {
	rounds, _ := p.Parts.Divide((keys+round-1)/round + p.Parts.Value - 1)
	return index * rounds * round, min((index+1)*rounds*round, keys)
}

// CheckLengths reports bad lengths for a kernel that cannot. It has a thread for each sequence.
//
//simt:kernel group=256
func CheckLengths(t *simt.Thread, lengths []byte, plan Plan, sequences int) {
	if t.GlobalX() < sequences {
		plan.countedKeys(lengths, t.GlobalX())
	}
}

// masked applies the mask's element at a position to a score.
func masked[F fmath.Float, Raw any, C codec[F, Raw]](c C, score F, mask []byte, f strided.Format, position int) F {
	if f.Type != dtype.Bool {
		return score + c.Decode(f, c.Fetch(mask, f, strided.Run{Position: position, Count: 1}))[0]
	}
	if mask[position] == 0 {
		return -fmath.Inf[F]()
	}
	return score
}

// greater passes over a NaN in y, which its weight keeps.
func greater[F fmath.Float](x, y F) F {
	if y > x {
		return y
	}
	return x
}

// Shift returns what scores are measured from, given their greatest. It leaves
// the weights at 0, and not NaN, while every score is masked.
func Shift[F fmath.Float](greatest F) F {
	if greatest == -fmath.Inf[F]() {
		return 0
	}
	return greatest
}

func dot[F fmath.Float](sum F, x, y [4]F) F {
	return sum + x[0]*y[0] + x[1]*y[1] + x[2]*y[2] + x[3]*y[3]
}

func scaled[F fmath.Float](x [4]F, by F) [4]F {
	return [4]F{x[0] * by, x[1] * by, x[2] * by, x[3] * by}
}

func addScaled[F fmath.Float](sum, x [4]F, by F) [4]F {
	return [4]F{sum[0] + x[0]*by, sum[1] + x[1]*by, sum[2] + x[2]*by, sum[3] + x[3]*by}
}
