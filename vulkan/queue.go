package vulkan

import (
	"sync/atomic"
	"unsafe"
)

// maxQueues bounds the queues that a device opens. Further streams share them.
const maxQueues = 4

// queue is a VkQueue with a timeline semaphore that counts its submissions. The
// semaphore lives as long as the device, so a queued wait on it outlasts the
// event and the stream that it came from.
//
// A submission only ever waits for one that was made before it. So waits cannot
// form a cycle, however streams share queues.
type queue struct {
	device           *device
	index            int
	handle, timeline handle
	completed        atomic.Uint64 // at most the semaphore's value

	// The rest is guarded by device.queueMu.
	streams   int
	submitted uint64

	// Room for the arguments of vkQueueSubmit.
	caller
	info           vkSubmitInfo
	values         vkTimelineSemaphoreSubmitInfo
	commands       handle
	waitSemaphores [maxQueues]handle
	waitValues     [maxQueues]uint64
	waitStages     [maxQueues]uint32
}

// queueValues holds a count of submissions for each of a device's queues.
type queueValues [maxQueues]uint64

func (d *device) addQueue(indexInFamily uint32) (err error) {
	q := &queue{device: d, index: len(d.queues)}
	info := vkSemaphoreCreateInfo{header: header{sType: vkStructureTypeSemaphoreCreateInfo}}
	kind := vkSemaphoreTypeCreateInfo{semaphoreType: vkSemaphoreTypeTimeline}
	info.extend(&kind.header, vkStructureTypeSemaphoreTypeCreateInfo)
	if q.timeline, err = d.create("vkCreateSemaphore", d.vk.CreateSemaphore, &info.header); err != nil {
		return err
	}
	d.vk.GetDeviceQueue.Call(d.handle, uintptr(d.adapter.familyIndex), uintptr(indexInFamily), uintptr(unsafe.Pointer(&q.handle)))
	q.info = vkSubmitInfo{
		header:               header{sType: vkStructureTypeSubmitInfo},
		pWaitSemaphores:      &q.waitSemaphores[0],
		pWaitDstStageMask:    &q.waitStages[0],
		commandBufferCount:   1,
		pCommandBuffers:      &q.commands,
		signalSemaphoreCount: 1,
		pSignalSemaphores:    &q.timeline,
	}
	q.values = vkTimelineSemaphoreSubmitInfo{
		pWaitSemaphoreValues:      &q.waitValues[0],
		signalSemaphoreValueCount: 1,
		pSignalSemaphoreValues:    &q.submitted,
	}
	q.info.extend(&q.values.header, vkStructureTypeTimelineSemaphoreSubmitInfo)
	d.queues = append(d.queues, q)
	return nil
}

// joinQueue returns the queue with the fewest streams, and counts one more.
func (d *device) joinQueue() *queue {
	d.queueMu.Lock()
	defer d.queueMu.Unlock()
	chosen := d.queues[0]
	for _, q := range d.queues {
		if q.streams < chosen.streams {
			chosen = q
		}
	}
	chosen.streams++
	return chosen
}

func (q *queue) leave() {
	q.device.queueMu.Lock()
	defer q.device.queueMu.Unlock()
	q.streams--
}

// submit queues a command buffer to run once the other queues have reached
// waits. It returns the value that this queue reaches when the buffer is done.
func (q *queue) submit(commands handle, waits *queueValues) (uint64, error) {
	d := q.device
	d.queueMu.Lock()
	defer d.queueMu.Unlock()
	if err := d.lostError(); err != nil {
		return 0, err
	}
	var n uint32
	for i, other := range d.queues {
		if waits[i] != 0 {
			q.waitSemaphores[n], q.waitValues[n], q.waitStages[n] = other.timeline, waits[i], vkPipelineStageAllCommandsBit
			n++
		}
	}
	q.info.waitSemaphoreCount, q.values.waitSemaphoreValueCount = n, n
	q.commands = commands
	q.submitted++
	return q.submitted, check("vkQueueSubmit", q.call(d.vk.QueueSubmit, q.handle, 1, uintptr(unsafe.Pointer(&q.info)), 0))
}

// reached reports, without blocking, whether the submissions up to value are done.
func (q *queue) reached(value uint64) (bool, error) {
	d := q.device
	if q.completed.Load() < value {
		var current uint64
		result := d.vk.GetSemaphoreCounterValue.Call(d.handle, q.timeline, uintptr(unsafe.Pointer(&current)))
		if err := check("vkGetSemaphoreCounterValue", result); err != nil {
			return true, d.lose(err)
		}
		q.advance(current)
	}
	if err := d.lostError(); err != nil {
		return true, err
	}
	return q.completed.Load() >= value, nil
}

// wait blocks until the submissions up to value are done.
func (q *queue) wait(value uint64) error {
	d := q.device
	if q.completed.Load() < value && d.lostError() == nil {
		const forever = ^uintptr(0)
		info := vkSemaphoreWaitInfo{
			header:         header{sType: vkStructureTypeSemaphoreWaitInfo},
			semaphoreCount: 1,
			pSemaphores:    &q.timeline,
			pValues:        new(value),
		}
		if err := check("vkWaitSemaphores", d.vk.WaitSemaphores.Call(d.handle, uintptr(unsafe.Pointer(&info)), forever)); err != nil {
			return d.lose(err)
		}
		q.advance(value)
	}
	return d.lostError()
}

func (q *queue) advance(value uint64) {
	for {
		known := q.completed.Load()
		if known >= value || q.completed.CompareAndSwap(known, value) {
			return
		}
	}
}
