package crypto

import (
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/gpu/device"
	"github.com/puregpu/puregpu/internal/batch"
	"github.com/puregpu/puregpu/internal/host"
	"github.com/puregpu/puregpu/internal/kernels/merkle"
	"github.com/puregpu/puregpu/internal/kernels/merkle/gen"
	"github.com/puregpu/puregpu/internal/parallel"
)

// leafBatch is the leaves of a circuit, in Go memory.
type leafBatch struct {
	host.Messages
	// first is their place in the call, and hashed says that they are digests already.
	first  int
	hashed bool
}

// copyDigest makes do with a digest of the wrong size, whose item the caller refuses.
func copyDigest(node, digest []byte) { clear(node[copy(node, digest):]) }

// runner evaluates circuits on the CPU or on a device.
type runner interface {
	// run fills outputs, by the time that wait returns.
	run(outputs []byte, c *circuit, leaves leafBatch) error
	// wait must follow, and returns err or a later failure.
	wait(err error) error
}

type hostRunner struct {
	ctx  context.Context
	tree *Tree
	pool []byte
}

func (r *hostRunner) run(outputs []byte, c *circuit, leaves leafBatch) error {
	size := c.hostNodes() * r.tree.node.size
	r.pool = slices.Grow(r.pool[:0], size)[:size]
	if r.tree.node.secret {
		defer clear(r.pool)
	}
	return r.tree.evaluate(r.ctx, outputs, r.pool, c, leaves)
}

func (*hostRunner) wait(err error) error { return err }

// hostNodes is the size of the pool, and then of the most that a round has to line up.
func (c *circuit) hostNodes() int {
	gathered := 0
	for _, pairs := range c.rounds {
		if len(pairs.runs) > 1 {
			gathered = max(gathered, pairs.count)
		}
	}
	return c.size + gathered
}

// evaluate runs a circuit on the CPU, in a pool of hostNodes.
func (t *Tree) evaluate(ctx context.Context, outputs, pool []byte, c *circuit, leaves leafBatch) (err error) {
	size := t.node.size
	nodes := func(first, count int) []byte { return pool[first*size:][:count*size] }
	if leaves.hashed {
		batch.ForEach(c.leaves, func(i int) { copyDigest(nodes(i, 1), leaves.At(i)) })
	} else if err := t.leaf.onHost(ctx, nodes(0, c.leaves), leaves.Messages); err != nil {
		return err
	}
	batch.ForEach(len(c.given), func(i int) { copy(nodes(c.leaves+i, 1), c.given[i]) })
	next := c.inputs()
	if c.hasEmpty {
		err = t.empty.onHost(ctx, nodes(next, 1), host.Messages{Count: 1})
		next++
	}
	for i := 0; i < len(c.rounds) && err == nil; i++ {
		pairs := &c.rounds[i]
		from := pairs.runs[0].From
		if len(pairs.runs) > 1 {
			from = c.size
			pairs.gather(nodes(from, pairs.count), pool, size)
		}
		err = t.node.onHost(ctx, nodes(next, pairs.count/2), host.Pieces(nodes(from, pairs.count), 2*size))
		next += pairs.count / 2
	}
	batch.ForEach(len(c.outputs), func(i int) { copy(outputs[i*size:], nodes(c.outputs[i], 1)) })
	return err
}

func (s *selection) gather(dst, pool []byte, size int) {
	batch.ForEach(len(s.runs), func(i int) {
		end := s.count
		if i+1 < len(s.runs) {
			end = s.runs[i+1].To
		}
		parallel.Copy(dst[s.runs[i].To*size:end*size], pool[s.runs[i].From*size:])
	})
}

type deviceRunner struct {
	q    device.Queue
	tree *Tree
	batch.Pipeline
}

