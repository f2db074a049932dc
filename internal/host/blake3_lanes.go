package host

import (
	"encoding/binary"

	"github.com/puregpu/puregpu/internal/kernels/hash"
	"github.com/puregpu/puregpu/internal/simd"
)

// blake3Lanes collects chunks or parents, and compresses them side by side.
type blake3Lanes struct {
	// states has an allocation of its own, without pointers, which Go starts on a cache line.
	states         *simd.BLAKE3States
	mode           *BLAKE3
	used           int
	inputs, chains [simd.MaxBLAKE3Lanes][]byte
	// upcoming is the data that follows the inputs, which a flush prefetches.
	upcoming []byte
	level    [subtreeChunks * chainSize]byte
}

var blake3LanePool pool[blake3Lanes]

func (h *BLAKE3) withLanes(use func(l *blake3Lanes)) {
	l := blake3LanePool.get()
	if l.mode = h; l.states == nil {
		l.states = new(simd.BLAKE3States)
	}
	use(l)
	clear(l.inputs[:])
	clear(l.chains[:])
	if l.mode = nil; h.IsSecret() {
		*l.states = simd.BLAKE3States{}
		clear(l.level[:])
	}
	blake3LanePool.put(l)
}

// add takes at most a chunk, and reports whether the lanes are full.
func (l *blake3Lanes) add(chain, input []byte, counter int) bool {
	l.inputs[l.used], l.chains[l.used] = input, chain
	l.states.CounterLow[l.used], l.states.CounterHigh[l.used] = uint32(counter), uint32(counter>>32)
	l.used++
	return l.used == vector.BLAKE3Lanes()
}

// flush writes the chaining values of what was added: chunks, or with flags, parents or roots.
func (l *blake3Lanes) flush(flags uint32) {
	s, inputs := l.states, l.inputs[:l.used]
	usual, first, last := l.mode.Mode, uint32(hash.BLAKE3ChunkStart), flags|hash.BLAKE3ChunkEnd
	if flags&hash.BLAKE3Parent != 0 {
		first, last = 0, flags
	}
	longest := -1
	for lane, input := range inputs {
		longest = max(longest, len(input)-1, 0)
		for i, word := range &l.mode.Key {
			s.Chain[i][lane] = word
		}
	}
	for at := 0; at <= longest; at, first = at+blockSize, 0 {
		ending := 0 // a bit for each lane
		for lane, input := range inputs {
			left := len(input) - at
			s.Sizes[lane], s.Flags[lane] = blockSize, usual|first
			if left >= blockSize {
				block := [blockSize]byte(input[at:]) // through a variable, the copy is not a call
				s.Blocks[lane] = block
			} else if left > 0 || at == 0 {
				s.Blocks[lane] = [blockSize]byte{}
				s.Sizes[lane] = uint32(copy(s.Blocks[lane][:], input[at:]))
			} else {
				continue
			}
			if left <= blockSize {
				s.Flags[lane] |= last
				ending |= 1 << lane
			}
		}
		vector.BLAKE3(s, l.upcoming[min(at*len(inputs), len(l.upcoming)):])
		for lane := 0; ending != 0; lane, ending = lane+1, ending>>1 {
			if ending&1 != 0 {
				l.store(lane)
			}
		}
	}
	l.used, l.upcoming = 0, nil
}

func (l *blake3Lanes) store(lane int) {
	var short [chainSize]byte
	chain := &short
	if len(l.chains[lane]) == chainSize {
		chain = (*[chainSize]byte)(l.chains[lane])
	}
	for i := range &l.states.Chain {
		binary.LittleEndian.PutUint32(chain[4*i:], l.states.Chain[i][lane])
	}
	if chain == &short {
		copy(l.chains[lane], short[:])
	}
}

// subtree returns the chaining value of at most subtreeChunks chunks.
func (l *blake3Lanes) subtree(data []byte, firstChunk int) []byte {
	chunks := Pieces(data, chunkSize)
	for i := range chunks.Count {
		if l.add(l.level[i*chainSize:][:chainSize], chunks.At(i), firstChunk+i) {
			l.upcoming = data[min((i+1)*chunkSize, cap(data)):cap(data)]
			l.flush(0)
		}
	}
	l.flush(0)
	l.reduce(l.level[:chunks.Count*chainSize], 1)
	return l.level[:chainSize]
}

// reduce joins chaining values in place, level by level, until there are only so many.
func (l *blake3Lanes) reduce(chains []byte, until int) {
	for count := len(chains) / chainSize; count > until; count -= count / 2 {
		for i := range count / 2 {
			if l.add(chains[i*chainSize:][:chainSize], chains[i*blockSize:][:blockSize], 0) {
				l.flush(hash.BLAKE3Parent)
			}
		}
		l.flush(hash.BLAKE3Parent)
		if count%2 != 0 {
			copy(chains[count/2*chainSize:][:chainSize], chains[(count-1)*chainSize:])
		}
	}
}
