package elementwise

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/simt"
)

// TileSize is the side of the square that a group of Transpose moves.
const TileSize = 64

// TransposePlan describes a copy of matrices that are dense along their rows in
// dst and along their columns in src. Each array holds dst's value and then src's.
type TransposePlan struct {
	ElementSize               int32 // 1, 2 or 4
	Rows, Columns             int
	RowStrides, ColumnStrides [2]int
	Batch                     strided.Walk[[2]int]
}

// tile is indexed by [column][row^column], which keeps both directions free of bank conflicts.
type tile [TileSize][TileSize]uint32

// Transpose copies through shared memory, so that both the reads and the writes
// are coalesced. Its grid is columns by rows of tiles, by the batch.
//
//simt:kernel group=64x4
func Transpose(t *simt.Thread, dst, src []byte, plan TransposePlan) {
	staged := simt.Shared[tile](t)
	switch plan.ElementSize {
	case 4:
		transpose[uint32](t, dst, src, staged, &plan, 4)
	case 2:
		transpose[uint16](t, dst, src, staged, &plan, 2)
	default:
		transpose[uint8](t, dst, src, staged, &plan, 1)
	}
}

func transpose[E uint8 | uint16 | uint32](t *simt.Thread, dst, src []byte, staged *tile, plan *TransposePlan, size int) {
	const linesAtOnce = 4
	const steps = TileSize / linesAtOnce
	origin, _ := plan.Batch.Locate(t.GroupZ())
	row, column := t.GroupY()*TileSize, t.GroupX()*TileSize
	rows, columns := int32(min(plan.Rows-row, TileSize)), int32(min(plan.Columns-column, TileSize))
	x, y := int32(t.LocalX()), int32(t.LocalY())

	var held [steps]uint32
	at := origin[1] + (row+int(x))*plan.RowStrides[1] + (column+int(y))*plan.ColumnStrides[1]
	//simt:unroll
	for i := range int32(steps) {
		if x < rows && y+i*linesAtOnce < columns {
			held[i] = uint32(simt.Load[E](src, at*size))
		}
		at += linesAtOnce * plan.ColumnStrides[1]
	}
	//simt:unroll
	for i := range int32(steps) {
		line := y + i*linesAtOnce
		staged[line][x^line] = held[i]
	}
	t.Barrier()

	at = origin[0] + (row+int(y))*plan.RowStrides[0] + (column+int(x))*plan.ColumnStrides[0]
	//simt:unroll
	for i := range int32(steps) {
		if line := y + i*linesAtOnce; x < columns && line < rows {
			simt.Store(dst, at*size, E(staged[x][line^x]))
		}
		at += linesAtOnce * plan.RowStrides[0]
	}
}
