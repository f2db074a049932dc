package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
)

// PieceSize is the least that a large copy hands to the host at a time.
const PieceSize = chunkSize

// Go memory reaches a device through reused pinned chunks: drivers copy pageable
// memory several times slower, and a chunk stays valid however long a copy takes.
const (
	chunkSize       = 4 << 20
	chunksPerStream = 6
	maxSpareChunks  = 8
	stagedAlignment = 64
)

type stagingChunk struct {
	memory  driver.HostMemory
	stream  *Stream
	used    int
	holders int  // batches, and callers that are filling or reading it
	secret  bool // it is wiped when they are gone
}

// staged is a piece of a chunk, which its caller holds until it drops the chunk.
type staged struct {
	chunk        *stagingChunk
	offset, size int
}

func (p staged) bytes() []byte {
	return p.chunk.memory.Bytes()[p.offset : p.offset+p.size : p.offset+p.size]
}

// stage returns size bytes, at most a chunk, of pinned memory.
func (q Queue) stage(size int) (staged, error) {
	s := q.stream
	for s.chunk == nil || s.chunk.used+size > chunkSize {
		var err error
		if oldest := s.oldest(); s.chunksHeld >= chunksPerStream && oldest != nil {
			err = q.wait(oldest)
		} else {
			err = q.insist(chunkSize, s.startChunk)
		}
		if err != nil {
			return staged{}, err
		}
	}
	piece := staged{s.chunk, s.chunk.used, size}
	s.chunk.used += ints.RoundUp(size, stagedAlignment)
	s.chunk.holders++
	return piece, nil
}

func (s *Stream) oldest() *batch {
	if len(s.pending) > 0 {
		return s.pending[0]
	}
	return s.open
}

func (s *Stream) startChunk() error {
	d := s.device
	if s.poll(); len(d.spareChunks) == 0 {
		chunk := &stagingChunk{}
		err := d.unlocked(func() (err error) {
			chunk.memory, err = d.driver.AllocHost(chunkSize)
			return err
		})
		if err != nil {
			return err
		}
		d.spareChunks = append(d.spareChunks, chunk)
		d.chunks[chunk] = struct{}{}
	}
	if err := d.usable(); err != nil {
		return err
	}
	s.chunk = pop(&d.spareChunks)
	s.chunk.stream, s.chunk.used = s, 0
	s.chunksHeld++
	return nil
}

// hold keeps a chunk until the batch retires.
func (b *batch) hold(chunk *stagingChunk) {
	chunk.holders++
	b.chunks = append(b.chunks, chunk)
}

func (d *Device) dropChunk(chunk *stagingChunk) {
	if chunk.holders--; chunk.holders > 0 {
		return
	}
	chunk.wipe()
	if chunk.stream.chunksHeld--; chunk.stream.chunk == chunk {
		chunk.stream.chunk = nil
	}
	// Each stream fills a chunk of its own, and a driver may stall them all to pin or unpin one.
	if len(d.spareChunks) < maxSpareChunks+len(d.streams) || d.closed {
		d.spareChunks = append(d.spareChunks, chunk)
		return
	}
	delete(d.chunks, chunk)
	surplus := &block{memory: chunk.memory, kind: pinnedBlock}
	d.pool.all[surplus] = struct{}{}
	d.pool.put(surplus)
}
