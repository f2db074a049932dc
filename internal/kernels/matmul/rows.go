package matmul

import (
	"github.com/puregpu/puregpu/internal/kernels/strided"
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// The kernels in this file serve the float32 class when a has few rows. They read
// b once, so memory bandwidth is their limit. A team of threads shares a few
// columns, and its lanes take turns along the inner dimension. A grid is groups of
// teams, by sets of rows, by the batch.
const (
	// FewRows is how many rows share one reading of b.
	FewRows = 4
	// Chunk is how many neighbouring elements a thread loads at once.
	Chunk = 8
	// DotColumns is a team's columns when b is dense along the inner dimension. Otherwise it has a Chunk.
	DotColumns = 4
)

// Teams says how a group is divided.
type Teams struct {
	// LaneBits is the logarithm of a team's size, which is from FewRows to GroupSize.
	LaneBits uint32
	// Aligned says that the dense lines of b start at multiples of 16 bytes, and for
	// dot products those of a too. Without it the factors may have any strides.
	Aligned bool
}

type (
	oneRowExchange  [GroupSize][4]float32
	fewRowsExchange [FewRows * GroupSize][4]float32
)

// DotsOfOneRow serves a b that is dense along the inner dimension.
//
//simt:kernel group=256 resident=4
func DotsOfOneRow(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, teams Teams) {
	team := newTeam(teams.LaneBits, 1, true)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.dots(a, b, &plan, teams.Aligned), simt.Shared[oneRowExchange](t)[:])
}

// DotsOfFewRows is DotsOfOneRow for FewRows at a time.
//
//simt:kernel group=256 resident=2
func DotsOfFewRows(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, teams Teams) {
	team := newTeam(teams.LaneBits, FewRows, true)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.dots(a, b, &plan, teams.Aligned), simt.Shared[fewRowsExchange](t)[:])
}

// ScaleByOneRow serves a b with dense rows, which it scales and adds up.
//
//simt:kernel group=256 resident=3
func ScaleByOneRow(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, teams Teams) {
	team := newTeam(teams.LaneBits, 1, false)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.scaledRows(a, b, &plan, teams.Aligned), simt.Shared[oneRowExchange](t)[:])
}

// ScaleByFewRows is ScaleByOneRow for FewRows at a time.
//
//simt:kernel group=256 resident=2
func ScaleByFewRows(t *simt.Thread, dst, a, b, bias, residual []byte, plan Plan, teams Teams) {
	team := newTeam(teams.LaneBits, FewRows, false)
	m := team.member(t, &plan)
	team.finish(t, &m, dst, bias, residual, &plan, m.scaledRows(a, b, &plan, teams.Aligned), simt.Shared[fewRowsExchange](t)[:])
}

// team is what all threads of a launch agree on.
type team struct {
	laneBits          uint32
	lanes, laneStride int32 // the stride is between its threads
	rows, quads       int32 // of its result
	alongInner        bool
}

// newTeam puts threads that read neighbouring memory side by side.
func newTeam(laneBits uint32, rows int32, alongInner bool) team {
	if alongInner {
		return team{laneBits, 1 << laneBits, 1, rows, DotColumns / 4, true}
	}
	return team{laneBits, 1 << laneBits, GroupSize >> laneBits, rows, Chunk / 4, false}
}

// member is one thread of a team.
type member struct {
	team
	place
	inner, lane int32
}

// rowSums holds a member's share of each result.
type rowSums [FewRows][Chunk / 4][4]float32

func (tm team) member(t *simt.Thread, p *Plan) member {
	origin, inner := p.locate(t.GroupZ())
	thread, teams := int32(t.LocalX()), int32(GroupSize)>>tm.laneBits
	index, lane := thread&(teams-1), thread<<tm.laneBits/GroupSize
	if tm.alongInner {
		index, lane = thread>>tm.laneBits, thread&(tm.lanes-1)
	}
	at := place{origin, t.GroupY() * int(tm.rows), (t.GroupX()*int(teams) + int(index)) * int(4*tm.quads)}
	return member{tm, at, int32(inner), lane}
}

// startOfRow and startOfColumn repeat the last one past the edge, which spares the loops a test.
func (m *member) startOfRow(p *Plan, i int32) int {
	return m.origin[1] + min(m.row+int(i), p.A.Outer-1)*p.A.OuterStride
}

func (m *member) startOfColumn(p *Plan, j int32) int {
	return m.origin[2] + min(m.column+int(j), p.B.Outer-1)*p.B.OuterStride
}

// chunk is Chunk elements as they lie in memory.
type chunk [2]strided.Packed

func fetchChunk(src []byte, t dtype.Type, position int) (c chunk) {
	if t == dtype.Float32 {
		return simt.Load[chunk](src, position*4)
	}
	c[0] = simt.Load[strided.Packed](src, position*2)
	return c
}

func (c chunk) decode(t dtype.Type) [2][4]float32 {
	if t != dtype.Float32 {
		c[1] = strided.Packed{c[0][2], c[0][3]}
	}
	return [2][4]float32{strided.Float32s{}.Decode(strided.Format{Type: t}, c[0]), strided.Float32s{}.Decode(strided.Format{Type: t}, c[1])}
}

func fetchOne(src []byte, t dtype.Type, position int) uint32 {
	if t == dtype.Float32 {
		return simt.Load[uint32](src, position*4)
	}
	return uint32(simt.Load[uint16](src, position*2))
}

func decodeOne(t dtype.Type, bits uint32) float32 {
	return strided.Float32s{}.Decode(strided.Format{Type: t}, strided.Packed{bits})[0]
}

