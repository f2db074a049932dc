package matmul

import (
	"github.com/puregpu/puregpu/internal/kernels/quant"
	"github.com/puregpu/puregpu/kernels/simt"
)

// QuantizedOneRow is DotsOfOneRow for a b whose columns are blocks, which start
// at even bytes. Its positions count bytes, and its format is a's, which is aligned.
//
//simt:kernel group=256 resident=4
func QuantizedOneRow(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, laneBits uint32, format quant.Format) {
	team := newTeam(laneBits, 1, true)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.quantizedDots(a, b, &plan, format), simt.Shared[oneRowExchange](t)[:])
}

// QuantizedFewRows is QuantizedOneRow for FewRows at a time.
//
//simt:kernel group=256 resident=2
func QuantizedFewRows(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, laneBits uint32, format quant.Format) {
	team := newTeam(laneBits, FewRows, true)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.quantizedDots(a, b, &plan, format), simt.Shared[fewRowsExchange](t)[:])
}

func (m *member) quantizedDots(a, b []byte, p *Plan, format quant.Format) (sums rowSums) {
	if format == quant.Q8 {
		m.addQuantizedDots(&sums, a, b, p, quant.Q8)
	} else {
		m.addQuantizedDots(&sums, a, b, p, quant.Q4)
	}
	return sums
}

// piece is eight bytes of a block's levels, and its scale.
type piece struct {
	pairs [4]uint16
	scale simt.Float16
}

func fetchPiece(src []byte, block, offset int) (p piece) {
	//simt:unroll
	for i := range p.pairs {
		p.pairs[i] = simt.Load[uint16](src, block+offset+quant.ScaleBytes+2*i)
	}
	p.scale = simt.Float16(simt.Load[uint16](src, block))
	return p
}

func (p piece) levels(format quant.Format, high bool) [2][4]float32 {
	return [2][4]float32{format.Levels(p.pairs[0], p.pairs[1], high), format.Levels(p.pairs[2], p.pairs[3], high)}
}

func (m *member) addQuantizedDots(sums *rowSums, a, b []byte, p *Plan, format quant.Format) {
	piecesInBlock := int32(format) / 2
	offset := int(m.lane&(piecesInBlock-1)) * Chunk
	for block := int(m.lane / piecesInBlock); block < int(m.inner/quant.BlockValues); block += int(m.lanes / piecesInBlock) {
		var pieces [DotColumns]piece
		//simt:unroll
		for j := range int32(DotColumns) {
			pieces[j] = fetchPiece(b, m.startOfColumn(p, j)+block*format.BlockBytes(), offset)
		}
		m.addPieces(sums, a, p, &pieces, block*quant.BlockValues+offset, format, false)
		if format == quant.Q4 {
			m.addPieces(sums, a, p, &pieces, block*quant.BlockValues+offset+quant.BlockValues/2, format, true)
		}
	}
}

func (m *member) addPieces(sums *rowSums, a []byte, p *Plan, pieces *[DotColumns]piece, k int, format quant.Format, high bool) {
	var rows [FewRows][2][4]float32
	//simt:unroll
	for i := range int32(FewRows) {
		if i < m.rows {
			rows[i] = fetchChunk(a, p.A.Format.Type, m.startOfRow(p, i)+k).decode(p.A.Format.Type)
		}
	}
	//simt:unroll
	for j := range DotColumns {
		levels, scale := pieces[j].levels(format, high), pieces[j].scale.Float32()
		//simt:unroll
		for i := range int32(FewRows) {
			if i < m.rows {
				sums[i][0][j] += scale * addDot(0, rows[i], levels)
			}
		}
	}
}
