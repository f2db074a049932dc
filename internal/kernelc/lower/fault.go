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

// require reports a fault unless cond holds, and returns cond. The thread goes
// on either way, because leaving could strand the others at a barrier.
func (f *function) require(cond ir.Expr, reason string) ir.Expr {
	cond = f.hold(cond)
	f.when(ir.Invert(cond), func() { f.reportFault(reason) })
	return cond
}
