package tfhe

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/kernels/torus/gen"
)

const (
	// jobItems bounds the workspace, at 12 KB for each bootstrap.
	jobItems = 1024
	// launchSteps keeps a launch short, and its part of the key in the cache of all groups.
	launchSteps = 32

	rowSize         = wordSize * torus.AccumulatorWords
	transformedSize = 2 * rowSize
)

// deviceKey evaluates with kernels.
type deviceKey struct {
	Parameters
	exact                       bool
	roots, bootstrap, switching *device.Buffer
}

func newDeviceKey(q device.Queue, key *EvaluationKey, exact bool) (*deviceKey, error) {
	k := &deviceKey{Parameters: key.parameters, exact: exact}
	err := k.load(q.WithScope(nil), key)
	if err == nil {
		err = q.Sync() // other views must not inherit a failure of this one
	}
	if err != nil {
		k.free()
		return nil, err
	}
	return k, nil
}

func (k *deviceKey) load(q device.Queue, key *EvaluationKey) (err error) {
	roots, m := device.Bytes(floatRoots()), masksOf(&key.seed)
	if k.exact {
		roots = device.Bytes(exactRoots())
	}
	if k.roots, err = batch.Upload(q, roots); err != nil {
		return err
	}
	if k.bootstrap, err = q.Scratch(k.bootstrapRows() * transformedSize); err != nil {
		return err
	}
	if k.switching, err = q.Scratch(k.switchRows() * k.switchRowWords() * wordSize); err != nil {
		return err
	}
	for first := 0; first < k.bootstrapRows() && err == nil; first += batch.JobSize / rowSize {
		rows := min(batch.JobSize/rowSize, k.bootstrapRows()-first)
		err = batch.Job{
			Size: rows * rowSize,
			Upload: func(in device.Span) error {
				return batch.WriteRows(q, in, rowSize, func(row []byte, i int) { key.bootstrapRow(m, device.Elements[uint32](row), first+i) })
			},
			Launch: func(out, in device.Span) error {
				if k.exact {
					return gen.TransformKeyExact(q, device.Groups(rows), residues(out), words(in), residues(k.roots.Span()))
				}
				return gen.TransformKeyFloat(q, device.Groups(rows), complexes(out), words(in), complexes(k.roots.Span()))
			},
		}.Run(q, k.bootstrap.Span().Range(first*transformedSize, rows*transformedSize))
	}
	if err != nil {
		return err
	}
	return batch.WriteRows(q, k.switching.Span(), k.switchRowWords()*wordSize, func(row []byte, i int) {
		key.switchRow(m, device.Elements[uint32](row), i)
	})
}

type (
	words     = device.Slice[uint32]
	residues  = device.Slice[torus.Residues]
	complexes = device.Slice[torus.Complex]
)

func (k *deviceKey) free() {
	if k != nil {
		batch.Free(k.roots)
		batch.Free(k.bootstrap)
		batch.Free(k.switching)
	}
}

// stream is run from and to Go memory.
func (k *deviceKey) stream(q device.Queue, f *formula, out []uint32, in [][]uint32) error {
	return batch.Run(q, device.Bytes(out), k.sampleSize(), func(first int) batch.Job {
		count := min(jobItems, len(out)/k.sampleWords()-first)
		size, spans := count*k.sampleSize(), make([]device.Span, len(in))
		return batch.Job{
			Count: count, Size: len(in) * size,
			Upload: func(all device.Span) (err error) {
				for i := 0; i < len(in) && err == nil; i++ {
					spans[i] = all.Range(i*size, size)
					err = q.Write(spans[i], device.Bytes(in[i])[first*k.sampleSize():][:size])
				}
				return err
			},
			Launch: func(out, _ device.Span) error { return k.run(q, f, out, spans) },
		}
	})
}

func (k *deviceKey) run(q device.Queue, f *formula, out device.Span, in []device.Span) (err error) {
	for at := 0; at < out.Size() && err == nil; at += jobItems * k.sampleSize() {
		cut := func(s device.Span) device.Span { return s.Range(at, min(jobItems*k.sampleSize(), out.Size()-at)) }
		if f.table == nil {
			err = k.combine(q, cut(out), f.sums[0], each(in, cut))
		} else {
			err = k.bootstrapJob(q, f, cut(out), each(in, cut))
		}
	}
	return err
}

func (k *deviceKey) combine(q device.Queue, out device.Span, sum weightedSum, in []device.Span) error {
	return gen.Combine(q, device.Cover(words(out).Len(), torus.GroupSize), words(out), words(in[sum.a]), words(in[sum.b]), sum.Sum, uint32(k.sampleWords()))
}

func (k *deviceKey) bootstrapJob(q device.Queue, f *formula, out device.Span, in []device.Span) error {
	count := out.Size() / k.sampleSize()
	table, tableErr := batch.Upload(q, device.Bytes(f.table))
	defer batch.Free(table)
	samples, samplesErr := q.WithScope(nil).Scratch(len(f.sums) * out.Size())
	defer batch.Free(samples)
	accumulators, err := q.WithScope(nil).Scratch(len(f.sums) * count * rowSize)
	defer batch.Free(accumulators)
	err = cmp.Or(tableErr, samplesErr, err)
	for term := 0; term < len(f.sums) && err == nil; term++ {
		err = k.combine(q, samples.Span().Range(term*out.Size(), out.Size()), f.sums[term], in)
	}
	for first := 0; first < k.LWEDimension && err == nil; first += launchSteps {
		err = k.rotate(q, words(accumulators.Span()), words(samples.Span()), words(table.Span()), first)
	}
	if err != nil {
		return err
	}
	grid := device.Grid{device.Cover(k.sampleWords(), torus.GroupSize)[0], device.Cover(count, torus.SwitchTile)[0], 1}
	q = q.WithCost(count * k.switchRows() * k.switchRowWords())
	return gen.Switch(q, grid, words(out), words(accumulators.Span()), words(k.switching.Span()), torus.Switching{
		Gadget: k.switchGadget(), Count: int32(count), SampleWords: int32(k.sampleWords()),
		RowWords: int32(k.switchRowWords()), Terms: int32(len(f.sums)), Constant: f.constant,
	})
}

// rotationCost is about the steps of one round of a blind rotation: a transform for each digit and each result.
func (p *Parameters) rotationCost() int {
	const transformCost = 1 << 16
	return (p.BootstrapLevels + 1) * torus.Width * transformCost
}

func (k *deviceKey) rotate(q device.Queue, accumulators, samples, table words, first int) error {
	count, stepSize := min(launchSteps, k.LWEDimension-first), k.BootstrapLevels*torus.Width*transformedSize
	steps := torus.Steps{Gadget: k.bootstrapGadget(), First: int32(first), Count: int32(count), SampleWords: int32(k.sampleWords())}
	grid, key := device.Groups(samples.Len()/k.sampleWords()), k.bootstrap.Span().Range(first*stepSize, count*stepSize)
	q = q.WithCost(grid[0] * count * k.rotationCost())
	if k.exact {
		return gen.RotateExact(q, grid, accumulators, samples, table, residues(key), residues(k.roots.Span()), steps)
	}
	return gen.RotateFloat(q, grid, accumulators, samples, table, complexes(key), complexes(k.roots.Span()), steps)
}