func (r *deviceRunner) run(outputs []byte, c *circuit, leaves leafBatch) error {
	q, t, size := r.q, r.tree, r.tree.node.size
	buffer, err := q.WithScope(nil).Scratch(c.size * size)
	if err != nil {
		return err
	}
	defer batch.Free(buffer)
	pool := buffer.Span()
	if digests := pool.Range(0, c.leaves*size); leaves.hashed {
		err = batch.WriteRows(q, digests, size, func(row []byte, i int) { copyDigest(row, leaves.At(i)) })
	} else {
		err = t.leaf.streamTo(q, digests, leaves.Messages, leaves.first)
	}
	if err == nil {
		err = batch.WriteRows(q, pool.Range(c.leaves*size, len(c.given)*size), size, func(row []byte, i int) { copy(row, c.given[i]) })
	}
	if err == nil {
		err = t.launchRounds(q, pool, c)
	}
	for first := 0; first < len(c.outputs) && err == nil; first += batch.JobSize / size {
		part := selectionOf(c.outputs[first:min(first+batch.JobSize/size, len(c.outputs))])
		err = r.Add(q, outputs[first*size:][:part.count*size], batch.Job{Launch: func(out, _ device.Span) error { return part.launch(q, out, pool, size) }})
	}
	return err
}

func (r *deviceRunner) wait(err error) error { return r.Wait(r.q, err) }

// launchAll runs a circuit whose leaves, and outputs, are on the device.
func (t *Tree) launchAll(q device.Queue, outputs device.Span, c *circuit, leaves hashInput) error {
	size := t.node.size
	buffer, err := q.WithScope(nil).Scratch(c.size * size)
	if err != nil {
		return err
	}
	defer batch.Free(buffer)
	if err := t.leaf.launchRows(q, buffer.Range(0, c.leaves*size), leaves); err != nil {
		return err
	}
	return t.launchToOutputs(q, outputs, buffer.Span(), c)
}

func (t *Tree) launchToOutputs(q device.Queue, outputs, pool device.Span, c *circuit) error {
	if err := t.launchRounds(q, pool, c); err != nil {
		return err
	}
	wanted := selectionOf(c.outputs)
	return wanted.launch(q, outputs, pool, t.node.size)
}

// launchRounds fills a pool that has its inputs.
func (t *Tree) launchRounds(q device.Queue, pool device.Span, c *circuit) (err error) {
	size, next := t.node.size, c.inputs()
	if c.hasEmpty {
		err = t.empty.launch(q, pool.Range(next*size, size), denseRows(device.Span{}, 1, 0, size))
		next++
	}
	for i := 0; i < len(c.rounds) && err == nil; i++ {
		pairs := &c.rounds[i]
		err = t.launchRound(q, pool.Range(next*size, pairs.count/2*size), pool.Range(0, next*size), pairs)
		next += pairs.count / 2
	}
	return err
}

func (t *Tree) launchRound(q device.Queue, parents, pool device.Span, pairs *selection) error {
	size := t.node.size
	hashPairs := func(children device.Span) error {
		return t.node.launch(q, parents, denseRows(children, pairs.count/2, 2*size, size))
	}
	if len(pairs.runs) == 1 {
		return hashPairs(pool.Range(pairs.runs[0].From*size, pairs.count*size))
	}
	gathering := batch.Job{
		Size:   pairs.count * size,
		Upload: func(children device.Span) error { return pairs.launch(q, children, pool, size) },
		Launch: func(_, children device.Span) error { return hashPairs(children) },
	}
	return gathering.Run(q, parents)
}

// launch copies the selected nodes of a pool to dst.
func (s *selection) launch(q device.Queue, dst, pool device.Span, size int) error {
	if len(s.runs) == 1 {
		return q.Copy(dst, pool.Range(s.runs[0].From*size, s.count*size))
	}
	runs, err := batch.Upload(q, device.Bytes(s.runs))
	if err != nil {
		return err
	}
	defer batch.Free(runs)
	pieces, shift := device.Slice[merkle.Piece](dst), bits.TrailingZeros(uint(size)/uint(unsafe.Sizeof(merkle.Piece{})))
	return gen.Gather(q, device.Cover(pieces.Len(), merkle.GroupSize), pieces, device.Slice[merkle.Piece](pool), device.Slice[merkle.Run](runs.Span()), uint32(shift))
}
