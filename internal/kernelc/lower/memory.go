package lower

import (
	"go/types"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
	"github.com/puregpu/puregpu/internal/kernelc/source"
)

// maxCopyBytes bounds a value that is compared, or moves to or from a memory, since that is unrolled.
const maxCopyBytes = 4096

func (f *function) load(p place) value {
	if p.memory == nil {
		return value{typ: p.typ, expr: tableConstant(p.lvalue)}
	}
	return f.loadAligned(p, int(source.Sizes.Alignof(p.typ)))
}

func (f *function) store(p place, e ir.Expr) {
	if p.memory != nil {
		f.storeAligned(p, int(source.Sizes.Alignof(p.typ)), e)
		return
	}
	if ir.Root(p.lvalue).Space == ir.Table {
		f.refuse("a kernel cannot write to a package-level variable")
	}
	f.when(p.guard(), func() { f.emit(ir.Assign{Target: p.lvalue, Value: e}) })
}

// image is the bytes of a value, as Uint32 chunks that each hold unit bytes.
type image struct {
	chunks []ir.Expr
	unit   int
}

// loadAligned reads a value from a memory in accesses of align bytes.
func (f *function) loadAligned(p place, align int) value {
	size, result := f.copySize(p.typ), f.irType(p.typ)
	if p.memory.Space == ir.Arguments {
		align = min(align, 4)
	}
	read := func() ir.Expr {
		if size > align {
			p.offset = f.hold(p.offset)
		}
		img := image{unit: min(align, 4)}
		for at := 0; at < size; at += align {
			access := ir.Access{Memory: p.memory, Offset: ir.ApplyInt(ir.Add, p.offset, int64(at)), Size: align}
			img.chunks = append(img.chunks, f.loadChunks(access)...)
		}
		if size > img.unit || !result.IsScalar() {
			for i, chunk := range img.chunks {
				img.chunks[i] = f.holdLoad(chunk)
			}
		}
		return f.decode(p.typ, img, 0)
	}
	if n, known := ir.IntValue(p.guard()); known && n != 0 {
		return value{typ: p.typ, expr: read()}
	}
	loaded := f.declareZero("t", result)
	f.when(p.inRange, func() { f.emit(ir.Assign{Target: loaded, Value: read()}) })
	return value{typ: p.typ, expr: loaded}
}

func (f *function) holdLoad(chunk ir.Expr) ir.Expr {
	if ir.Root(chunk) != nil {
		return chunk
	}
	return f.hold(chunk)
}

func (f *function) loadChunks(access ir.Access) []ir.Expr {
	switch {
	case access.Size > 4:
		words := f.hold(ir.Load{Access: access, T: f.irTypes.Array(ir.Uint32, access.Size/4)})
		chunks := make([]ir.Expr, access.Size/4)
		for i := range chunks {
			chunks[i] = ir.Member(words, i)
		}
		return chunks
	case access.Size < 4 && access.Memory.Space != ir.Buffer:
		offset := f.hold(access.Offset)
		word := ir.Load{Access: ir.Access{Memory: access.Memory, Offset: ir.ApplyInt(ir.And, offset, ^3), Size: 4}, T: ir.Uint32}
		shift := ir.ApplyInt(ir.Mul, ir.ApplyInt(ir.And, ir.To(ir.Uint32, offset), 3), 8)
		return []ir.Expr{lowBytes(ir.Apply(ir.Shr, word, shift), access.Size)}
	}
	return []ir.Expr{ir.Load{Access: access, T: ir.Uint32}}
}

func lowBytes(word ir.Expr, count int) ir.Expr {
	if count >= 4 {
		return word
	}
	return ir.ApplyInt(ir.And, word, 1<<(8*count)-1)
}

