// Package batch runs calls on host slices: it picks the CPU or the device, and
// streams items through bounded device memory.
package batch

import (
	"cmp"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/parallel"
)

const (
	// JobSize bounds the input, and the output, of one launch. It is packed in one piece.
	JobSize = device.PieceSize
	// jobsInFlight is how many jobs are queued while the host reads an earlier one's results.
	jobsInFlight = 2
	// MaxDeviceMessage keeps a launch well within a desktop's GPU watchdog.
	MaxDeviceMessage = 256 << 10
)

// Job is the next items of a batch.
type Job struct {
	Count, Size int                        // items, and bytes of input
	Upload      func(in device.Span) error // may be nil
	Launch      func(out, in device.Span) error
}

// Run fills results, which has resultSize bytes for each item, one job at a
// time. The host packs a job while the device works on the one before.
func Run(q device.Queue, results []byte, resultSize int, jobAt func(first int) Job) (err error) {
	var p Pipeline
	for first := 0; first*resultSize < len(results) && err == nil; {
		next := jobAt(first)
		err = p.Add(q, results[first*resultSize:][:next.Count*resultSize], next)
		first += next.Count
	}
	return p.Wait(q, err)
}

// Pipeline is the jobs whose results are on their way to Go memory.
type Pipeline struct {
	transfers []*device.Transfer
}

// Add queues a job, and waits for an earlier one if enough are in flight.
func (p *Pipeline) Add(q device.Queue, results []byte, j Job) error {
	out, err := q.WithScope(nil).Scratch(len(results))
	if err != nil {
		return err
	}
	var transfer *device.Transfer
	if err = j.Run(q, out.Span()); err == nil {
		transfer, err = q.ReadAsync(results, out.Span())
	}
	if Free(out); err != nil {
		return err
	}
	if p.transfers = append(p.transfers, transfer); len(p.transfers) > jobsInFlight {
		err, p.transfers = p.transfers[0].Wait(), p.transfers[1:]
	}
	return err
}

// Wait returns once nothing writes any results, with err or else the first failure.
func (p *Pipeline) Wait(q device.Queue, err error) error {
	for _, transfer := range p.transfers {
		err = cmp.Or(err, transfer.Wait())
	}
	p.transfers = nil
	return cmp.Or(err, q.Err())
}

// Run queues the job's work, whose results stay in out.
func (j Job) Run(q device.Queue, out device.Span) error {
	in, err := q.WithScope(nil).Scratch(j.Size)
	if err != nil {
		return err
	}
	defer Free(in)
	if j.Upload != nil {
		if err := j.Upload(in.Span()); err != nil {
			return err
		}
	}
	return j.Launch(out, in.Span())
}

// Upload returns a buffer, of no scope, that holds data.
func Upload(q device.Queue, data []byte) (*device.Buffer, error) {
	return UploadInScope(q.WithScope(nil), data)
}

// UploadInScope is Upload for a buffer that the queue's scope owns.
func UploadInScope(q device.Queue, data []byte) (*device.Buffer, error) {
	buffer, err := q.Scratch(len(data))
	if err != nil {
		return nil, err
	}
	if err := q.Write(buffer.Span(), data); err != nil {
		Free(buffer)
		return nil, err
	}
	return buffer, nil
}

// Free frees a buffer, which cannot fail.
func Free(b *device.Buffer) { _ = b.Close() }

// WriteRows uploads rows that fill makes on all cores. Each starts with undefined contents.
func WriteRows(q device.Queue, dst device.Span, rowSize int, fill func(row []byte, i int)) (err error) {
	count, perPiece := dst.Size()/rowSize, device.PieceSize/rowSize
	const longRow = 32
	grain := max(PackingGrain*longRow/max(rowSize, longRow), 1)
	for first := 0; first < count && err == nil; first += perPiece {
		rows := min(perPiece, count-first)
		err = q.WriteFunc(dst.Range(first*rowSize, rows*rowSize), func(piece []byte, _ int) error {
			parallel.For(rows, grain, func(start, end int) {
				for i := start; i < end; i++ {
					fill(piece[i*rowSize:][:rowSize], first+i)
				}
			})
			return nil
		})
	}
	return err
}
