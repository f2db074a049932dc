package sandbox

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/ints"
	"github.com/puregpu/puregpu/internal/parallel"
)

// An arena holds the module's own memory, the launch record, the buffers, and a stack for each instance.
const (
	recordBuffers = 16
	recordArgs    = 64
	recordSize    = recordArgs + driver.MaxArgsSize
	alignment     = 64

	// chunkTime is about how long one call runs. Until it returns, Go cannot collect garbage.
	chunkTime = 500 * time.Microsecond
)

// placement says where the copies of a launch's buffers lie.
type placement struct {
	offsets []int
	// shared is the bytes at the start of each buffer that an earlier one covers.
	shared []int
	end    int
}

// place keeps each buffer's alignment, and makes copies overlap as the buffers do.
func place(buffers [][]byte, start int) placement {
	p := placement{offsets: make([]int, len(buffers)), shared: make([]int, len(buffers)), end: start}
	address := func(i int) int { return int(uintptr(unsafe.Pointer(unsafe.SliceData(buffers[i])))) }
	var order []int
	for i, buffer := range buffers {
		if len(buffer) > 0 {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(address(i), address(j)) })
	covered := 0 // the address that p.end stands for
	for _, i := range order {
		if address(i) >= covered {
			covered, p.end = address(i), ints.RoundUp(p.end, alignment)+address(i)%alignment
		}
		p.offsets[i], p.shared[i] = p.end-(covered-address(i)), min(covered-address(i), len(buffers[i]))
		added := len(buffers[i]) - p.shared[i]
		covered, p.end = covered+added, p.end+added
	}
	p.end = ints.RoundUp(p.end, alignment)
	return p
}

// Run leaves the buffers as they were if the module traps or is stopped.
func (k *kernel) Run(ctx context.Context, groups [3]int, buffers [][]byte, args []byte) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	placed, stack := place(buffers, k.ownMemory+recordSize), ints.RoundUp(k.Stack+1, alignment)
	room := k.MemoryLimit/pageSize*pageSize - placed.end
	if room < stack {
		return fmt.Errorf("%w: %s needs %d bytes with its buffers, and its limit is %d",
			driver.ErrOutOfMemory, k.Name, ints.RoundUp(placed.end+stack, pageSize), k.MemoryLimit)
	}
	workers := min(parallel.Workers(), groups[0]*groups[1]*groups[2], room/stack)
	a, err := k.take(ints.RoundUp(placed.end+workers*stack, pageSize))
	if err != nil {
		return err
	}
	instances, err := k.staff(a, workers)
	if err == nil {
		for n, i := range instances {
			i.stackPointer.Set(uint64(placed.end + (n+1)*stack))
		}
		k.copyIn(a.memory.Bytes(), placed, groups, buffers, args)
		err = k.runGroups(ctx, instances, int64(groups[0]*groups[1]*groups[2]))
	}
	if err != nil {
		return errors.Join(fmt.Errorf("%w: %s: %w", driver.ErrKernelFailed, k.Name, err), a.free())
	}
	for i, buffer := range buffers {
		if k.Writes[i] {
			parallel.Copy(buffer, a.memory.Bytes()[placed.offsets[i]:])
		}
	}
	if k.Untrusted {
		return a.free()
	}
	return k.keep(a)
}

func (k *kernel) copyIn(memory []byte, placed placement, groups [3]int, buffers [][]byte, args []byte) {
	record := memory[k.ownMemory:][:recordSize]
	clear(record[:recordArgs])
	for axis, count := range groups {
		binary.LittleEndian.PutUint32(record[4*axis:], uint32(count))
	}
	copy(record[recordArgs:], args)
	for i, buffer := range buffers {
		binary.LittleEndian.PutUint32(record[recordBuffers+4*i:], uint32(placed.offsets[i]))
		parallel.Copy(memory[placed.offsets[i]+placed.shared[i]:], buffer[placed.shared[i]:])
	}
}

// runGroups hands out chunks of groups until they are done, one fails, or time is up.
func (k *kernel) runGroups(ctx context.Context, instances []instance, total int64) error {
	if k.TimeLimit > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, k.TimeLimit, fmt.Errorf("it ran past its limit of %v: %w", k.TimeLimit, context.DeadlineExceeded))
		defer stop()
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var next, done atomic.Int64
	parallel.For(len(instances), 1, func(n, _ int) {
		ctx := context.WithValue(ctx, depthKey{}, new(int))
		for chunk := int64(1); ctx.Err() == nil; {
			chunk = max(min(chunk, (total-next.Load())/int64(2*len(instances))), 1)
			first := next.Add(chunk) - chunk
			if first >= total {
				return
			}
			last, start := min(first+chunk, total), time.Now()
			if _, err := instances[n].entry.Call(ctx, uint64(k.ownMemory), uint64(first), uint64(last)); err != nil {
				reason, _, _ := strings.Cut(err.Error(), "\n") // the rest is a trace of unnamed functions
				fail(errors.New(reason))
				return
			}
			if done.Add(last - first); time.Since(start) < chunkTime {
				chunk *= 2
			} else {
				chunk /= 2
			}
		}
	})
	if done.Load() < total {
		return context.Cause(ctx)
	}
	return nil
}
