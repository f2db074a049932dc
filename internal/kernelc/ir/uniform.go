package ir

import (
	"cmp"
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
	result variance
	params []variance
}

// divergence follows one call of a function.
type divergence struct {
	*uniformity
	varying variables
	result  *Var // stands for what the function returns
	changed bool
}

// exits says in which ways only some threads may have left a block.
type exits struct{ loop, function bool }

func (e exits) or(other exits) exits {
	return exits{e.loop || other.loop, e.function || other.function}
}

func (a *uniformity) call(f *Func, args []variance, diverged bool) summary {
	key := fmt.Sprint(f.Name, args, diverged)
	if known, ok := a.summaries[key]; ok {
		return known
	}
	d := &divergence{uniformity: a, varying: variables{}, result: &Var{T: cmp.Or(f.Result, Bool)}}
	for i, param := range f.Params {
		d.mark(param, args[i])
		d.markWhole(d.result, f.Body == nil && args[i].some())
	}
	for d.changed = true; d.changed; {
		d.changed = false
		d.block(f.Body, diverged)
	}
	s := summary{result: d.varying.of(d.result)}
	for _, param := range f.Params {
		s.params = append(s.params, d.varying.of(param))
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
		d.assign(s.Var, s.Value, false) // only the threads that declare it can see it
	case Assign:
		d.assign(s.Target, s.Value, diverged)
	case Call:
		d.callStmt(s, diverged)
	case Atomic:
		d.markWhole(s.Result, true)
	case Shuffle:
		d.markWhole(s.Result, true)
		d.needUniform(s.Pos, diverged)
	case Barrier:
		d.needUniform(s.Pos, diverged)
	case If:
		diverged = diverged || d.varying.of(s.Cond).some()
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
		d.assign(d.result, s.Value, diverged)
		return exits{function: diverged}
	}
	return exits{}
}

func (d *divergence) callStmt(s Call, diverged bool) {
	args := make([]variance, len(s.Args))
	for i, arg := range s.Args {
		args[i] = d.varying.of(arg)
	}
	after := d.call(s.Func, args, diverged)
	for i, param := range s.Func.Params {
		if param.Space == Reference {
			d.mark(s.Args[i], after.params[i])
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

// mark notes that target is given a value. Through an index that varies, each thread changes another element.
func (d *divergence) mark(target Expr, value variance) {
	if Root(target).Space == Shared {
		return
	}
	stored, indexVaries := d.varying.stored(target)
	if indexVaries {
		value = wholly(target.Type(), true)
	}
	d.changed = stored.add(value) || d.changed
}

func (d *divergence) markWhole(target Expr, varies bool) {
	d.mark(target, wholly(target.Type(), varies))
}

func (d *divergence) assign(target, value Expr, diverged bool) {
	if value != nil {
		d.mark(target, d.varying.of(value))
		d.markWhole(target, diverged)
	}
}
