package crypto

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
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
	count, size int // items, and bytes of input
	upload      func(in device.Span) error
	launch      func(out, in device.Span) error
}

// runJobs fills results, which has resultSize bytes for each item, one job at a
// time. The host packs a job while the device works on the one before.
func runJobs(q device.Queue, results []byte, resultSize int, jobAt func(first int) job) error {
	var transfers []*device.Transfer
	var err error
	for first := 0; first*resultSize < len(results) && err == nil; {
		next := jobAt(first)
		var transfer *device.Transfer
		if transfer, err = next.queue(q, results[first*resultSize:][:next.count*resultSize]); err != nil {
			break
		}
		if transfers = append(transfers, transfer); len(transfers) > jobsInFlight {
			err, transfers = transfers[0].Wait(), transfers[1:]
		}
		first += next.count
	}
	for _, transfer := range transfers {
		err = cmp.Or(err, transfer.Wait())
	}
	return cmp.Or(err, q.Err())
}

func (j job) queue(q device.Queue, results []byte) (*device.Transfer, error) {
	scope := device.NewScope(nil)
	defer scope.End()
	q = q.WithScope(scope)
	in, err := q.Scratch(j.size)
	if err != nil {
		return nil, err
	}
	out, err := q.Scratch(len(results))
	if err != nil {
		return nil, err
	}
	if err := j.upload(in.Span()); err != nil {
		return nil, err
	}
	if err := j.launch(out.Span(), in.Span()); err != nil {
		return nil, err
	}
	return q.ReadAsync(results, out.Span())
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
	// tooLong lists the messages that were packed as empty, and are left to the host.
	tooLong []int
}

// plan returns the job, but for its launch, that takes as many messages from first on as fit.
func (p *packer) plan(q device.Queue, messages [][]byte, first, resultSize int) job {
	p.table = p.table[:0]
	used := 0
	for i := first; i < len(messages) && (len(p.table)+1)*resultSize <= jobSize; i++ {
		length := len(messages[i])
		if length > maxDeviceMessage {
			length = 0
		}
		if align((len(p.table)+1)*messageEntrySize)+used+align(length) > jobSize {
			break
		}
		if length < len(messages[i]) {
			p.tooLong = append(p.tooLong, i)
		}
		p.table = append(p.table, hash.Message{Start: uint32(used), Length: uint32(length)})
		used += align(length)
	}
	tableSize := align(len(p.table) * messageEntrySize)
	return job{count: len(p.table), size: tableSize + used, upload: func(in device.Span) error {
		return q.WriteFunc(in, func(image []byte, _ int) error {
			p.pack(image, tableSize, messages[first:])
			return nil
		})
	}}
}

func (p *packer) pack(image []byte, tableSize int, messages [][]byte) {
	table := device.Elements[hash.Message](image[:tableSize])
	parallel.For(len(p.table), packingGrain, func(start, end int) {
		for i := start; i < end; i++ {
			entry := hash.Message{Start: p.table[i].Start + uint32(tableSize), Length: p.table[i].Length}
			table[i] = entry
			copy(image[entry.Start:][:entry.Length], messages[i])
		}
	})
}

func align(size int) int { return (size + messageAlignment - 1) &^ (messageAlignment - 1) }
