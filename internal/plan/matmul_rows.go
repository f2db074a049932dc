package plan

import (
	"math/bits"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/kernels/matmul"
	"github.com/puregpu/puregpu/internal/kernels/matmul/gen"
)

// maxFewRows is the most rows for which reading b once for each matmul.FewRows beats tiles.
const maxFewRows = 2 * matmul.FewRows

// The sizes of a team, as logarithms.
const (
	leastLaneBits = 2
	mostLaneBits  = 8
)

// byRows multiplies a few rows by b at the speed of memory.
func (op *matMulOp) byRows(q device.Queue) (err error) {
	row, column := op.b.Rank-2, op.b.Rank-1
	multiple := 16 / op.b.Type.Size()
	alongInner := op.b.Strides[column] != 1 || op.columns() < matmul.Chunk
	teams := matmul.Teams{Aligned: isAligned(&op.b, column, multiple)}
	kernels := [...]func(device.Queue, device.Grid, device.Span, device.Span, device.Span, device.Span, device.Span, matmul.Plan, matmul.Teams) error{
		gen.ScaleByOneRow, gen.ScaleByFewRows,
	}
	var temps Temps
	defer temps.Close()
	if alongInner {
		kernels[0], kernels[1] = gen.DotsOfOneRow, gen.DotsOfFewRows
		// Copying a pays only when it is much smaller than b.
		teams.Aligned = isAligned(&op.b, row, multiple) && (isAligned(&op.a, column, multiple) || op.columns() >= 64*op.rows())
		if teams.Aligned {
			if op.a, err = temps.aligned(q, op.a, column, multiple); err != nil {
				return err
			}
		}
	}
	kernel := kernels[min(op.rows()-1, 1)]
	laneBits, grid, parts := op.formTeams(ComputeUnits(q), alongInner)
	teams.LaneBits = laneBits
	return op.launch(q, func(q device.Queue, grid device.Grid, dst, a, b, bias, residual device.Span, p matmul.Plan) error {
		return kernel(q, grid, dst, a, b, bias, residual, p, teams)
	}, op.productsByRows(), grid, parts)
}

func (op *matMulOp) productsByRows() int { return Times(op.dst.Count(), untiledCost*op.inner()) }

// formTeams makes teams as small as keeps the device busy and each running sum
// short. It cuts the inner dimension, at the cost of a second launch, only where
// the largest teams would still take long.
func (op *matMulOp) formTeams(units int, alongInner bool) (laneBits uint32, grid device.Grid, parts int) {
	const shortRun = 16 // steps of a lane that are not worth a second launch
	longestRun := 1024  // and the most that join one running sum
	columns, steps, least := matmul.Chunk, op.inner(), 3
	if alongInner {
		columns, steps, least = matmul.DotColumns, ints.CeilDiv(op.inner(), matmul.Chunk), 5
		longestRun = 2 * shortRun // each step adds a whole chunk
	}
	most := max(min(mostLaneBits, bits.Len(uint(max(steps-1, 0)))), leastLaneBits)
	var groups int
	for size := min(least, most); ; size++ {
		laneBits = uint32(size)
		grid = device.Grid{ints.CeilDiv(op.columns(), columns*matmul.GroupSize>>size), ints.CeilDiv(op.rows(), matmul.FewRows)}
		groups = grid[0] * grid[1] * op.batch()
		enough := groups >= 3*units && (!alongInner || steps>>size <= shortRun/2)
		// A lone team reads half a sector of each row, which pays only while the device is idle.
		if size == most || enough || !alongInner && size == mostLaneBits-1 && (groups >= units || steps>>size > 2*shortRun) {
			break
		}
	}
	run := steps >> laneBits
	if parts = ints.CeilDiv(run, longestRun); run > 2*shortRun {
		parts = max(parts, min(2*units/groups, run/shortRun))
	}
	return laneBits, grid, parts
}
