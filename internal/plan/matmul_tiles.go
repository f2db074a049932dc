package plan

import (
	"math/bits"
	"slices"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/arith"
	"github.com/puregpu/puregpu/internal/kernels/matmul"
	"github.com/puregpu/puregpu/internal/kernels/matmul/gen"
	"github.com/puregpu/puregpu/internal/kernels/tile"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// tiling is a kernel whose groups each compute a tile of the result.
type tiling struct {
	kernel        *device.Kernel
	launch        productLauncher
	rows, columns int
	// tunedFor is the one type that a variant takes, and 0 for a portable kernel.
	tunedFor dtype.Type
}

// These are plain literals, which lets the linker drop them from a program that multiplies nothing.
var (
	smallTiles   = &tiling{&gen.SmallFloat32Kernel, gen.SmallFloat32, tile.Small, tile.Small, 0}
	largeTiles   = &tiling{&gen.LargeFloat32Kernel, gen.LargeFloat32, tile.Large, tile.Large, 0}
	float64Tiles = &tiling{&gen.SmallFloat64Kernel, launchFloat64Tiles, tile.Small, tile.Small, 0}
	integerTiles = &tiling{&gen.SmallIntegerKernel, launchIntegerTiles, tile.Small, tile.Small, 0}

	registerTiles = &tiling{&gen.RegistersFloat32Kernel, gen.RegistersFloat32, 128, 128, dtype.Float32}
	// simdgroupTiles is checked on float32, and takes the narrow floats too, through the portable codec.
	simdgroupTiles   = &tiling{&gen.SIMDGroupFloat32Kernel, gen.SIMDGroupFloat32, matmul.SIMDGroupSide, matmul.SIMDGroupSide, dtype.Float32}
	cooperativeTiles = &tiling{&gen.CooperativeFloat16Kernel, gen.CooperativeFloat16, matmul.CooperativeSide, matmul.CooperativeSide, dtype.Float16}
	// Tensor-core tilings go from the smallest to the largest.
	float16Tiles = [...]*tiling{
		{&gen.TensorCoreSmallFloat16Kernel, gen.TensorCoreSmallFloat16, 64, 64, dtype.Float16},
		{&gen.TensorCoreLargeFloat16Kernel, gen.TensorCoreLargeFloat16, 128, 128, dtype.Float16},
		{&gen.TensorCoreWideFloat16Kernel, gen.TensorCoreWideFloat16, 128, 256, dtype.Float16},
	}
	bfloat16Tiles = [...]*tiling{
		{&gen.TensorCoreSmallBFloat16Kernel, gen.TensorCoreSmallBFloat16, 64, 64, dtype.BFloat16},
		{&gen.TensorCoreLargeBFloat16Kernel, gen.TensorCoreLargeBFloat16, 128, 128, dtype.BFloat16},
		{&gen.TensorCoreWideBFloat16Kernel, gen.TensorCoreWideBFloat16, 128, 256, dtype.BFloat16},
	}
)

func launchFloat64Tiles(q device.Queue, grid device.Grid, dst, a, b, _, _ device.Span, p matmul.Plan) error {
	return gen.SmallFloat64(q, grid, dst, a, b, p)
}

func launchIntegerTiles(q device.Queue, grid device.Grid, dst, a, b, _, _ device.Span, p matmul.Plan) error {
	return gen.SmallInteger(q, grid, dst, a, b, p)
}

func (t *tiling) usable(q device.Queue) bool {
	return t.tunedFor == 0 || (&Variant{t.kernel, t.check}).Usable(q)
}

// alignment returns what a variant needs of its factors, as isAligned takes it.
func (t *tiling) alignment() int {
	if t.tunedFor == dtype.Float32 {
		return 1
	}
	return matmul.TensorCoreAlignment
}

// check tries each layout of the factors on a whole tile and its edges, for more rounds than a pipeline has stages.
func (t *tiling) check(trial *Trial) error {
	elements, m, k, n := t.tunedFor, t.rows+8, 4*64+8, t.columns+8
	tolerance := map[dtype.Type]float64{dtype.Float32: 0x1p-16, dtype.Float16: 0x1p-9, dtype.BFloat16: 0x1p-6}[elements]
	a, b := trial.Random(elements, 1, m, k), trial.Random(elements, 1, k, n)
	fused := Epilogue{0.5, 2, arith.GELU, trial.Random(elements, 1, m, n), trial.Random(elements, 1, m, n)}
	if t.launch == nil {
		fused = Epilogue{Alpha: 1}
	}
	want := trial.Random(elements, 1, m, n)
	portable := matMulOp{want, a, b, fused}
	if err := portable.byTiles(trial.Queue, smallTiles); err != nil {
		return err
	}
	for transposed := range 4 {
		tuned := matMulOp{trial.Random(elements, 1, m, n), a, b, fused}
		for i, factor := range []*Operand{&tuned.a, &tuned.b} {
			var err error
			if *factor, err = trial.Temps.aligned(trial.Queue, *factor, 2-transposed>>i&1, t.alignment()); err != nil {
				return err
			}
		}
		if err := tuned.byTiles(trial.Queue, t); err != nil {
			return err
		}
		if err := trial.Compare(tuned.dst, want, tolerance); err != nil {
			return err
		}
	}
	return nil
}

func (op *matMulOp) tiles(t *tiling) int {
	return op.batch() * ints.CeilDiv(op.rows(), t.rows) * ints.CeilDiv(op.columns(), t.columns)
}

func (op *matMulOp) byTiles(q device.Queue, t *tiling) (err error) {
	if t.launch == nil {
		return op.byLibrary(q)
	}
	grid := device.Grid{ints.CeilDiv(op.columns(), t.columns), ints.CeilDiv(op.rows(), t.rows)}
	var temps Temps
	defer temps.Close()
	if t.tunedFor != 0 {
		grid = device.Grid{grid[0] * grid[1], 1}
		for i, factor := range []*Operand{&op.a, &op.b} {
			axis := denseAxis(factor, factor.Rank-1-i)
			if axis < 0 {
				axis = factor.Rank - 1
			}
			if *factor, err = temps.aligned(q, *factor, axis, t.alignment()); err != nil {
				return err
			}
		}
	}
	// Cutting the inner dimension pays when most of the device would be idle for long.
	const leastPartDepth = 256
	parts := 1
	if tiles, units := op.tiles(t), ComputeUnits(q); op.dst.Type.IsFloat() && 3*tiles <= units {
		parts = min(2*units/tiles, op.inner()/leastPartDepth)
	}
	products := Times(op.tiles(t), Times(t.rows*t.columns, op.inner()))
	if t.tunedFor != 0 && t.tunedFor != dtype.Float32 {
		products /= tensorCoreSpeedup
	}
	return op.launch(q, t.launch, products, grid, parts)
}

// productClass is the products that share a choice of kernel.
type productClass struct {
	Type                        dtype.Type
	Batch, Rows, Columns, Inner int8 // in half octaves
	AAlongInner, BAlongInner    bool
	SuitsLibrary                bool
}

// halfOctaves returns about twice the logarithm of a size, and puts each power of two at the top of its class.
func halfOctaves(size int) int8 {
	length := bits.Len(uint(size - 1))
	return int8(2*length + (size-1)>>max(length-2, 0)&1)
}

func (op *matMulOp) chooseTiling(q device.Queue) *tiling {
	// Below this many multiplications a launch costs more than the work.
	const leastTuned = 1 << 18
	switch {
	case ClassOf(op.dst.Type) != Float32s:
		return ByClass(op.dst.Type, nil, float64Tiles, integerTiles, integerTiles)
	case op.inner() < ints.CeilDiv(leastTuned, op.dst.Count()):
		return smallTiles
	}
	class := productClass{
		op.dst.Type, halfOctaves(op.batch()), halfOctaves(op.rows()), halfOctaves(op.columns()), halfOctaves(op.inner()),
		op.a.Strides[op.a.Rank-1] == 1, op.b.Strides[op.b.Rank-2] == 1, op.suitsLibrary(q),
	}
	winner := Fastest(q, class, func() Contest { return op.contest(op.entrants(q)) })
	for _, family := range [][]*tiling{{largeTiles, registerTiles, simdgroupTiles, cooperativeTiles, libraryTiles[op.dst.Type]}, float16Tiles[:], bfloat16Tiles[:]} {
		if i := slices.IndexFunc(family, func(t *tiling) bool { return t.kernel == winner }); i >= 0 {
			return family[i]
		}
	}
	return smallTiles
}

// entrants returns the tilings that could be the fastest, with the likeliest first. It checks no variant that is not among them.
func (op *matMulOp) entrants(q device.Queue) (entrants []*tiling) {
	small, large, wide := smallTiles, registerTiles, (*tiling)(nil)
	switch op.dst.Type {
	case dtype.Float16:
		small, large, wide = float16Tiles[0], float16Tiles[1], float16Tiles[2]
	case dtype.BFloat16:
		small, large, wide = bfloat16Tiles[0], bfloat16Tiles[1], bfloat16Tiles[2]
	}
	enter := func(t, otherwise *tiling) {
		if !t.usable(q) {
			t = otherwise
		}
		if t != nil {
			entrants = append(entrants, t)
		}
	}
	units, largeCount := ComputeUnits(q), op.tiles(large)
	thin := min(op.rows(), op.columns()) <= small.rows
	if !thin && 8*largeCount >= units {
		enter(large, largeTiles)
	}
	if thin || largeCount < 4*units {
		enter(small, smallTiles)
	}
	if 2*largeCount < units {
		slices.Reverse(entrants)
	}
	if !thin && wide != nil && op.tiles(wide) >= units/2 && op.columns() > large.columns && !isUntimed(q) {
		enter(wide, nil)
	}
	if t := op.matrixTiling(q); t != nil && t.usable(q) {
		entrants = slices.Insert(entrants, 0, t)
	}
	if op.suitsLibrary(q) && !isUntimed(q) {
		enter(libraryTiles[op.dst.Type], nil)
	}
	return entrants
}

// matrixTiling returns the variant for the matrix units of Metal or Vulkan, or nil.
func (op *matMulOp) matrixTiling(q device.Queue) *tiling {
	switch info := q.Device().Info(); {
	case !info.Capabilities.MatrixUnits:
	case info.Backend == driver.Metal:
		return simdgroupTiles
	case info.Backend == driver.Vulkan && op.dst.Type == dtype.Float16:
		return cooperativeTiles
	}
	return nil
}

// contest runs the product into a scratch result, since the real one may also be an addend.
func (op *matMulOp) contest(entrants []*tiling) Contest {
	c := Contest{Run: func(q device.Queue, entrant int) (err error) {
		var temps Temps
		defer temps.Close()
		trial := *op
		if trial.dst, err = temps.New(q, op.dst.Type, &op.dst.Layout); err != nil {
			return err
		}
		return trial.byTiles(q, entrants[entrant])
	}}
	for _, t := range entrants {
		c.Kernels = append(c.Kernels, t.kernel)
	}
	return c
}
