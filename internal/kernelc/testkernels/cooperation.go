package testkernels

import "github.com/puregpu/puregpu/kernels/simt"

// Counters has a word for each atomic operation.
type Counters struct {
	Sum, Least, Greatest, And, Or, Xor, Retried uint32
	SignedSum, SignedLeast, SignedGreatest      int32
	FloatSum                                    float32
}

// Start is the Counters that no thread has contributed to.
func Start() Counters {
	return Counters{Least: 1<<32 - 1, And: 1<<32 - 1, SignedLeast: 1<<31 - 1, SignedGreatest: -1 << 31}
}

type privateCounters [64]Counters

// Atomics has all threads contend for counters in a buffer and in shared memory,
// and has each note what the operations return on counters of its own.
//
//simt:kernel group=64
func Atomics(t *simt.Thread, traces []Trace, inputs []Input, all, perGroup, perThread []Counters) {
	i := t.GlobalX()
	group, private := simt.Shared[Counters](t), simt.Shared[privateCounters](t)
	if t.LocalX() == 0 {
		*group = Start()
	}
	t.Barrier()
	contribute(&all[0], uint32(inputs[i].A))
	contribute(group, uint32(inputs[i].A))
	t.Barrier()
	if t.LocalX() == 0 {
		perGroup[t.GroupX()] = *group
	}
	noteOldValues(&traces[i], &perThread[i], inputs[i])
	noteOldValues(&traces[i], &private[t.LocalX()], inputs[i])
}

func contribute(c *Counters, n uint32) {
	simt.AtomicAdd(&c.Sum, n)
	simt.AtomicMin(&c.Least, n)
	simt.AtomicMax(&c.Greatest, n)
	simt.AtomicAnd(&c.And, n|0xff00ff)
	simt.AtomicOr(&c.Or, n&0xff00ff)
	simt.AtomicXor(&c.Xor, n)
	simt.AtomicAdd(&c.SignedSum, int32(n))
	simt.AtomicMin(&c.SignedLeast, int32(n))
	simt.AtomicMax(&c.SignedGreatest, int32(n))
	simt.AtomicAdd(&c.FloatSum, float32(int8(n))) // small integers, whose sum has no order
	for expected := uint32(0); ; {
		seen := simt.AtomicCompareAndSwap(&c.Retried, expected, expected+n)
		if seen == expected {
			break
		}
		expected = seen
	}
}

func noteOldValues(r *Trace, c *Counters, in Input) {
	a, b := uint32(in.A), uint32(in.B)
	*c = Counters{Sum: a, SignedSum: int32(a), FloatSum: float32(int16(a))}
	note(r, simt.AtomicAdd(&c.Sum, b))
	note(r, simt.AtomicMin(&c.Sum, a))
	note(r, simt.AtomicMax(&c.Sum, b))
	note(r, simt.AtomicAnd(&c.Sum, ^a))
	note(r, simt.AtomicOr(&c.Sum, a>>3))
	note(r, simt.AtomicXor(&c.Sum, b))
	note(r, simt.AtomicSwap(&c.Sum, a))
	note(r, simt.AtomicCompareAndSwap(&c.Sum, b, 5))
	note(r, simt.AtomicCompareAndSwap(&c.Sum, a, 6))
	note(r, c.Sum)
	note(r, simt.AtomicMin(&c.SignedSum, int32(b)))
	note(r, simt.AtomicMax(&c.SignedSum, -int32(a)))
	note(r, simt.AtomicCompareAndSwap(&c.SignedSum, -int32(a), -7))
	note(r, simt.AtomicSwap(&c.SignedSum, -8))
	note(r, c.SignedSum)
	noteFloat32(r, simt.AtomicAdd(&c.FloatSum, 0.25))
	noteFloat32(r, simt.AtomicSwap(&c.FloatSum, -2.5))
	noteFloat32(r, c.FloatSum)
}

// LaneReport is what one thread learns from its subgroup.
type LaneReport struct {
	Size, Subgroup, Lane     int32
	Next, Previous, Sum, Min int32
	Max, PrefixSum           uint32
	FloatSum, FloatMax       float32
}

// Subgroups applies each subgroup operation to one value for each thread.
//
//simt:kernel group=64x2
func Subgroups(t *simt.Thread, reports []LaneReport, values []int32) {
	i := 128*t.GroupX() + 64*t.LocalY() + t.LocalX()
	n := values[i]
	reports[i] = LaneReport{
		Size: int32(t.SubgroupSize()), Subgroup: int32(t.Subgroup()), Lane: int32(t.Lane()),
		Next: simt.Shuffle(t, n, t.Lane()+1), Previous: simt.Shuffle(t, n, t.Lane()-1),
		Sum: simt.SubgroupSum(t, n), Min: simt.SubgroupMin(t, n),
		Max: simt.SubgroupMax(t, uint32(n)), PrefixSum: simt.SubgroupPrefixSum(t, uint32(n)),
		FloatSum: simt.SubgroupSum(t, float32(int8(n))), FloatMax: simt.SubgroupMax(t, float32(int8(n))),
	}
}

// Chained is the results of the carry chains on two numbers.
type Chained[L simt.Limbs] struct {
	X, Y    L
	Results [6]L
	Carries [6]uint32
}

// Chains fills in the results for three lengths. It has one thread and no
// branch, so that a test can follow its PTX.
//
//simt:kernel group=1
func Chains(_ *simt.Thread, short []Chained[[2]uint32], usual []Chained[[8]uint32], long []Chained[[12]uint32]) {
	short[0].fill()
	usual[0].fill()
	long[0].fill()
}

func (c *Chained[L]) fill() {
	x, y := c.X, c.Y
	c.Results[0], c.Carries[0] = simt.AddChain(x, y)
	c.Results[1], c.Carries[1] = simt.SubChain(x, y)
	c.Results[2], c.Carries[2] = simt.MulAddChain(x, y, y[1])
	// Operands that hold one value may share a register.
	var zero L
	c.Results[3], c.Carries[3] = simt.MulAddChain(y, y, y[0])
	c.Results[4], c.Carries[4] = simt.SubChain(zero, x)
	c.Results[5], c.Carries[5] = simt.AddChain(x, x)
}
