package device

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/puregpu/puregpu/internal/errs"
)

// traceEvent is a record of the Trace Event Format, whose times are microseconds.
type traceEvent struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Start    float64           `json:"ts"`
	Duration float64           `json:"dur"`
	Process  int               `json:"pid"`
	Thread   int               `json:"tid"`
	Args     map[string]string `json:"args"`
}

// WriteJSON writes the trace in the Trace Event Format, which Perfetto opens. Each stream is a track.
func (t *Trace) WriteJSON(w io.Writer) error {
	q := Queue{}.For("WriteJSON")
	if t == nil || t.device == nil || w == nil {
		return q.Fail(errs.BadArgument("the trace or the writer is nil"))
	}
	const process = 1
	name := func(kind string, thread int, text string) traceEvent {
		return traceEvent{Name: kind, Phase: "M", Process: process, Thread: thread, Args: map[string]string{"name": text}}
	}
	entries, dropped := t.Entries()
	events, named := []traceEvent{name("process_name", 0, t.device.info.String())}, map[int]bool{}
	for _, entry := range entries {
		thread, track := entry.Stream-HostTrack+process, fmt.Sprint("stream ", entry.Stream)
		if entry.Stream == HostTrack {
			track = "host"
		}
		if !named[thread] {
			events, named[thread] = append(events, name("thread_name", thread, track)), true
		}
		events = append(events, traceEvent{
			Name: entry.Op, Category: track, Phase: "X", Start: microseconds(entry.Start), Duration: microseconds(entry.Duration),
			Process: process, Thread: thread, Args: map[string]string{"work": entry.Name},
		})
	}
	return q.Fail(json.NewEncoder(w).Encode(map[string]any{
		"traceEvents": events, "displayTimeUnit": "ns", "otherData": map[string]int{"dropped": dropped},
	}))
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
