package msm

import (
	"github.com/puregpu/puregpu/internal/kernels/field"
	"github.com/puregpu/puregpu/kernels/simt"
)

// Stage is a kind of launch of Reduce. They share a kernel, and so one copy of the addition.
type Stage uint32

const (
	// Join is a level of a tree over each bucket's pieces, with a thread for each of Accumulate's.
	// It adds up to FanIn pieces that lie Span apart.
	Join Stage = iota
	// Fold halves stretches of 2·Span buckets: the one that starts a set, and one at each higher power of two.
	// Once Span has come down to 1, bucket 0 is the sum of its set, and bucket 2^j that of those with bit j.
	Fold
	// Weigh gives the sum over a folded set of each bucket times its digit, which is its index plus one.
	Weigh
	// Collect adds up each row's Span totals, each a digit above the one before, in place of the first.
	Collect
)

// FanIn is the children of a node in the tree of Join.
const FanIn = 4

// Step is one launch of Reduce.
type Step struct {
	Layout
	Stage   Stage
	Tasks   uint32
	Span    uint32
	SetBits uint32 // a set has 2^SetBits buckets
}

// chain is a task: it starts with sums[from], takes turns, and ends in sums[to].
type chain struct {
	from, to, next, turns uint32
}

// join lets the thread that holds piece j+1 of a bucket act for piece j, since only its first entry names the bucket.
func (s Step) join(entries []Entry, starts []uint32, thread uint32) chain {
	total, length := s.run(starts)
	if thread*length >= total {
		return chain{}
	}
	bucket := entries[thread*length].Bucket
	owner, last := starts[bucket]/length, (starts[bucket+1]-1)/length
	if thread == owner || (thread-1-owner)%(FanIn*s.Span) != 0 {
		return chain{}
	}
	piece := s.Buckets + thread - 1
	c := chain{piece, piece, piece + s.Span, min((last-thread+1)/s.Span, FanIn-1)}
	if thread-1 == owner {
		c.from, c.to = bucket, bucket
	}
	return c
}

func (s Step) fold(task uint32) chain {
	sets, stretch := s.Buckets>>s.SetBits, task/s.Span
	at := stretch%sets<<s.SetBits + task%s.Span
	if stretch >= sets {
		at += s.Span << (stretch / sets)
	}
	return chain{at, at, at + s.Span, 1}
}

func (s Step) weigh(set uint32) chain {
	first := set << s.SetBits
	return chain{first + 1<<(s.SetBits-1), s.Buckets + s.Threads + set, first, 2*s.SetBits - 1}
}

func (s Step) collect(row uint32) chain {
	first := s.Buckets + s.Threads + row*s.Span
	return chain{first + s.Span - 1, first, first, (s.Span - 1) * (s.SetBits + 2)}
}

// turn returns what a chain with so many turns left adds next, unless it doubles.
func (s Step) turn(c chain, left uint32) (at uint32, double bool) {
	switch s.Stage {
	case Weigh: // Horner's rule on the bits, and then bucket 0
		return c.next + 1<<(left/2)>>1, left > 1 && left%2 == 1
	case Collect:
		return c.next + (left-1)/(s.SetBits+2), (left-1)%(s.SetBits+2) != 0
	}
	return c.next + (c.turns-left)*s.Span, false
}

func reduce[M products[E], E field.Arithmetic[E]](sums []Sum[E], entries []Entry, starts []uint32, s Step, task uint32) {
	var c chain
	switch {
	case task >= s.Tasks:
	case s.Stage == Join:
		c = s.join(entries, starts, task)
	case s.Stage == Fold:
		c = s.fold(task)
	case s.Stage == Weigh:
		c = s.weigh(task)
	default:
		c = s.collect(task)
	}
	if c.turns == 0 {
		return
	}
	sum := simt.Load[Sum[E]](sums, int(c.from))
	for left := c.turns; left > 0; left-- {
		at, double := s.turn(c, left)
		sum = add[M](sum, simt.Load[Sum[E]](sums, int(at)), double)
	}
	simt.Store(sums, int(c.to), sum)
}
