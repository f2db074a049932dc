package vulkan

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/puregpu/puregpu/internal/diskcache"
)

const (
	// saveDelay lets a burst of new pipelines share one write, which does not wait
	// for Close because many programs never call it.
	saveDelay = 100 * time.Millisecond
	// maxPipelineCacheSize is where the cache starts afresh. It never forgets the
	// kernels of older releases, and is read whole whenever a device opens.
	maxPipelineCacheSize = 64 << 20
)

// pipelineCache is a VkPipelineCache that lasts between runs.
type pipelineCache struct {
	device *device
	handle handle
	disk   *diskcache.Cache
	key    string

	unsaved atomic.Bool // whether pipelines were made since the last save

	mu        sync.Mutex // held to save and to close
	savedSize uintptr
}

func openPipelineCache(d *device, disk *diskcache.Cache) (*pipelineCache, error) {
	p, ids := &d.adapter.properties, &d.adapter.properties11
	c := &pipelineCache{
		device: d,
		disk:   disk,
		key: fmt.Sprintf("vulkan pipelines %x:%x device %x driver %x version %x format %x",
			p.vendorID, p.deviceID, ids.deviceUUID, ids.driverUUID, p.driverVersion, p.pipelineCacheUUID),
	}
	var err error
	if c.handle, c.savedSize, err = c.load(); err != nil {
		return nil, err
	}
	return c, nil
}

// load creates a VkPipelineCache from what is on disk, and returns the size of that.
func (c *pipelineCache) load() (cache handle, size uintptr, err error) {
	d := c.device
	info := vkPipelineCacheCreateInfo{header: header{sType: vkStructureTypePipelineCacheCreateInfo}}
	if data, _ := c.disk.Get(c.key); len(data) > 0 {
		filled := info
		filled.initialDataSize, filled.pInitialData = uintptr(len(data)), &data[0]
		if cache, err = d.create("vkCreatePipelineCache", d.vk.CreatePipelineCache, &filled.header); err == nil {
			return cache, uintptr(len(data)), nil
		}
	}
	cache, err = d.create("vkCreatePipelineCache", d.vk.CreatePipelineCache, &info.header)
	return cache, 0, err
}

func (c *pipelineCache) saveSoon() {
	if c.disk != nil && !c.unsaved.Swap(true) {
		time.AfterFunc(saveDelay, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.flush()
		})
	}
}

func (c *pipelineCache) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.flush()
	c.device.destroy(c.device.vk.DestroyPipelineCache, c.handle)
}

// flush does nothing once the cache is closed, since close leaves nothing unsaved.
func (c *pipelineCache) flush() {
	if c.unsaved.Swap(false) {
		if err := c.save(); err != nil {
			slog.Debug("puregpu: Vulkan pipelines were not saved", "folder", c.disk.Dir(), "error", err)
		}
	}
}

func (c *pipelineCache) save() error {
	d := c.device
	size, err := c.read(c.handle, nil)
	if err != nil || size == c.savedSize { // every pipeline came from the cache
		return err
	}
	c.savedSize = size

	// Another process may have added its own pipelines in the meantime.
	merged, _, err := c.load()
	if err != nil {
		return err
	}
	defer d.destroy(d.vk.DestroyPipelineCache, merged)
	result := d.vk.MergePipelineCaches.Call(d.handle, merged, 1, uintptr(unsafe.Pointer(&c.handle)))
	if err := check("vkMergePipelineCaches", result); err != nil {
		return err
	}
	if size, err = c.read(merged, nil); err != nil {
		return err
	}
	if size > maxPipelineCacheSize {
		return c.disk.Remove(c.key)
	}
	data := make([]byte, size)
	if size, err = c.read(merged, data); err != nil {
		return err
	}
	return c.disk.Put(c.key, data[:size])
}

// read copies a cache's contents into data, unless that is nil, and returns their size.
func (c *pipelineCache) read(cache handle, data []byte) (uintptr, error) {
	d := c.device
	size := uintptr(len(data))
	result := d.vk.GetPipelineCacheData.Call(d.handle, cache,
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(unsafe.SliceData(data))))
	return size, check("vkGetPipelineCacheData", result)
}
