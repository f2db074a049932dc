package ntt

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// RunTileAt runs the one group of a pass that reads an address. The ring gets nil for the source and the destination.
func (p Pass) RunTileAt(address int, r field.Ring[uint64], table []uint32) error {
	group := 0
	for bit := range p.LogSize {
		if p.address(1<<bit, 0)&address != 0 {
			group |= 1 << bit
		}
	}
	grid := simt.Grid{Groups: [3]int{1 << (p.LogSize - p.TileBits)}, GroupSize: [3]int{GroupSize}}
	return grid.RunGroups(group, group+1, func(t *simt.Thread) { transform[uint64](t, r, nil, nil, table, p) })
}
