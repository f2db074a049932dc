package vulkan

import (
	"bytes"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/puregpu/puregpu/internal/dl"
)

// In each table, a field holds the function whose name is "vk" and the field's.

type globalFunctions struct {
	CreateInstance, EnumerateInstanceExtensionProperties dl.Proc
}

type instanceFunctions struct {
	EnumeratePhysicalDevices, EnumerateDeviceExtensionProperties,
	GetPhysicalDeviceProperties, GetPhysicalDeviceProperties2, GetPhysicalDeviceFeatures2,
	GetPhysicalDeviceMemoryProperties, GetPhysicalDeviceMemoryProperties2,
	GetPhysicalDeviceQueueFamilyProperties,
	CreateDevice, DestroyDevice, GetDeviceProcAddr, DestroyInstance dl.Proc
}

// deviceFunctions lead straight to the device's driver, past the loader's dispatch.
type deviceFunctions struct {
	CreateBuffer, DestroyBuffer, GetBufferMemoryRequirements, GetBufferDeviceAddress,
	AllocateMemory, FreeMemory, BindBufferMemory, MapMemory dl.Proc

	GetDeviceQueue, QueueSubmit, DeviceWaitIdle,
	CreateSemaphore, DestroySemaphore, GetSemaphoreCounterValue, WaitSemaphores,
	CreateQueryPool, DestroyQueryPool, GetQueryPoolResults dl.Proc

	CreateDescriptorSetLayout, DestroyDescriptorSetLayout,
	CreateDescriptorPool, DestroyDescriptorPool, ResetDescriptorPool, AllocateDescriptorSets, UpdateDescriptorSets dl.Proc

	CreatePipelineLayout, DestroyPipelineLayout, CreateShaderModule, DestroyShaderModule,
	CreateComputePipelines, DestroyPipeline,
	CreatePipelineCache, DestroyPipelineCache, MergePipelineCaches, GetPipelineCacheData dl.Proc

	CreateCommandPool, DestroyCommandPool, ResetCommandPool,
	AllocateCommandBuffers, BeginCommandBuffer, EndCommandBuffer,
	CmdBindPipeline, CmdBindDescriptorSets, CmdDispatch, CmdCopyBuffer, CmdFillBuffer,
	CmdPushConstants, CmdPipelineBarrier, CmdResetQueryPool, CmdWriteTimestamp dl.Proc
}

// bind fills a table through vkGetInstanceProcAddr or vkGetDeviceProcAddr.
func bind(table any, getProcAddr dl.Proc, owner handle) error {
	for field, value := range reflect.ValueOf(table).Elem().Fields() {
		name := "vk" + field.Name
		address := getProcAddr.Call(owner, uintptr(unsafe.Pointer(cString(name))))
		if address == 0 {
			return fmt.Errorf("%s is missing; the Vulkan loader or driver is too old", name)
		}
		value.SetUint(uint64(address))
	}
	return nil
}

// caller calls C without allocating, by reusing its argument list. It must be
// on the heap, and so must whatever its arguments point to, since nothing here
// keeps an object alive or stops a stack from moving.
type caller struct{ args [10]uintptr }

func (c *caller) call(function dl.Proc, args ...uintptr) uintptr {
	return function.Call(c.args[:copy(c.args[:], args)]...)
}

// enumerate runs Vulkan's two-step query, first for a count and then for the items.
func enumerate[T any](name string, query func(count *uint32, items *T) uintptr) ([]T, error) {
	for {
		var count uint32
		if err := check(name, query(&count, nil)); err != nil || count == 0 {
			return nil, err
		}
		items := make([]T, count)
		if result := query(&count, &items[0]); int32(result) != vkIncomplete {
			return items[:count], check(name, result)
		}
	}
}

// extensionNames returns the set of extensions that a query lists.
func extensionNames(query func(count *uint32, items *vkExtensionProperties) uintptr) (map[string]bool, error) {
	extensions, err := enumerate("listing extensions", query)
	names := make(map[string]bool, len(extensions))
	for i := range extensions {
		names[goString(extensions[i].extensionName[:])] = true
	}
	return names, err
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

func cStrings(list []string) (count uint32, first **byte) {
	if len(list) == 0 {
		return 0, nil
	}
	pointers := make([]*byte, len(list))
	for i, s := range list {
		pointers[i] = cString(s)
	}
	return uint32(len(list)), &pointers[0]
}

func goString(array []byte) string {
	text, _, _ := bytes.Cut(array, []byte{0})
	return string(text)
}
