package lower

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/puregpu/puregpu/internal/kernelc/ir"
)

// reportFault records the first failure of a launch, for the host to read at its next wait.
func (f *function) reportFault(reason string) {
	if f.faultWord == nil {
		f.faultWord = &ir.Memory{Name: "fault", Space: ir.Buffer, Written: true, Atomic: true}
	}
	where := f.program.Fset.Position(f.userPos(f.pos))
	text := fmt.Sprintf("%s (%s:%d)", reason, filepath.Base(where.Filename), where.Line)
	index := slices.Index(f.kernel.Faults, text)
	if index < 0 {
		index = len(f.kernel.Faults)
		f.kernel.Faults = append(f.kernel.Faults, text)
	}
	f.emit(ir.Atomic{
		Access: ir.Access{Memory: f.faultWord, Offset: ir.Int(ir.Int64, 0), Size: 4},
		Result: f.newVar("earlier", ir.Uint32), Op: ir.AtomicCompareAndSwap,
		Expected: ir.Int(ir.Uint32, 0), Value: ir.Int(ir.Uint32, int64(index+1)),
	})
}

// require reports a fault unless cond holds, and returns cond. A thread that
// fails ends, unless others may wait for it at a barrier.
func (f *function) require(cond ir.Expr, reason string) ir.Expr {
	cond = f.snapshot(cond)
	f.when(ir.Invert(cond), func() {
		f.reportFault(reason)
		if !f.threadsMustStay {
			f.unwind()
		}
	})
	return cond
}

// unwind leaves the function after a panic, and has its callers leave too.
func (f *function) unwind() {
	if f.initialising != nil {
		f.refuseInitialiser()
	}
	if len(f.callStack) > 1 {
		if f.panicked == nil {
			f.panicked = &ir.Var{Name: f.localNames.fresh("v", "panicked"), T: ir.Bool, Space: ir.Reference}
			f.out.Params = append(f.out.Params, f.panicked)
		}
		f.emit(ir.Assign{Target: f.panicked, Value: ir.Truth(true)})
	}
	f.returnZero()
}

// emitCall emits a call of inner, and passes on a panic there.
func (f *function) emitCall(call ir.Call, inner *function) {
	if inner.panicked == nil {
		f.emit(call)
		return
	}
	panicked := f.declareZero("panicked", ir.Bool)
	call.Args = append(call.Args, panicked)
	f.emit(call)
	f.when(panicked, f.unwind)
}

// cooperate notes a barrier or a shuffle.
func (f *function) cooperate() {
	f.kernel.Cooperative = true
	if f.options.Checked && !f.threadsMustStay {
		f.threadsMustStay = true
		panic(startOver{})
	}
}
