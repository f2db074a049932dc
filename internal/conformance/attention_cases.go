package conformance

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/ml"
)

// attentionKernels returns the names of the kernels that body launches for AttentionInto.
func (r *rig) attentionKernels(body func()) (names []string) {
	trace, err := r.s.StartTrace()
	r.ok(err)
	defer func() {
		r.ok(r.s.Sync())
		r.ok(trace.Stop())
		entries, _ := trace.Entries()
		for _, entry := range entries {
			if entry.Op == "AttentionInto" {
				names = append(names, entry.Name)
			}
		}
	}()
	body()
	return nil
}

// attentionPaths has a shape for one query, one for tiles, and one for tensor cores in a narrow type.
var attentionPaths = []attentionShape{{2, 2, 1, 1, 300, 8, 8}, {2, 1, 1, 10, 300, 8, 8}, {2, 1, 1, 10, 140, 64, 64}}

// eachAttentionPath runs a test on a case for each kernel. A sample leaves out tensor cores.
func (r *rig) eachAttentionPath(test func(c *attentionCase)) {
	test(r.plainAttention(gpu.Float32, attentionPaths[0]))
	test(r.plainAttention(gpu.Float32, attentionPaths[1]))
	if r.full() {
		test(r.plainAttention(gpu.BFloat16, attentionPaths[2]))
	}
}

func (suite) AttentionOnTensorCores(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		if r.s.Backend() != gpu.CUDA || !r.full() && r.emulated() {
			r.Skip("the variants need CUDA, and on the stand-in the full tier")
		}
		for i := range 40 {
			t, size := []gpu.DType{gpu.BFloat16, gpu.Float16}[i%2], 64<<(i/2%2)
			s := attentionShape{
				batch: r.attentionSize(1, 1, 2), keyHeads: r.attentionSize(1, 1, 2), queries: r.attentionSize(9, 31, 33, 127, 128, 129),
				keys: r.attentionSize(0, 1, 9, 63, 64, 65, 128, 200), size: size, valueSize: size,
			}
			s.heads = s.keyHeads * r.attentionSize(1, 1, 2)
			c := r.randomAttention(t, s)
			if c.scale = math.Abs(c.scale); c.mask.dtype != 0 && c.mask.shape[len(c.mask.shape)-1] != s.keys {
				c.mask = array{} // the portable kernel takes one that repeats along the keys
			}
			ran := r.attentionKernels(func() { r.checkAttention(c) })
			want := fmt.Sprintf("attention.flash%d%s", size, t)
			if !slices.ContainsFunc(ran, func(name string) bool { return strings.EqualFold(name, want) }) {
				r.Fatalf("%s ran %v, and not %s", c, ran, want)
			}
		}
	})
}

// Scores that keep rising move the softmax's shift in every round, and the least float is a common mask.
func (suite) AttentionWithExtremeScores(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.eachAttentionPath(func(c *attentionCase) {
			c.mask = buildFloats(gpu.Float32, []int{c.keys}, func(i []int) float64 { return float64(i[0]/32*8 - 64) })
			r.checkAttention(c)
			c.mask = buildFloats(gpu.Float32, []int{c.batch, 1, 1, c.keys}, func(i []int) float64 {
				return []float64{-math.MaxFloat32, 0}[i[0]*i[3]/(c.keys-5)]
			})
			r.checkAttention(c)
			c.mask = buildInts(gpu.Bool, []int{c.batch, 1, 1, c.keys}, func(i []int) int64 { return int64(i[0] * i[3] / (c.keys - 5)) })
			r.checkAttention(c)

			c.mask, c.scale = array{}, 1
			c.q = buildFloats(c.q.dtype, c.q.shape, func(i []int) float64 { return float64(max(1-i[3], 0)) })
			c.k = buildFloats(c.q.dtype, c.k.shape, func(i []int) float64 { return float64(i[2]/8 - 32) })
			r.checkAttention(c)
			c.k.bits[c.size*70] = fromFloat(c.k.dtype, math.NaN()) // spoils the first sequence alone
			r.checkAttention(c)
		})
	})
}

