package rocm

import "encoding/binary"

// reader takes bytes from untrusted data. Past the end it gives zeros, and sets short.
type reader struct {
	rest  []byte
	order binary.ByteOrder
	short bool
}

func (r *reader) take(size uint64) (taken []byte) {
	if size > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return nil
	}
	taken, r.rest = r.rest[:size], r.rest[size:]
	return taken
}

// number takes an unsigned integer of 1, 2, 4 or 8 bytes.
func (r *reader) number(size uint64) uint64 {
	switch taken := r.take(size); len(taken) {
	case 1:
		return uint64(taken[0])
	case 2:
		return uint64(r.order.Uint16(taken))
	case 4:
		return uint64(r.order.Uint32(taken))
	case 8:
		return r.order.Uint64(taken)
	}
	return 0
}

// decodeMessagePack decodes the types that AMD's metadata uses, as map[string]any,
// []any, string, int and bool. It returns nil for anything else.
func decodeMessagePack(data []byte) any {
	const maxDepth = 16
	r := &reader{rest: data, order: binary.BigEndian}
	if value := r.value(maxDepth); !r.short {
		return value
	}
	return nil
}

func (r *reader) value(depth int) any {
	switch tag := r.number(1); {
	case depth == 0:
	case tag < 0x80:
		return int(tag)
	case tag < 0x90:
		return r.mapOf(tag&0xf, depth)
	case tag < 0xa0:
		return r.listOf(tag&0xf, depth)
	case tag < 0xc0:
		return string(r.take(tag & 0x1f))
	case tag == 0xc2 || tag == 0xc3:
		return tag == 0xc3
	case 0xcc <= tag && tag <= 0xcf:
		return int(r.number(1 << (tag - 0xcc)))
	case 0xd9 <= tag && tag <= 0xdb:
		return string(r.take(r.number(1 << (tag - 0xd9))))
	case tag == 0xdc || tag == 0xdd:
		return r.listOf(r.number(2<<(tag-0xdc)), depth)
	case tag == 0xde || tag == 0xdf:
		return r.mapOf(r.number(2<<(tag-0xde)), depth)
	}
	r.rest, r.short = nil, true
	return nil
}

func (r *reader) listOf(count uint64, depth int) (list []any) {
	for ; count > 0 && !r.short; count-- {
		list = append(list, r.value(depth-1))
	}
	return list
}

func (r *reader) mapOf(count uint64, depth int) map[string]any {
	entries := map[string]any{}
	for ; count > 0 && !r.short; count-- {
		key, _ := r.value(depth - 1).(string)
		entries[key] = r.value(depth - 1)
	}
	return entries
}
