package bls

import (
	"github.com/puregpu/puregpu/internal/kernels/curve"
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Task asks for Scalar·points[Factor] plus the sum of points[First:End].
type Task struct {
	Scalar             curve.ShortScalar
	Factor, First, End uint32
}

// CombineG1 writes each task's result. Given statuses, it takes the tasks for tests
// of the subgroup instead, and marks those whose result is not the identity.
//
//simt:kernel group=128
func CombineG1(t *simt.Thread, results []curve.BLS12381G1, statuses []Status, points []curve.BLS12381G1, tasks []Task) {
	combine(results, statuses, points, tasks, t.GlobalX())
}

// CombineG2 is CombineG1 for G2.
//
//simt:kernel group=128
func CombineG2(t *simt.Thread, results []curve.BLS12381G2, statuses []Status, points []curve.BLS12381G2, tasks []Task) {
	combine(results, statuses, points, tasks, t.GlobalX())
}

func combine[C curve.Shape[E], E field.Arithmetic[E]](results []curve.Point[C, E], statuses []Status, points []curve.Point[C, E], tasks []Task, i int) {
	if i >= len(tasks) {
		return
	}
	task := tasks[i]
	sum := curve.MultiplyAdd(points, task.Scalar, task.Factor, task.First, task.End)
	if len(statuses) == 0 {
		results[i] = sum
	} else if !sum.Z.IsZero() {
		statuses[i] = OutsideSubgroup
	}
}