// decode builds the value of type t that lies at a byte offset in img.
func (f *function) decode(t types.Type, img image, at int) ir.Expr {
	result := f.irType(t)
	if members, ok := membersOf(t); ok {
		if len(members) == 0 {
			return f.zero(result)
		}
		composite := ir.Composite{T: result}
		for _, m := range members {
			composite.Members = append(composite.Members, f.decode(m.typ, img, at+m.offset))
		}
		return composite
	}
	size, chunk := sizeOf(t), img.chunks[at/img.unit]
	if size == 8 {
		high := ir.ApplyInt(ir.Shl, ir.To(ir.Uint64, img.chunks[at/4+1]), 32)
		return ir.Reinterpret(result, ir.Apply(ir.Or, ir.To(ir.Uint64, chunk), high))
	}
	if size < img.unit {
		chunk = lowBytes(ir.ApplyInt(ir.Shr, chunk, int64(8*(at%img.unit))), size)
	}
	switch {
	case result == ir.Bool:
		return ir.ApplyInt(ir.Ne, chunk, 0)
	case result.IsSigned():
		return wrap(t, ir.To(result, chunk))
	}
	return ir.Reinterpret(result, chunk)
}

// storeAligned writes a value to a memory in accesses of align bytes.
func (f *function) storeAligned(p place, align int, e ir.Expr) {
	f.markWritten(p.memory)
	size := f.copySize(p.typ)
	if align < 4 && p.memory.Space == ir.Shared {
		f.refuse("shared memory that has atomic or wide accesses is written in whole 32-bit words")
	}
	if size > 4 || !e.Type().IsScalar() {
		e, p.offset = f.hold(e), f.hold(p.offset)
	}
	img := image{unit: min(align, 4)}
	for range size / img.unit {
		img.chunks = append(img.chunks, ir.Int(ir.Uint32, 0))
	}
	encode(p.typ, e, img, 0)

	f.when(p.guard(), func() {
		for at := 0; at < size; at += align {
			data := img.chunks[at/img.unit]
			if align > 4 {
				data = ir.Composite{T: f.irTypes.Array(ir.Uint32, align/4), Members: img.chunks[at/4 : (at+align)/4]}
			}
			access := ir.Access{Memory: p.memory, Offset: ir.ApplyInt(ir.Add, p.offset, int64(at)), Size: align}
			f.emit(ir.Store{Access: access, Value: data})
		}
	})
}

func (p place) guard() ir.Expr {
	if p.inRange == nil {
		return ir.Truth(true)
	}
	return p.inRange
}

// encode puts the value e of type t at a byte offset in img.
func encode(t types.Type, e ir.Expr, img image, at int) {
	if members, ok := membersOf(t); ok {
		for i, m := range members {
			encode(m.typ, ir.Member(e, i), img, at+m.offset)
		}
		return
	}
	if e.Type() == ir.Bool {
		e = ir.Choose(e, ir.Int(ir.Uint32, 1), ir.Int(ir.Uint32, 0))
	}
	bits, chunk := ir.Reinterpret(e.Type().Unsigned(), e), &img.chunks[at/img.unit]
	if sizeOf(t) == 8 {
		*chunk, img.chunks[at/4+1] = ir.To(ir.Uint32, bits), ir.To(ir.Uint32, ir.ApplyInt(ir.Shr, bits, 32))
		return
	}
	if e.Type().IsSigned() {
		bits = lowBytes(bits, sizeOf(t))
	}
	*chunk = ir.Apply(ir.Or, *chunk, ir.ApplyInt(ir.Shl, bits, int64(8*(at%img.unit))))
}

func (f *function) markWritten(m *ir.Memory) {
	if m.Space == ir.Arguments {
		f.argumentsWritten = true
		panic(startOver{})
	}
	m.Written = true
}

func (f *function) copySize(t types.Type) int {
	size := sizeOf(t)
	if size > maxCopyBytes {
		f.refuse("copying or comparing %d bytes at once is over the limit of %d; use a pointer or a loop", size, maxCopyBytes)
	}
	return size
}
