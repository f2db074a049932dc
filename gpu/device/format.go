package device

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/puregpu/puregpu/kernels/dtype"
)

const (
	// maxShown is the most elements that String shows in full.
	maxShown = 256
	// edgeShown is how many it otherwise shows at each end of an axis.
	edgeShown = 3
)

// String describes the tensor and shows its elements, or of a large one those
// at the ends of each axis. It waits for them; a failure takes their place.
func (t *Tensor) String() string {
	if t == nil || t.handle.device == nil {
		return t.Describe()
	}
	f := formatter{tensor: t, edge: edgeShown}
	if t.Rank() > 3 {
		f.edge = 1
	}
	if f.err = t.handle.queue().For("String").Check(t); t.Len() == 0 {
		f.text.WriteString("[]")
	} else {
		f.axis(0, t.layout.Offset)
	}
	if f.err != nil {
		return t.Describe() + " (" + f.err.Error() + ")"
	}
	if t.Rank() > 1 {
		return t.Describe() + "\n" + f.text.String()
	}
	return t.Describe() + " " + f.text.String()
}

type formatter struct {
	tensor *Tensor
	edge   int
	text   strings.Builder
	err    error
}

func (f *formatter) axis(axis, position int) {
	l := &f.tensor.layout
	if axis == l.Rank {
		f.element(position)
		return
	}
	separator := " "
	if axis < l.Rank-1 {
		separator = strings.Repeat("\n", l.Rank-1-axis) + strings.Repeat(" ", axis+1)
	}
	f.text.WriteByte('[')
	for i := 0; i < l.Dims[axis] && f.err == nil; i++ {
		if i > 0 {
			f.text.WriteString(separator)
		}
		if i == f.edge && l.Dims[axis] > 2*f.edge && l.Count() > maxShown {
			f.text.WriteString("..." + separator)
			i = l.Dims[axis] - f.edge
		}
		f.axis(axis+1, position+i*l.Strides[axis])
	}
	f.text.WriteByte(']')
}

func (f *formatter) element(position int) {
	t := f.tensor.dtype
	var raw [8]byte
	if f.err == nil {
		f.err = f.tensor.OnOwnQueue(func(q Queue) error {
			return q.For("String").Read(raw[:t.Size()], f.tensor.Storage().Range(position*t.Size(), t.Size()))
		})
	}
	switch bits := binary.LittleEndian.Uint64(raw[:]); {
	case t == dtype.Bool:
		f.text.WriteString(strconv.FormatBool(bits != 0))
	case t.IsSigned():
		f.text.WriteString(strconv.FormatInt(t.DecodeInt64(bits), 10))
	case t.IsInteger():
		f.text.WriteString(strconv.FormatUint(bits, 10))
	default:
		f.text.WriteString(strconv.FormatFloat(math.Float64frombits(dtype.Convert(dtype.Float64, t, bits)), 'g', 6, 64))
	}
}
