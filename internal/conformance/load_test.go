package conformance

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/puregpu/puregpu/gpu"
)

// tenancy is a session that any of its users may move or close.
type tenancy struct {
	*gpu.Session
	home gpu.Backend
	// upsets is odd while a move or a closing is under way, and changes with each.
	upsets   atomic.Int64
	upsetter sync.Mutex
}

func (t *tenancy) upset(change func() error) error {
	t.upsetter.Lock()
	defer t.upsetter.Unlock()
	t.upsets.Add(1)
	defer t.upsets.Add(1)
	return change()
}

// lodging is where users find their session, which is opened anew once it has been closed.
type lodging struct {
	mu      sync.Mutex
	current *tenancy
}

func (l *lodging) enter(p *probe) (*tenancy, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == nil {
		s, err := p.open()
		if err != nil {
			return nil, err
		}
		l.current = &tenancy{Session: s, home: s.Backend()}
	}
	return l.current, nil
}

func (l *lodging) close() error {
	l.mu.Lock()
	t := l.current
	l.current = nil
	l.mu.Unlock()
	if t == nil {
		return nil
	}
	t.upsets.Add(1 << 32) // for good
	return t.Close()
}

// crowd is many users of a few sessions.
type crowd struct {
	probe                                  *probe
	errands                                []*errand
	calls, right, cancelled, cutOff, moves atomic.Int64
}

// turn runs an errand, and at random does something to the session meanwhile.
func (c *crowd) turn(l *lodging, random *rand.Rand) error {
	t, err := l.enter(c.probe)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	delay, meddling := time.Duration(random.ExpFloat64()*float64(time.Millisecond)), c.meddling(l, t, cancel, random)
	meddled := make(chan error, 1)
	time.AfterFunc(delay, func() { meddled <- meddling() })

	e, upsets := oneOf(random, c.errands...), t.upsets.Load()
	view := t.WithContext(ctx)
	var stream *gpu.Stream
	if random.IntN(2) == 0 {
		if stream, err = view.NewStream(); err == nil {
			view = view.WithStream(stream)
		}
	}
	if err == nil {
		var calls int
		calls, err = e.run(view, random.Uint64())
		c.calls.Add(int64(calls))
	}
	err = errors.Join(err, stream.Close())
	upset := upsets%2 == 1 || upsets>>32 != 0 || upsets != t.upsets.Load()
	switch {
	case err == nil:
		c.right.Add(1)
	case errors.Is(err, errWrongResult):
		return fmt.Errorf("%s: %w", e.name, err)
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		c.cancelled.Add(1)
	case upset && (errors.Is(err, gpu.ErrSessionClosed) || errors.Is(err, gpu.ErrInvalidArgument)): // the latter mixes devices
		c.cutOff.Add(1)
	default:
		return fmt.Errorf("%s: %w", e.name, err)
	}
	if err := <-meddled; !errors.Is(err, gpu.ErrSessionClosed) {
		return err
	}
	return nil
}

func (c *crowd) meddling(l *lodging, t *tenancy, cancel func(), random *rand.Rand) func() error {
	const calm = 48 // turns for each closing, and each move
	switch random.IntN(calm) {
	case 0:
		return l.close
	case 1:
		return func() error {
			c.moves.Add(1)
			return t.upset(func() error { return errors.Join(t.SetBackend(gpu.CPU), t.SetBackend(t.home)) })
		}
	}
	return oneOf(random, t.Trim, t.Sync, t.Sync, func() error {
		cancel()
		return nil
	}, func() error {
		if c.calls.Load()%4 == 0 {
			runtime.GC()
		}
		return errOf(t.NewBuffer(1000)) // left to the collector
	})
}

func TestACrowdGetsRightResultsOrCleanErrors(t *testing.T) {
	const users, sharers = 64, 16
	onEveryProbe(t, func(t *testing.T, p *probe) {
		_, spied := p.tap.(*spy)
		c, turns := &crowd{probe: p, errands: someErrands(*endurance || spied && !p.compiles)}, 2
		if *endurance {
			turns = 100
		}
		// Most users share a session with many others, and a few have one each.
		lodgings, handles := make([]lodging, users), p.Handles()
		alone := 16
		if p.compiles {
			alone = 2
		}
		// In a disguise each thread of a kernel is a goroutine, and the race detector keeps some memory of every one.
		if p.compiles || spied && p.driver.Backend() != gpu.CPU {
			turns = max(turns/10, 2)
		}
		var all sync.WaitGroup
		for user := range users {
			l, random := &lodgings[user], rand.New(rand.NewPCG(*seed, uint64(user)))
			if user >= alone {
				l = &lodgings[alone+(user-alone)/sharers]
			}
			all.Go(func() {
				for turn := 0; turn < turns && !t.Failed(); turn++ {
					if err := c.turn(l, random); err != nil {
						t.Error(err)
					}
				}
			})
		}
		all.Wait()
		for i := range lodgings {
			if err := lodgings[i].close(); err != nil {
				t.Error(err)
			}
		}
		t.Logf("%d calls in %d errands: %d right, %d cancelled, %d cut off; %d moves",
			c.calls.Load(), users*turns, c.right.Load(), c.cancelled.Load(), c.cutOff.Load(), c.moves.Load())
		if leaked := p.Handles() - handles; leaked != 0 || c.right.Load() == 0 {
			t.Errorf("%d handles leaked, and %d errands finished", leaked, c.right.Load())
		}
	})
}
