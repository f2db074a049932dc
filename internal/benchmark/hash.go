package benchmark

import (
	"crypto/sha256"
	"fmt"

	"github.com/puregpu/puregpu/gpu"
	"github.com/puregpu/puregpu/gpu/device"
)

const messageLength = 64

var hashRows = []Row{
	{Name: "sha256-on-device", Unit: MillionsPerS, GPUOnly: true, prepare: func(b *bench) Work {
		count := sized(b, 1<<24, 0, 1<<16)
		data := b.randomBytes(count * messageLength)
		messages := must(gpu.FromSlice(b.s, data, count, messageLength))
		l := &latest{compute: func() (*gpu.Tensor, error) { return b.s.Crypto().SHA256Tensor(messages) }}
		return Work{Shape: messages.Shape(), Amount: float64(count), run: l.run, check: func() {
			b.checkDigests(device.Elements[[32]byte](must(gpu.ToSlice[byte](l.result))), data)
		}}
	}},
	{Name: "sha256-host-slices", Unit: MillionsPerS, prepare: func(b *bench) Work {
		digests := make([][32]byte, sized(b, 1<<23, 1<<20, 1<<16))
		data := b.randomBytes(len(digests) * messageLength)
		return Work{
			Shape: []int{len(digests), messageLength}, Amount: float64(len(digests)),
			run: func() { ok(b.s.Crypto().SHA256FlatInto(digests, data)) }, check: func() { b.checkDigests(digests, data) },
		}
	}},
}

func (b *bench) checkDigests(digests [][32]byte, data []byte) {
	for range checkedSamples {
		if i := b.random.IntN(len(digests)); digests[i] != sha256.Sum256(data[i*messageLength:][:messageLength]) {
			ok(fmt.Errorf("digest %d is wrong", i))
		}
	}
}
