package gpu

// MemoryInfo returns the bytes that can still be allocated, and the device's
// total. Both respect the session's memory limit.
func (s *Session) MemoryInfo() (free, total uint64, err error) {
	q := s.Queue().For("MemoryInfo")
	if err := q.Err(); err != nil {
		return 0, 0, err
	}
	return q.Device().MemoryInfo()
}

// Trim gives the memory that the session has pooled back to the device.
func (s *Session) Trim() error { return s.Queue().Trim() }

// NewBuffer returns size zeroed bytes on the device.
func (s *Session) NewBuffer(size int) (*Buffer, error) { return s.Queue().NewBuffer(size) }

// NewHostBuffer returns size zeroed bytes of pinned host memory.
func (s *Session) NewHostBuffer(size int) (*HostBuffer, error) { return s.Queue().NewHostBuffer(size) }

// WrapMemory returns a buffer over device memory that another library owns and
// keeps alive until the buffer, its tensors and the graphs that use them are
// closed. The address is a multiple of 16.
func (s *Session) WrapMemory(address uint64, size int) (*Buffer, error) {
	return s.Queue().WrapMemory(address, size)
}

// Write queues a copy of src to a span of its size. It returns once src has been
// read, so the caller may reuse src at once; Sync makes it a blocking copy.
func (s *Session) Write(dst Span, src []byte) error { return s.Queue().InPlace().Write(dst, src) }

// Read waits for the work that writes a span, and copies it to dst, which has its size.
func (s *Session) Read(dst []byte, src Span) error { return s.Queue().Read(dst, src) }

// ReadAsync is Read without the wait. dst is not to be touched until the transfer is done.
func (s *Session) ReadAsync(dst []byte, src Span) (*Transfer, error) {
	return s.Queue().ReadAsync(dst, src)
}

// Copy queues a copy between spans of one size that do not overlap. One of them
// may be in a host buffer.
func (s *Session) Copy(dst, src Span) error { return s.Queue().InPlace().Copy(dst, src) }

// Zero queues the clearing of a span.
func (s *Session) Zero(dst Span) error { return s.Queue().InPlace().Zero(dst) }

// NewStream returns a stream for WithStream. The caller closes it: neither a
// scope nor the garbage collector does.
func (s *Session) NewStream() (*Stream, error) { return s.Queue().NewStream() }

// WrapStream returns a stream that queues on another library's, such as a
// cudaStream_t. Its owner keeps it alive until this one is closed.
func (s *Session) WrapStream(handle uintptr) (*Stream, error) { return s.Queue().WrapStream(handle) }

// RecordEvent returns an event that stands for all work queued on this view's stream so far.
func (s *Session) RecordEvent() (*Event, error) { return s.Queue().RecordEvent() }

// Await holds back later work on this view's stream until e is done, without blocking the caller.
func (s *Session) Await(e *Event) error { return s.Queue().Await(e) }
