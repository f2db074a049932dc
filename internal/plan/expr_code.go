package plan

import (
	"slices"

	"github.com/puregpu/puregpu/internal/kernels/elementwise"
	"github.com/puregpu/puregpu/kernels/dtype"
)

// input is a tensor that passes read: the caller's, or the result of an earlier pass.
type input struct {
	Operand
	// readers counts the passes that have yet to read an intermediate.
	readers int
	owner   Temps
}

// instruction is a step whose inputs have no numbers yet.
type instruction struct {
	elementwise.Step
	source, condition *input
	constantType      dtype.Type
}

// fragment is code that leaves a value in the accumulator.
type fragment struct {
	code   []instruction
	inputs []*input
	// saved is how many of the places for saved values it overwrites.
	saved elementwise.Source
	// numbers is the one type that it computes in. Code on bools alone suits any.
	numbers dtype.Type
}

func loadOf(in *input) fragment {
	return fragment{code: []instruction{{source: in}}, inputs: []*input{in}, numbers: computedIn(in.Type)}
}

// isLeaf reports whether a step can name the value directly.
func (f *fragment) isLeaf() bool { return len(f.code) == 1 }

func (f *fragment) fits() bool {
	return len(f.code) <= elementwise.MaxSteps && len(f.inputs) <= elementwise.MaxInputs && f.saved <= elementwise.MaxSaved
}

// join returns the code that applies step to operands of type t. Until that fits
// one pass, it moves the largest operand to a pass of its own.
func (c *compiler) join(step elementwise.Step, t dtype.Type, operands []*term) fragment {
	numbers := computedIn(t)
	for _, operand := range operands {
		if numbers == dtype.Bool {
			numbers = operand.numbers
		} else if operand.numbers != dtype.Bool && operand.numbers != numbers {
			c.detach(operand)
		}
	}
	for {
		f := concatenate(step, operands)
		if f.fits() {
			f.numbers = numbers
			return f
		}
		c.detach(slices.MaxFunc(operands, func(a, b *term) int { return a.weight() - b.weight() }))
	}
}

func (f *fragment) weight() int {
	return (len(f.code) - 1) * max(len(f.inputs), 1)
}

// concatenate leaves one operand in the accumulator. It computes the others
// before that one, into places that no later code overwrites.
func concatenate(step elementwise.Step, operands []*term) fragment {
	last, held := instruction{Step: step}, 0
	if step.Action == elementwise.Combine {
		// The simpler operand goes last, so that fewer values wait.
		if x, y := operands[0], operands[1]; !y.isLeaf() && (x.isLeaf() || y.saved < x.saved) {
			last.Action, held = elementwise.CombineReversed, 1
		}
	}
	f := operands[held].fragment
	if step.Action == elementwise.Load {
		return f
	}
	for i, operand := range operands {
		if i == held {
			continue
		}
		for _, in := range operand.inputs {
			if !slices.Contains(f.inputs, in) {
				f.inputs = append(slices.Clip(f.inputs), in)
			}
		}
		from, isCondition := operand.code[0], i == 2
		if !operand.isLeaf() || isCondition && from.source == nil {
			from = instruction{Step: elementwise.Step{Action: elementwise.Save, Source: elementwise.Saved + f.saved}}
			f.code = slices.Concat(operand.code, []instruction{from}, f.code)
			f.saved = max(f.saved+1, operand.saved)
		}
		if isCondition {
			last.Condition, last.condition = from.Source, from.source
		} else {
			last.Source, last.source, last.Constant, last.constantType = from.Source, from.source, from.Constant, from.constantType
		}
	}
	f.code = append(slices.Clip(f.code), last)
	return f
}

// program returns f's steps, with its inputs numbered in order.
func (f *fragment) program() []elementwise.Step {
	steps := make([]elementwise.Step, len(f.code))
	for i, in := range f.code {
		if in.source != nil {
			in.Source = elementwise.Source(slices.Index(f.inputs, in.source))
		}
		if in.condition != nil {
			in.Condition = elementwise.Source(slices.Index(f.inputs, in.condition))
		}
		if in.Source == elementwise.Constant {
			in.Constant = dtype.Convert(ClassOf(f.numbers).Type(), in.constantType, in.Constant)
		}
		steps[i] = in.Step
	}
	if steps[0].Source == 0 {
		return steps[1:] // the accumulator starts there
	}
	return steps
}
