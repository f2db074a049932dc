package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

func (suite) GraphsReplayOnNewInputs(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		const n, steps = 3000, 300 // more launches than one Vulkan command buffer holds
		input, total := r.upload(constant(0, n)), r.upload(constant(0, n))
		before := r.s.Stats()
		var output *gpu.Tensor
		graph, err := r.s.RecordGraph(func(s *gpu.Session) error {
			output = r.must(s.Tensor().Zeros(gpu.Float32, n))
			for range steps {
				next := r.must(s.Tensor().Add(output, input))
				r.ok(output.Close())
				output = next
			}
			return s.Tensor().AddInto(total, total, output)
		})
		r.ok(err)
		if after := r.s.Stats(); after.Launches != before.Launches || after.BytesInUse-before.BytesInUse > 3*4*n {
			r.Errorf("recording ran work or did not reuse memory: from %+v to %+v", before, after)
		}
		r.fails(errOf(gpu.ToSlice[float32](output)), "ToSlice", gpu.ErrInvalidArgument, "not been replayed")

		other := r.onNewStream(r.s)
		for round, on := range []*gpu.Session{r.s, other, r.s} {
			r.ok(r.ops.CopyInto(input, r.upload(constant(float64(round+1), n))))
			r.ok(on.Replay(graph))
			r.expect("the graph's result", output, constant(float64(steps*(round+1)), n), exact)
		}
		// The graph keeps what it needs, and its queued replays outlive it.
		r.ok(errors.Join(input.Close(), output.Close(), r.s.Replay(graph), r.s.Replay(graph), graph.Close()))
		r.expect("the running total", total, constant(steps*(1+2+3+3+3), n), exact)
		r.fails(r.s.Replay(graph), "Replay", gpu.ErrSessionClosed, "graph")
		r.fails(r.s.Replay(nil), "Replay", gpu.ErrInvalidArgument)
	})
}

func (suite) WhatAGraphCannotRecordSaysSo(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		x, failure := r.upload(constant(1, 4)), errors.New("the body's error")
		var escaped *gpu.Session
		_, err := r.s.RecordGraph(func(s *gpu.Session) error {
			escaped = s
			r.must(s.Tensor().Add(x, x))
			r.fails(errOf(gpu.FromSlice(s, []float32{1})), "FromSlice", gpu.ErrNotSupported, "graph")
			r.fails(gpu.ReadSlice(s, make([]float32, 4), x), "ReadSlice", gpu.ErrNotSupported, "graph")
			r.fails(errOf(s.Crypto().SHA256([][]byte{{1}})), "SHA256", gpu.ErrNotSupported, "graph")
			r.fails(s.Sync(), "Sync", gpu.ErrNotSupported, "graph")
			r.fails(errOf(s.RecordGraph(func(*gpu.Session) error { return nil })), "RecordGraph", gpu.ErrNotSupported)
			return failure
		})
		if !errors.Is(err, failure) {
			r.Errorf("RecordGraph returned %v", err)
		}
		r.fails(errOf(escaped.Tensor().Add(x, x)), "Add", gpu.ErrInvalidArgument, "ended")

		empty, err := r.s.RecordGraph(func(*gpu.Session) error { return nil })
		r.ok(err)
		r.ok(r.s.Replay(empty))
	})
}

func (suite) TracesShowWhereWorkRan(t *testing.T) {
	onEveryBackend(t, func(r *rig) {
		x, other := r.upload(constant(1, 100_000)), r.onNewStream(r.s)
		trace, err := r.s.StartTrace()
		r.ok(err)
		r.fails(errOf(r.s.StartTrace()), "StartTrace", gpu.ErrInvalidArgument, "already")
		r.must(other.Tensor().Mul(r.must(r.ops.Add(x, x)), x))
		r.ok(errors.Join(trace.Stop(), trace.Stop()))
		r.must(r.ops.Add(x, x))
		r.ok(r.s.Sync())

		entries, dropped := trace.Entries()
		if len(entries) != 2 || dropped != 0 {
			r.Fatalf("got the entries %+v, and %d dropped", entries, dropped)
		}
		add, mul := entries[0], entries[1]
		if add.Op == "Mul" {
			add, mul = mul, add
		}
		if add.Op != "Add" || mul.Op != "Mul" || add.Stream != 0 || mul.Stream == 0 || add.Start < 0 || add.Duration <= 0 || mul.Start < add.Start {
			r.Errorf("got the entries %+v", entries)
		}

		var text bytes.Buffer
		r.ok(trace.WriteJSON(&text))
		var file struct{ TraceEvents []struct{ Name, Ph string } }
		r.ok(json.Unmarshal(text.Bytes(), &file))
		phases := map[string]string{}
		for _, event := range file.TraceEvents {
			phases[event.Name] = event.Ph
		}
		if phases["Add"] != "X" || phases["Mul"] != "X" || phases["thread_name"] != "M" {
			r.Errorf("the trace file is %s", &text)
		}
	})
}
