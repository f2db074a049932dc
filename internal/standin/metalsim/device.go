package metalsim

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

const (
	storageMask    = 0xf0
	storagePrivate = 0x20
	untracked      = 0x100
)

type gpu struct {
	GPU
	allocated int
}

type buffer struct {
	gpu     *gpu
	bytes   []byte
	options uintptr
}

// populate makes the objects that the system keeps.
func (s *Sim) populate() {
	s.classes = map[string]*object{}
	for _, name := range []string{"NSString", "NSProcessInfo", "MTLCompileOptions"} {
		s.classes[name] = s.newObject("+"+name, nil, nil)
	}
	s.system = s.newObject("NSProcessInfo", nil, properties{
		"operatingSystemVersionString": fmt.Sprintf("Version %d.1 (Build 24B83)", s.options.MacOS),
	})
	for _, kind := range s.options.GPUs {
		s.devices = append(s.devices, s.newObject("MTLDevice", &gpu{GPU: kind}, properties{
			"name": kind.Name, "hasUnifiedMemory": kind.Unified, "maxThreadgroupMemoryLength": 32 << 10,
			"recommendedMaxWorkingSetSize": s.options.Memory, "maxBufferLength": s.maxBufferLength(),
		}))
	}
	for _, o := range s.objects {
		o.permanent = true
	}
}

func (s *Sim) maxBufferLength() int { return s.options.Memory / 4 * 3 }

var deviceMethods = methods{
	"supportsFamily:": func(c *call) uintptr {
		return boolean(slices.Contains(c.self.value.(*gpu).Families, c.args[0]))
	},
	"currentAllocatedSize": func(c *call) uintptr { return uintptr(c.self.value.(*gpu).allocated) },
	"newCommandQueueWithMaxCommandBufferCount:": func(c *call) uintptr {
		require(c.args[0] > 0, "the count is 0")
		return c.newObject("MTLCommandQueue", &queue{gpu: c.self.value.(*gpu), room: int(c.args[0])}, nil).owned()
	},
	"newBufferWithLength:options:":               newBuffer,
	"newLibraryWithSource:options:error:":        newLibraryWithSource,
	"newLibraryWithData:error:":                  newLibraryWithData,
	"newComputePipelineStateWithFunction:error:": func(c *call) uintptr { return c.newPipeline(1) },
	"newComputePipelineStateWithFunction:options:reflection:error:": func(c *call) uintptr {
		require(c.args[1]&1 != 0, "the options ask for no reflection")
		pipeline := c.newPipeline(3)
		if pipeline != 0 {
			bindings := c.reflect(c.object(0, "MTLFunction").value.(*function))
			c.output(2, c.newObject("MTLComputePipelineReflection", nil, properties{"bindings": bindings, "arguments": bindings}))
		}
		return pipeline
	},
}

// newBuffer, like Metal, goes on past the recommended working set. Unlike Metal, it does not zero.
func newBuffer(c *call) uintptr {
	size, options := c.args[0], c.args[1]
	require(size > 0 && size <= uintptr(c.maxBufferLength()), "the length %d is out of range", size)
	require(options&^(storagePrivate|untracked) == 0, "the options %#x are unknown", options)
	address := c.library.Lookup("metalsim_map").Call(size)
	if address == 0 {
		return 0
	}
	b := &buffer{c.self.value.(*gpu), unsafe.Slice((*byte)(dl.Pointer(address)), size), options}
	b.gpu.allocated += int(size)
	o := c.newObject("MTLBuffer", b, nil)
	o.dealloc = func() {
		b.gpu.allocated -= int(size)
		c.library.Lookup("metalsim_unmap").Call(address, size)
	}
	return o.owned()
}

func contents(c *call) uintptr {
	b := c.self.value.(*buffer)
	require(b.options&storageMask != storagePrivate, "the buffer is private")
	return uintptr(unsafe.Pointer(&b.bytes[0]))
}
