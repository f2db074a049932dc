package metal

import (
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

// commandList is work that has not been encoded yet. Keeping it in Go memory makes
// a launch cheap, and lets each encoder live within one pool on one thread.
type commandList struct {
	commands []command
	bindings []binding // of all dispatches, in order
	bytes    []byte    // what the bindings that have no buffer hold
}

// command is a dispatch or, without a kernel, a blit.
type command struct {
	kernel *kernel
	groups [3]int
	// bindingsEnd is where the next dispatch's bindings start.
	bindingsEnd int

	dst, src place // a blit clears dst if src has no buffer
	size     int
}

// binding is a buffer from an offset on or, without a buffer, size bytes of the list's.
type binding struct {
	place
	size int
}

func (l *commandList) bindBuffer(p place) { l.bindings = append(l.bindings, binding{place: p}) }

// bindBytes binds the list's bytes from start on.
func (l *commandList) bindBytes(start int) {
	l.bindings = append(l.bindings, binding{place{offset: start}, len(l.bytes) - start})
}

// dispatch takes the bindings since the last one.
func (l *commandList) dispatch(k *kernel, groups [3]int) {
	l.commands = append(l.commands, command{kernel: k, groups: groups, bindingsEnd: len(l.bindings)})
}

func (l *commandList) blit(dst, src place, size int) {
	l.commands = append(l.commands, command{dst: dst, src: src, size: size})
}

func (l *commandList) reset() {
	clear(l.commands)
	l.commands, l.bindings, l.bytes = l.commands[:0], l.bindings[:0], l.bytes[:0]
}

// encoder writes to one command buffer. It starts another Metal encoder only
// between dispatches and blits, and sets only the state that has changed.
type encoder struct {
	*dl.Messenger
	sel    *selectors
	buffer object

	current  object
	kind     dl.Selector // that made current
	pipeline object
	bound    [maxBufferSlots]place
}

// encode reports whether Metal gave it the encoders that it needs.
func (e *encoder) encode(l *commandList) bool {
	defer e.end()
	first := 0
	for i := range l.commands {
		switch c := &l.commands[i]; {
		case c.kernel != nil && e.use(e.sel.ComputeEncoder):
			e.dispatch(c, l.bindings[first:c.bindingsEnd], l.bytes)
			first = c.bindingsEnd
		case c.kernel == nil && e.use(e.sel.BlitEncoder):
			e.blit(c)
		default:
			return false
		}
	}
	return true
}

func (e *encoder) use(kind dl.Selector) bool {
	if e.kind != kind {
		e.end()
		e.current, e.kind = e.Send(e.buffer, kind), kind
	}
	return e.current != 0
}

func (e *encoder) end() {
	if e.current != 0 {
		e.Send(e.current, e.sel.EndEncoding)
	}
	*e = encoder{Messenger: e.Messenger, sel: e.sel, buffer: e.buffer}
}

func (e *encoder) dispatch(c *command, bindings []binding, bytes []byte) {
	if e.pipeline != c.kernel.pipeline {
		e.pipeline = c.kernel.pipeline
		e.Send(e.current, e.sel.SetPipeline, e.pipeline)
	}
	for i, b := range bindings {
		if b.buffer == 0 {
			e.Send(e.current, e.sel.SetBytes, uintptr(unsafe.Pointer(&bytes[b.offset])), uintptr(b.size), uintptr(i))
		} else if e.bound[i] != b.place {
			e.Send(e.current, e.sel.SetBuffer, b.buffer, uintptr(b.offset), uintptr(i))
		}
		e.bound[i] = b.place
	}
	e.SendTriples(e.current, e.sel.Dispatch, c.groups, c.kernel.groupSize)
}

func (e *encoder) blit(c *command) {
	if c.src.buffer == 0 { // an NSRange travels as its two words
		e.Send(e.current, e.sel.Fill, c.dst.buffer, uintptr(c.dst.offset), uintptr(c.size), 0)
	} else {
		e.Send(e.current, e.sel.Copy, c.src.buffer, uintptr(c.src.offset), c.dst.buffer, uintptr(c.dst.offset), uintptr(c.size))
	}
}
