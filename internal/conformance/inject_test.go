package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/puregpu/puregpu/gpu"
)

// injection is one call of one errand that fails. With no errand, it is a call that opens or closes a session.
type injection struct {
	errand *errand
	fault
	nth int
}

func (i injection) String() string {
	name := "an empty session"
	if i.errand != nil {
		name = i.errand.name
	}
	return fmt.Sprintf("call %d of %s failing with %q in %s", i.nth, i.function, i.want[0], name)
}

// someErrands returns the light errands, or all.
func someErrands(all bool) []*errand {
	return slices.DeleteFunc(slices.Clone(errands), func(e *errand) bool { return !e.light && !all })
}

// injectionsInto lists a fault for each call that an errand makes on a new session.
func (p *probe) injectionsInto(t *testing.T, e *errand) (all []injection) {
	counts := make([]int, len(p.faults))
	count := func(sign int) {
		for i, f := range p.faults {
			counts[i] += sign * p.Calls(f.function)
		}
	}
	err := p.visit(e, func() { count(-1) }, func() { count(1) }, func(_ *gpu.Session, err error) error { return err })
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range p.faults {
		calls := counts[i]
		if polls.MatchString(f.function) {
			calls = min(calls, 8)
		}
		for nth := range calls {
			all = append(all, injection{e, f, nth + 1})
		}
	}
	return all
}

var (
	// polls are called until work is done, and so any number of times.
	polls    = regexp.MustCompile(`EventQuery|cuCtxPushCurrent|hipGetDevice$`)
	releases = regexp.MustCompile(`Free|Destroy|Release|Unload`)
)

// visit opens a session, runs an errand between begin and end, has it judged, and closes the session.
// With no errand, begin and end enclose the opening and the closing instead.
func (p *probe) visit(e *errand, begin, end func(), judge func(s *gpu.Session, err error) error) error {
	if e == nil {
		begin()
		s, err := p.open()
		err = errors.Join(err, s.Close())
		end()
		return judge(nil, err)
	}
	s, err := p.open()
	if err != nil {
		return err
	}
	begin()
	_, err = e.run(s, *seed)
	err = errors.Join(err, s.Sync(), s.Trim())
	end()
	return errors.Join(judge(s, err), s.Close())
}

// tally counts what came of the injections.
type tally struct{ injected, reported, lost int }

func (p *probe) inject(i injection, counts *tally) error {
	handles, before, fired := p.Handles(), 0, false
	err := p.visit(i.errand, func() {
		before = p.Calls(i.function)
		i.arm(i.nth)
	}, func() {
		p.Disarm()
		fired = p.Calls(i.function) >= before+i.nth
	}, func(s *gpu.Session, err error) error {
		if !fired {
			return err
		}
		if counts.injected++; err != nil {
			counts.reported++
		}
		return errors.Join(i.checkError(err), i.checkSession(s, counts))
	})
	violations, leaked := p.violations(), p.Handles()-handles
	if i.function == "work" { // kernels that were queued behind it read garbage, which is why the device is lost
		violations = slices.DeleteFunc(violations, func(v string) bool { return strings.HasPrefix(v, "a kernel failed") })
	}
	// A release that the vendor refuses leaves its object behind, whatever the library does.
	if !releases.MatchString(i.function) && (leaked != 0 || len(violations) > 0) {
		err = errors.Join(err, fmt.Errorf("%d handles leaked, with the violations %q", leaked, violations))
	}
	return err
}

// checkError accepts nil, since the results were then right: the library tries some calls again, and needs no answer from others.
func (i injection) checkError(err error) error {
	named, isNamed := errors.AsType[*gpu.Error](err)
	switch {
	case err == nil:
	case errors.Is(err, errWrongResult):
		return err
	case !isNamed || named.Op == "":
		return fmt.Errorf("the error names no operation: %w", err)
	case i.errand == nil && errors.Is(err, gpu.ErrBackendNotAvail):
	case !slices.ContainsFunc(i.want, func(want error) bool { return errors.Is(err, want) }):
		return fmt.Errorf("the error is of another kind: %w", err)
	}
	return nil
}

// checkSession wants a session that works or, if its device is lost, fails at once and recovers.
func (i injection) checkSession(s *gpu.Session, counts *tally) error {
	if s == nil {
		return nil
	}
	if inUse := s.Stats().BytesInUse; inUse != 0 {
		return fmt.Errorf("%d bytes leaked", inUse)
	}
	if errors.Is(s.Queue().Err(), gpu.ErrDeviceLost) {
		counts.lost++
		before := s.Stats()
		for _, e := range errands {
			if _, err := e.run(s, *seed); !errors.Is(err, gpu.ErrDeviceLost) || s.Stats() != before {
				return fmt.Errorf("on a lost device, %s did some work, or gave %w", e.name, err)
			}
		}
		if err := s.SetBackend(s.Backend()); err != nil {
			return err
		}
	} else if slices.Equal(i.want, loss) && !releases.MatchString(i.function) {
		return errors.New("the loss of the device went unnoticed")
	}
	if _, err := i.errand.run(s, *seed+1); err != nil {
		return fmt.Errorf("afterwards: %w", err)
	}
	return nil
}

func TestEachDriverCallFailsInTurn(t *testing.T) {
	onEveryProbe(t, func(t *testing.T, p *probe) {
		_, spied := p.tap.(*spy)
		random, counts := rand.New(rand.NewPCG(*seed, 0)), tally{}
		for _, e := range append(someErrands(*endurance || spied && !p.compiles), nil) {
			all := p.injectionsInto(t, e)
			if most := p.sampleSize(e); len(all) > most {
				random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
				all = all[:most]
			}
			for _, i := range all {
				if err := p.inject(i, &counts); err != nil {
					t.Errorf("with %s: %v", i, err)
				}
			}
		}
		if t.Logf("%+v", counts); counts.reported == 0 {
			t.Error("no fault was reported")
		}
	})
}

// Only a graph ends a command buffer without submitting it, and a sample would seldom meet that call.
func TestEachEndOfACommandBufferFailsInTurn(t *testing.T) {
	onEveryProbe(t, func(t *testing.T, p *probe) {
		if p.faults = slices.DeleteFunc(p.faults, func(f fault) bool { return f.function != "vkEndCommandBuffer" }); len(p.faults) == 0 {
			t.Skip("the backend has no such call")
		}
		for _, i := range p.injectionsInto(t, errandNamed("streams")) {
			if err := p.inject(i, &tally{}); err != nil {
				t.Errorf("with %s: %v", i, err)
			}
		}
	})
}

// sampleSize is the most of an errand's injections that are made.
func (p *probe) sampleSize(e *errand) int {
	switch light := e == nil || e.light; {
	case *endurance && (light || !p.compiles):
		return math.MaxInt
	case *endurance:
		return 24
	case light && !p.compiles:
		return 40
	case light:
		return 12
	}
	return 4
}
