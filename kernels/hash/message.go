package hash

import "github.com/puregpu/puregpu/kernels/simt"

// Message locates one message in a buffer that starts at a multiple of 16 bytes.
type Message struct {
	Start, Length uint32
}

// Rows locates messages of one length in such a buffer.
type Rows struct {
	Start, Length, Stride int
}

// At returns where row i starts.
func (r *Rows) At(i int) int { return r.Start + i*r.Stride }

// loadPadded returns 16 bytes of a message that has left bytes from at on, as
// little-endian words. The byte after its end is marker, and later ones are zero.
func loadPadded(data []byte, at int, left int32, aligned bool, marker byte) [4]uint32 {
	if aligned && left >= 16 {
		return simt.Load[[4]uint32](data, at)
	}
	// Shifting bytes in from the last keeps the words in registers.
	var w [4]uint32
	if left >= 0 && left < 16 {
		w[0] = uint32(marker)
	}
	for i := min(left, 16) - 1; i >= 0; i-- {
		w = [4]uint32{w[0]<<8 | uint32(data[at+int(i)]), w[1]<<8 | w[0]>>24, w[2]<<8 | w[1]>>24, w[3]<<8 | w[2]>>24}
	}
	return w
}