// A decoder's step reads slices of a fused projection and of a cache, and writes joined heads.
func (suite) AttentionReplaysWhileACacheFills(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		for _, capacity := range []int{1024, 1500} {
			c := r.plainAttention(gpu.Float32, attentionShape{1, 2, 2, 1, capacity, 16, 16})
			c.causal, c.lengths = true, buildInts(gpu.Int32, nil, func([]int) int64 { return 0 })
			fused := r.must(r.ops.Zeros(gpu.Float32, 1, 1, 3*c.heads, c.size))
			q := r.must(r.ops.Transpose(r.must(r.ops.Slice(fused, 2, c.heads, 2*c.heads, 1)), 0, 2, 1, 3))
			dst := r.must(r.ops.Transpose(r.must(r.ops.Zeros(gpu.Float32, 1, 1, c.heads, c.size)), 0, 2, 1, 3))
			r.ok(r.ops.CopyInto(q, r.upload(c.q)))
			k, v, options := r.upload(c.k), r.upload(c.v), c.options(r.upload)
			before := r.s.Stats().Launches
			r.ok(r.s.ML().AttentionInto(dst, q, k, v, options))
			if launches := r.s.Stats().Launches - before; capacity == 1024 && launches != 1 {
				r.Errorf("a step over %d keys took %d launches", capacity, launches)
			}
			graph, err := r.s.RecordGraph(func(s *gpu.Session) error { return s.ML().AttentionInto(dst, q, k, v, options) })
			r.ok(err)
			for _, length := range []int{1, 257, capacity, 0} {
				c.lengths.bits[0] = uint64(length)
				r.ok(r.ops.CopyInto(options.Lengths, r.upload(c.lengths)))
				r.ok(r.s.Replay(graph))
				r.expect(c.String(), dst, c.want(), r.attentionTolerance(c))
			}
			r.ok(graph.Close())
		}
	})
}

func (suite) AttentionReportsBadLengths(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		r.eachAttentionPath(func(c *attentionCase) {
			for t, length := range map[gpu.DType]int64{gpu.Int8: -128, gpu.Int32: int64(c.keys + 1), gpu.Int64: 1<<40 + 1, gpu.Uint64: math.MinInt64} {
				c.lengths = buildInts(t, nil, func([]int) int64 { return length })
				untouched := r.randomArray(c.q.dtype, c.q.shape...)
				dst := r.upload(untouched)
				err := r.s.ML().AttentionInto(dst, r.upload(c.q), r.upload(c.k), r.upload(c.v), c.options(r.upload))
				if err == nil {
					err = r.s.Sync()
				}
				r.fails(err, "AttentionInto", gpu.ErrKernelFailed, "length")
				r.expect("the destination", dst, untouched, exact)
			}
		})
	})
}

func (suite) AttentionMemoryIsLinear(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		lengths := []int{256, 1100}
		if !r.emulated() {
			lengths = append(lengths, 8192)
		}
		for _, length := range lengths[:max(r.rounds(len(lengths)), 1)] {
			s := r.fresh()
			x := r.must(s.Tensor().Zeros(gpu.Float32, 1, 1, length, 4))
			r.must(s.ML().Attention(x, x, x, ml.AttentionOptions{Causal: true}))
			r.ok(s.Sync())
			// The input, the result, and at most a few partial results of twice the size.
			if peak, linear := s.Stats().PeakBytesInUse, uint64(16*4*4*length); peak > linear {
				r.Errorf("a length of %d took %d bytes, and its scores would take %d", length, peak, 4*length*length)
			}
		}
	})
}

func (suite) AttentionMayOverwriteItsInputs(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		c := r.plainAttention(gpu.Float32, attentionShape{1, 1, 1, 200, 200, 8, 8})
		c.k, c.v = c.q, c.q
		x := r.upload(c.q)
		r.ok(r.s.ML().AttentionInto(x, x, x, x, ml.AttentionOptions{}))
		r.expect(c.String(), x, c.want(), r.attentionTolerance(c))
	})
}