func addDot(sum float32, x, y [2][4]float32) float32 {
	//simt:unroll
	for i := range Chunk {
		sum += x[i>>2][i&3] * y[i>>2][i&3]
	}
	return sum
}

func addScaled(sums [4]float32, scale float32, x [4]float32) [4]float32 {
	return [4]float32{sums[0] + scale*x[0], sums[1] + scale*x[1], sums[2] + scale*x[2], sums[3] + scale*x[3]}
}

// dots gives each type a loop of its own, in which the type is a constant.
func (m *member) dots(a, b []byte, p *Plan, aligned bool) (sums rowSums) {
	whole := m.inner &^ (Chunk - 1)
	switch {
	case !aligned:
		whole = 0
	case p.B.Format.Type == dtype.Float32:
		m.addDots(&sums, a, b, p, whole, dtype.Float32)
	case p.B.Format.Type == dtype.BFloat16:
		m.addDots(&sums, a, b, p, whole, dtype.BFloat16)
	default:
		m.addDots(&sums, a, b, p, whole, dtype.Float16)
	}
	m.addSingly(&sums, a, b, p, whole)
	return sums
}

func (m *member) addDots(sums *rowSums, a, b []byte, p *Plan, end int32, t dtype.Type) {
	for k := m.lane * Chunk; k < end; k += m.lanes * Chunk {
		var columns [DotColumns]chunk
		//simt:unroll
		for j := range int32(DotColumns) {
			columns[j] = fetchChunk(b, t, m.startOfColumn(p, j)+int(k))
		}
		//simt:unroll
		for i := range int32(FewRows) {
			if i < m.rows {
				row := fetchChunk(a, t, m.startOfRow(p, i)+int(k)).decode(t)
				//simt:unroll
				for j := range DotColumns {
					sums[i][0][j] = addDot(sums[i][0][j], row, columns[j].decode(t))
				}
			}
		}
	}
}

func (m *member) scaledRows(a, b []byte, p *Plan, aligned bool) (sums rowSums) {
	switch {
	case !aligned || m.column+Chunk > p.B.Outer:
		m.addSingly(&sums, a, b, p, 0)
	case p.B.Format.Type == dtype.Float32:
		m.addScaledRows(&sums, a, b, p, dtype.Float32)
	case p.B.Format.Type == dtype.BFloat16:
		m.addScaledRows(&sums, a, b, p, dtype.BFloat16)
	default:
		m.addScaledRows(&sums, a, b, p, dtype.Float16)
	}
	return sums
}

func (m *member) addScaledRows(sums *rowSums, a, b []byte, p *Plan, t dtype.Type) {
	const inFlight = 4
	for first := m.lane; first < m.inner; first += inFlight * m.lanes {
		var lines [inFlight]chunk
		var scales [inFlight][FewRows]uint32
		//simt:unroll
		for step := range int32(inFlight) {
			if k := first + step*m.lanes; k < m.inner {
				lines[step] = fetchChunk(b, t, m.origin[2]+m.column+int(k)*p.B.InnerStride)
				//simt:unroll
				for i := range int32(FewRows) {
					if i < m.rows {
						scales[step][i] = fetchOne(a, t, m.startOfRow(p, i)+int(k)*p.A.InnerStride)
					}
				}
			}
		}
		//simt:unroll
		for step := range inFlight {
			line := lines[step].decode(t)
			//simt:unroll
			for i := range int32(FewRows) {
				if i < m.rows {
					scale := decodeOne(t, scales[step][i])
					sums[i][0], sums[i][1] = addScaled(sums[i][0], scale, line[0]), addScaled(sums[i][1], scale, line[1])
				}
			}
		}
	}
}

// addSingly takes the inner indices from first on, one at a time, with any strides.
func (m *member) addSingly(sums *rowSums, a, b []byte, p *Plan, first int32) {
	t := p.B.Format.Type
	for k := first + m.lane; k < m.inner; k += m.lanes {
		var bits [Chunk]uint32
		//simt:unroll
		for j := range int32(Chunk) {
			if j < 4*m.quads {
				bits[j] = fetchOne(b, t, m.startOfColumn(p, j)+int(k)*p.B.InnerStride)
			}
		}
		//simt:unroll
		for i := range int32(FewRows) {
			if i < m.rows {
				scale := decodeOne(t, fetchOne(a, t, m.startOfRow(p, i)+int(k)*p.A.InnerStride))
				//simt:unroll
				for j := range int32(Chunk) {
					if j < 4*m.quads {
						sums[i][j>>2][j&3] += scale * decodeOne(t, bits[j])
					}
				}
			}
		}
	}
}

// finish adds up the team's shares pairwise, and has its first lanes store a row each.
func (tm team) finish(t *simt.Thread, m *member, dst, bias, residual []byte, p *Plan, sums rowSums, exchange [][4]float32) {
	thread := int32(t.LocalX())
	for quad := range tm.quads {
		//simt:unroll
		for i := range int32(FewRows) {
			if i < tm.rows {
				exchange[i*GroupSize+thread], sums[i][0] = sums[i][0], sums[i][1]
			}
		}
		t.Barrier()
		for distance := tm.lanes >> 1; distance > 0; distance >>= 1 {
			if m.lane < distance {
				for i := range tm.rows {
					mine := i*GroupSize + thread
					exchange[mine] = addScaled(exchange[mine], 1, exchange[mine+distance*tm.laneStride])
				}
			}
			t.Barrier()
		}
		if m.lane < tm.rows {
			at := place{m.origin, m.row + int(m.lane), m.column + int(4*quad)}
			p.finishFloat32s(dst, bias, residual, at, exchange[m.lane*(GroupSize-tm.laneStride)+thread])
		}
		t.Barrier()
	}
}
