package batch

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/hash"
)

// TotalSize returns the bytes in all messages.
func TotalSize(messages [][]byte) (size int) {
	for _, message := range messages {
		size += len(message)
	}
	return size
}

const (
	// MessageEntrySize is the size of a hash.Message.
	MessageEntrySize = 8
	messageAlignment = 16 // lets a kernel load a message in wide accesses
	// PackingGrain is the fewest items that are worth a core to pack.
	PackingGrain = 2048
)

// Packer lays out messages of any lengths as a table of hash.Message and then their bytes.
type Packer struct {
	table []hash.Message
	// Limit is the longest message that is packed; 0 stands for MaxDeviceMessage.
	Limit int
	// TooLong lists the messages that were packed as empty, and are left to the caller.
	TooLong []int
}

// Plan returns the job, but for its launch, that takes as many messages from first on as fit.
func (p *Packer) Plan(q device.Queue, messages host.Messages, first, resultSize int) Job {
	p.table = p.table[:0]
	used, limit := 0, cmp.Or(p.Limit, MaxDeviceMessage)
	for i := first; i < messages.Count && (len(p.table)+1)*resultSize <= JobSize; i++ {
		length := len(messages.At(i))
		tooLong := length > limit
		if tooLong {
			length = 0
		}
		if align((len(p.table)+1)*MessageEntrySize)+used+align(length) > JobSize {
			break
		}
		if tooLong {
			p.TooLong = append(p.TooLong, i)
		}
		p.table = append(p.table, hash.Message{Start: uint32(used), Length: uint32(length)})
		used += align(length)
	}
	tableSize := align(len(p.table) * MessageEntrySize)
	return Job{Count: len(p.table), Size: tableSize + used, Upload: func(in device.Span) error {
		return q.WriteFunc(in, func(image []byte, _ int) error {
			p.pack(image, tableSize, messages.Range(first, len(p.table)))
			return nil
		})
	}}
}

func (p *Packer) pack(image []byte, tableSize int, messages host.Messages) {
	table := device.Elements[hash.Message](image[:tableSize])
	parallel.For(len(p.table), PackingGrain, func(start, end int) {
		for i := start; i < end; i++ {
			entry := hash.Message{Start: p.table[i].Start + uint32(tableSize), Length: p.table[i].Length}
			table[i] = entry
			copy(image[entry.Start:][:entry.Length], messages.At(i))
		}
	})
}

func align(size int) int { return (size + messageAlignment - 1) &^ (messageAlignment - 1) }
