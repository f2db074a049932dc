package attention

import (
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// A group serves a tile of queries, a tile of keys at a time. Its threads form a
// square. One holds four neighbouring queries: their scores for four keys that lie
// a side apart, and a quad of their results in each half of the panel.
const (
	// Tile is the queries, and the keys, in a tile.
	Tile = 4 * side
	// TiledPanel is the columns in a panel.
	TiledPanel = 2 * Tile

	side = 16
)

// stage holds a quad from each thread for both factors of a product. In float64 it fills the portable 16 KiB.
type stage[F fmath.Float] struct{ left, right [4 * GroupSize]F }

func quadOf[F fmath.Float](staged []F, index int32) [4]F {
	return simt.Load[[4]F](staged, int(4*index))
}

func (s *stage[F]) exchange(t *simt.Thread, leftIndex int32, left [4]F, rightIndex int32, right [4]F) {
	t.Barrier()
	simt.Store(s.left[:], int(4*leftIndex), left)
	simt.Store(s.right[:], int(4*rightIndex), right)
	t.Barrier()
}

// place is a thread's position in the square.
type place struct{ row, column int32 }

// inRow returns where a thread of the same row stages a quad that the whole row reads, clear of bank conflicts.
func (p place) inRow(column int32) int32 { return column*side + (p.row ^ column) }

// TiledFloat32 serves float32.
//
//simt:kernel group=256 resident=2
func TiledFloat32(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32) {
	tiled(t, float32s{}, dst, q, k, v, mask, lengths, &plan, scale)
}

// TiledNarrow serves float16 and bfloat16.
//
//simt:kernel group=256 resident=2
func TiledNarrow(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32) {
	tiled(t, narrows{}, dst, q, k, v, mask, lengths, &plan, scale)
}

// TiledFloat64 serves float64.
//
//simt:kernel group=256
func TiledFloat64(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float64) {
	tiled(t, float64s{}, dst, q, k, v, mask, lengths, &plan, scale)
}

// tileSums is the running results of a thread's queries. The weights are those of its own keys alone.
type tileSums[F fmath.Float] struct {
	values           [2][4][4]F // by half, query and column
	greatest, weight [4]F
}

func tiled[F fmath.Float, Raw any, C codec[F, Raw]](t *simt.Thread, c C, dst, q, k, v, mask, lengths []byte, plan *Plan, scale F) {
	s, at := simt.Shared[stage[F]](t), plan.head(t.GroupX())
	me := place{int32(t.LocalX()) / side, int32(t.LocalX()) % side}
	top := (t.GroupsY() - 1 - t.GroupY()) * Tile // late queries see the most keys, so they start first
	query, counted := top+4*int(me.row), plan.countedKeys(lengths, at.sequence)
	panel, part := plan.Parts.Divide(t.GroupZ())
	first, end := plan.part(part, Visible(plan.Causal, counted, top+Tile-1, plan.Queries), Tile)

	least := -fmath.Inf[F]()
	sums := tileSums[F]{greatest: [4]F{least, least, least, least}}
	for ; first < end; first += Tile {
		count := int32(min(end-first, Tile))
		scores := tileOfDots(t, c, s, q, k, plan, at.q+top*plan.Q.RowStride, at.k+first*plan.K.RowStride, int32(min(plan.Queries-top, Tile)), count)
		greatest := sums.greatest
		// Rotating the scores keeps them in registers through loops that are not unrolled.
		for j := range 4 {
			key, quad := first+j*side+int(me.column), scaled(scores[0], scale)
			//simt:unroll
			for i := range 4 {
				if key >= Visible(plan.Causal, counted, query+i, plan.Queries) {
					quad[i] = least
				} else if plan.Mask.Format.Type != 0 && query+i < plan.Queries {
					quad[i] = masked(c, quad[i], mask, plan.Mask.Format, at.mask+(query+i)*plan.Mask.RowStride+key*plan.Mask.ColumnStride)
				}
				greatest[i] = greater(greatest[i], quad[i])
			}
			scores = [4][4]F{scores[1], scores[2], scores[3], quad}
		}
		shift := raiseTile(c, &sums, s.acrossRow(t, me, greatest, true))
		for key := int32(0); key < count; key += side {
			var weights [4]F
			//simt:unroll
			for i := range 4 {
				weights[i] = c.Exp(scores[0][i] - shift[i])
				sums.weight[i] += weights[i]
			}
			scores = [4][4]F{scores[1], scores[2], scores[3]}
			//simt:unroll
			for half := range 2 {
				if left := panel*TiledPanel + half*Tile; left < plan.ValueSize {
					var raw Raw
					if column := left + 4*int(me.column); key+me.row < count && column < plan.ValueSize {
						raw = c.Quad(v, at.v+(first+int(key+me.row))*plan.V.RowStride+column)
					}
					s.exchange(t, me.inRow(me.column), weights, me.row*side+me.column, c.Widen(plan.V.Format.Type, raw))
					s.addValues(&sums.values[half], me)
				}
			}
		}
	}

	weight := s.acrossRow(t, me, sums.weight, false)
	for i := range min(plan.Queries-query, 4) {
		for half := range 2 {
			result := partial[F]{sums.values[0][0], sums.greatest[0], weight[0]}
			store(c, dst, plan, at.dst+(query+i)*plan.Dst.RowStride, part, panel*TiledPanel+half*Tile+4*int(me.column), result)
			sums.values = [2][4][4]F{sums.values[1], {sums.values[0][1], sums.values[0][2], sums.values[0][3]}}
		}
		sums.greatest, weight = [4]F{sums.greatest[1], sums.greatest[2], sums.greatest[3]}, [4]F{weight[1], weight[2], weight[3]}
	}
}

// tileOfDots returns the thread's dot products, by key and then by query.
func tileOfDots[F fmath.Float, Raw any, C codec[F, Raw]](
	t *simt.Thread, c C, s *stage[F], q, k []byte, plan *Plan, queries, keys int, queryCount, keyCount int32,
) (dots [4][4]F) {
	thread, elements := int32(t.LocalX()), plan.Q.Format.Type
	row, depth := thread/4, 4*int(thread%4)
	queries += int(min(row, queryCount-1))*plan.Q.RowStride + depth
	keys += int(min(row, keyCount-1))*plan.K.RowStride + depth
	var ofQuery, ofKey, zero Raw
	if depth < plan.Size {
		ofQuery, ofKey = c.Quad(q, queries), c.Quad(k, keys)
	}
	for from := 0; from < plan.Size; from += side {
		s.exchange(t, thread, c.Widen(elements, ofQuery), stagedKey(row, thread%4), c.Widen(elements, ofKey))
		if ofQuery, ofKey = zero, zero; from+side+depth < plan.Size {
			ofQuery, ofKey = c.Quad(q, queries+from+side), c.Quad(k, keys+from+side)
		}
		for quad := range int32(4) {
			//simt:unroll
			for j := range int32(4) {
				key := quadOf(s.right[:], stagedKey(thread%side, quad)+j*side)
				//simt:unroll
				for i := range int32(4) {
					dots[j][i] = dot(dots[j][i], key, quadOf(s.left[:], thread/side*side+4*i+quad))
				}
			}
		}
	}
	return dots
}

// stagedKey returns where one of four quads of a key lies, clear of bank conflicts.
func stagedKey(key, quad int32) int32 { return quad*Tile + (key ^ 2*quad) }

// acrossRow returns the sums, or the greatest, of the quads of a row of threads.
func (s *stage[F]) acrossRow(t *simt.Thread, me place, mine [4]F, greatest bool) [4]F {
	t.Barrier()
	simt.Store(s.left[:], int(4*me.inRow(me.column)), mine)
	t.Barrier()
	all := quadOf(s.left[:], me.inRow(0))
	for column := int32(1); column < side; column++ {
		if other := quadOf(s.left[:], me.inRow(column)); greatest {
			all = [4]F{greater(all[0], other[0]), greater(all[1], other[1]), greater(all[2], other[2]), greater(all[3], other[3])}
		} else {
			all = addScaled(all, other, 1)
		}
	}
	return all
}

// raiseTile is raise for the new greatest scores of a thread's queries.
func raiseTile[F fmath.Float, Raw any, C codec[F, Raw]](c C, sums *tileSums[F], greatest [4]F) (shift [4]F) {
	//simt:unroll
	for i := range 4 {
		shift[i] = Shift(greatest[i])
		decay := c.Exp(sums.greatest[i] - shift[i])
		sums.values[0][i], sums.values[1][i] = scaled(sums.values[0][i], decay), scaled(sums.values[1][i], decay)
		sums.weight[i] *= decay
	}
	sums.greatest = greatest
	return shift
}

// addValues adds the staged values under the staged weights.
func (s *stage[F]) addValues(sums *[4][4]F, me place) {
	for key := range int32(side) {
		weights, value := quadOf(s.left[:], me.inRow(key)), quadOf(s.right[:], key*side+me.column)
		//simt:unroll
		for i := range 4 {
			sums[i] = addScaled(sums[i], value, weights[i])
		}
	}
}
