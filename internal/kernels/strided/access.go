package strided

import (
	"github.com/puregpu/puregpu/kernels/dtype"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Format says how a buffer holds its elements.
type Format struct {
	Type dtype.Type
	size int32
	// alignMask has the bits that are clear in the position of a wide access.
	alignMask int32
}

// NewFormat describes a buffer that starts at a multiple of 16 bytes.
func NewFormat(t dtype.Type) Format {
	return Format{Type: t, size: int32(t.Size()), alignMask: min(int32(16/t.Size()), 4) - 1}
}

// Run is up to four elements, evenly spaced in a buffer. Those past Count read as zero bits.
type Run struct {
	Position, Stride int
	Count            int32
}

func (r Run) isWide(f Format) bool {
	return r.Count == 4 && r.Stride == 1 && int32(r.Position)&f.alignMask == 0
}

// Packed is four elements of up to 4 bytes each, as they would lie in memory.
// Unpacking is a separate step so that several loads can be in flight at once.
type Packed [4]uint32

// Fetch reads a run of elements of up to 4 bytes.
func Fetch(src []byte, f Format, r Run) (p Packed) {
	if r.isWide(f) {
		switch f.size {
		case 4:
			p = simt.Load[Packed](src, r.Position*4)
		case 2:
			pair := simt.Load[[2]uint32](src, r.Position*2)
			p[0], p[1] = pair[0], pair[1]
		default:
			p[0] = simt.Load[uint32](src, r.Position)
		}
		return p
	}
	switch f.size {
	case 4:
		return gather[uint32](src, r, 4)
	case 2:
		return pack(2, gather[uint16](src, r, 2))
	}
	return pack(1, gather[uint8](src, r, 1))
}

func gather[E uint8 | uint16 | uint32](src []byte, r Run, size int) (elements [4]uint32) {
	//simt:unroll
	for i := range 4 {
		if int32(i) < r.Count {
			elements[i] = uint32(simt.Load[E](src, (r.Position+i*r.Stride)*size))
		}
	}
	return elements
}

func scatter[E uint8 | uint16 | uint32](dst []byte, r Run, size int, elements [4]uint32) {
	//simt:unroll
	for i := range 4 {
		if int32(i) < r.Count {
			simt.Store(dst, (r.Position+i*r.Stride)*size, E(elements[i]))
		}
	}
}

func pack(size int32, e [4]uint32) Packed {
	switch size {
	case 4:
		return e
	case 2:
		return Packed{e[0] | e[1]<<16, e[2] | e[3]<<16}
	}
	return Packed{e[0] | e[1]<<8 | e[2]<<16 | e[3]<<24}
}

// Unpack returns each element's bits.
func (p Packed) Unpack(size int32) [4]uint32 {
	switch size {
	case 4:
		return p
	case 2:
		return [4]uint32{p[0] & 0xffff, p[0] >> 16, p[1] & 0xffff, p[1] >> 16}
	}
	return [4]uint32{p[0] & 0xff, p[0] >> 8 & 0xff, p[0] >> 16 & 0xff, p[0] >> 24}
}

// Put writes a run of elements of up to 4 bytes, given as their zero-extended bits.
func Put(dst []byte, f Format, r Run, elements [4]uint32) {
	switch wide := r.isWide(f); {
	case f.size == 4 && wide:
		simt.Store(dst, r.Position*4, elements)
	case f.size == 4:
		scatter[uint32](dst, r, 4, elements)
	case f.size == 2 && wide:
		p := pack(2, elements)
		simt.Store(dst, r.Position*2, [2]uint32{p[0], p[1]})
	case f.size == 2:
		scatter[uint16](dst, r, 2, elements)
	case wide:
		simt.Store(dst, r.Position, pack(1, elements)[0])
	default:
		scatter[uint8](dst, r, 1, elements)
	}
}

// LoadBits reads a run of elements of any size, as their zero-extended bits.
func LoadBits(src []byte, f Format, r Run) (elements [4]uint64) {
	if f.size < 8 {
		e := Fetch(src, f, r).Unpack(f.size)
		return [4]uint64{uint64(e[0]), uint64(e[1]), uint64(e[2]), uint64(e[3])}
	}
	return load64(src, f, r)
}

func load64(src []byte, f Format, r Run) (elements [4]uint64) {
	if r.isWide(f) {
		return simt.Load[[4]uint64](src, r.Position*8)
	}
	//simt:unroll
	for i := range 4 {
		if int32(i) < r.Count {
			elements[i] = simt.Load[uint64](src, (r.Position+i*r.Stride)*8)
		}
	}
	return elements
}

// StoreBits is the inverse of LoadBits.
func StoreBits(dst []byte, f Format, r Run, e [4]uint64) {
	if f.size < 8 {
		Put(dst, f, r, [4]uint32{uint32(e[0]), uint32(e[1]), uint32(e[2]), uint32(e[3])})
	} else {
		store64(dst, f, r, e)
	}
}

func store64(dst []byte, f Format, r Run, elements [4]uint64) {
	if r.isWide(f) {
		simt.Store(dst, r.Position*8, elements)
		return
	}
	//simt:unroll
	for i := range 4 {
		if int32(i) < r.Count {
			simt.Store(dst, (r.Position+i*r.Stride)*8, elements[i])
		}
	}
}
