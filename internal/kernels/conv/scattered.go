package conv

import (
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// scattered is four elements anywhere in a buffer. Those not present read as zero.
type scattered struct {
	positions [4]int
	present   uint32 // a bit for each
}

// gatherer is a codec that also reads scattered elements. Nothing looks at them
// until Widen, so the loads stay in flight.
type gatherer[V arith.Value, Raw any] interface {
	strided.Codec[V, Raw]
	Gather(src []byte, f strided.Format, s *scattered) Raw
	Widen(f strided.Format, raw Raw) [4]V
}

type float32s struct{ strided.Float32s }

func (float32s) Gather(src []byte, f strided.Format, s *scattered) strided.Packed {
	if f.Type == dtype.Float32 {
		return load[uint32, uint32](src, s, 4)
	}
	return load[uint16, uint32](src, s, 2)
}

func (c float32s) Widen(f strided.Format, raw strided.Packed) [4]float32 {
	if f.Type != dtype.Float32 {
		raw = strided.Packed{raw[0] | raw[1]<<16, raw[2] | raw[3]<<16}
	}
	return c.Decode(f, raw)
}

type float64s struct{ strided.Float64s }

func (float64s) Gather(src []byte, _ strided.Format, s *scattered) [4]uint64 {
	return load[uint64, uint64](src, s, 8)
}

func (c float64s) Widen(f strided.Format, raw [4]uint64) [4]float64 { return c.Decode(f, raw) }

func load[Element, Word uint16 | uint32 | uint64](src []byte, s *scattered, size int) (words [4]Word) {
	//simt:unroll
	for i := range 4 {
		if s.present>>i&1 != 0 {
			words[i] = Word(simt.Load[Element](src, s.positions[i]*size))
		}
	}
	return words
}

// storeScattered writes count values, as one run if they are evenly spaced.
func storeScattered[V arith.Value, Raw any, C strided.Codec[V, Raw]](
	codec C, dst []byte, f strided.Format, origin int, at [4]int, count int32, values [4]V,
) {
	run := strided.Run{Stride: at[1] - at[0], Count: 1}
	if at[2]-at[1] == run.Stride && at[3]-at[2] == run.Stride {
		run.Count = count
	}
	for ; count > 0; count -= run.Count {
		run.Position = origin + at[0]
		codec.Store(dst, f, run, values)
		at, values = [4]int{at[1], at[2], at[3]}, [4]V{values[1], values[2], values[3]}
	}
}
