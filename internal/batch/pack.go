package batch

import (
	"cmp"
	"math"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/parallel"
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
	runs []packedRun
	// Limit is the longest message that is packed; 0 stands for MaxDeviceMessage.
	Limit int
	// TooLong lists the messages that were packed as empty, and are left to the caller.
	TooLong []int
}

// packedRun is neighbouring messages that one core measures, and one packs.
type packedRun struct {
	first, count int
	offset, size int // of their bytes, behind the table
	hasTooLong   bool
}

// runsPerJob gives many cores a share, and leaves little of a job to be measured twice.
const runsPerJob = 64

// Plan returns the job, but for its launch, that takes about as many messages from first on as fit.
func (p *Packer) Plan(q device.Queue, messages host.Messages, first, resultSize int) Job {
	limit, most := cmp.Or(p.Limit, MaxDeviceMessage), JobSize/max(resultSize, MessageEntrySize)
	near := messages.Range(first, min(messages.Count-first, most))
	likely := JobSize / (MessageEntrySize + align(min(near.TypicalLength(), limit)))
	p.measure(&messages, first, min(near.Count, likely), limit)

	count, used := 0, 0
	for i := range p.runs {
		run := &p.runs[i]
		room, planned := JobSize-messageAlignment-count*MessageEntrySize-used, run.count
		if run.count*MessageEntrySize+run.size > room {
			run.measure(&messages, limit, room)
		}
		for n := run.first; run.hasTooLong && n < run.first+run.count; n++ {
			if len(messages.At(n)) > limit {
				p.TooLong = append(p.TooLong, n)
			}
		}
		run.offset, count, used = used, count+run.count, used+run.size
		if run.count < planned {
			p.runs = p.runs[:i+1]
			break
		}
	}
	tableSize := align(count * MessageEntrySize)
	return Job{Count: count, Size: tableSize + used, Upload: func(in device.Span) error {
		return q.WriteFunc(in, func(image []byte, _ int) error {
			table := device.Elements[hash.Message](image[:tableSize])
			p.forEachRun(count+used/64, func(run *packedRun) { run.pack(image, table[run.first-first:], tableSize, &messages, limit) })
			return nil
		})
	}}
}

func (p *Packer) measure(messages *host.Messages, first, count, limit int) {
	p.runs = p.runs[:0]
	for at, each := 0, count/runsPerJob+1; at < count; at += each {
		p.runs = append(p.runs, packedRun{first: first + at, count: min(each, count-at)})
	}
	p.forEachRun(count/4, func(run *packedRun) { run.measure(messages, limit, math.MaxInt) })
}

// forEachRun takes the cost of all steps, in items to pack.
func (p *Packer) forEachRun(cost int, step func(*packedRun)) {
	parallel.For(len(p.runs), len(p.runs)*PackingGrain/(cost+1), func(start, end int) {
		for i := start; i < end; i++ {
			step(&p.runs[i])
		}
	})
}

// measure finds the run's size, and cuts it to what fits in room with its part of the table.
func (r *packedRun) measure(messages *host.Messages, limit, room int) {
	count, size, hasTooLong := 0, 0, false
	for ; count < r.count; count++ {
		length := len(messages.At(r.first + count))
		if length > limit {
			length, hasTooLong = 0, true
		}
		if (count+1)*MessageEntrySize+size+align(length) > room {
			break
		}
		size += align(length)
	}
	r.count, r.size, r.hasTooLong = count, size, hasTooLong
}

func (r *packedRun) pack(image []byte, table []hash.Message, tableSize int, messages *host.Messages, limit int) {
	at := tableSize + r.offset
	for i := range table[:r.count] {
		message := messages.At(r.first + i)
		if len(message) > limit {
			message = nil
		}
		table[i] = hash.Message{Start: uint32(at), Length: uint32(len(message))}
		at += align(copy(image[at:], message))
	}
}

func align(size int) int { return (size + messageAlignment - 1) &^ (messageAlignment - 1) }

// ForEach spreads a brief step for each item over the cores.
func ForEach(count int, step func(i int)) {
	parallel.For(count, PackingGrain, func(start, end int) {
		for i := start; i < end; i++ {
			step(i)
		}
	})
}
