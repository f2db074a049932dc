package tensor

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/plan"
)

// Clone returns a row-major copy of t.
func (o Ops) Clone(t *Tensor) (*Tensor, error) { return cast(o.queue.For("Clone"), t, t.DType()) }

// Cast returns a row-major copy of t in another type. Floats round to nearest
// even. A float becomes an integer by truncation, saturating, with NaN giving
// 0. Integers wrap, and anything but zero is true.
func (o Ops) Cast(t *Tensor, to DType) (*Tensor, error) { return cast(o.queue.For("Cast"), t, to) }

func cast(q device.Queue, t *Tensor, to DType) (*Tensor, error) {
	if err := q.Check(t); err != nil {
		return nil, err
	}
	src := plan.Of(t)
	return plan.Produce(q, to, &src.Layout, func(dst plan.Operand) error { return plan.Copy(q, dst, src) })
}

// CopyInto sets dst to src, which has its type and broadcasts to its shape.
func (o Ops) CopyInto(dst, src *Tensor) error {
	return copyInto(o.queue.For("CopyInto"), dst, src, src.DType())
}

// CastInto is CopyInto from any type, converting as Cast does.
func (o Ops) CastInto(dst, src *Tensor) error {
	return copyInto(o.queue.For("CastInto"), dst, src, dst.DType())
}

func copyInto(q device.Queue, dst, src *Tensor, t DType) error {
	if err := q.Check(dst, src); err != nil {
		return err
	}
	to := plan.Of(dst)
	if err := plan.CheckResult(q, dst, t, &to.Layout); err != nil {
		return err
	}
	var temps plan.Temps
	defer temps.Close()
	from, err := temps.Apart(q, &to, plan.Of(src))
	if err == nil {
		from.Layout, err = from.BroadcastTo(&to.Layout)
	}
	if err != nil {
		return q.Fail(err)
	}
	return plan.Copy(q.InPlace(), to, from)
}
