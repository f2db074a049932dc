package benchmark

import "github.com/puregpu/puregpu/gpu"

// Outside is a workload from a module that the library must not depend on. Its Amount is 1.
type Outside struct {
	Shape      []int
	Run, Check func() error
}

// OutsideRow returns a row of such work, with its twin.
func OutsideRow(name string, unit Unit, prepare, prepareTwin func(*gpu.Session) (Outside, error)) Row {
	adapt := func(prepare func(*gpu.Session) (Outside, error)) func(*bench) Work {
		return func(b *bench) Work {
			o := must(prepare(b.s))
			return Work{Shape: o.Shape, Amount: 1, run: func() { ok(o.Run()) }, check: func() { ok(o.Check()) }}
		}
	}
	return Row{Name: name, Unit: unit, prepare: adapt(prepare), prepareTwin: adapt(prepareTwin)}
}
