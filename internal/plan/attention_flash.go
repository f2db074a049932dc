package plan

import (
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/attention"
	"github.com/puregpu/puregpu/internal/kernels/attention/gen"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// flashKernel is a variant for tensor cores.
type flashKernel struct {
	elements dtype.Type
	size     int
	kernel   *device.Kernel
	launch   func(queue device.Queue, grid device.Grid, dst, q, k, v, mask, lengths device.Span, p attention.Plan, scale float32, band uint32) error
}

var flashKernels = [...]flashKernel{
	{dtype.Float16, 64, &gen.Flash64Float16Kernel, gen.Flash64Float16},
	{dtype.BFloat16, 64, &gen.Flash64BFloat16Kernel, gen.Flash64BFloat16},
	{dtype.Float16, 128, &gen.Flash128Float16Kernel, gen.Flash128Float16},
	{dtype.BFloat16, 128, &gen.Flash128BFloat16Kernel, gen.Flash128BFloat16},
}

func (a *Attention) flashGroups() int {
	return a.heads() * ints.CeilDiv(a.queries(), attention.FlashQueries)
}

// chooseFlash returns the variant that suits the operation and the device, or nil.
func (a *Attention) chooseFlash(q device.Queue) *flashKernel {
	// A variant cannot cut the keys, which is worth more than tensor cores beyond this many parts.
	const mostParts = 16
	// A mask that repeats along the keys could not be made dense in linear memory.
	if a.Q.Dims[3] != a.valueSize() || a.Mask.Dims[3] > 1 && a.Mask.Strides[3] == 0 || !(float32(a.Scale) >= 0x1p-100 && a.Scale <= 0x1p100) ||
		max(a.queries(), a.keys(), a.flashGroups()) >= attention.FlashLimit || a.parts(q, 2*a.flashGroups()) > mostParts {
		return nil
	}
	for i := range flashKernels {
		if f := &flashKernels[i]; f.elements == a.Q.Type && f.size == a.valueSize() && (&Variant{f.kernel, f.check}).Usable(q) {
			return f
		}
	}
	return nil
}

// flashCachedBytes is most of the second-level cache of an A100 or an H100.
const flashCachedBytes = 32 << 20

// run works on as many heads together as have about cachedBytes of keys and values.
func (f *flashKernel) run(q device.Queue, a Attention, cachedBytes int) (err error) {
	var temps Temps
	defer temps.Close()
	for _, o := range []*Operand{&a.Q, &a.K, &a.V} {
		if *o, err = temps.wholeRows(q, *o, attention.FlashAlignment); err != nil {
			return err
		}
	}
	if a.Mask.Type != 0 && !a.Mask.hasDenseLines() {
		if a.Mask, err = temps.packedOnce(q, a.Mask); err != nil {
			return err
		}
	}
	if dst := a.Dst; !isAligned(&dst, 3, attention.FlashAlignment) {
		if a.Dst, err = temps.New(q, dst.Type, &dst.Layout); err != nil {
			return err
		}
		if err := f.run(q, a, cachedBytes); err != nil {
			return err
		}
		return Copy(q, dst, a.Dst)
	}
	p := a.kernelPlan()
	if sequences := a.Q.Dims[0]; a.Lengths.Type != 0 {
		if err := gen.CheckLengths(q, device.Cover(sequences, attention.GroupSize), a.Lengths.Storage, p, sequences); err != nil {
			return err
		}
	}
	keyHeads := max(cachedBytes/(2*max(a.keys(), 1)*f.size*f.elements.Size()), 1)
	band := uint32(min(keyHeads*p.HeadsPerKeyHead.Value, a.heads()))
	q = q.WithCost(a.products(attention.FlashQueries, f.size) / tensorCoreSpeedup)
	return f.launch(q, device.Grid{a.flashGroups(), 1, 1}, a.Dst.Storage, a.Q.Storage, a.K.Storage, a.V.Storage, a.Mask.Storage, a.Lengths.Storage,
		p, float32(a.Scale), band)
}

// packedOnce returns a copy of o with dense lines, which repeats along the axes where o does.
func (ts *Temps) packedOnce(q device.Queue, o Operand) (packed Operand, err error) {
	whole := o.Layout
	for axis := range o.Rank {
		if o.Strides[axis] == 0 {
			o.Dims[axis] = 1
		}
	}
	if packed, err = ts.Packed(q, o.Type, o); err == nil {
		packed.Layout, err = packed.BroadcastTo(&whole)
	}
	return packed, err
}

// check tries a whole block and an edge, with and without a mask, on scores that are far enough apart to move the softmax's shift.
func (f *flashKernel) check(trial *Trial) error {
	const queries, keys = attention.FlashQueries + 8, attention.FlashQueries + 24
	random := func(rows, columns int) Operand { return trial.Random(f.elements, 1, 1, rows, columns) }
	tolerance := map[dtype.Type]float64{dtype.Float16: 0x1p-9, dtype.BFloat16: 0x1p-6}[f.elements]
	for _, mask := range []Operand{{}, random(queries, keys)} {
		portable := Attention{
			Dst: random(queries, f.size), Q: random(queries, f.size), K: random(keys, f.size), V: random(keys, f.size),
			Mask: mask, Causal: mask.Type == 0, Scale: 1,
		}
		tuned := portable
		tuned.Dst = random(queries, f.size)
		if err := portable.byTiles(trial.Queue); err != nil {
			return err
		}
		if err := f.run(trial.Queue, tuned, flashCachedBytes); err != nil {
			return err
		}
		if err := trial.Compare(tuned.Dst, portable.Dst, tolerance); err != nil {
			return err
		}
	}
	return nil
}
