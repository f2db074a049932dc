package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// A function that reaches a barrier returns there, with frame->at saying where to go
// on. It has ended when that is 0. A round of calls takes every thread to the next barrier.

func (c *wasm) suspendsItself(node any) bool {
	switch node := node.(type) {
	case ir.Barrier, ir.Shuffle:
		return true
	case ir.Call:
		return c.suspends[node.Func]
	}
	return false
}

func (c *wasm) maySuspend(block ...ir.Stmt) (found bool) {
	ir.Walk(block, func(node any) { found = found || c.suspendsItself(node) })
	return found
}

func declaredBy(s ir.Stmt) *ir.Var {
	switch s := s.(type) {
	case ir.Declare:
		return s.Var
	case ir.Call:
		return s.Result
	case ir.Atomic:
		return s.Result
	case ir.Shuffle:
		return s.Result
	}
	return nil
}

// survivors returns the variables of a block that are used after a suspension.
func (c *wasm) survivors(block []ir.Stmt) (vars []*ir.Var) {
	usedLater, usedPastSuspension := map[*ir.Var]bool{}, map[*ir.Var]bool{}
	for _, s := range slices.Backward(block) {
		if v := declaredBy(s); usedPastSuspension[v] {
			vars = append(vars, v)
		}
		ir.Walk([]ir.Stmt{s}, func(node any) {
			if v, ok := node.(*ir.Var); ok {
				usedLater[v] = true
			}
		})
		if !c.maySuspend(s) {
			continue
		}
		for v := range usedLater {
			usedPastSuspension[v] = true
		}
		_, blocks := ir.Parts(s)
		for _, inner := range blocks {
			vars = append(vars, c.survivors(inner)...)
		}
	}
	return vars
}

func (c *wasm) resumable(f *ir.Func) {
	var fields, jumps strings.Builder
	for _, v := range slices.Concat(f.Params, c.survivors(f.Body)) {
		c.framed[v] = true
		fields.WriteString(wasmVariable(v) + "; ")
	}
	var callees []string
	places := 0
	ir.Walk(f.Body, func(node any) {
		if !c.suspendsItself(node) {
			return
		}
		places++
		fmt.Fprintf(&jumps, "case %d: goto resume%[1]d; ", places)
		if call, ok := node.(ir.Call); ok {
			need(&callees, fmt.Sprintf("Frame_%s %[1]s; ", call.Func.Name))
		}
	})
	c.line("\ntypedef struct { u32 at; %sunion { u32 lane; %s}; } Frame_%s;", fields.String(), strings.Join(callees, ""), f.Name)
	c.line("static inline %s %s(Frame_%[2]s* frame, const Thread* restrict t) {", c.resultName(f), f.Name)
	c.line("\tu32 at = frame->at;\n\tframe->at = 0;\n\tswitch (at) { %s}", jumps.String())
	c.resumes = 0
	c.resumableBlock(f, f.Body)
	c.line("}")
}

func (c *wasm) resumableBlock(f *ir.Func, block []ir.Stmt) {
	c.indent++
	for _, s := range block {
		if c.maySuspend(s) {
			c.suspending(f, s)
		} else {
			c.stmt(s)
		}
		if v := declaredBy(s); c.framed[v] {
			c.line("frame->%s = %[1]s;", v.Name)
		}
	}
	c.indent--
}

func (c *wasm) suspending(f *ir.Func, s ir.Stmt) {
	switch s := s.(type) {
	case ir.If:
		c.line("if (%s) {", c.printer.expr(s.Cond))
		c.resumableBlock(f, s.Then)
		c.line("} else {")
		c.resumableBlock(f, s.Else)
		c.line("}")
	case ir.Loop:
		c.line("for (;;) {")
		c.resumableBlock(f, s.Body)
		c.line("}")
	case ir.Barrier:
		c.pause(f)
	case ir.Shuffle:
		// Rounds alternate between two rows, so that a thread can write while later ones still read.
		c.line("t->shared->lanes[t->round %% 2][t->index] = %s;", c.printer.expr(s.Value))
		c.line("frame->lane = t->index / %d * %[1]d + %s;", wasmSubgroup, c.printer.expr(s.Lane))
		c.pause(f)
		c.stmt(s)
	case ir.Call:
		c.suspendingCall(f, s)
	}
}

// suspend numbers the next place to go on from, and spells the return that leads there.
func (c *wasm) suspend(f *ir.Func) (statements string) {
	c.resumes++
	if f.Result == nil {
		return fmt.Sprintf("frame->at = %d; return;", c.resumes)
	}
	return fmt.Sprintf("frame->at = %d; return (%s){};", c.resumes, f.Result.Name)
}

func (c *wasm) suspendingCall(f *ir.Func, s ir.Call) {
	inner := "frame->" + s.Func.Name
	for i, param := range s.Func.Params {
		c.line("%s.%s = %s%s;", inner, param.Name, map[ir.Space]string{ir.Reference: "&"}[param.Space], c.printer.expr(s.Args[i]))
	}
	suspend, call := c.suspend(f), fmt.Sprintf("%s(&%s, t)", s.Func.Name, inner)
	c.line("%s.at = 0;\nresume%d:;", inner, c.resumes)
	if s.Result == nil {
		c.line("%s;", call)
	} else {
		c.declare(s.Result, call)
	}
	c.line("if (%s.at) { %s }", inner, suspend)
}

func (c *wasm) shuffle(ir.Shuffle) string { return "t->shared->lanes[(t->round - 1) % 2][frame->lane]" }

func (c *wasm) barrier() string { panic("emit: a barrier outside a resumable function") }

// pause returns, and goes on from the same place in the next round.
func (c *wasm) pause(f *ir.Func) {
	c.line("%s", c.suspend(f))
	c.line("resume%d:;", c.resumes)
}
