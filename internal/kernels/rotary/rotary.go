// Package rotary holds the kernels of rotary position embedding.
package rotary

import (
	"math"

	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

const (
	// GroupSize is the threads, and so the quads of pairs, in a group.
	GroupSize = 256
	// MaxPairs is how many pairs of each vector one launch turns.
	MaxPairs = 128
)

// Plan describes pairs of elements. A line holds the first of each pair, and the
// second lies Partner further on. Its arrays hold dst's value, src's, and then
// that of the positions, whose origin is the position itself if there are none.
type Plan struct {
	Format, PositionFormat strided.Format
	HasPositions           bool
	Offset                 int
	Partner                [2]int
	QuadsPerLine           strided.Divisor
	Lines                  strided.Lines[[3]int]
	// Turns is each pair's angle for one position, in units of 2**-64 of a turn,
	// so that the product with a position is reduced exactly by overflow.
	Turns [MaxPairs]uint64
}

// Float32 serves float32, float16 and bfloat16.
//
//simt:kernel group=256
func Float32(t *simt.Thread, dst, src, positions []byte, plan Plan) {
	rotate(t, strided.Float32s{}, dst, src, positions, &plan)
}

// Float64 serves float64.
//
//simt:kernel group=256
func Float64(t *simt.Thread, dst, src, positions []byte, plan Plan) {
	rotate(t, strided.Float64s{}, dst, src, positions, &plan)
}

func rotate[F fmath.Float, Raw any, C strided.Codec[F, Raw]](t *simt.Thread, codec C, dst, src, positions []byte, plan *Plan) {
	line, quad := plan.QuadsPerLine.Divide(t.GlobalX())
	if line >= plan.Lines.Count {
		return
	}
	origin, _ := plan.Lines.Locate(line)
	position := int64(origin[2])
	if plan.HasPositions {
		position = strided.LoadInteger(positions, plan.PositionFormat, origin[2])
	}
	to, from := plan.Lines.Quad(origin, 0, 4*quad), plan.Lines.Quad(origin, 1, 4*quad)
	rawX := codec.Fetch(src, plan.Format, from)
	from.Position += plan.Partner[1]
	y := codec.Decode(plan.Format, codec.Fetch(src, plan.Format, from))
	x := codec.Decode(plan.Format, rawX)
	for i := range 4 { // rotating the quads keeps them in registers with one copy of SinCos
		turn := int64(uint64(position+int64(plan.Offset)) * plan.Turns[4*quad+i])
		sin, cos := fmath.SinCos(F(turn) * (2 * math.Pi * 0x1p-64))
		x, y = [4]F{x[1], x[2], x[3], x[0]*cos - y[0]*sin}, [4]F{y[1], y[2], y[3], x[0]*sin + y[0]*cos}
	}
	codec.Store(dst, plan.Format, to, x)
	to.Position += plan.Partner[0]
	codec.Store(dst, plan.Format, to, y)
}
