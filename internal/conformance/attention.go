package conformance

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

func init() {
	vectorOp("attention", func(c call) (*gpu.Tensor, error) {
		options := ml.AttentionOptions{Mask: c.optional(3), Causal: attr[bool](c, "causal"), Scale: attr[float64](c, "scale")}
		return c.s.ML().Attention(c.in[0], c.in[1], c.in[2], options)
	})
}

type attentionShape struct{ batch, heads, keyHeads, queries, keys, size, valueSize int }

// attentionCase is a call on the host. A mask or lengths with no type are absent.
type attentionCase struct {
	attentionShape
	q, k, v, mask, lengths array
	causal                 bool
	scale                  float64
}

func (c *attentionCase) String() string {
	return fmt.Sprintf("%+v, causal %t, scale %v, mask %s%v, lengths %v", c.attentionShape, c.causal, c.scale, c.mask.dtype, c.mask.shape, c.lengths.bits)
}

func (r *rig) plainAttention(t gpu.DType, s attentionShape) *attentionCase {
	return &attentionCase{
		attentionShape: s, q: r.randomArray(t, s.batch, s.heads, s.queries, s.size),
		k: r.randomArray(t, s.batch, s.keyHeads, s.keys, s.size), v: r.randomArray(t, s.batch, s.keyHeads, s.keys, s.valueSize),
	}
}

// randomAttention draws the options too.
func (r *rig) randomAttention(t gpu.DType, s attentionShape) *attentionCase {
	c := r.plainAttention(t, s)
	c.causal = r.random.IntN(2) == 0
	c.scale = []float64{0, 0, 2, -0.5}[r.random.IntN(4)] / math.Sqrt(float64(max(s.size, 1)))
	shape := []int{s.batch, s.heads, s.queries, s.keys}[r.random.IntN(4):]
	for axis := range shape {
		if r.random.IntN(4) == 0 {
			shape[axis] = 1
		}
	}
	switch r.random.IntN(4) {
	case 0:
		c.mask = r.randomArray(gpu.Bool, shape...)
	case 1:
		if t != gpu.Float64 && r.random.IntN(2) == 0 {
			t = gpu.Float32
		}
		c.mask = buildFloats(t, shape, func([]int) float64 { return []float64{r.random.NormFloat64(), math.Inf(-1)}[r.random.IntN(4)/3] })
	}
	if r.random.IntN(2) == 0 {
		t, most := integerTypes[r.random.IntN(len(integerTypes))], s.keys
		if t.Size() == 1 {
			most = min(most, 127)
		}
		c.limit(buildInts(t, [][]int{{}, {1}, {s.batch}}[r.random.IntN(3)], func([]int) int64 { return int64(r.random.IntN(most + 1)) }))
	}
	return c
}

// limit sets the lengths, and spoils the keys and values past them.
func (c *attentionCase) limit(lengths array) {
	c.lengths = lengths
	for _, a := range []*array{&c.k, &c.v} {
		*a = build(a.dtype, a.shape, func(i []int) uint64 {
			if i[2] >= int(lengths.int(i[0])) {
				return fromFloat(a.dtype, math.NaN())
			}
			return a.at(i...)
		})
	}
}

// scores returns those of the keys that one query may see, given all queries and keys.
func (c *attentionCase) scores(q, k []float64, sequence, head, query int) []float64 {
	visible, scale := c.keys, c.scale
	if c.lengths.dtype != 0 {
		visible = int(c.lengths.int(sequence))
	}
	if c.causal {
		visible = max(visible-(c.queries-1-query), 0)
	}
	if scale == 0 {
		scale = 1 / math.Sqrt(float64(max(c.size, 1)))
	}
	scores := make([]float64, visible)
	q, k = q[((sequence*c.heads+head)*c.queries+query)*c.size:][:c.size], k[c.firstKey(sequence, head)*c.size:]
	for key := range scores {
		for i, x := range q {
			scores[key] += x * k[key*c.size+i] * scale
		}
		switch {
		case c.mask.dtype.IsFloat():
			scores[key] += c.mask.float(sequence, head, query, key)
		case c.mask.dtype == gpu.Bool && c.mask.at(sequence, head, query, key) == 0:
			scores[key] = math.Inf(-1)
		}
	}
	return scores
}

func (c *attentionCase) firstKey(sequence, head int) int {
	return (sequence*c.keyHeads + head/(c.heads/c.keyHeads)) * c.keys
}

