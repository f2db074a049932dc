package crypto

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/parallel"
	"github.com/puregpu/puregpu/kernels/hash"
)

const (
	// jobSize bounds the input, and the output, of one launch. It is packed in one piece.
	jobSize = device.PieceSize
	// jobsInFlight is how many jobs are queued while the host reads an earlier one's results.
	jobsInFlight = 2
	// maxDeviceMessage keeps a launch well within a desktop's GPU watchdog.
	maxDeviceMessage = 256 << 10
)

// job is the next items of a batch.
type job struct {
	count, size int                        // items, and bytes of input
	upload      func(in device.Span) error // may be nil
	launch      func(out, in device.Span) error
}

// runJobs fills results, which has resultSize bytes for each item, one job at a
// time. The host packs a job while the device works on the one before.
func runJobs(q device.Queue, results []byte, resultSize int, jobAt func(first int) job) (err error) {
	var p pipeline
	for first := 0; first*resultSize < len(results) && err == nil; {
		next := jobAt(first)
		err = p.add(q, results[first*resultSize:][:next.count*resultSize], next)
		first += next.count
	}
	return p.wait(q, err)
}

// pipeline is the jobs whose results are on their way to Go memory.
type pipeline struct {
	transfers []*device.Transfer
}

// add queues a job, and waits for an earlier one if enough are in flight.
func (p *pipeline) add(q device.Queue, results []byte, j job) error {
	out, err := q.WithScope(nil).Scratch(len(results))
	if err != nil {
		return err
	}
	var transfer *device.Transfer
	if err = j.run(q, out.Span()); err == nil {
		transfer, err = q.ReadAsync(results, out.Span())
	}
	if closeBuffer(out); err != nil {
		return err
	}
	if p.transfers = append(p.transfers, transfer); len(p.transfers) > jobsInFlight {
		err, p.transfers = p.transfers[0].Wait(), p.transfers[1:]
	}
	return err
}

// wait returns once nothing writes any results, with err or else the first failure.
func (p *pipeline) wait(q device.Queue, err error) error {
	for _, transfer := range p.transfers {
		err = cmp.Or(err, transfer.Wait())
	}
	p.transfers = nil
	return cmp.Or(err, q.Err())
}

// run queues the job's work, whose results stay in out.
func (j job) run(q device.Queue, out device.Span) error {
	in, err := q.WithScope(nil).Scratch(j.size)
	if err != nil {
		return err
	}
	defer closeBuffer(in)
	if j.upload != nil {
		if err := j.upload(in.Span()); err != nil {
			return err
		}
	}
	return j.launch(out, in.Span())
}

// upload returns a buffer, of no scope, that holds data.
func upload(q device.Queue, data []byte) (*device.Buffer, error) {
	buffer, err := q.WithScope(nil).Scratch(len(data))
	if err != nil {
		return nil, err
	}
	if err := q.Write(buffer.Span(), data); err != nil {
		closeBuffer(buffer)
		return nil, err
	}
	return buffer, nil
}

// closeBuffer frees a buffer, which cannot fail.
func closeBuffer(b *device.Buffer) { _ = b.Close() }

// writeRows uploads rows that fill makes on all cores. Each starts with undefined contents.
func writeRows(q device.Queue, dst device.Span, rowSize int, fill func(row []byte, i int)) (err error) {
	count, perPiece := dst.Size()/rowSize, device.PieceSize/rowSize
	for first := 0; first < count && err == nil; first += perPiece {
		rows := min(perPiece, count-first)
		err = q.WriteFunc(dst.Range(first*rowSize, rows*rowSize), func(piece []byte, _ int) error {
			parallel.For(rows, packingGrain, func(start, end int) {
				for i := start; i < end; i++ {
					fill(piece[i*rowSize:][:rowSize], first+i)
				}
			})
			return nil
		})
	}
	return err
}

func totalSize(messages [][]byte) (size int) {
	for _, message := range messages {
		size += len(message)
	}
	return size
}

const (
	messageEntrySize = 8  // of a hash.Message
	messageAlignment = 16 // lets a kernel load a message in wide accesses
	packingGrain     = 2048
)

// packer lays out messages of any lengths as a table of hash.Message and then their bytes.
type packer struct {
	table []hash.Message
	// limit is the longest message that is packed; 0 stands for maxDeviceMessage.
	limit int
	// tooLong lists the messages that were packed as empty, and are left to the caller.
	tooLong []int
}

// plan returns the job, but for its launch, that takes as many messages from first on as fit.
func (p *packer) plan(q device.Queue, messages [][]byte, first, resultSize int) job {
	return p.planMessages(q, List(messages).batch, first, resultSize)
}

func (p *packer) planMessages(q device.Queue, messages host.Messages, first, resultSize int) job {
	p.table = p.table[:0]
	used, limit := 0, cmp.Or(p.limit, maxDeviceMessage)
	for i := first; i < messages.Count && (len(p.table)+1)*resultSize <= jobSize; i++ {
		length := len(messages.At(i))
		tooLong := length > limit
		if tooLong {
			length = 0
		}
		if align((len(p.table)+1)*messageEntrySize)+used+align(length) > jobSize {
			break
		}
		if tooLong {
			p.tooLong = append(p.tooLong, i)
		}
		p.table = append(p.table, hash.Message{Start: uint32(used), Length: uint32(length)})
		used += align(length)
	}
	tableSize := align(len(p.table) * messageEntrySize)
	return job{count: len(p.table), size: tableSize + used, upload: func(in device.Span) error {
		return q.WriteFunc(in, func(image []byte, _ int) error {
			p.pack(image, tableSize, messages.Range(first, len(p.table)))
			return nil
		})
	}}
}

func (p *packer) pack(image []byte, tableSize int, messages host.Messages) {
	table := device.Elements[hash.Message](image[:tableSize])
	parallel.For(len(p.table), packingGrain, func(start, end int) {
		for i := start; i < end; i++ {
			entry := hash.Message{Start: p.table[i].Start + uint32(tableSize), Length: p.table[i].Length}
			table[i] = entry
			copy(image[entry.Start:][:entry.Length], messages.At(i))
		}
	})
}

func align(size int) int { return (size + messageAlignment - 1) &^ (messageAlignment - 1) }
