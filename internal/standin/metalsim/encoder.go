package metalsim

import (
	"math"
	"unsafe"
)

type encoder struct {
	owner *object
	*commandBuffer
	ended    bool
	pipeline *pipeline
	slots    [slotCount]slot
}

// slot is a buffer from an offset on or, without a buffer, some bytes.
type slot struct {
	buffer *buffer
	offset uintptr
	bytes  []byte
}

func (c *call) newEncoder(class string) uintptr {
	b := c.self.value.(*commandBuffer)
	require(b.status == notEnqueued && !b.encoding, "it is committed already, or has an open encoder")
	b.encoding = true
	e := &encoder{owner: c.self, commandBuffer: b}
	o := c.newObject(class, e, nil)
	o.dealloc = func() { require(e.ended, "an encoder was released without endEncoding") }
	return c.autorelease(o)
}

func encoding(encode func(c *call, e *encoder)) method {
	return func(c *call) uintptr {
		e := c.self.value.(*encoder)
		require(!e.ended, "the encoder has ended")
		encode(c, e)
		return 0
	}
}

var endEncoding = encoding(func(_ *call, e *encoder) { e.ended, e.encoding = true, false })

// use returns an argument that is a buffer, which the command buffer then retains.
func (e *encoder) use(c *call, i int) *buffer {
	o := c.object(i, "MTLBuffer")
	require(o.value.(*buffer).gpu == e.queue.gpu, "the buffer is another device's")
	e.owner.hold(o)
	return o.value.(*buffer)
}

func (e *encoder) touch(b *buffer, writes bool) {
	if b.options&untracked == 0 {
		e.touches[b] = e.touches[b] || writes
	}
}

var computeMethods = methods{
	"endEncoding": endEncoding,
	"setComputePipelineState:": encoding(func(c *call, e *encoder) {
		o := c.object(0, "MTLComputePipelineState")
		e.pipeline = o.value.(*pipeline)
		require(e.pipeline.gpu == e.queue.gpu, "the pipeline is another device's")
		e.owner.hold(o)
	}),
	"setBuffer:offset:atIndex:": encoding(func(c *call, e *encoder) {
		b, offset, index := e.use(c, 0), c.args[1], c.args[2]
		require(index < slotCount && offset < uintptr(len(b.bytes)) && offset%4 == 0, "the offset %d or the index %d is invalid", offset, index)
		e.slots[index] = slot{b, offset, b.bytes[offset:]}
	}),
	"setBytes:length:atIndex:": encoding(func(c *call, e *encoder) {
		size, index := c.args[1], c.args[2]
		require(index < slotCount && size > 0 && size <= 4096, "the length %d or the index %d is invalid", size, index)
		aligned := make([]byte, size, (size+15)&^15)
		copy(aligned, c.bytes(0, size))
		e.slots[index] = slot{bytes: aligned}
	}),
	"dispatchThreadgroups:threadsPerThreadgroup:": encoding(dispatch),
}

func dispatch(c *call, e *encoder) {
	k := e.pipeline
	require(k != nil, "no pipeline is set")
	var sizes [2][3]uint32
	for axis := range 3 {
		groups, size := c.args[axis], c.args[3+axis]
		require(groups > 0 && size > 0 && max(groups, size, groups*size) <= math.MaxUint32, "%d groups of %d along axis %d", groups, size, axis)
		sizes[0][axis], sizes[1][axis] = uint32(groups), uint32(size)
	}
	threads := c.args[3] * c.args[4] * c.args[5]
	require(threads <= uintptr(k.maxThreads), "%d threads are over the pipeline's %d", threads, k.maxThreads)
	p := &params{entry: k.entry, width: uint32(k.gpu.Width)}
	for _, b := range k.bindings {
		bound := e.slots[b.index]
		require(b.isBuffer && bound.bytes != nil, "%s is not bound", b.name)
		require(bound.buffer != nil || !b.writable, "%s may be written, and is bound to bytes", b.name)
		require(!b.isConstant || k.gpu.Name == Apple.Name || bound.offset%256 == 0, "the constant %s is at offset %d", b.name, bound.offset)
		if p.slots[b.index] = unsafe.Pointer(&bound.bytes[0]); bound.buffer != nil {
			e.touch(bound.buffer, b.writable)
		}
	}
	e.steps = append(e.steps, func() string { return c.run(k.function, sizes, p) })
}

// blitRange returns the bytes of a buffer that a blit on macOS may touch.
func (e *encoder) blitRange(b *buffer, offset, size uintptr, writes bool) []byte {
	require(size > 0 && (offset|size)%4 == 0, "%d bytes at offset %d are not whole words", size, offset)
	require(offset <= uintptr(len(b.bytes)) && size <= uintptr(len(b.bytes))-offset, "%d bytes at offset %d overrun %d", size, offset, len(b.bytes))
	e.touch(b, writes)
	return b.bytes[offset:][:size]
}

var blitMethods = methods{
	"endEncoding": endEncoding,
	"copyFromBuffer:sourceOffset:toBuffer:destinationOffset:size:": encoding(func(c *call, e *encoder) {
		from, to, size := c.args[1], c.args[3], c.args[4]
		src, dst := e.blitRange(e.use(c, 0), from, size, false), e.blitRange(e.use(c, 2), to, size, true)
		require(c.args[0] != c.args[2] || from+size <= to || to+size <= from, "the ranges overlap")
		e.steps = append(e.steps, func() string {
			copy(dst, src)
			return ""
		})
	}),
	"fillBuffer:range:value:": encoding(func(c *call, e *encoder) {
		dst, value := e.blitRange(e.use(c, 0), c.args[1], c.args[2], true), byte(c.args[3])
		e.steps = append(e.steps, func() string {
			for i := range dst {
				dst[i] = value
			}
			return ""
		})
	}),
}
