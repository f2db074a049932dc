package benchmark

import (
	"errors"
	"slices"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/lattice"
	"github.com/puregpu/puregpu/internal/parallel"
)

func latticeRows() []Row {
	return slices.Concat(kemRows(), signerRows(), []Row{
		{Name: "mldsa-ring-mul-on-device", Unit: ThousandsPerS, prepare: (*bench).ringProducts},
	})
}

// itemWork is one operation on a batch, by the session and by CIRCL. Both give an item's result as bytes.
type itemWork struct {
	count int
	// batch runs all items, and returns how to get each one's result.
	batch func() func(i int) []byte
	// onDevice, which only some have, uploads the items and returns the like of batch.
	onDevice func() func() func(i int) []byte
	// single and inLibrary run one item.
	single, inLibrary func(i int) []byte
	isRight           func(i int, result []byte) bool
}

// distinctItems is how many items a batch repeats, since making them is slow. Nothing caches a key.
const distinctItems = 256

func repeated(list [][]byte, count int) [][]byte {
	return slices.Repeat(list, (count+len(list)-1)/len(list))[:count]
}

func (b *bench) randomList(count, size int) [][]byte {
	return slices.Collect(slices.Chunk(b.randomBytes(count*size), size))
}

func (b *bench) rowsOf(list [][]byte) *gpu.Tensor {
	return must(gpu.FromSlice(b.s, slices.Concat(list...), len(list), len(list[0])))
}

func (w itemWork) work(count int, run func() func(i int) []byte) Work {
	var result func(i int) []byte
	return Work{Shape: []int{count}, Amount: float64(count), run: func() { result = run() }, check: func() {
		for i := count - 1; i >= 0; i -= count/8 + 1 {
			if !w.isRight(i, result(i)) {
				ok(errors.New("CIRCL disagrees with a result"))
			}
		}
	}}
}

// loop runs count items, in ranges of at least grain for each core.
func (w itemWork) loop(count, grain int, step func(i int) []byte) Work {
	return w.work(count, func() func(int) []byte {
		results := make([][]byte, count)
		parallel.For(count, grain, func(start, end int) {
			for i := start; i < end; i++ {
				results[i] = step(i)
			}
		})
		return func(i int) []byte { return results[i] }
	})
}

// itemRows returns the row from host slices, and one for each of the further forms "on-device" and "single".
func itemRows(name string, prepare func(b *bench) itemWork, forms ...string) (rows []Row) {
	for _, form := range append([]string{"host-slices"}, forms...) {
		const calls = 16
		rows = append(rows, Row{
			Name: name + "-" + form, Unit: ThousandsPerS, GPUOnly: form == "on-device",
			prepare: func(b *bench) Work {
				switch w := prepare(b); form {
				case "single":
					return w.loop(calls, calls, w.single)
				case "on-device":
					return w.work(w.count, w.onDevice())
				default:
					return w.work(w.count, w.batch)
				}
			},
			prepareTwin: func(b *bench) Work {
				w := prepare(b)
				if form == "single" {
					return w.loop(calls, calls, w.inLibrary)
				}
				return w.loop(min(w.count, 1<<13), 1, w.inLibrary)
			},
		})
	}
	return rows
}

// keyWork derives keys. inLibrary returns a seed's keys, encoded.
func keyWork(seeds [][]byte, derive func([][]byte) ([]lattice.KeyPair, error), inLibrary func(seed []byte) (public, private []byte)) itemWork {
	w := itemWork{
		count: len(seeds),
		batch: func() func(int) []byte {
			pairs := must(derive(seeds))
			return func(i int) []byte { return pairs[i].Private }
		},
		inLibrary: func(i int) []byte {
			_, private := inLibrary(seeds[i])
			return private
		},
	}
	w.isRight = func(i int, result []byte) bool { return slices.Equal(result, w.inLibrary(i)) }
	return w
}

// keyLists returns count keys of each kind, or the one that all items share.
func (b *bench) keyLists(count, seedSize int, shared bool, derive func(seed []byte) (public, private []byte)) (publics, privates [][]byte) {
	if shared {
		count = 1
	}
	for _, seed := range b.randomList(min(count, distinctItems), seedSize) {
		public, private := derive(seed)
		publics, privates = append(publics, public), append(privates, private)
	}
	return repeated(publics, count), repeated(privates, count)
}

// parser returns each item's key as CIRCL holds it. A shared one is parsed once.
func parser[Key any](keys [][]byte, parse func([]byte) (Key, error)) func(i int) Key {
	if len(keys) > 1 {
		return func(i int) Key { return must(parse(keys[i])) }
	}
	key := must(parse(keys[0]))
	return func(int) Key { return key }
}

// ringProducts multiplies by X, whose product is easy to check and costs the same as any.
func (b *bench) ringProducts() Work {
	count, ring := sized(b, 1<<19, 1<<12, 1<<8), b.s.Lattice().MLDSARing()
	values, x := make([]uint32, 256*count), make([]uint32, 256*count)
	for i := range values {
		values[i], x[i&^255+1] = 1+b.random.Uint32N(ring.Modulus()-1), 1
	}
	left, right := must(gpu.FromSlice(b.s, values, count, 256)), must(gpu.FromSlice(b.s, x, count, 256))
	l := &latest{compute: func() (*gpu.Tensor, error) { return ring.MulTensor(left, right) }}
	return Work{Shape: []int{count}, Amount: float64(count), run: l.run, check: func() {
		for i, got := range must(gpu.ToSlice[uint32](l.result)) {
			if i%256 == 0 && got != ring.Modulus()-values[i+255] || i%256 > 0 && got != values[i-1] {
				ok(errors.New("a product is wrong"))
			}
		}
	}}
}
