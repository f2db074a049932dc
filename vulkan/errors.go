package vulkan

import (
	"errors"
	"fmt"

	"github.com/puregpu/puregpu/driver"
)

// callError is a Vulkan function's failure.
type callError struct {
	function string
	result   int32
}

var resultNames = map[int32]string{
	vkErrorOutOfHostMemory:      "VK_ERROR_OUT_OF_HOST_MEMORY",
	vkErrorOutOfDeviceMemory:    "VK_ERROR_OUT_OF_DEVICE_MEMORY",
	vkErrorInitializationFailed: "VK_ERROR_INITIALIZATION_FAILED",
	vkErrorDeviceLost:           "VK_ERROR_DEVICE_LOST",
	vkErrorMemoryMapFailed:      "VK_ERROR_MEMORY_MAP_FAILED",
	vkErrorLayerNotPresent:      "VK_ERROR_LAYER_NOT_PRESENT",
	vkErrorExtensionNotPresent:  "VK_ERROR_EXTENSION_NOT_PRESENT",
	vkErrorFeatureNotPresent:    "VK_ERROR_FEATURE_NOT_PRESENT",
	vkErrorIncompatibleDriver:   "VK_ERROR_INCOMPATIBLE_DRIVER",
	vkErrorTooManyObjects:       "VK_ERROR_TOO_MANY_OBJECTS",
	vkErrorUnknown:              "VK_ERROR_UNKNOWN",
}

func (e *callError) Error() string {
	if name, ok := resultNames[e.result]; ok {
		return e.function + " gave " + name
	}
	return fmt.Sprintf("%s gave VkResult %d", e.function, e.result)
}

// check turns a VkResult into an error that wraps no sentinel yet.
func check(function string, result uintptr) error {
	if int32(result) == vkSuccess {
		return nil
	}
	return &callError{function, int32(result)}
}

// resultOf returns the VkResult behind err, or vkSuccess if there is none.
func resultOf(err error) int32 {
	if failure, ok := errors.AsType[*callError](err); ok {
		return failure.result
	}
	return vkSuccess
}

// classify wraps an error from check in the sentinel for its result, or in
// fallback if the result does not speak for itself.
func classify(err, fallback error) error {
	if err == nil {
		return nil
	}
	switch resultOf(err) {
	case vkErrorOutOfHostMemory, vkErrorOutOfDeviceMemory, vkErrorMemoryMapFailed, vkErrorTooManyObjects:
		fallback = driver.ErrOutOfMemory
	case vkErrorDeviceLost:
		fallback = driver.ErrDeviceLost
	}
	return fmt.Errorf("%w: %w", fallback, err)
}

// checkAllocation is check for a function that fails only when a resource runs out.
func checkAllocation(function string, result uintptr) error {
	return classify(check(function, result), driver.ErrOutOfMemory)
}
