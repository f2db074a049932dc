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

// Batch describes the messages of a launch, whose digests follow each other from a multiple of 16 bytes.
type Batch struct {
	// Rows locates the messages of a launch that has no table.
	Rows
	// Cut, if positive, cuts each row into Parts messages of that length. The last may be shorter.
	Cut, Parts int
	// Count is the number of messages, and Size the bytes in a digest.
	Count, Size int
}

// locate finds message i. part is its place in its row if rows are cut, and otherwise i.
func (b *Batch) locate(table []Message, i int) (start, length, part int) {
	if len(table) > 0 {
		return int(table[i].Start), int(table[i].Length), i
	}
	if b.Cut == 0 {
		return b.At(i), b.Length, i
	}
	row := i / b.Parts
	part = i - row*b.Parts
	return b.At(row) + part*b.Cut, min(b.Cut, b.Length-part*b.Cut), part
}

// loadBytes returns up to 8 bytes at any address, as a little-endian number.
func loadBytes(data []byte, at int, count int32) (lane uint64) {
	for i := count - 1; i >= 0; i-- {
		lane = lane<<8 | uint64(data[at+int(i)])
	}
	return lane
}

// storeLane writes up to 8 bytes of a digest that has left bytes from at on.
func storeLane(digests []byte, at int, left int32, aligned bool, lane uint64) {
	if aligned {
		simt.Store(digests, at, lane)
		return
	}
	for i := int32(0); i < left && i < 8; i++ {
		digests[at+int(i)], lane = byte(lane), lane>>8
	}
}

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
