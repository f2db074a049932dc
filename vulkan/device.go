package vulkan

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/puregpu/puregpu/driver"
	"github.com/puregpu/puregpu/internal/diskcache"
	"github.com/puregpu/puregpu/internal/dl"
)

// device is a VkDevice.
type device struct {
	adapter *adapter
	handle  handle
	vk      deviceFunctions

	translated layout // the interface that all translated kernels have
	pipelines  *pipelineCache

	usage                               memoryUsage
	devicePool, hostPool, argumentsPool pool

	queueMu sync.Mutex // held to use a VkQueue, and for the counts in each queue
	queues  []*queue

	lost atomic.Pointer[error]
}

func openDevice(a *adapter, cache *diskcache.Cache) (*device, error) {
	d := &device{adapter: a}
	d.devicePool = pool{device: d, types: a.memoryTypes.device}
	d.hostPool = pool{device: d, types: a.memoryTypes.host, mapped: true}
	d.argumentsPool = pool{device: d, types: a.memoryTypes.arguments, mapped: true}

	queueCount := min(a.family.queueCount, maxQueues)
	if err := d.createHandle(queueCount); err != nil {
		return nil, err
	}
	if err := bind(&d.vk, a.instance.vk.GetDeviceProcAddr, d.handle); err != nil {
		a.instance.vk.DestroyDevice.Call(d.handle, 0)
		return nil, err
	}
	err := d.translated.create(d, vkDescriptorTypeUniformBufferDynamic, 1, 0)
	for i := uint32(0); i < queueCount && err == nil; i++ {
		err = d.addQueue(i)
	}
	if err == nil {
		d.pipelines, err = openPipelineCache(d, cache)
	}
	if err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}

func (d *device) createHandle(queueCount uint32) error {
	a := d.adapter
	priorities := make([]float32, queueCount)
	for i := range priorities {
		priorities[i] = 0.5
	}
	enabled := a.features
	info := vkDeviceCreateInfo{
		header:               header{sType: vkStructureTypeDeviceCreateInfo, pNext: enabled.chain(a.extensions)},
		queueCreateInfoCount: 1,
		pQueueCreateInfos: &vkDeviceQueueCreateInfo{
			header:           header{sType: vkStructureTypeDeviceQueueCreateInfo},
			queueFamilyIndex: a.familyIndex,
			queueCount:       queueCount,
			pQueuePriorities: &priorities[0],
		},
	}
	info.enabledExtensionCount, info.ppEnabledExtensionNames = cStrings(wantedExtensions(a.extensions))
	return check("vkCreateDevice",
		a.instance.vk.CreateDevice.Call(a.handle, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&d.handle))))
}

// create calls a function of the form vkCreateX(device, info, allocator, result).
func (d *device) create(name string, function dl.Proc, info *header) (handle, error) {
	var created handle
	result := function.Call(d.handle, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&created)))
	if err := checkAllocation(name, result); err != nil {
		return 0, err
	}
	return created, nil
}

// destroy undoes create. It accepts an object that was never created.
func (d *device) destroy(function dl.Proc, object handle) {
	if object != 0 {
		function.Call(d.handle, object, 0)
	}
}

func (d *device) Info() driver.Info { return d.adapter.info }

// lose retires the device after queued work has failed or been dropped, which
// leaves memory in an unknown state. When it returns, nothing runs any more.
func (d *device) lose(cause error) error {
	d.queueMu.Lock()
	defer d.queueMu.Unlock()
	if d.lost.Load() == nil {
		d.vk.DeviceWaitIdle.Call(d.handle)
		d.lost.Store(new(fmt.Errorf("%w: %w", driver.ErrDeviceLost, cause)))
	}
	return d.lostError()
}

func (d *device) lostError() error {
	if err := d.lost.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *device) Close() error {
	d.vk.DeviceWaitIdle.Call(d.handle) // a lost device is destroyed all the same
	if d.pipelines != nil {
		d.pipelines.close()
	}
	for _, q := range d.queues {
		d.destroy(d.vk.DestroySemaphore, q.timeline)
	}
	d.translated.destroy(d)
	d.adapter.instance.vk.DestroyDevice.Call(d.handle, 0)
	return nil
}
