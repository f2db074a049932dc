package device

import (
	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/errs"
)

// Graph is recorded work, which replays at a fraction of the cost of queueing it
// again. It keeps the memory that the work touches, so each replay reads what
// the inputs hold by then and overwrites the same results.
type Graph struct {
	handle    handle
	recording *recording
	native    driver.Graph // nil where the steps are queued one by one
	launches  uint64
}

// graphMemory lets a driver's graph be freed as a block is, after its last use.
type graphMemory struct{ native driver.Graph }

func (m graphMemory) Free() error {
	if m.native == nil {
		return nil
	}
	return m.native.Close()
}

// RecordGraph returns the work that body queues, none of which runs yet. What
// involves the host, such as a read, a write from Go memory or a wait, fails
// there with ErrNotSupported.
func (q Queue) RecordGraph(body func(q Queue) error) (*Graph, error) {
	named := q.For("RecordGraph")
	if err := named.immediate(func(*Device) error { return nil }); err != nil {
		return nil, err
	}
	if body == nil {
		return nil, named.Fail(errNilFunction)
	}
	r := &recording{index: map[*block]int{}}
	g := &Graph{recording: r}
	defer g.releaseIfUnfinished(q.stream.device)
	q.recording = r
	if err := body(q); err != nil {
		return nil, err
	}
	if err := named.locked(func(*Device) error { return g.finish(named) }); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) releaseIfUnfinished(d *Device) {
	d.mu.Lock()
	defer d.unlock()
	if g.recording.ended, g.recording.born = true, nil; g.handle.device == nil {
		for _, b := range g.recording.blocks() {
			d.dropBlock(b)
		}
	}
}

func (g *Graph) finish(q Queue) (err error) {
	d, r := q.stream.device, g.recording
	r.ended, r.born = true, nil
	if len(r.fallible) > 0 {
		if r.faultWords, err = q.allocate(len(r.fallible) * faultSlotSize); err != nil {
			return err
		}
		r.adopt(d, r.faultWords)
	}
	if err := d.usable(); err != nil {
		return err
	}
	if recorder, ok := d.driver.(driver.GraphRecorder); ok && len(r.steps) > 0 {
		g.native, err = recorder.RecordGraph(func(to driver.Commands) error { return r.play(to, nil, nil) })
		if d.observe(err) != nil {
			return err
		}
	}
	for _, s := range r.steps {
		g.launches += s.launches
	}
	own := &block{memory: graphMemory{g.native}, kind: graphBlock, size: 1, retains: r.blocks()}
	d.pool.all[own] = struct{}{}
	q.attach(&g.handle, "graph", own, own.size)
	// A handle of the graph's own would keep it from the collector.
	r.uses = append(r.uses, own.use(d))
	return nil
}

func (r *recording) faultRange() driver.Range {
	return driver.Range{Memory: r.faultWords.memory, Size: len(r.fallible) * faultSlotSize}
}

// play gives the steps to a driver. Host tasks, which only a stream takes, report to c.
func (r *recording) play(to driver.Commands, s *Stream, c *check) (err error) {
	if r.faultWords != nil {
		err = to.Zero(r.faultRange())
	}
	for i := 0; i < len(r.steps) && err == nil; i++ {
		if next := r.steps[i]; next.command != nil {
			err = next.command(to)
		} else {
			err = s.runTask(s.device.lifetime, next.op, next.task, &c.hostErr)
		}
	}
	return err
}

// Replay queues a graph's work. If that fails, the tensors that the graph made
// cannot be read until a later replay succeeds.
func (q Queue) Replay(g *Graph) error {
	q = q.within("Replay").InPlace()
	return q.immediate(func(d *Device) (err error) {
		if g == nil {
			return errs.BadArgument("the graph is nil")
		}
		if err := g.handle.check(d); err != nil {
			return err
		}
		// The waits below let go of the lock, and the graph may be closed meanwhile.
		g.handle.block.refs++
		defer d.dropBlock(g.handle.block)
		r := g.recording
		var words staged
		if r.faultWords != nil {
			if words, err = q.stage(r.faultRange().Size); err != nil {
				return err
			}
			defer d.dropChunk(words.chunk)
		}
		return q.submit("graph", r.uses, func(b *batch) error { return g.queueOn(b, q.op, words) })
	})
}

func (g *Graph) queueOn(b *batch, op string, words staged) (err error) {
	s, r := b.stream, g.recording
	s.device.stats.Launches += g.launches
	b.cost += r.cost
	c := b.addCheck(op)
	if g.native != nil {
		err = g.native.Replay(s.driver)
	} else {
		err = r.play(s.driver, s, c)
	}
	if r.faultWords == nil || err != nil {
		return err
	}
	b.hold(words.chunk)
	if err = s.driver.Download(words.chunk.memory, words.offset, r.faultRange()); err == nil {
		c.words, c.kernels = words.bytes(), r.fallible
	}
	return err
}

// Keep marks the graph to outlive the scope that it was made in, and returns it.
func (g *Graph) Keep() *Graph {
	if g != nil {
		g.handle.kept.Store(true)
	}
	return g
}

// Close frees the graph, and the memory that only it kept, after its queued
// replays. Closing twice does nothing.
func (g *Graph) Close() error {
	if g != nil {
		g.handle.close()
	}
	return nil
}
