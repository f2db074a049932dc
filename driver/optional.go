package driver

// Addressable is implemented by Memory that has a raw device address.
type Addressable interface {
	Address() uint64
}

// MemoryWrapper is implemented by a Device that can use another library's memory.
type MemoryWrapper interface {
	// WrapMemory checks the range as far as the backend can. Free leaves it allocated.
	WrapMemory(address uint64, size int) (Memory, error)
}

// NativeStream is implemented by a Stream that other libraries can queue work on.
type NativeStream interface {
	Handle() uintptr
}

// NativeCaller is implemented by a Stream that can set up a thread for another library's calls.
type NativeCaller interface {
	CallNative(call func(stream uintptr) error) error
}

// StreamWrapper is implemented by a Device that can use another library's stream.
type StreamWrapper interface {
	// WrapStream returns a stream whose Close leaves the original alive.
	WrapStream(handle uintptr) (Stream, error)
}

// HostStream is implemented by the streams of a device that runs Go code.
type HostStream interface {
	// Run queues task, which handles its own panics. A brief task may run before
	// Run returns, when the stream is idle.
	Run(task func(), brief bool) error
}

// GraphRecorder is implemented by a Device that replays recorded commands faster
// than it takes them one by one.
type GraphRecorder interface {
	// RecordGraph returns the commands that record gives, none of which has run.
	// It and Graph.Replay count as methods of the device's streams.
	RecordGraph(record func(Commands) error) (Graph, error)
}

// Graph is a recorded sequence of commands. It may be closed after what it refers to.
type Graph interface {
	// Replay queues the commands, also while an earlier replay is still queued.
	Replay(on Stream) error
	Close() error
}
