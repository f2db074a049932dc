package metalsim

// Some of MTLCommandBufferError, for FailWork.
const (
	Timeout       = 2
	PageFault     = 3
	AccessRevoked = 4
	OutOfMemory   = 8
	DeviceRemoved = 11
)

// injection is the nth call, from the start, of a selector or a function.
type injection struct {
	name string
	nth  int
}

// workName counts committed command buffers among the calls.
const workName = "work"

func (s *Sim) inject(name string, nth, code int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[injection{name, s.calls[name] + nth}] = code
}

// count notes a call, and returns the code that it is to fail with, or 0.
func (s *Sim) count(name string) int {
	s.calls[name]++
	return s.failures[injection{name, s.calls[name]}]
}

// FailCall makes the nth call of a selector or a function from now, counted from 1, do nothing and return nil.
func (s *Sim) FailCall(name string, nth int) { s.inject(name, nth, 1) }

// FailWork makes the nth command buffer that is committed from now end with an error in place of running.
func (s *Sim) FailWork(nth, code int) { s.inject(workName, nth, code) }

// Disarm forgets the failures that have not happened.
func (s *Sim) Disarm() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.failures)
}

// Calls returns how often a selector or a function has been called.
func (s *Sim) Calls(name string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[name]
}

// Pause keeps committed work from starting until Resume, so that waits block.
func (s *Sim) Pause() { s.setPaused(true) }

// Resume ends a Pause.
func (s *Sim) Resume() { s.setPaused(false) }

func (s *Sim) setPaused(paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paused = paused
	s.changed.Broadcast()
}

// Live counts the objects of each class that are alive, apart from those that the system keeps.
func (s *Sim) Live() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	live := map[string]int{}
	for _, o := range s.objects {
		if !o.permanent {
			live[o.class]++
		}
	}
	return live
}

// TakeViolations returns and forgets the breaches of the rules so far, each of
// which would abort, leak or corrupt on a Mac, and the faults in kernels.
func (s *Sim) TakeViolations() (violations []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	violations, s.violations = s.violations, nil
	return violations
}
