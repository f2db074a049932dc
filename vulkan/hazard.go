package vulkan

// access is a command's use of a span of device addresses. A write may read too.
type access struct {
	span
	writes bool
}

// hazardTracker knows what the commands since the last barrier read and write.
// Commands between two barriers may run at once.
type hazardTracker struct{ read, written spanSet }

// admit notes a command, and reports whether a barrier must come before it.
func (t *hazardTracker) admit(accesses []access) (needsBarrier bool) {
	for _, a := range accesses {
		if t.written.overlaps(a.span) || a.writes && t.read.overlaps(a.span) {
			needsBarrier = true
			t.reset()
			break
		}
	}
	for _, a := range accesses {
		if a.writes {
			t.written.add(a.span)
		} else {
			t.read.add(a.span)
		}
	}
	return needsBarrier
}

func (t *hazardTracker) reset() { t.read, t.written = t.read[:0], t.written[:0] }
