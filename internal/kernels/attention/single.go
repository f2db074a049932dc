package attention

import (
	"github.com/puregpu/puregpu/kernels/fmath"
	"github.com/puregpu/puregpu/kernels/simt"
)

// A group serves one query, a round of keys at a time, with 16 loads in flight in
// each thread. Four neighbours share each key's dot product. Then teams with a lane
// for each quad of a value take runs of keys, each team with a softmax of its own.
const (
	// SingleRound is the keys in a round.
	SingleRound = GroupSize
	// LeastLaneBits is the logarithm of the smallest team, which gives each a run.
	LeastLaneBits = 4

	keyLanes = 4
	runKeys  = 16
)

type singleShared[F fmath.Float] struct {
	quads           [4 * GroupSize]F
	scores, weights [GroupSize]F
}

// SingleFloat32 serves float32. A panel is 4<<laneBits columns.
//
//simt:kernel group=256 resident=2
func SingleFloat32(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, laneBits uint32) {
	single(t, float32s{}, dst, q, k, v, mask, lengths, &plan, scale, laneBits)
}

// SingleNarrow serves float16 and bfloat16.
//
//simt:kernel group=256 resident=2
func SingleNarrow(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float32, laneBits uint32) {
	single(t, narrows{}, dst, q, k, v, mask, lengths, &plan, scale, laneBits)
}

// SingleFloat64 serves float64.
//
//simt:kernel group=256
func SingleFloat64(t *simt.Thread, dst, q, k, v, mask, lengths []byte, plan Plan, scale float64, laneBits uint32) {
	single(t, float64s{}, dst, q, k, v, mask, lengths, &plan, scale, laneBits)
}

func single[F fmath.Float, Raw any, C codec[F, Raw]](t *simt.Thread, c C, dst, q, k, v, mask, lengths []byte, plan *Plan, scale F, laneBits uint32) {
	shared, at, query := simt.Shared[singleShared[F]](t), plan.head(t.GroupX()), t.GroupY()
	panel, part := plan.Parts.Divide(t.GroupZ())
	first, end := plan.part(part, Visible(plan.Causal, plan.countedKeys(lengths, at.sequence), query, plan.Queries), runKeys)
	thread, lanes := int32(t.LocalX()), int32(1)<<(laneBits&15)
	team, column := thread>>(laneBits&15), 4*(panel*int(lanes)+int(thread&(lanes-1)))

	total := partial[F]{greatest: -fmath.Inf[F]()}
	for ; first < end; first += SingleRound {
		count := int32(min(end-first, SingleRound))
		dots := shareOfDots(c, q, k, plan, at.q+query*plan.Q.RowStride, at.k+first*plan.K.RowStride, thread, count)
		//simt:unroll
		for i := range int32(4) {
			shared.quads[i*GroupSize+thread] = dots[i]
		}
		t.Barrier()
		score := -fmath.Inf[F]()
		if thread < count {
			shares := simt.Load[[keyLanes]F](shared.quads[:], int(keyLanes*thread))
			if score = (shares[0] + shares[1] + (shares[2] + shares[3])) * scale; plan.Mask.Format.Type != 0 {
				score = masked(c, score, mask, plan.Mask.Format, at.mask+query*plan.Mask.RowStride+(first+int(thread))*plan.Mask.ColumnStride)
			}
		}
		shared.scores[thread] = score
		t.Barrier()
		for run := team * runKeys; run < count && column < plan.ValueSize; run += runKeys * GroupSize >> (laneBits & 15) {
			addRun(c, &total, simt.Load[[runKeys]F](shared.scores[:], int(run)), v, plan, at.v+(first+int(run))*plan.V.RowStride+column, count-run)
		}
	}

	t.Barrier()
	simt.Store(shared.quads[:], int(4*thread), total.values)
	shared.scores[thread], shared.weights[thread] = total.greatest, total.weight
	t.Barrier()
	if team == 0 {
		for other := thread + lanes; other < GroupSize; other += lanes {
			merge(c, &total, partial[F]{simt.Load[[4]F](shared.quads[:], int(4*other)), shared.scores[other], shared.weights[other]})
		}
		store(c, dst, plan, at.dst+query*plan.Dst.RowStride, part, column, total)
	}
}

// shareOfDots returns a thread's share of the dot products of four of a round's keys.
func shareOfDots[F fmath.Float, Raw any, C codec[F, Raw]](c C, q, k []byte, plan *Plan, query, keys int, thread, count int32) (dots [4]F) {
	const apart, step = GroupSize / keyLanes, 4 * keyLanes
	key, elements := thread/keyLanes, plan.Q.Format.Type
	for from := 4 * int(thread%keyLanes); from < plan.Size && key < count; from += 4 * step {
		var ofQuery [4]Raw
		var ofKeys [4][4]Raw
		//simt:unroll
		for j := range 4 {
			if from+j*step < plan.Size {
				ofQuery[j] = c.Quad(q, query+from+j*step)
				//simt:unroll
				for i := range int32(4) {
					ofKeys[j][i] = c.Quad(k, keys+int(min(key+i*apart, count-1))*plan.K.RowStride+from+j*step)
				}
			}
		}
		//simt:unroll
		for j := range 4 {
			x := c.Widen(elements, ofQuery[j])
			//simt:unroll
			for i := range 4 {
				dots[i] = dot(dots[i], x, c.Widen(elements, ofKeys[j][i]))
			}
		}
	}
	return dots
}

// addRun adds a quad of each value in a run, of which only the first count exist.
func addRun[F fmath.Float, Raw any, C codec[F, Raw]](c C, total *partial[F], scores [runKeys]F, v []byte, plan *Plan, position int, count int32) {
	var raw [runKeys]Raw
	greatest, stride := total.greatest, plan.V.RowStride
	//simt:unroll
	for i := range runKeys {
		if int32(i) < count {
			raw[i] = c.Quad(v, position)
		}
		position += stride
		greatest = greater(greatest, scores[i])
	}
	shift := raise(c, total, greatest)
	//simt:unroll
	for i := range runKeys {
		weight := c.Exp(scores[i] - shift)
		total.values, total.weight = addScaled(total.values, c.Widen(plan.V.Format.Type, raw[i]), weight), total.weight+weight
	}
}
