package conformance

import (
	"testing"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/tensor"
	"github.com/puregpu/puregpu/internal/testenv"
)

// needMemory skips a test that takes one buffer of so many bytes, and some to spare.
func (r *rig) needMemory(bytes uint64) {
	free, _, err := r.s.MemoryInfo()
	if r.ok(err); !testenv.Named(r.backend.name) || free < 3*bytes || r.s.Device().Capabilities.MaxBufferSize < bytes {
		r.Skipf("it takes the full tier, and a buffer of %d bytes", bytes)
	}
}

func (suite) MoreThan2To32Elements(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const rows, columns = 1<<16 + 1, 1 << 16
		if r.needMemory(rows * columns); r.emulated() {
			r.Skip("an emulated device would take minutes")
		}
		o := r.ops
		x := r.must(o.Ones(gpu.Uint8, rows, columns))
		flat := r.must(o.Reshape(x, -1))
		last := r.must(o.Slice(flat, 0, -5, tensor.End, 1))
		r.ok(o.Fill(r.must(o.Slice(last, 0, 3, 4, 1)), 9))
		r.ok(o.AddInto(x, x, r.must(o.Ones(gpu.Uint8, columns))))

		r.expect("the end", last, array{gpu.Uint8, []int{5}, []uint64{2, 2, 2, 10, 2}}, exact)
		r.expect("Max", r.must(o.Max(x)), array{gpu.Uint8, nil, []uint64{10}}, exact)
		picked := r.must(o.IndexSelect(flat, 0, r.must(gpu.FromSlice(r.s, []int{columns - 2, rows*columns - 2}))))
		r.expect("IndexSelect", picked, array{gpu.Uint8, []int{2}, []uint64{2, 10}}, exact)
	})
}
