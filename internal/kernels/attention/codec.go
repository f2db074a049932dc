package attention

import (
	"math"

	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// codec adds to strided's what the inner loops need. There is one for each width of
// element: loads of two widths into one register would each wait for the other.
type codec[F fmath.Float, Raw any] interface {
	strided.Codec[F, Raw]
	// Quad requests the aligned quad at a position, for Widen.
	Quad(src []byte, position int) Raw
	Widen(t dtype.Type, raw Raw) [4]F
	Exp(x F) F
}

type float32s struct{ strided.Float32s }

func (float32s) Quad(src []byte, position int) strided.Packed {
	return simt.Load[strided.Packed](src, position*4)
}

func (c float32s) Widen(_ dtype.Type, raw strided.Packed) [4]float32 {
	return c.Decode(strided.Format{Type: dtype.Float32}, raw)
}

// Exp is approximate, with an error that grows with x no faster than x's own.
func (float32s) Exp(x float32) float32 { return simt.FastExp2(x * math.Log2E) }

type narrows struct{ float32s }

func (narrows) Quad(src []byte, position int) strided.Packed {
	pair := simt.Load[[2]uint32](src, position*2)
	return strided.Packed{pair[0], pair[1]}
}

func (c narrows) Widen(t dtype.Type, raw strided.Packed) [4]float32 {
	if t == dtype.BFloat16 {
		return c.Decode(strided.Format{Type: dtype.BFloat16}, raw)
	}
	return c.Decode(strided.Format{Type: dtype.Float16}, raw)
}

type float64s struct{ strided.Float64s }

func (float64s) Quad(src []byte, position int) [4]uint64 {
	return simt.Load[[4]uint64](src, position*8)
}

func (c float64s) Widen(_ dtype.Type, raw [4]uint64) [4]float64 {
	return c.Decode(strided.Format{}, raw)
}

//simt:noinline
func (float64s) Exp(x float64) float64 { return fmath.Exp(x) }