func (suite) AttentionRefusesBadInput(t *testing.T) {
	beyondTheSample(t, func(r *rig) {
		zeros := func(t gpu.DType, shape ...int) *gpu.Tensor { return r.must(r.ops.Zeros(t, shape...)) }
		floats := func(shape ...int) *gpu.Tensor { return zeros(gpu.Float32, shape...) }
		q, kv, closed, whole := floats(2, 4, 3, 8), floats(2, 2, 5, 8), zeros(gpu.Int32), zeros(gpu.Int32, 2, 4, 3, 8)
		r.ok(closed.Close())
		type options = ml.AttentionOptions
		for _, bad := range []struct {
			q, k, v *gpu.Tensor
			options options
			want    error
			detail  string
		}{
			{nil, kv, kv, options{}, gpu.ErrInvalidArgument, ""},
			{whole, whole, whole, options{}, gpu.ErrInvalidArgument, "int32"},
			{q, kv, zeros(gpu.Float16, 2, 2, 5, 8), options{}, gpu.ErrInvalidArgument, "float16"},
			{floats(4, 3, 8), kv, kv, options{}, gpu.ErrInvalidShape, "[4 3 8]"},
			{floats(1, 4, 3, 8), kv, kv, options{}, gpu.ErrInvalidShape, "[1 4 3 8]"},
			{floats(2, 3, 3, 8), kv, kv, options{}, gpu.ErrInvalidShape, "[2 3 3 8]"},
			{floats(2, 4, 3, 7), kv, kv, options{}, gpu.ErrInvalidShape, "[2 4 3 7]"},
			{q, kv, floats(2, 2, 6, 8), options{}, gpu.ErrInvalidShape, "[2 2 6 8]"},
			{q, floats(2, 0, 5, 8), floats(2, 0, 5, 8), options{}, gpu.ErrInvalidShape, "[2 0 5 8]"},
			{q, kv, kv, options{Scale: math.NaN()}, gpu.ErrInvalidArgument, "scale"},
			{q, kv, kv, options{Scale: 1e39}, gpu.ErrInvalidArgument, "scale"},
			{q, kv, kv, options{Mask: floats(5, 3)}, gpu.ErrInvalidShape, "[5 3]"},
			{q, kv, kv, options{Mask: zeros(gpu.Uint8, 3, 5)}, gpu.ErrInvalidArgument, "uint8"},
			{q, kv, kv, options{Mask: closed}, gpu.ErrSessionClosed, ""},
			{q, kv, kv, options{Lengths: floats(2)}, gpu.ErrInvalidArgument, "float32"},
			{q, kv, kv, options{Lengths: zeros(gpu.Int32, 3)}, gpu.ErrInvalidShape, "[3]"},
			{q, kv, kv, options{Lengths: closed}, gpu.ErrSessionClosed, ""},
		} {
			before := r.s.Stats().Launches
			r.fails(errOf(r.s.ML().Attention(bad.q, bad.k, bad.v, bad.options)), "Attention", bad.want, bad.detail)
			if r.s.Stats().Launches != before {
				r.Errorf("the refusal of %+v came after a launch", bad)
			}
		}
		r.fails(r.s.ML().AttentionInto(floats(2, 3, 4, 8), q, kv, kv, options{}), "AttentionInto", gpu.ErrInvalidShape, "[2 3 4 8]")
		r.fails(r.s.ML().AttentionInto(nil, q, kv, kv, options{}), "AttentionInto", gpu.ErrInvalidArgument)
		vast := r.must(r.ops.BroadcastTo(floats(1), 1, 1, 2, 1<<50))
		r.fails(errOf(r.s.ML().Attention(vast, vast, floats(1, 1, 2, 4), options{})), "Attention", gpu.ErrOutOfMemory)
	})
}