func (c *attentionCase) want() array {
	q, k, v := linearFloats(c.q), linearFloats(c.k), linearFloats(c.v)
	var weights []float64
	var total float64
	return buildFloats(c.q.dtype, []int{c.batch, c.heads, c.queries, c.valueSize}, func(i []int) (sum float64) {
		if i[3] == 0 {
			weights, total = c.scores(q, k, i[0], i[1], i[2]), 0
			greatest := slices.Max(append(weights, -math.MaxFloat64))
			for key, score := range weights {
				weights[key] = math.Exp(score - greatest)
				total += weights[key]
			}
		}
		if total == 0 {
			return 0
		}
		values := v[c.firstKey(i[0], i[1])*c.valueSize:]
		for key, weight := range weights {
			sum += weight * values[key*c.valueSize+i[3]]
		}
		return sum / total
	})
}

// usesTensorCores reports whether a tuned variant may serve a case.
func (r *rig) usesTensorCores(c *attentionCase) bool {
	return r.s.Backend() == gpu.CUDA && c.q.dtype.Size() == 2 && c.queries > 8 && c.size == c.valueSize && (c.size == 64 || c.size == 128)
}

// attentionTolerance allows for scores of up to 8, whose error each value of up to 4 takes on.
// Tensor cores also round each weight to the narrow type, by up to half a unit in its last place.
func (r *rig) attentionTolerance(c *attentionCase) tolerance {
	const greatestScore, greatestValue = 8, 4
	within := rounding(c.q.dtype, greatestScore*greatestValue)
	if r.usesTensorCores(c) {
		within.absolute += greatestValue * within.relative / 2
	}
	return within
}

func (c *attentionCase) options(place func(array) *gpu.Tensor) ml.AttentionOptions {
	options := ml.AttentionOptions{Causal: c.causal, Scale: c.scale}
	if c.mask.dtype != 0 {
		options.Mask = place(c.mask)
	}
	if c.lengths.dtype != 0 {
		options.Lengths = place(c.lengths)
	}
	return options
}

// checkAttention runs a case between random views.
func (r *rig) checkAttention(c *attentionCase) {
	r.Helper()
	want := c.want()
	dst := r.scatter(r.randomArray(want.dtype, want.shape...))
	r.ok(r.s.ML().AttentionInto(dst.Tensor, r.view(c.q), r.view(c.k), r.view(c.v), c.options(r.view)))
	r.expectInto(c.String(), dst, want, r.attentionTolerance(c))
}

func (r *rig) attentionSize(choices ...int) int { return choices[r.random.IntN(len(choices))] }

func (suite) AttentionMatchesReference(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, t := range r.types(floatTypes...) {
			for range r.rounds(24) {
				s := attentionShape{
					batch: r.attentionSize(1, 1, 2), keyHeads: r.attentionSize(1, 2), queries: r.attentionSize(1, 1, 2, 4, 5, 8, 9, 25, 63, 64, 65),
					keys: r.attentionSize(0, 1, 15, 16, 17, 63, 64, 65, 130, 255, 256, 257), size: r.attentionSize(1, 3, 4, 16, 20, 64, 68),
					valueSize: r.attentionSize(1, 5, 16, 64, 65, 130),
				}
				s.heads = s.keyHeads * r.attentionSize(1, 1, 3)
				r.checkAttention(r.randomAttention(t, s))
			}
		}
	})
}

// These shapes cut the keys into parts, take several blocks or panels, or are empty somewhere.
func (suite) AttentionAtExtremeShapes(t *testing.T) {
	shapes := []attentionShape{
		{2, 2, 1, 1, 2500, 8, 12},
		{1, 1, 1, 70, 1100, 4, 7},
		{1, 2, 1, 200, 300, 4, 4},
		{1, 1, 1, 2, 40, 4, 1030},
		{1, 1, 1, 5, 260, 1100, 1100},
		{1, 1, 1, 9, 40, 300, 260},
		{1, 2, 1, 9, 5, 0, 3},
		{1, 2, 1, 1, 5, 0, 3},
		{1, 2, 1, 3, 5, 4, 0},
		{1, 2, 1, 0, 5, 4, 4},
		{0, 2, 1, 3, 5, 4, 4},
		{1, 0, 0, 3, 5, 4, 4},
	}
	beyondTheSample(t, func(r *rig) {
		for _, t := range r.types(gpu.Float32, gpu.BFloat16, gpu.Float64) {
			for _, s := range shapes[:max(r.rounds(len(shapes)), 2)] {
				r.checkAttention(r.plainAttention(t, s))
				r.checkAttention(r.randomAttention(t, s))
			}
		}
	})
}
