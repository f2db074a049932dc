package tfhe

import (
	"context"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/kernels/torus"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/internal/simd"
)

// A setting that names no instruction set is reported when a session opens.
var vector, _ = simd.Selected()

// transform folds and transforms up to Width polynomials, which follow each other in words.
func transform(x *simd.Spectrum, words []uint32) {
	clear(x[:])
	for lane := range len(words) / torus.Degree {
		polynomial := words[lane*torus.Degree:][:torus.Degree]
		for i := range x {
			x[i].Re[lane], x[i].Im[lane] = float64(int32(polynomial[i])), float64(int32(polynomial[torus.Points+i]))
		}
	}
	vector.Forward(x, hostRoots(), nil)
}

// setKeyRow scales a row so that products with it come back whole.
func setKeyRow(m *simd.SpectrumMatrix, row int, words []uint32) {
	var x simd.Spectrum
	transform(&x, words)
	for i := range x {
		for lane := range torus.Width {
			m[i][row].Re[lane], m[i][row].Im[lane] = x[i].Re[lane]/torus.Points, x[i].Im[lane]/torus.Points
		}
	}
}

// hostKey evaluates on the CPU.
type hostKey struct {
	Parameters
	bootstrap []simd.SpectrumMatrix // for each step and level
	switching []uint32
}

func newHostKey(key *EvaluationKey) *hostKey {
	p, m := key.parameters, masksOf(&key.seed)
	k := &hostKey{p, make([]simd.SpectrumMatrix, p.bootstrapRows()/torus.Width), make([]uint32, p.switchRows()*p.switchRowWords())}
	parallel.For(p.bootstrapRows(), torus.Width, func(start, end int) {
		words := make([]uint32, torus.AccumulatorWords)
		for row := start; row < end; row++ {
			key.bootstrapRow(m, words, row)
			setKeyRow(&k.bootstrap[row/torus.Width], row%torus.Width, words)
		}
	})
	parallel.For(p.switchRows(), 64, func(start, end int) {
		for row := start; row < end; row++ {
			key.switchRow(m, k.switching[row*p.switchRowWords():], row)
		}
	})
	return k
}

// hostTile is the items that a core takes through the key together. One alone would wait for memory.
const hostTile = 8

func (k *hostKey) run(ctx context.Context, f *formula, out []uint32, in [][]uint32) error {
	size := k.sampleWords()
	count := len(out) / size
	tile := max(min(hostTile, count/parallel.Workers()), 1)
	parallel.For(count, tile, func(start, end int) {
		for first := start; first < end && ctx.Err() == nil; first += tile {
			cut := func(words []uint32) []uint32 { return words[first*size : min(first+tile, end)*size] }
			k.runTile(f, cut(out), each(in, cut))
		}
	})
	return ctx.Err()
}

func (k *hostKey) runTile(f *formula, out []uint32, in [][]uint32) {
	if f.table == nil {
		k.combine(out, f.sums[0], in)
		return
	}
	samples := make([]uint32, len(f.sums)*len(out))
	for term, sum := range f.sums {
		k.combine(samples[term*len(out):][:len(out)], sum, in)
	}
	k.switchKey(out, k.rotate(samples, f.table), f.constant)
}

func (k *hostKey) combine(out []uint32, sum weightedSum, in [][]uint32) {
	a, b := in[sum.a], in[sum.b]
	for i := range out {
		out[i] = sum.A*a[i] + sum.B*b[i]
	}
	for body := k.LWEDimension; body < len(out); body += k.sampleWords() {
		out[body] += sum.Constant
	}
}

// rotate does the work of [torus.RotateFloat].
func (k *hostKey) rotate(samples, table []uint32) []simd.Accumulator {
	size, g, roots := k.sampleWords(), k.bootstrapGadget(), hostRoots()
	accumulators, spectra := make([]simd.Accumulator, len(samples)/size), make([]simd.Spectrum, 2)
	digits, sum := &spectra[0], &spectra[1]
	for item := range accumulators {
		turn := -torus.Turn(samples[item*size+k.LWEDimension])
		for i := range int32(torus.Degree) {
			accumulators[item][i][GLWEDimension] = uint64(torus.Rotated(table, 0, i, turn))
		}
	}
	for step := range k.LWEDimension {
		// The transforms of a step fetch the key of the next, which would take as long as they do.
		next := device.Bytes(k.bootstrap[min(step+1, k.LWEDimension-1)*k.BootstrapLevels:][:k.BootstrapLevels])
		share := len(next)/(len(accumulators)*(k.BootstrapLevels+1)) + 1
		upcoming := func() (part []byte) {
			part, next = next[:min(share, len(next))], next[min(share, len(next)):]
			return part
		}
		for item := range accumulators {
			clear(sum[:])
			for level := range g.Levels {
				vector.RotationDigits(digits, &accumulators[item], int(torus.Turn(samples[item*size+step])), g, level)
				vector.Forward(digits, roots, upcoming())
				vector.AddProduct(sum, digits, &k.bootstrap[step*k.BootstrapLevels+int(level)])
			}
			vector.Backward(sum, roots, upcoming())
			vector.AddRounded(&accumulators[item], sum)
		}
	}
	return accumulators
}

// switchKey does the work of [torus.Switch]. It adds up the rows that have the same digit, and multiplies last.
func (k *hostKey) switchKey(out []uint32, accumulators []simd.Accumulator, constant uint32) {
	size, rowWords, g := k.sampleWords(), k.switchRowWords(), k.switchGadget()
	count, base, offset := len(out)/size, 1<<g.BaseLog, g.Offset()
	total := func(item, word int) (total uint32) {
		for ; item < len(accumulators); item += count {
			total += uint32(accumulators[item][word%torus.Degree][word/torus.Degree])
		}
		return total
	}
	buckets := make([]uint32, count*base*rowWords)
	bucket := func(item, digit int) []uint32 { return buckets[(item*base+base/2+digit)*rowWords:][:rowWords] }
	for word := range torus.MaskWords {
		for item := range count {
			offsetWord := total(item, word) + offset
			for level := range g.Levels {
				if digit := g.Digit(offsetWord, level); digit != 0 {
					vector.AddWords(bucket(item, int(digit)), k.switching[(word*k.KeySwitchLevels+int(level))*rowWords:])
				}
			}
		}
	}
	for item := range count {
		sample := out[item*size:][:size]
		clear(sample)
		sample[k.LWEDimension] = total(item, torus.MaskWords) + constant
		for digit := -base / 2; digit < base/2; digit++ {
			for i, word := range bucket(item, digit)[:size] {
				sample[i] -= uint32(digit) * word
			}
		}
	}
}
