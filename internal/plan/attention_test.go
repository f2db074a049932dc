package plan

import (
	"cmp"
	"testing"
)

// Real bands take megabytes of keys, so this one shrinks the cache: five heads form bands of two, two and one.
func TestFlashAttentionCoversEveryBand(t *testing.T) {
	const heads, queries, keys = 5, 130, 8
	f := &flashKernels[0]
	err := try(new(card).open(t).Device, func(trial *Trial) error {
		random := func(rows int) Operand { return trial.Random(f.elements, 1, heads, rows, f.size) }
		portable := Attention{Dst: random(queries), Q: random(queries), K: random(keys), V: random(keys), Scale: 0.125}
		tuned := portable
		tuned.Dst = random(queries)
		twoHeads := 2 * (portable.K.Count() + portable.V.Count()) / heads * f.elements.Size()
		return cmp.Or(portable.byTiles(trial.Queue), f.run(trial.Queue, tuned, twoHeads), trial.Compare(tuned.Dst, portable.Dst, 0x1p-9))
	})
	if err != nil {
		t.Error(err)
	}
}
