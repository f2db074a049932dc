package torus

import "github.com/puregpu/puregpu/kernels/simt"

// SwitchTile is the samples that share each load of the key.
const SwitchTile = 8

// Switching describes the switch of Count samples back to the short key.
type Switching struct {
	Gadget
	Count, SampleWords int32
	// RowWords is the distance between the key's rows.
	RowWords int32
	// Terms accumulators, Count apart, and Constant add up to each sample.
	Terms    int32
	Constant uint32
}

type stagedWords [GroupSize][SwitchTile]uint32

// Switch turns the constant coefficients of accumulators into samples. The key has a row for
// each word of an accumulator's mask and each level. Groups cover a sample's words along X, and the tiles along Y.
//
//simt:kernel group=256
func Switch(t *simt.Thread, samples, accumulators, key []uint32, plan Switching) {
	staged := simt.Shared[stagedWords](t)
	word, first := int32(t.GlobalX()), int32(t.GroupY())*SwitchTile
	offset, next := plan.Offset(), min(word, plan.SampleWords-1)
	var sums [SwitchTile]uint32
	for start := int32(0); start < MaskWords; start += GroupSize {
		for item := range int32(SwitchTile) {
			staged[t.LocalX()][item] = plan.total(accumulators, min(first+item, plan.Count-1), start+int32(t.LocalX())) + offset
		}
		t.Barrier()
		for i := range int32(GroupSize) {
			words := staged[i]
			for level := range plan.Levels {
				entry := key[next]
				next += plan.RowWords
				//simt:unroll
				for item := range SwitchTile {
					sums[item] -= uint32(plan.Digit(words[item], level)) * entry
				}
			}
		}
		t.Barrier()
	}
	//simt:unroll
	for item := range int32(SwitchTile) {
		if word < plan.SampleWords && first+item < plan.Count {
			if word == plan.SampleWords-1 {
				sums[item] += plan.total(accumulators, first+item, MaskWords) + plan.Constant
			}
			samples[(first+item)*plan.SampleWords+word] = sums[item]
		}
	}
}

func (s *Switching) total(accumulators []uint32, sample, word int32) (total uint32) {
	for term := range s.Terms {
		total += accumulators[(term*s.Count+sample)*AccumulatorWords+word]
	}
	return total
}
