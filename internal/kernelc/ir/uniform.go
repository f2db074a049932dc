package ir

import (
	"fmt"
	"go/token"
)

// FindDivergentBarrier returns the position of a barrier or shuffle that only
// some threads of a group might reach, or token.NoPos. Memory read at one
// address counts as equal for all threads, as it is in a kernel without races.
func FindDivergentBarrier(k *Kernel) token.Pos {
	a := &uniformity{summaries: map[string]summary{}}
	a.call(k.Entry, nil, false)
	return a.found
}

type uniformity struct {
	summaries map[string]summary
	found     token.Pos
}

// summary says what may differ between threads after a call.
type summary struct {
	result bool
	params []bool
}

// divergence follows one call of a function.
type divergence struct {
	*uniformity
	varying map[*Var]bool
	result  bool
	changed bool
}

// exits says in which ways only some threads may have left a block.
type exits struct{ loop, function bool }

func (e exits) or(other exits) exits {
	return exits{e.loop || other.loop, e.function || other.function}
}

func (a *uniformity) call(f *Func, varyingArgs []bool, diverged bool) summary {
	key := fmt.Sprint(f.Name, varyingArgs, diverged)
	if known, ok := a.summaries[key]; ok {
		return known
	}
	d := &divergence{uniformity: a, varying: map[*Var]bool{}, changed: true}
	for i, param := range f.Params {
		d.varying[param] = varyingArgs[i]
		d.result = d.result || f.Body == nil && varyingArgs[i]
	}
	for d.changed {
		d.changed = false
		d.block(f.Body, diverged)
	}
	s := summary{result: d.result}
	for _, param := range f.Params {
		s.params = append(s.params, d.varying[param])
	}
	a.summaries[key] = s
	return s
}

func (d *divergence) block(block []Stmt, diverged bool) exits {
	var left exits
	for _, s := range block {
		left = left.or(d.stmt(s, diverged || left.loop || left.function))
	}
	return left
}

func (d *divergence) stmt(s Stmt, diverged bool) exits {
	switch s := s.(type) {
	case Declare:
		d.mark(s.Var, d.varies(s.Value))
	case Assign:
		d.mark(Root(s.Target), diverged || d.varies(s.Value) || d.varies(s.Target))
	case Call:
		d.callStmt(s, diverged)
	case Atomic:
		d.mark(s.Result, true)
	case Shuffle:
		d.mark(s.Result, true)
		d.needUniform(s.Pos, diverged)
	case Barrier:
		d.needUniform(s.Pos, diverged)
	case If:
		diverged = diverged || d.varies(s.Cond)
		return d.block(s.Then, diverged).or(d.block(s.Else, diverged))
	case Loop:
		left := d.block(s.Body, diverged)
		if !diverged && left != (exits{}) {
			left = d.block(s.Body, true) // the next round has only the threads that stayed
		}
		return exits{function: left.function}
	case Break, Continue:
		return exits{loop: diverged}
	case Return:
		d.result = d.result || diverged || d.varies(s.Value)
		return exits{function: diverged}
	}
	return exits{}
}

func (d *divergence) callStmt(s Call, diverged bool) {
	varyingArgs := make([]bool, len(s.Args))
	for i, arg := range s.Args {
		varyingArgs[i] = d.varies(arg)
	}
	after := d.call(s.Func, varyingArgs, diverged)
	for i, param := range s.Func.Params {
		if param.Space == Reference {
			d.mark(Root(s.Args[i]), after.params[i])
		}
	}
	if s.Result != nil {
		d.mark(s.Result, after.result)
	}
}

func (d *divergence) needUniform(pos token.Pos, diverged bool) {
	if diverged && d.found == token.NoPos {
		d.found = pos
	}
}

func (d *divergence) mark(v *Var, varying bool) {
	if varying && v.Space != Shared && !d.varying[v] {
		d.varying[v], d.changed = true, true
	}
}

func (d *divergence) varies(e Expr) bool {
	switch e := e.(type) {
	case *Var:
		return d.varying[e]
	case ThreadIndex:
		return e.Index != GroupID && e.Index != SubgroupSize
	}
	for _, operand := range Operands(e) {
		if d.varies(operand) {
			return true
		}
	}
	return false
}
